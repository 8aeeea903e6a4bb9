#include "query/views.h"

#include <fmt/ranges.h>

#include <ranges>

#include "parquet/parquet.h"

namespace clearday {
namespace {

constexpr std::size_t rows_per_group = 65'536;

}  // namespace

std::string sql_type_of(const ListColumn& column, int scale) {
  if (column.type == ListColumn::Type::count) return "BIGINT";
  if (column.type == ListColumn::Type::amount) return fmt::format("DECIMAL(38, {})", scale);
  if (column.name == "day" || column.name.ends_with("_day")) return "DATE";
  constexpr std::array<std::string_view, 5> times = {"time", "booked", "starts", "ends", "cutoff"};
  return std::ranges::contains(times, column.name) || column.name.ends_with("_time") ? "TIMESTAMP_NS" : "VARCHAR";
}

std::string ViewSource::path_to(const Path& file) {
  return sql_literal(*paths.insert(std::filesystem::absolute(file).lexically_normal().string()).first);
}

std::string ViewSource::table_of(const std::vector<ListColumn>& columns,
                                 const std::function<void(const TextRowSink&)>& produce) {
  const Path path = scratch / fmt::format("{}.parquet", paths.size());
  File file = File::create(path);
  const auto writer = parquet_module().write_columns([&](std::string_view bytes) { file.append(bytes); });
  std::vector<ParquetColumn> group = {{"row"}};
  for (const ListColumn& column : columns) group.push_back({column.name, ParquetColumn::Type::text});
  std::size_t scale = 0;
  std::size_t bytes = 0;
  produce([&](const TextRow& cells) {
    if (group.front().integers.size() == rows_per_group || bytes > (64U << 20)) {
      check_time();
      writer->write(group);
      for (ParquetColumn& column : group) column.clear();
      bytes = 0;
    }
    group.front().integers.push_back(0);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      group[i + 1].add_text(cells[i]);
      bytes += cells[i].size();
      if (columns[i].type == ListColumn::Type::amount && cells[i].contains('.'))
        scale = std::max(scale, cells[i].size() - cells[i].find('.') - 1);
    }
  });
  writer->write(group);
  writer->finish();
  const auto typed = columns | std::views::transform([&](const ListColumn& column) {
                       return fmt::format("CAST(nullif({0}, '') AS {1}) AS {0}", sql_name(column.name),
                                          sql_type_of(column, static_cast<int>(scale)));
                     });
  return fmt::format("SELECT {} FROM read_parquet({}, hive_partitioning = false)", fmt::join(typed, ", "),
                     path_to(path));
}

}  // namespace clearday
