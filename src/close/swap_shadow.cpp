#include "close/swap_links.h"
#include "core/json.h"
#include "formats/csv_writer.h"

namespace clearday {

SwapComparison shadow_run(Book& book, Date night, const Path& folder, const std::optional<Path>& theirs,
                          const ReadOptions& options, const Budget& budget) {
  make_folders(folder);
  SwapComparison result;
  // The matcher reads these, since charges.csv guards some ids with an apostrophe.
  const Path ours = folder / "charges.jsonl";
  write_whole(folder / "charges.csv", [&](const Sink& csv) {
    write_whole(
        ours,
        [&](const Sink& json) {
          csv("position,account,days,amount,currency\n");
          std::string row;
          result.run = dry_run_swap(book, night, [&](const Charge& charge) {
            const Currency& currency = charge.account.currency;
            const std::string amount = currency.format(charge.amount);
            row.clear();
            append_csv_text(row, charge.position);
            append_csv_text(row += ',', charge.account.id);
            csv(row + fmt::format(",{},{},{}\n", charge.days, amount, currency.code));
            json(fmt::format("{{\"position\":{},\"amount\":\"{}\",\"currency\":\"{}\"}}\n", to_text(charge.position),
                             amount, currency.code));
          });
        },
        Sync::later);
  });
  if (!theirs) return result;
  if (result.run.positions == 0)
    throw Error(Code::missing_input, "no position is to be charged for {}, so there is nothing to compare",
                to_string(night));

  const std::set<std::string> unread = {"status", "time", "fee", "kind", "direction"};
  Spec spec{{{"clearday", {ours}, {.omitted = unread}}, {"other", {*theirs}, {.read = options, .omitted = unread}}},
            {{"swap", {{{"clearday", {"position"}}, {"other", {"position"}}}}}}};
  Progress progress;
  result.reconciliation = reconcile(completed(std::move(spec)), folder, budget, progress);
  return result;
}

}  // namespace clearday
