// WeChat Pay's trade bill (交易账单) in its ALL, SUCCESS, REFUND and older layouts.
// https://pay.weixin.qq.com/docs/merchant/products/bill-download/format-trade.html
#include "formats/providers/providers.h"
#include "formats/providers/wechat_bill.h"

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

class TradeBill final : public WeChatBill {
 public:
  TradeBill(Input text, const DecodeRequest& request)
      : WeChatBill(std::move(text), request, {"交易时间", "微信订单号"}, row_count_name) {
    pay_out_each_day();
    if (find({"商户退款单号"})) {
      refund_ = {need({"商户退款单号"}), need({"申请退款金额", "退款金额"}), need({"退款状态"}),
                 need({"退款申请时间", "交易时间"})};
    }
    for (const auto& [total, column] : totalled_columns) {
      const std::optional<Column> found = table->find(column);
      if (found && !std::ranges::contains(tallied_, *found)) tallied_.push_back(*found);
    }
  }

  Controls check(const Tallies& tallies) const override {
    const std::vector<Decimal> sums =
        tallies.empty() ? std::vector<Decimal>(tallied_.size() + 1) : tallies.begin()->second;
    return check_totals([&](std::string_view name) -> std::optional<Decimal> {
      if (name == row_count_name) return sums.back();
      const auto* total = std::ranges::find(totalled_columns, name, [](const auto& entry) { return entry.first; });
      if (total == totalled_columns.end()) return std::nullopt;
      // A SUCCESS bill may state refund totals, and has no column for them.
      const auto column = std::ranges::find(tallied_, table->find(total->second));
      return column != tallied_.end() ? sums[static_cast<std::size_t>(column - tallied_.begin())] : Decimal{};
    });
  }

 private:
  struct RefundColumns {
    Column number;
    Column amount;
    Column state;
    Column time;
  };

  void read(DecodeState& state, Row row, Movement& movement) const override {
    Cells& cells = state.cells;
    movement.txn_id = movement.order_id = cells.id(row, order_);
    movement.currency = currency(state, row, currency_);
    movement.fee = cells.decimal(row, fee_);
    const std::string_view trade_state = cells.raw(row, state_);
    if (refund_ && (trade_state == "REFUND" || trade_state == "REVOKED")) {
      read_refund(cells, row, *refund_, movement);
    } else {
      if (trade_state != "SUCCESS")
        cells.reject(row, state_, "is not a state of this bill; use the bill as it was downloaded");
      movement.amount = cells.decimal(row, amount_);
      movement.time = cells.instant(row, time_);
    }
    // A coupon that nobody funds lowers what is settled.
    if (wants_settlements()) {
      const Decimal settled = decimal_or_zero(cells, row, settled_) - decimal_or_zero(cells, row, refunded_);
      movement.settlement = {settled - *movement.fee, movement.currency, movement.time};
    }

    const std::span<Decimal> sums = state.tally("", tallied_.size() + 1);
    for (std::size_t i = 0; i < tallied_.size(); ++i) sums[i] += cells.decimal(row, tallied_[i]);
    sums.back() += {1};
  }

  /// A refund repeats its order's number, so it goes by its own.
  static void read_refund(Cells& cells, Row row, const RefundColumns& columns, Movement& movement) {
    movement.kind = Kind::refund;
    movement.amount = -abs(cells.decimal(row, columns.amount));
    movement.time = cells.instant(row, columns.time);
    if (const std::string_view number = cells.id(row, columns.number); !number.empty() && number != "0")
      movement.txn_id = number;

    const std::string_view state = cells.raw(row, columns.state);
    if (state == "SUCCESS" || state.empty()) return;
    movement.status = state == "PROCESSING" ? Vocabulary::pending : Vocabulary::failed;
    if (state != "PROCESSING" && state != "FAIL" && state != "CHANGE")
      cells.reject(row, columns.state, "is not SUCCESS, PROCESSING, FAIL or CHANGE");
  }

  Column time_ = need({"交易时间"});
  Column order_ = need({"商户订单号"});
  Column state_ = need({"交易状态"});
  Column currency_ = need({"货币种类"});
  Column fee_ = need({"手续费"});
  Column amount_ = need({"订单金额", "总金额"});
  Column settled_ = need({"应结订单金额", "总金额"});
  std::optional<Column> refunded_ = find({"退款金额"});
  std::optional<RefundColumns> refund_;
  std::vector<Column> tallied_;
};

}  // namespace

bool is_wechat_trade_bill(std::string_view head) { return has_columns(head, {"交易时间", "公众账号ID", "微信订单号"}); }

std::unique_ptr<Decoder> open_wechat_trade_bill(Input text, const DecodeRequest& request) {
  return std::make_unique<TradeBill>(std::move(text), request);
}

}  // namespace clearday
