#include "formats/table.h"

#include <fmt/ranges.h>

#include <functional>
#include <ranges>

#include "core/text.h"

namespace clearday {
namespace {

constexpr std::size_t most_rows_above_header = 100;

}  // namespace

void Controls::fail(FailedControl control) {
  any = true;
  if (failed_count++ < most_shown) failed.push_back(std::move(control));
}

void Controls::note(std::string text) {
  if (notes.size() < most_shown) notes.push_back(std::move(text));
}

std::string Controls::describe_failures() const {
  std::string lines;
  for (const FailedControl& control : failed)
    lines += fmt::format("\n  {}: stated {}, computed {}", control.what, control.stated, control.computed);
  if (failed_count > failed.size()) lines += fmt::format("\n  ... and {} more", grouped(failed_count - failed.size()));
  return lines;
}

bool TableRequest::wants(std::string_view column_name) const {
  const std::string folded = folded_name(column_name);
  return wants_every_column || std::ranges::contains(needed, folded, folded_name) ||
         std::ranges::contains(optional, folded, folded_name);
}

void Table::describe(std::vector<std::string> header, std::uint32_t header_line, RowBlock sample, NumberStyle usual) {
  header_ = std::move(header);
  if (header_.size() > most_columns) throw Error(Code::over_limit, "{} has more than {} columns", name_, most_columns);
  header_line_ = header_line;
  sample_ = std::move(sample);
  usual_style_ = usual;
  if (sample_.rows().empty()) return;

  std::size_t named = header_.size();
  while (named > 0 && header_[named - 1].empty()) --named;
  const std::size_t width = sample_.rows().front().width;
  const bool uniform = std::ranges::all_of(sample_.rows(), [&](Row row) { return row.width == width; });
  if (uniform && width >= named && width <= header_.size() + spare_cells_) padded_width_ = width;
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
    if (const auto barred = barred_.find(column); barred != barred_.end()) {
      throw Error(Code::bad_file, "{}: column \"{}\" {}", name_, excerpt(header_[column]), barred->second);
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
      if (fits(sample_, row) && !is_typed(column)) samples.push_back(sample_.cell(row, column));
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
    // With no name to go by, a header is as wide as the row under it.
    const bool heads_a_table = at + 1 == head.rows().size() || head.rows()[at + 1].width == head.rows()[at].width;
    const HeaderGuess guess{at, static_cast<std::size_t>(found), heads_a_table ? static_cast<std::size_t>(filled) : 1};
    if (guess.beats(best)) best = guess;
    if (best.names_found == wanted.size() && !wanted.empty()) break;
  }
  return best;
}

std::vector<std::string> header_at(const RowBlock& head, std::size_t row, std::span<const std::string> wanted,
                                   std::string_view file) {
  std::vector<std::string> header = cells_of(head, head.rows()[row]);
  std::vector<Column> named;
  for (Column column = 0; column < header.size() && row > 0; ++column) {
    if (std::ranges::contains(wanted, folded_name(header[column]), folded_name)) named.push_back(column);
  }
  for (const Row above : std::span(head.rows()).first(row)) {
    const auto cell = [&](Column column) { return column < above.width ? head.cell(above, column) : empty_cell; };
    const auto filled =
        static_cast<std::size_t>(std::ranges::count_if(named, std::not_fn(&std::string_view::empty), cell));
    const bool has_number = std::ranges::any_of(named, [&](Column column) {
      return parse_decimal(cell(column), {'.', NumberStyle::Basis::assumed}).has_value();
    });
    if (filled < 3 || 5 * filled < 4 * named.size() || !has_number) continue;
    throw Error(Code::bad_file,
                "{}:{}: this looks like data, and the header is on line {}; move the header above it, or remove it",
                file, above.line, head.rows()[row].line);
  }
  return header;
}

std::vector<std::string> cells_of(const RowBlock& block, Row row) {
  std::vector<std::string> cells;
  cells.reserve(row.width);
  for (Column column = 0; column < row.width; ++column) cells.emplace_back(block.cell(row, column));
  return cells;
}

}  // namespace clearday
