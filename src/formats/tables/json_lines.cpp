// One JSON object to a line.
#include <map>

#include "formats/input/json_fields.h"
#include "formats/input/lines.h"
#include "formats/tables/built_table.h"
#include "formats/tables/tables.h"

namespace clearday {
namespace {

constexpr std::size_t unwanted = ~std::size_t{0};
constexpr std::size_t lines_searched_for_names = 1000;

class JsonLinesTable final : public BuiltTable {
 public:
  JsonLinesTable(Input text, const TableRequest& request)
      : BuiltTable(text.name), wanted_(request), lines_(std::move(text)) {
    // Objects need not all have the same fields, so the header is every name that the first of them use.
    std::vector<std::pair<std::uint64_t, std::string>> first_lines;
    for (std::size_t bytes = 0; first_lines.size() < lines_searched_for_names && bytes < max_row_bytes &&
                                (first_lines.empty() || is_ready());) {
      const std::optional<std::string_view> line = lines_.next();
      if (!line) break;
      if (trimmed(*line).empty()) continue;
      bytes += line->size();
      first_lines.emplace_back(lines_.number(), std::string(*line).append(LineReader::padding, '\0'));
      parse(*line, lines_.number(), [&](const std::string& path, std::string_view /*value*/) {
        if (!columns_.try_emplace(path, request.wants(path) ? header_.size() : unwanted).second) return;
        any_wanted_ = any_wanted_ || request.wants(path);
        header_.push_back(path);
        if (header_.size() > most_columns)
          refuse(lines_.number(), fmt::format("there are more than {} fields", most_columns));
      });
    }
    cells_.resize(header_.size());
    RowBlock first;
    first.clear();
    for (const auto& [number, line] : first_lines)
      add_row(first, std::string_view(line).substr(0, line.size() - LineReader::padding), number);
    start(header_, {}, std::move(first));
  }

 private:
  bool is_ready() const override { return lines_.is_ready(); }

  bool add_rows(RowBlock& block) override {
    const std::optional<std::string_view> line = lines_.next();
    if (line && !trimmed(*line).empty()) add_row(block, *line, lines_.number());
    return line.has_value();
  }

  void add_row(RowBlock& block, std::string_view line, std::uint64_t number) {
    for (std::string& cell : cells_) cell.clear();
    bool any = false;
    parse(line, number, [&](const std::string& path, std::string_view value) {
      const auto column = columns_.find(path);
      if (column == columns_.end()) {
        pass_over_new_field(path, number);
        return;
      }
      if (column->second == unwanted) return;
      if (!cells_[column->second].empty())
        refuse(number, fmt::format("\"{}\" is given twice; keep one", excerpt(path)));
      cells_[column->second] = value;
      any = any || !value.empty();
    });
    if (!any && any_wanted_)
      refuse(number, "the object has none of the fields that are needed; complete it, or remove it");
    for (const std::string& cell : cells_) block.add_cell(cell);
    block.end_row(number);
  }

  void pass_over_new_field(const std::string& path, std::uint64_t number) {
    if (!wanted_.wants_every_column && wanted_.wants(path)) {
      refuse(number, fmt::format("\"{}\" is in none of the first {} objects; give it in the first, if only as null",
                                 excerpt(path), lines_searched_for_names));
    }
    if (columns_.size() < most_columns) columns_.emplace(path, unwanted);
  }

  template <class Take>
  void parse(std::string_view line, std::uint64_t number, Take take) {
    const Parsed<void> read =
        fields_.read(line, [&](const std::string& path, std::string_view value, bool) { take(path, value); });
    if (!read)
      refuse(number, fmt::format("the line {}{}", read.error(), is_utf8(line) ? "" : "; set encoding (--encoding)"));
  }

  [[noreturn]] void refuse(std::uint64_t number, std::string_view why) const {
    throw Error(Code::bad_file, "{}:{}: {}", name(), number, why);
  }

  /// Only its names are used.
  TableRequest wanted_;
  bool any_wanted_ = false;
  LineReader lines_;
  JsonFields fields_;
  std::vector<std::string> header_;
  std::map<std::string, std::size_t> columns_;
  std::vector<std::string> cells_;
};

}  // namespace

std::unique_ptr<Table> open_json_lines(Input text, const TableRequest& request) {
  return std::make_unique<JsonLinesTable>(std::move(text), request);
}

}  // namespace clearday
