#include <ranges>

#include "cli/commands.h"
#include "cli/output.h"
#include "ledger/postings.h"
#include "swap/runs.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  using enum ListColumn::Type;
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  List list({{"day"},
             {"run", count},
             {"state"},
             {"positions", count},
             {"shards", count},
             {"shards_priced", count},
             {"started"},
             {"settled"}},
            List::style_for(given.json()));
  for (const Date night : nights_run(book.database(), before_all_days) | std::views::reverse) {
    const std::optional<NightProgress> one = progress_of_night(book.database(), night);
    if (!one) continue;
    list.add({to_string(night), std::to_string(one->run), name_among(one->state, NightProgress::state_names),
              std::to_string(one->positions), std::to_string(one->shards), std::to_string(one->shards_priced),
              to_string(one->started), one->settled ? to_string(*one->settled) : ""});
  }
  list.finish();
  return Status::done;
}

}  // namespace

Command swap_runs_command() {
  return {"swap runs", "List the nights that have been run, the newest first", "--home book", book_options(), run};
}

}  // namespace clearday::cli
