// WeChat Pay's fund-flow bill (资金账单), the ledger of the merchant's account.
// https://pay.weixin.qq.com/docs/merchant/products/bill-download/format-fundflow.html
#include "formats/providers/providers.h"
#include "formats/providers/wechat_bill.h"

namespace clearday {
namespace {

constexpr std::array<std::string_view, 5> total_names = {"资金流水总笔数", "收入笔数", "收入金额", "支出笔数",
                                                         "支出金额"};

Kind kind_of(std::string_view business) {
  if (business.contains("手续费")) return Kind::fee;
  if (business.contains("提现")) return Kind::payout;
  if (business == "退款") return Kind::refund;
  return business == "交易" ? Kind::payment : Kind::other;
}

class FundFlowBill final : public WeChatBill {
 public:
  FundFlowBill(Input text, const DecodeRequest& request)
      : WeChatBill(std::move(text), request, {"记账时间", "资金流水单号"}, total_names[0]) {
    // Each fee is a row of its own.
    traits.has_fee = false;
  }

  Controls check(const Tallies& tallies) const override {
    return check_totals([&](std::string_view name) -> std::optional<Decimal> {
      const Parsed<std::size_t> index = parse_choice(name, total_names);
      if (!index) return std::nullopt;
      return tallies.empty() ? Decimal{} : tallies.begin()->second[*index];
    });
  }

 private:
  void read(DecodeState& state, Row row, Movement& movement) const override {
    Cells& cells = state.cells;
    const std::string_view direction = cells.raw(row, direction_);
    const bool outgoing = direction == "支出";
    if (!outgoing && direction != "收入")
      cells.reject(row, direction_, "is not 收入 or 支出; use the bill as it was downloaded");
    const Decimal amount = cells.decimal(row, amount_);
    const std::string_view business = cells.raw(row, business_);
    movement.txn_id = movement.order_id = cells.id(row, voucher_);
    movement.kind = static_cast<Kind>(
        state.kinds.get(business, [&] { return std::optional(static_cast<Label>(kind_of(business))); }));
    movement.currency = yuan_;
    movement.time = cells.instant(row, time_);
    movement.amount = outgoing ? -amount : amount;

    const std::span<Decimal> sums = state.tally("", total_names.size());
    sums[0] += {1};
    sums[outgoing ? 3 : 1] += {1};
    sums[outgoing ? 4 : 2] += amount;
  }

  Column time_ = need({"记账时间"});
  Column business_ = need({"业务类型"});
  Column direction_ = need({"收支类型"});
  Column amount_ = need({"收支金额(元)"});
  Column voucher_ = need({"业务凭证号"});
  Label yuan_ = currency("CNY");
};

}  // namespace

bool is_wechat_fund_flow(std::string_view head) {
  return has_columns(head, {"记账时间", "微信支付业务单号", "资金流水单号"});
}

std::unique_ptr<Decoder> open_wechat_fund_flow(Input text, const DecodeRequest& request) {
  return std::make_unique<FundFlowBill>(std::move(text), request);
}

}  // namespace clearday
