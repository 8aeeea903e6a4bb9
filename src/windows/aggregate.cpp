#include "windows/aggregate.h"

#include <fmt/ranges.h>

#include <ranges>

#include "core/json.h"
#include "formats/csv_writer.h"

namespace clearday {
namespace {

/// All have the decimals of the sum, so that the text does not depend on the order of the rows.
std::array<Decimal, 3> amounts_of(const Aggregate& aggregate) {
  const Decimal zero{0, aggregate.sum.scale};
  return {aggregate.sum, zero + aggregate.min, zero + aggregate.max};
}

}  // namespace

std::vector<ListColumn> WindowWriter::columns(bool has_revisions) {
  using enum ListColumn::Type;
  std::vector<ListColumn> columns = {{"start"},       {"end"},         {"key"},        {"count", count},
                                     {"sum", amount}, {"min", amount}, {"max", amount}};
  if (has_revisions) columns.push_back({"revision", count});
  return columns;
}

std::string WindowWriter::csv_header(bool has_revisions) {
  const std::vector<ListColumn> all = columns(has_revisions);
  return fmt::format("{}\n", fmt::join(all | std::views::transform(&ListColumn::name), ","));
}

TextRow WindowWriter::cells(Interval window, std::string_view key, const Aggregate& aggregate) const {
  TextRow row = {to_string(window.start), to_string(window.end), std::string(key), std::to_string(aggregate.count)};
  for (const Decimal& amount : amounts_of(aggregate)) row.push_back(has_sums_ ? to_string(amount) : "");
  return row;
}

void WindowWriter::append(std::string& out, Interval window, std::string_view key, const Aggregate& aggregate,
                          std::uint32_t revision) {
  if (format_ == WindowFormat::json) {
    const TextRow row = cells(window, key, aggregate);
    out += fmt::format(
        R"({{"start": "{}", "end": "{}", "key": {}, "count": {}, "sum": "{}", "min": "{}", "max": "{}"{}}})", row[0],
        row[1], to_text(row[2]), row[3], row[4], row[5], row[6],
        revision > 0 ? fmt::format(R"(, "revision": {})", revision) : "");
    return;
  }
  if (window != last_window_) {
    last_window_ = window;
    window_text_.clear();
    append_to(window_text_, window.start);
    append_to(window_text_ += ',', window.end);
    window_text_ += ',';
  }
  append_csv_text(out += window_text_, key);
  append_to(out += ',', Decimal{aggregate.count});
  for (const Decimal& amount : amounts_of(aggregate)) {
    out += ',';
    if (has_sums_) append_to(out, amount);
  }
  if (revision > 0) append_to(out += ',', Decimal{revision});
  out += '\n';
}

}  // namespace clearday
