#include <ranges>

#include "formats/input/lines.h"
#include "formats/tables/built_table.h"
#include "formats/tables/tables.h"

namespace clearday {
namespace {

class FixedWidthTable final : public BuiltTable {
 public:
  FixedWidthTable(Input input, const ReadOptions& options)
      : BuiltTable(input.name, input.decoded ? "" : options.encoding), options_(options), lines_(std::move(input)) {
    if (options.fields.empty())
      throw Error(Code::bad_usage, "{}: a fixed-width file needs its fields in a spec", name());
    start(std::ranges::to<std::vector>(options.fields | std::views::transform(&FixedField::name)),
          {'.', NumberStyle::Basis::assumed});
  }

 private:
  bool add_rows(RowBlock& block) override {
    const std::optional<std::string_view> line = lines_.next();
    if (!line) return false;
    if (trimmed(*line).empty() || options_.skips(*line)) return true;
    if (!lines_.was_ended() && line->size() < shortest_ && shortest_ == longest_)
      lines_.refuse("the last line is shorter than all the others, so the file was cut short; get it again");
    shortest_ = std::min(shortest_, line->size());
    longest_ = std::max(longest_, line->size());
    // Editors drop blanks at the end of a line, but a number that is cut there would still read as a number.
    for (const FixedField& field : options_.fields) {
      const std::string_view cell = line->substr(std::min(field.offset, line->size()), field.width);
      if (cell.size() < field.width && cell.size() > 1 && (cell.front() == '0' || cell.front() == ' ') &&
          all_digits(trimmed(cell)) && is_digit(cell.back())) {
        lines_.refuse(
            fmt::format("the line ends inside {}, so it was cut short; get the file again", excerpt(field.name)));
      }
      block.add_cell(cell);
    }
    block.end_row(lines_.number());
    return true;
  }

  ReadOptions options_;
  LineReader lines_;
  std::size_t shortest_ = max_row_bytes;
  std::size_t longest_ = 0;
};

}  // namespace

std::unique_ptr<Table> open_fixed_width(Input input, const TableRequest& request) {
  return std::make_unique<FixedWidthTable>(as_text(std::move(input), ""), request.options);
}

}  // namespace clearday
