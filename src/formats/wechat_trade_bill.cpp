// WeChat Pay's trade bill (交易账单) in its ALL, SUCCESS, REFUND and older layouts.
// https://pay.weixin.qq.com/docs/merchant/products/bill-download/format-trade.html
#include <ranges>

#include "formats/decoder.h"
#include "formats/delimited.h"

namespace clearday {
namespace {

constexpr std::string_view row_count_name = "总交易单数";

/// Each total of the trailer, and the column that it adds up.
constexpr std::array<std::pair<std::string_view, std::string_view>, 10> totalled_columns = {{
    {"应结订单总金额", "应结订单金额"},
    {"退款总金额", "退款金额"},
    {"充值券退款总金额", "充值券退款金额"},
    {"手续费总金额", "手续费"},
    {"订单总金额", "订单金额"},
    {"申请退款总金额", "申请退款金额"},
    {"总交易额", "总金额"},
    {"总退款金额", "退款金额"},
    {"总代金券或立减优惠退款金额", "代金券或立减优惠退款金额"},
    {"总企业红包退款金额", "企业红包退款金额"},
}};

class TradeBill final : public Decoder {
 public:
  TradeBill(Input text, const DecodeRequest& request) : Decoder(request.vocabulary) {
    const std::array<std::string, 2> wanted = {"交易时间", "微信订单号"};
    table = open_delimited(std::move(text), {.wanted_columns = wanted, .separator = ',', .field_prefix = '`'});
    time_ = need({"交易时间"});
    order_ = need({"商户订单号"});
    state_ = need({"交易状态"});
    currency_ = need({"货币种类"});
    fee_ = need({"手续费"});
    amount_ = need({"订单金额", "总金额"});
    if (table->find("商户退款单号")) {
      refund_ = {need({"商户退款单号"}), need({"申请退款金额", "退款金额"}), need({"退款状态"}),
                 need({"退款申请时间", "交易时间"})};
    }
    for (const std::string& field : request.texts) {
      const std::string& name = request.layout.column_of(field);
      texts_.push_back(
          name == "txn_id"
              ? std::nullopt
              : std::optional(name == "order_id" ? order_ : table->require(name, "name one of the bill's columns")));
    }
    for (const auto& [total, column] : totalled_columns) {
      const std::optional<Column> found = table->find(column);
      if (found && !std::ranges::contains(tallied_, *found)) tallied_.push_back(*found);
    }

    traits = {.format = "wechat",
              .has_fee = !request.layout.omitted.contains("fee"),
              .has_kind = true,
              .lists_failures = false};
    times = {.zone = request.layout.read.time.zone.value_or(Zone::named("Asia/Shanghai"))};
    tally_count = tallied_.size() + 1;
  }

  void decode(DecodeState& state, std::span<const Row> rows, RecordBatch& batch) const override {
    Cells& cells = state.cells;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Row row = rows[i];
      const std::string_view txn_id = decode_movement(cells, row, batch, i);
      batch.currency[i] = currency(state, row, currency_, cells.raw(row, currency_));
      batch.fee[i] = cells.decimal(row, fee_);
      batch.has_fee[i] = traits.has_fee;
      for (std::size_t field = 0; field < texts_.size(); ++field) {
        const std::optional<Column> column = texts_[field];
        batch.texts[field][i] = column ? cells.id(row, *column) : txn_id;
      }
      for (std::size_t tally = 0; tally < tallied_.size(); ++tally)
        state.tallies[tally] += cells.decimal(row, tallied_[tally]);
    }
    state.tallies.back() += {static_cast<Int128>(rows.size())};
  }

  bool take_misfit(const RowBlock& block, Row row) override {
    const std::string_view first = block.cell(row, 0);
    if (row.width == 1 && first.starts_with(row_count_name)) {
      total_names_.clear();
      for (const auto name : std::views::split(first, ',')) total_names_.emplace_back(trimmed(std::string_view(name)));
      return true;
    }
    if (!totals_.empty() || !parse_decimal(first)) return false;
    totals_ = cells_of(block, row);
    return true;
  }

  std::vector<FailedControl> check(std::span<const Decimal> tallies) const override {
    if (totals_.empty() || totals_.size() != total_names_.size()) {
      return {{"the closing summary", "nothing whole", to_string(tallies.back()) + " rows"}};
    }
    std::vector<FailedControl> failed;
    for (std::size_t i = 0; i < totals_.size(); ++i) {
      const std::optional<Decimal> computed = computed_total(total_names_[i], tallies);
      if (computed && parse_decimal(totals_[i]) != *computed)
        failed.push_back({total_names_[i], excerpt(totals_[i]), to_string(*computed)});
    }
    return failed;
  }

 private:
  struct RefundColumns {
    Column number;
    Column amount;
    Column state;
    Column time;
  };

  Column need(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
      if (const std::optional<Column> column = table->find(name)) return *column;
    }
    return table->require(*names.begin(), "use the bill as it was downloaded");
  }

  /// Gives the merchant's own number for the movement. A refund repeats its order's, so it goes by its refund number.
  std::string_view decode_movement(Cells& cells, Row row, RecordBatch& batch, std::size_t i) const {
    const std::string_view state = cells.raw(row, state_);
    if (refund_ && (state == "REFUND" || state == "REVOKED")) {
      batch.kind[i] = Kind::refund;
      batch.amount[i] = -abs(cells.decimal(row, refund_->amount));
      batch.status[i] = refund_status(cells, row, refund_->state);
      batch.time[i] = cells.instant(row, refund_->time);
      const std::string_view number = cells.id(row, refund_->number);
      return number.empty() || number == "0" ? cells.id(row, order_) : number;
    }
    if (state != "SUCCESS") cells.reject(row, state_, "is not a state of this bill; use the bill as it was downloaded");
    batch.kind[i] = Kind::payment;
    batch.amount[i] = cells.decimal(row, amount_);
    batch.status[i] = Vocabulary::success;
    batch.time[i] = cells.instant(row, time_);
    return cells.id(row, order_);
  }

  static Label refund_status(Cells& cells, Row row, Column column) {
    const std::string_view state = cells.raw(row, column);
    if (state == "SUCCESS" || state.empty()) return Vocabulary::success;
    if (state == "PROCESSING") return Vocabulary::pending;
    if (state != "FAIL" && state != "CHANGE") cells.reject(row, column, "is not SUCCESS, PROCESSING, FAIL or CHANGE");
    return Vocabulary::failed;
  }

  std::optional<Decimal> computed_total(std::string_view name, std::span<const Decimal> tallies) const {
    if (name == row_count_name) return tallies.back();
    for (const auto& [total, column] : totalled_columns) {
      if (total != name) continue;
      // A SUCCESS bill may state refund totals, and has no column for them.
      const std::optional<Column> found = table->find(column);
      return found ? tallies[static_cast<std::size_t>(std::ranges::find(tallied_, *found) - tallied_.begin())]
                   : Decimal{};
    }
    return std::nullopt;
  }

  Column time_ = 0;
  Column order_ = 0;
  Column state_ = 0;
  Column currency_ = 0;
  Column fee_ = 0;
  Column amount_ = 0;
  std::optional<RefundColumns> refund_;
  /// Nothing stands for txn_id, whose column depends on the row.
  std::vector<std::optional<Column>> texts_;
  std::vector<Column> tallied_;
  std::vector<std::string> total_names_;
  std::vector<std::string> totals_;
};

}  // namespace

bool is_wechat_trade_bill(std::string_view head) {
  return head.contains("交易时间,公众账号ID,") && head.contains("微信订单号");
}

std::unique_ptr<Decoder> open_wechat_trade_bill(Input text, const DecodeRequest& request) {
  return std::make_unique<TradeBill>(std::move(text), request);
}

}  // namespace clearday
