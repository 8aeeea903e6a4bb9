#include "cli/commands.h"
#include "cli/progress_line.h"
#include "cli/reconcile_options.h"
#include "cli/reports.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  const Path out = given.value("--out");
  if (out.empty()) throw Error(Code::bad_usage, "--out is empty; name a folder");
  const Spec spec = completed(spec_from(given));
  const Budget budget = budget_from(given, out);
  const Reconciliation result =
      with_progress([&](Progress& progress) { return reconcile(spec, out, budget, progress); });
  given.json() ? print(result.summary_json) : print_report(result, out);
  return status_for(result.breaks() > 0);
}

}  // namespace

Command reconcile_command() {
  return {"reconcile", "Compare the platform's records with the channel's and the provider's",
          "--platform platform.csv --channel channel.csv --provider provider.csv --out results",
          Options{{"--out", "DIR", "Where to write breaks.csv and summary.json", Option::Use::required}} +
              reconcile_options(),
          run};
}

}  // namespace clearday::cli
