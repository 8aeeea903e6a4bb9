// A sheet of an xlsx file. A row's number stands for its line.
#include <fmt/ranges.h>

#include <charconv>
#include <ranges>

#include "formats/input/xml.h"
#include "formats/tables/built_table.h"
#include "formats/tables/tables.h"
#include "formats/tables/workbook.h"

namespace clearday {
namespace {

std::size_t number_or(std::string_view text, std::size_t otherwise) {
  std::from_chars(text.begin(), text.end(), otherwise);
  return otherwise;
}

class SheetTable final : public BuiltTable, XmlReader {
 public:
  SheetTable(const ZipArchive& zip, std::shared_ptr<const Workbook> workbook, const Workbook::Sheet& sheet,
             const TableRequest& request)
      : BuiltTable(zip.name()), XmlReader(zip.open(sheet.part)), workbook_(std::move(workbook)) {
    RowBlock head;
    fill(head);
    guess_ = guess_header(head, request.needed);
    if (head.rows().empty()) return;

    const Row header_row = head.rows()[guess_.row];
    std::vector<std::string> header = header_at(head, guess_.row, request.needed, zip.name());
    width_ = header.size();
    RowBlock first;
    first.clear();
    for (const Row row : head.rows() | std::views::drop(guess_.row + 1)) {
      for (Column column = 0; column < width_; ++column)
        first.add_cell(column < row.width ? head.cell(row, column) : "");
      first.end_row(row.line);
    }
    start(std::move(header), {}, std::move(first), header_row.line);
  }

  const HeaderGuess& guess() const { return guess_; }

 private:
  bool add_rows(RowBlock& block) override {
    block_ = &block;
    return read_some();
  }

  void on_start(std::string_view name, const XmlAttributes& attributes) override {
    if (name == "row") {
      row_number_ = number_or(attributes["r"], row_number_ + 1);
      for (std::string& cell : std::span(cells_).first(std::exchange(used_, 0))) cell.clear();
      next_column_ = 0;
    } else if (name == "c") {
      std::size_t letters = 0;
      for (const char letter : attributes["r"].substr(0, 4) | std::views::take_while(is_letter)) {
        letters = (letters * 26) + static_cast<std::size_t>(to_lower(letter) - 'a' + 1);
      }
      column_ = letters > 0 ? letters - 1 : next_column_;
      next_column_ = column_ + 1;
      if (column_ >= most_columns) refuse(fmt::format("row {} has more than {} columns", row_number_, most_columns));
      type_ = attributes["t"];
      style_ = number_or(attributes["s"], 0);
    }
  }

  void on_end(std::string_view name, std::string_view text) override {
    if (name == "row") {
      if (used_ == 0) return;
      // Notes beside the table belong to no column.
      cells_.resize(std::max(cells_.size(), width_));
      for (const std::string& cell : std::span(cells_).first(width_ != 0 ? width_ : used_)) block_->add_cell(cell);
      block_->end_row(row_number_);
    } else if (!text.empty() && (name == "v" || (name == "t" && !path().ends_with("/rPh/t"))) &&
               (width_ == 0 || column_ < width_)) {
      used_ = std::max(used_, column_ + 1);
      cells_.resize(std::max(cells_.size(), used_));
      cells_[column_] += name == "v" ? value_text(text) : std::string(text);
    }
  }

  std::string value_text(std::string_view stored) const {
    if (type_.empty() || type_ == "n") return workbook_->number_text(stored, style_);
    if (type_ != "s") return std::string(stored);
    const std::vector<std::size_t>& ends = workbook_->string_ends;
    const std::size_t index = number_or(stored, ends.size());
    if (index >= ends.size())
      refuse(fmt::format("row {} names a text that the workbook lacks; get the file again", row_number_));
    const std::size_t begin = index == 0 ? 0 : ends[index - 1];
    return workbook_->strings.substr(begin, ends[index] - begin);
  }

  std::shared_ptr<const Workbook> workbook_;
  HeaderGuess guess_;
  /// The header's, once it is known.
  std::size_t width_ = 0;
  RowBlock* block_ = nullptr;
  std::size_t row_number_ = 0;
  std::vector<std::string> cells_;
  std::size_t used_ = 0;
  std::size_t column_ = 0;
  std::size_t next_column_ = 0;
  std::string type_;
  std::size_t style_ = 0;
};

}  // namespace

std::unique_ptr<Table> open_workbook(const ZipArchive& zip, const TableRequest& request) {
  const auto workbook = std::make_shared<const Workbook>(zip);
  std::unique_ptr<SheetTable> best;
  std::vector<std::string> rivals;
  for (const Workbook::Sheet& sheet : workbook->sheets) {
    if (!request.options.sheet.empty() && !equal_ignoring_case(sheet.name, request.options.sheet)) continue;
    auto table = std::make_unique<SheetTable>(zip, workbook, sheet, request);
    if (table->header().empty() || (best && best->guess().beats(table->guess()))) continue;
    if (!best || table->guess().beats(best->guess())) {
      best = std::move(table);
      rivals.clear();
    }
    rivals.push_back(excerpt(sheet.name));
  }
  if (rivals.size() > 1 && best->guess().names_found > 0) {
    throw Error(Code::bad_file, "{}: the sheets {} fit equally well; choose one with sheet (--sheet)", zip.name(),
                fmt::join(rivals, ", "));
  }
  if (best) return best;
  const auto names =
      workbook->sheets | std::views::transform([](const Workbook::Sheet& sheet) { return excerpt(sheet.name); });
  throw Error(Code::bad_file, "{} has no sheet {}with rows. Its sheets are: {}", zip.name(),
              request.options.sheet.empty() ? "" : fmt::format("\"{}\" ", excerpt(request.options.sheet)),
              fmt::join(names, ", "));
}

}  // namespace clearday
