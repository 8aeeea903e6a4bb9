#include "windows/audit_data.h"

#include <ranges>

#include "formats/cells.h"
#include "formats/keys.h"

namespace clearday {
namespace {

constexpr std::size_t most_rows = 50'000'000;

/// Whether the digits beyond the nanosecond start with 5 or more, for a time that is floored.
bool is_past_half(std::string_view text, const TimeStyle& style) {
  const std::size_t point = text.find_last_of(".,");
  if (point == std::string_view::npos) return false;
  constexpr std::array<std::string_view, 3> units = {"epoch_ns", "epoch_us", "epoch_ms"};
  const std::size_t at =
      point + 1 + (3 * static_cast<std::size_t>(std::ranges::find(units, style.format) - units.begin()));
  return at < text.size() && all_digits(text.substr(point + 1, at - point)) &&
         (text[at] >= '5') != text.starts_with('-');
}

std::optional<Column> find_among(const Table& table, const AuditRequest& request, const std::string& field,
                                 const std::vector<std::string>& names) {
  if (request.result_columns.contains(field)) return table.require(request.result_columns.at(field));
  for (const std::string& name : names) {
    if (const std::optional<Column> column = name.empty() ? std::nullopt : table.find(name)) return column;
  }
  return std::nullopt;
}

/// Other systems write sums as they please, with an exponent too.
Decimal read_sum(Cells& cells, Row row, Column column) {
  const std::string_view text = cells.raw(row, column);
  if (text.empty()) return {};
  const std::optional<Decimal> number =
      text.find_first_of("eE") != std::string_view::npos ? parse_scientific(text) : std::nullopt;
  return number ? *number : cells.decimal(row, column);
}

/// A bare date names a calendar window. A time with no offset is in --zone, or else in UTC.
Parsed<Instant> parse_start(std::string_view text, const EventSpec& spec, Zone zone) {
  const Windowing& windowing = spec.windowing;
  if (parse_decimal(text) && spec.read.time.format.starts_with("epoch_")) return parse_instant(text, spec.read.time);
  const Parsed<Date> date = text.contains(':')
                                ? std::unexpected("")
                                : parse_date(text).or_else([&](const std::string&) { return parse_month(text); });
  if (date && !windowing.size) return LocalDays{zone, windowing.cutoff}.start_of(*date);
  return parse_instant(text, {.zone = windowing.size ? spec.read.time.zone.value_or(Zone::named("UTC")) : zone});
}

/// CSV for spreadsheets, as our own is, has an apostrophe before a key like +44.
std::string_view without_mark_of_text(std::string_view key, const TextMap<std::uint32_t>& known) {
  return key.starts_with('\'') && !known.contains(key) && known.contains(key.substr(1)) ? key.substr(1) : key;
}

}  // namespace

AuditData::AuditData(const EventSpec& spec, const AuditRequest& request) : spec(spec), starts(request.starts) {
  read_rows(request.raw);
  read_results(request);
}

std::uint32_t AuditData::number_of(std::string_view key, Zone zone) {
  const auto [found, is_new] = numbers_.try_emplace(key, static_cast<std::uint32_t>(keys.size()));
  if (is_new) {
    keys.emplace_back(key);
    zones.push_back(zone);
  }
  return found->second;
}

void AuditData::read_rows(const Path& path) {
  boost::unordered_flat_map<std::pair<std::uint32_t, std::int64_t>, Figures> figures;
  EventFile(open_input(path), spec).read_all([&](EventBatch& batch) {
    if (rows.size() > most_rows)
      throw Error(Code::over_limit, "an audit takes at most {} rows; give it a shorter stretch of time",
                  grouped(most_rows));
    for (std::size_t i = 0; i < batch.size; ++i) {
      WindowCutter& cutter = batch.cutter_of(i);
      const RawRow& row = rows.emplace_back(batch.time[i], cutter.window_of(batch.time[i]), batch.amount[i],
                                            number_of(batch.key[i], cutter.zone()), batch.line[i],
                                            is_past_half(batch.time_text[i], spec.read.time));
      if (zones[row.key] != cutter.zone())
        throw Error(Code::bad_rows, "line {}: the key \"{}\" is in a second zone; make the zone a part of the key",
                    row.line, excerpt(batch.key[i]));
      figures[{row.key, row.window.start.ns}] += {1, row.amount};
    }
  });
  for (const auto& [id, sum] : figures) ours.emplace(WindowId(id.first, {id.second}), sum);
}

void AuditData::read_results(const AuditRequest& request) {
  const std::vector<std::string> start_names = {"start", "window_start", "bucket", "window",
                                                "day",   "date",         "month",  spec.time};
  const std::vector<std::string> count_names = {"count", "cnt", "n", "rows", "count_star()"};
  const std::vector<std::string> sum_names = {"sum", "total", spec.sum, "sum_" + spec.sum};
  const std::vector<std::string> key_names = {"key", spec.key.size() == 1 ? spec.key.front() : ""};
  const ReadOptions options;
  TableRequest wanted{
      options, request.result_columns | std::views::values | std::ranges::to<std::vector>(), {"revision"}};
  for (const auto& names : {start_names, count_names, sum_names, key_names, spec.key})
    wanted.needed.append_range(names);
  std::erase(wanted.needed, "");
  const std::unique_ptr<Table> table = open_file(open_input(request.results), options).into_table(wanted);

  const Column start =
      find_among(*table, request, "start", start_names)
          .or_else([&] { return std::optional(table->require("start", "name it with --column start=NAME")); })
          .value_or(0);
  const std::optional<Column> count = find_among(*table, request, "count", count_names);
  const std::optional<Column> sum = spec.sum.empty() ? std::nullopt : find_among(*table, request, "sum", sum_names);
  const std::optional<Column> revision = table->find("revision");
  std::vector<Column> key;
  if (const std::optional<Column> whole =
          spec.key.empty() ? std::nullopt : find_among(*table, request, "key", key_names))
    key.push_back(*whole);
  for (const std::string& name : key.empty() ? spec.key : std::vector<std::string>())
    key.push_back(table->require(name, "name it with --column key=NAME"));
  if (!count && !sum) table->require("count", "name it with --column count=NAME, or compare sums with --sum");
  if (!sum && !spec.sum.empty()) table->require("sum", "name it with --column sum=NAME, or leave --sum out");
  has_counts = count.has_value();
  has_sums = sum.has_value();

  BadRows bad_rows;
  Cells cells(*table, table->number_style(sum ? std::vector{*sum} : std::vector<Column>(), options), {}, bad_rows);
  std::vector<EventBatch::Values<std::string_view>> parts(key.size());
  const auto positions = std::views::iota(0UZ, key.size()) | std::ranges::to<std::vector>();
  KeyJoiner joiner;
  std::map<WindowId, std::int64_t> revisions;
  while (cells.next_block()) {
    for (const Row row : cells.rows()) {
      for (const auto& [column, part] : std::views::zip(key, parts)) part[0] = cells.id(row, column);
      const std::uint32_t number =
          number_of(without_mark_of_text(joiner.of(parts, positions, std::span(every_row).first(1))[0], numbers_),
                    spec.read.time.zone.value_or(Zone::named("UTC")));
      const Figures figures{
          count ? cells.take(row, *count, parse_integer(cells.raw(row, *count), 0, std::int64_t{1} << 50)) : 0,
          sum ? read_sum(cells, row, *sum) : Decimal{}};
      // A later revision takes the place of an earlier one. Otherwise rows for one window add up.
      const WindowId id(number, cells.take(row, start, parse_start(cells.raw(row, start), spec, zones[number])));
      if (!revision) {
        theirs[id] += figures;
      } else if (const std::int64_t given =
                     cells.take(row, *revision, parse_integer(cells.raw(row, *revision), 0, std::int64_t{1} << 62));
                 given >= revisions[id]) {
        revisions[id] = given;
        theirs[id] = figures;
      }
    }
  }
  bad_rows.refuse_if_any();
  std::erase_if(theirs, [&](const auto& entry) { return !starts.holds(entry.first.second); });
}

std::vector<WindowId> AuditData::differing(const WindowFigures& figures) const {
  std::vector<WindowId> ids;
  for (const auto& [id, sum] : figures) {
    if (starts.holds(id.second) && !agree(sum, figures_in(theirs, id))) ids.push_back(id);
  }
  for (const auto& [id, sum] : theirs) {
    if (!figures.contains(id) && !agree(sum, {})) ids.push_back(id);
  }
  return ids;
}

}  // namespace clearday
