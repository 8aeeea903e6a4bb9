// What WeChat Pay's bills share: a backtick before each value, China's time, and two closing rows of totals.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/providers/movement_decoder.h"

namespace clearday {

class WeChatBill : public MovementDecoder {
 public:
  bool is_other(const RowBlock& block, Row row) const final;
  void take_other(const RowBlock& block, Row row) final;

 protected:
  /// `row_count_name` is the first name of the closing rows.
  WeChatBill(Input text, const DecodeRequest& request, const std::vector<std::string>& columns,
             std::string_view row_count_name);

  /// Holds each closing total against what `computed` gives for its name, if anything.
  Controls check_totals(const std::function<std::optional<Decimal>(std::string_view name)>& computed) const;

 private:
  std::string_view row_count_name_;
  std::vector<std::string> total_names_;
  std::vector<std::string> totals_;
  std::size_t rows_of_totals_ = 0;
};

}  // namespace clearday
