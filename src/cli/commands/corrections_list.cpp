#include "cli/commands.h"
#include "cli/correction_report.h"
#include "cli/output.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  const auto state = given.parsed(
      "--state", [](std::string_view text) { return parse_enum<CorrectionState>(text, correction_state_names); });
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  List list({{"id"},
             {"type"},
             {"state"},
             {"entries", ListColumn::Type::count},
             {"batches"},
             {"proposer"},
             {"approver"},
             {"proposed"},
             {"changed"},
             {"reason"},
             {"ticket"}},
            List::style_for(given.json()));
  Page page{.limit = given.optional_number("--limit"), .newest_first = given.has("--newest-first")};
  if (given.has("--after")) page.after = correction_named(book.database(), given.value("--after")).number;
  for_each_correction(book.database(), state, page, [&](const Correction& one) {
    list.add({one.id, one.type, one.state_name(), std::to_string(one.preview.entries), progress_of(one), one.proposer(),
              approver_of(one), to_string(one.events.front().time), to_string(one.events.back().time), one.reason,
              one.ticket});
  });
  list.finish();
  return Status::done;
}

}  // namespace

Command corrections_list_command() {
  return {"corrections list", "List the corrections", "--state proposed",
          Options{{"--state", "STATE", "Only those in this state, such as proposed"}} + newest_first_option() +
              page_options("ID") + book_options(),
          run};
}

}  // namespace clearday::cli
