#include "cli/commands.h"
#include "cli/list_file.h"
#include "cli/state_options.h"
#include "core/machine.h"
#include "core/number_text.h"
#include "core/time_text.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  constexpr std::uint64_t least_memory = std::uint64_t{64} << 20;
  const SqlRequest request{
      given.value("query"), state_from(given), given.parsed("--timeout", parse_duration).value_or(5 * minute),
      given.parsed("--memory", parse_byte_size).value_or(std::max(least_memory, usable_memory_bytes() / 4))};
  if (request.memory_bytes < least_memory) throw Error(Code::bad_usage, "--memory must be at least 64M");
  if (request.time_limit > twenty_four_hours) throw Error(Code::bad_usage, "--timeout must be at most 24h");
  Book book = given.open_book(Access::read);
  print_or_save_list(given, "query", [&](const ListStarter& start) {
    TextRowSink add;
    run_sql(book, request,
            {[&](const std::vector<ListColumn>& columns) { add = start(columns); },
             [&](const TextRow& cells) { add(cells); }});
  });
  return Status::done;
}

}  // namespace

Command sql_command() {
  return {"sql",
          "Run read-only DuckDB SQL over records, matches, items, breaks, files, entries, statements and swap_lines",
          "\"SELECT source, currency, sum(amount) FROM records WHERE day = '2026-03-08' GROUP BY ALL\"",
          Options{{"query", "SQL", "One SELECT, DESCRIBE or SHOW", Option::Use::required},
                  {"--timeout", "DURATION", "The longest that it may take (default: 5m)"},
                  {"--memory", "SIZE", "The most memory to use, like 4G (default: a quarter of what there is)"}} +
              list_file_options() + state_options(),
          run};
}

}  // namespace clearday::cli
