// reconcile and window, over files and Arrow streams.
#include "formats/tables/tables.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include <ranges>

#include "cli/reconcile_options.h"
#include "cli/window_options.h"
#include "columns.h"
#include "core/machine.h"
#include "reconcile/reconcile.h"
#include "windows/windows.h"

namespace clearday::python {
namespace {

using Type = ResultColumn::Type;

/// By the names that stand for them among the arguments, each with its number of rows if that is known.
using Streams = std::map<std::string, std::pair<nb::capsule, std::optional<std::uint64_t>>>;

std::map<Path, RowsInMemory> tables_of(const Streams& streams) {
  std::map<Path, RowsInMemory> tables;
  for (const auto& [name, given] : streams) {
    auto* const stream = static_cast<ArrowArrayStream*>(given.first.data("arrow_array_stream"));
    tables[name] = {[stream, name](const TableRequest& request) { return open_arrow(*stream, name, request); },
                    given.second};
  }
  return tables;
}

/// Those of breaks.csv.
class BreakColumns {
 public:
  explicit BreakColumns(const Spec& spec) : spec_(spec) {}

  void add(const ListedBreak& listed) {
    const Verdict& found = listed.verdict;
    leg_.add(spec_.legs[found.leg].name);
    kind_.add(name_among(found.outcome, outcome_names));
    key_.add(found.any_record().key());
    type_.add(name_among(found.any_record().kind(), kind_names));
    std::string differences;
    append_differences(differences, found.differences);
    differences_.add(differences);
    shared_.add(std::int64_t{listed.is_on_another_leg});
    for (const auto& [side, record, rows] : std::views::zip(sides_, found.records, found.rows)) {
      side.rows.add(static_cast<std::int64_t>(rows));
      if (!record) {
        for (ResultColumn* column :
             {&side.file, &side.line, &side.currency, &side.money, &side.status, &side.at, &side.fee})
          column->add_null();
        continue;
      }
      side.file.add(listed.files[record.file()].path.native());
      side.line.add(std::int64_t{record.line()});
      side.currency.add(listed.vocabulary.currencies.texts()[record.currency()]);
      side.money.add(record.amount());
      side.status.add(listed.vocabulary.statuses.texts()[record.status()]);
      record.time() != no_time ? side.at.add(record.time().ns) : side.at.add_null();
      record.has_fee() ? side.fee.add(record.fee()) : side.fee.add_null();
    }
  }

  ResultColumns all;

 private:
  struct Side {
    ResultColumn &file, &line, &currency, &money, &status, &at, &fee, &rows;
  };

  Side side_named(std::string_view side) {
    const auto column = [&](const char* name, Type type) -> ResultColumn& {
      return all.add(fmt::format("{}_{}", side, name), type);
    };
    return {column("file", Type::text),     column("line", Type::count),  column("currency", Type::text),
            column("amount", Type::amount), column("status", Type::text), column("time", Type::time),
            column("fee", Type::amount),    column("rows", Type::count)};
  }

  const Spec& spec_;
  ResultColumn& leg_ = all.add("leg", Type::text);
  ResultColumn& kind_ = all.add("kind", Type::text);
  ResultColumn& key_ = all.add("key", Type::text);
  ResultColumn& type_ = all.add("type", Type::text);
  ResultColumn& differences_ = all.add("differences", Type::text);
  ResultColumn& shared_ = all.add("breaks_on_another_leg", Type::flag);
  Sides<Side> sides_{side_named(side_names[platform]), side_named(side_names[counterparty])};
};

nb::tuple reconcile_tables(cli::Arguments arguments, const Streams& streams) {
  const cli::Invocation given(std::move(arguments));
  Spec spec = cli::spec_from(given);
  spec.in_memory = tables_of(streams);
  spec = completed(std::move(spec));
  BreakColumns breaks(spec);
  std::string summary;
  {
    const nb::gil_scoped_release others_may_run;
    Progress progress;
    summary = reconcile(spec, std::bind_front(&BreakColumns::add, &breaks),
                        cli::budget_from(given, std::filesystem::temp_directory_path()), progress)
                  .summary_json;
  }
  return nb::make_tuple(std::move(breaks.all).finish(), summary);
}

nb::list window_table(cli::Arguments arguments, const Streams& streams) {
  const cli::Invocation given(std::move(arguments));
  const std::map<Path, RowsInMemory> tables = tables_of(streams);
  ResultColumns columns;
  {
    const nb::gil_scoped_release others_may_run;
    const EventSpec spec = cli::event_spec_from(given);
    const std::string& name = given.value("file");
    EventFile file(tables.contains(name) ? Input{.name = name, .rows = tables.at(name).table} : open_input(name), spec);
    const WindowResults results(file, cli::threads_from(given), cli::memory_from(given));
    ResultColumn& start = columns.add("start", Type::time);
    ResultColumn& end = columns.add("end", Type::time);
    ResultColumn& keys = columns.add("key", Type::text);
    ResultColumn& counts = columns.add("count", Type::count);
    const std::array sums = {&columns.add("sum", Type::amount), &columns.add("min", Type::amount),
                             &columns.add("max", Type::amount)};
    results.for_each([&](Interval window, std::string_view key, const Aggregate& aggregate) {
      start.add(window.start.ns);
      end.add(window.end.ns);
      keys.add(key);
      counts.add(aggregate.count);
      for (const auto [column, value] :
           std::views::zip(sums, std::array{&aggregate.sum, &aggregate.min, &aggregate.max}))
        spec.sum.empty() ? column->add_null() : column->add(*value);
    });
  }
  return std::move(columns).finish();
}

}  // namespace

void bind_tables(nb::module_& module) {
  module.def("reconcile", reconcile_tables);
  module.def("window", window_table);
}

}  // namespace clearday::python
