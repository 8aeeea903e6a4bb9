#include "formats/table.h"

#include <fmt/ranges.h>

#include <ranges>

#include "core/text.h"

namespace clearday {
namespace {

constexpr std::size_t most_rows_above_header = 100;

Parsed<char> parse_separator(std::string_view text) {
  if (text == "\\t" || equal_ignoring_case(text, "tab")) return '\t';
  if (text.size() == 1 && !std::string_view("\"\r\n").contains(text[0]) && text[0] != '\0') return text[0];
  return std::unexpected("is not a separator; give one character, or tab");
}

Parsed<char> parse_decimal_mark(std::string_view text) {
  if (text == "." || text == ",") return text[0];
  return std::unexpected(R"(is not a decimal mark; give "." or ",")");
}

}  // namespace

bool ReadOptions::set(std::string_view name, std::string_view value) {
  if (name == "encoding") {
    encoding = value;
  } else if (name == "separator") {
    separator = parsed_or_refuse(parse_separator(value), name, value);
  } else if (name == "decimal_mark") {
    decimal_mark = parsed_or_refuse(parse_decimal_mark(value), name, value);
  } else if (name == "time_format") {
    time.format = parsed_or_refuse(parse_time_format(value), name, value);
  } else if (name == "zone") {
    time.zone = Zone::named(value);
  } else {
    return false;
  }
  return true;
}

void Table::describe(std::vector<std::string> header, std::uint32_t header_line, RowBlock sample, NumberStyle usual) {
  header_ = std::move(header);
  header_line_ = header_line;
  sample_ = std::move(sample);
  usual_style_ = usual;
  if (sample_.rows().empty()) return;

  std::size_t named = header_.size();
  while (named > 0 && header_[named - 1].empty()) --named;
  const std::size_t width = sample_.rows().front().width;
  const bool uniform = std::ranges::all_of(sample_.rows(), [&](Row row) { return row.width == width; });
  if (uniform && width >= named && width <= header_.size() + 1) padded_width_ = width;
}

bool Table::fits_padded(const RowBlock& block, Row row) const {
  return row.width == padded_width_ && (row.width < header_.size() || block.cell(row, row.width - 1).empty());
}

std::optional<Column> Table::find(std::string_view column_name) const {
  const bool spelled_so = std::ranges::contains(header_, column_name);
  const std::string folded = folded_name(column_name);
  std::optional<Column> found;
  for (Column column = 0; column < header_.size() && !folded.empty(); ++column) {
    if (spelled_so ? header_[column] != column_name : folded_name(header_[column]) != folded) continue;
    if (found) {
      throw Error(Code::bad_file, "{}:{}: columns {} and {} are both named \"{}\"; rename one", name_, header_line_,
                  *found + 1, column + 1, excerpt(column_name));
    }
    found = column;
  }
  return found;
}

Column Table::require(std::string_view column_name, std::string_view remedy) const {
  if (const std::optional<Column> column = find(column_name)) return *column;
  const bool readable =
      std::ranges::all_of(header_, [](const std::string& name) { return is_utf8(name) && !name.contains('\0'); });
  const auto shown =
      header_ | std::views::take(30) | std::views::transform([](const std::string& name) { return excerpt(name, 40); });
  throw Error(Code::bad_file, "{}:{}: there is no column \"{}\"; {}. The header has: {}", name_, header_line_,
              excerpt(column_name), readable ? remedy : "the file is not UTF-8 text, so set encoding (--encoding)",
              fmt::join(shown, ", "));
}

NumberStyle Table::number_style(std::span<const Column> columns, const ReadOptions& options) const {
  if (options.decimal_mark) return {*options.decimal_mark, NumberStyle::Basis::declared};
  std::vector<std::string_view> samples;
  for (const Row row : sample_.rows()) {
    for (const Column column : columns) {
      if (fits(sample_, row)) samples.push_back(sample_.cell(row, column));
    }
  }
  const std::optional<char> mark = observed_decimal_mark(samples);
  return mark ? NumberStyle{*mark, NumberStyle::Basis::observed} : usual_style_;
}

HeaderGuess guess_header(const RowBlock& head, std::span<const std::string> wanted) {
  const auto folded_wanted = wanted | std::views::transform(folded_name) | std::ranges::to<std::vector>();
  HeaderGuess best;
  for (std::size_t at = 0; at < std::min(head.rows().size(), most_rows_above_header + 1); ++at) {
    const auto names =
        cells_of(head, head.rows()[at]) | std::views::transform(folded_name) | std::ranges::to<std::vector>();
    const auto found = std::ranges::count_if(
        folded_wanted, [&](const std::string& name) { return std::ranges::contains(names, name); });
    const auto filled = std::ranges::count_if(names, [](const std::string& name) { return !name.empty(); });
    const HeaderGuess guess{at, static_cast<std::size_t>(found), static_cast<std::size_t>(filled)};
    if (guess.beats(best)) best = guess;
    if (best.names_found == wanted.size() && !wanted.empty()) break;
  }
  return best;
}

std::vector<std::string> cells_of(const RowBlock& block, Row row) {
  std::vector<std::string> cells;
  cells.reserve(row.width);
  for (Column column = 0; column < row.width; ++column) cells.emplace_back(block.cell(row, column));
  return cells;
}

}  // namespace clearday
