#include "formats/providers/wechat_bill.h"

#include <ranges>

namespace clearday {

WeChatBill::WeChatBill(Input text, const DecodeRequest& request, const std::vector<std::string>& columns,
                       std::string_view row_count_name)
    : MovementDecoder(open_report(std::move(text), request, columns, '`'), request), row_count_name_(row_count_name) {
  use_zone("Asia/Shanghai");
}

// The names have no backticks, so their row is one cell. A row of data starts with a time and not a number.
bool WeChatBill::is_other(const RowBlock& block, Row row) const {
  return block.cell(row, 0).starts_with(row_count_name_) || (row.width > 1 && parse_decimal(block.cell(row, 0)));
}

void WeChatBill::take_other(const RowBlock& block, Row row) {
  if (row.width > 1) {
    totals_ = cells_of(block, row);
    ++rows_of_totals_;
    // A spreadsheet pads the row with empty cells.
    totals_.back().erase(totals_.back().find_last_not_of(",;\t") + 1);
    return;
  }
  total_names_.clear();
  const std::string_view names = block.cell(row, 0);
  for (const auto name : std::views::split(names, names.substr(row_count_name_.size(), 1))) {
    if (!name.empty()) total_names_.emplace_back(trimmed(std::string_view(name)));
  }
}

Controls WeChatBill::check_totals(const std::function<std::optional<Decimal>(std::string_view)>& computed) const {
  Controls controls;
  if (rows_of_totals_ != 1 || totals_.size() != total_names_.size()) {
    controls.fail({"the closing summary", rows_of_totals_ > 1 ? "several times" : "nothing whole",
                   to_string(computed(row_count_name_).value_or(Decimal{})) + " rows"});
    return controls;
  }
  controls.any = true;
  for (const auto [name, stated] : std::views::zip(total_names_, totals_)) {
    const std::optional<Decimal> total = computed(name);
    if (total && parse_decimal(stated) != *total) controls.fail({excerpt(name), excerpt(stated), to_string(*total)});
  }
  return controls;
}

}  // namespace clearday
