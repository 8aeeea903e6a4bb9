// One JSON object to a line. A field inside another is named with a dot: "amount.value".
#include <simdjson.h>

#include <map>

#include "formats/input/lines.h"
#include "formats/tables/built_table.h"
#include "formats/tables/tables.h"

namespace clearday {
namespace {

namespace json = simdjson::ondemand;

constexpr std::size_t unwanted = ~std::size_t{0};
constexpr std::size_t most_depth = 64;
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
      parse(*line, lines_.number(), [&](std::string_view /*value*/) {
        if (!columns_.try_emplace(path_, request.wants(path_) ? header_.size() : unwanted).second) return;
        any_wanted_ = any_wanted_ || request.wants(path_);
        header_.push_back(path_);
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
    parse(line, number, [&](std::string_view value) {
      const auto column = columns_.find(path_);
      if (column == columns_.end()) {
        pass_over_new_field(number);
        return;
      }
      if (column->second == unwanted) return;
      if (!cells_[column->second].empty())
        refuse(number, fmt::format("\"{}\" is given twice; keep one", excerpt(path_)));
      cells_[column->second] = value;
      any = any || !value.empty();
    });
    if (!any && any_wanted_)
      refuse(number, "the object has none of the fields that are needed; complete it, or remove it");
    for (const std::string& cell : cells_) block.add_cell(cell);
    block.end_row(number);
  }

  void pass_over_new_field(std::uint64_t number) {
    if (!wanted_.wants_every_column && wanted_.wants(path_)) {
      refuse(number, fmt::format("\"{}\" is in none of the first {} objects; give it in the first, if only as null",
                                 excerpt(path_), lines_searched_for_names));
    }
    if (columns_.size() < most_columns) columns_.emplace(path_, unwanted);
  }

  /// Calls `take` with each value as text, while `path_` is its name.
  template <class Take>
  void parse(std::string_view line, std::uint64_t number, Take take) {
    try {
      json::document document = parser_.iterate(line.begin(), line.size(), line.size() + LineReader::padding);
      path_.clear();
      visit(document.get_object(), 1, take);
      if (!document.at_end()) refuse(number, "text follows the object; put each object on a line of its own");
    } catch (const simdjson::simdjson_error& error) {
      if (error.error() == simdjson::DEPTH_ERROR)
        refuse(number, fmt::format("objects are nested over {} deep", most_depth));
      refuse(number, error.error() == simdjson::UTF8_ERROR ? "the line is not UTF-8; set encoding (--encoding)"
                                                           : "the line is not one whole JSON object; correct it");
    }
  }

  template <class Take>
  void visit(json::object object, std::size_t depth, Take& take) {
    if (depth > most_depth) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    const std::size_t parent_size = path_.size();
    for (json::field field : object) {
      path_.resize(parent_size);
      path_ += field.unescaped_key().value();
      json::value value = field.value();
      const json::json_type type = value.type();
      if (type == json::json_type::object) {
        path_ += '.';
        visit(value.get_object(), depth + 1, take);
      } else if (type == json::json_type::string) {
        take(value.get_string().value());
      } else if (type != json::json_type::array) {
        take(literal(trimmed(value.raw_json_token())));
      }
    }
  }

  /// A number keeps the digits that it was written with, and never passes through a double.
  static std::string literal(std::string_view token) {
    if (token == "null") return "";
    const std::optional<Decimal> number =
        token.find_first_of("eE") != std::string_view::npos ? parse_scientific(token) : std::nullopt;
    return number && !token.contains('+') ? to_string(*number) : std::string(token);
  }

  [[noreturn]] void refuse(std::uint64_t number, std::string_view why) const {
    throw Error(Code::bad_file, "{}:{}: {}", name(), number, why);
  }

  /// Only its names are used.
  TableRequest wanted_;
  bool any_wanted_ = false;
  LineReader lines_;
  json::parser parser_;
  std::string path_;
  std::vector<std::string> header_;
  std::map<std::string, std::size_t> columns_;
  std::vector<std::string> cells_;
};

}  // namespace

std::unique_ptr<Table> open_json_lines(Input text, const TableRequest& request) {
  return std::make_unique<JsonLinesTable>(std::move(text), request);
}

}  // namespace clearday
