// Alipay's business detail bill (业务明细). No public sample exists, so this follows other parsers' descriptions.
#include "formats/providers/movement_decoder.h"
#include "formats/providers/providers.h"
#include "formats/tables/delimited.h"

namespace clearday {
namespace {

constexpr std::string_view title = "#支付宝业务明细查询";

/// Each group is also the start of its line in the footer.
constexpr std::array<std::string_view, 2> groups = {"#交易合计", "#退款合计"};

/// No GB18030 character holds a comma, quote or newline, so the file is scanned as it is and few cells are decoded.
std::unique_ptr<Table> open_table(Input input) {
  input = as_text(std::move(input), "");
  const bool is_utf8 = input.bytes->peek(title.size()) == title;
  const std::array<std::string, 1> first_column = {is_utf8 ? "支付宝交易号"
                                                           : "\xd6\xa7\xb8\xb6\xb1\xa6\xbd\xbb\xd2\xd7\xba\xc5"};
  return open_delimited(std::move(input), {.wanted_columns = first_column, .cell_encoding = is_utf8 ? "" : "GB18030"});
}

/// The number that ends just before the first `unit`, as in "合计:1笔,实收共-20.00元".
std::string_view figure_before(std::string_view line, std::string_view unit) {
  const std::string_view before = line.substr(0, line.find(unit));
  return before.substr(before.find_last_not_of("0123456789.-") + 1);
}

class AlipayBill final : public MovementDecoder {
 public:
  AlipayBill(Input input, const DecodeRequest& request) : MovementDecoder(open_table(std::move(input)), request) {
    use_zone("Asia/Shanghai");
    pay_out_each_day();
    screens_every_row = true;
  }

  bool is_other(const RowBlock& block, Row row) const override { return block.cell(row, 0).starts_with('#'); }

  void take_other(const RowBlock& block, Row row) override {
    std::string line;
    for (const std::string& cell : cells_of(block, row)) line += chinese_text(cell) + ',';
    for (std::size_t group = 0; group < groups.size(); ++group) {
      if (line.starts_with(groups[group])) footer_[group] = line;
    }
  }

  Controls check(const Tallies& tallies) const override {
    Controls controls{.any = true};
    for (std::size_t group = 0; group < groups.size(); ++group) {
      const auto found = tallies.find(groups[group]);
      const std::vector<Decimal> sums = found != tallies.end() ? found->second : std::vector<Decimal>(2);
      for (const auto& [unit, computed] : {std::pair{"笔", sums[0]}, std::pair{"元", sums[1]}}) {
        const std::string_view stated = figure_before(footer_[group], unit);
        if (parse_decimal(stated) == computed) continue;
        controls.fail({fmt::format("{} ({})", groups[group].substr(1), unit),
                       stated.empty() ? "nothing" : excerpt(stated), to_string(computed)});
      }
    }
    return controls;
  }

 private:
  void read(DecodeState& state, Row row, Movement& movement) const override {
    Cells& cells = state.cells;
    movement.kind = static_cast<Kind>(state.kinds.get(cells.raw(row, business_), [&]() -> std::optional<Label> {
      const std::string_view business = cells.text(row, business_);
      if (business == "交易" || business == "退款")
        return static_cast<Label>(business == "退款" ? Kind::refund : Kind::payment);
      cells.reject(row, business_, "is not 交易 or 退款; use the bill as it was downloaded");
      return std::nullopt;
    }));
    const bool is_refund = movement.kind == Kind::refund;
    movement.txn_id = movement.order_id = cells.id(row, order_);
    if (const std::string_view number = is_refund ? cells.id(row, refund_number_) : empty_cell; !number.empty())
      movement.txn_id = number;
    movement.currency = yuan_;
    movement.time = cells.instant(row, time_);
    const Decimal amount = cells.decimal(row, amount_);
    movement.amount = is_refund ? -abs(amount) : amount;
    // Descriptions disagree on the fee's sign, but a payment is always charged and a refund given back.
    const Decimal fee = abs(decimal_or_zero(cells, row, fee_));
    movement.fee = is_refund ? -fee : fee;
    const Decimal received = cells.decimal(row, received_);
    if (wants_settlements()) movement.settlement = {received - (is_refund ? -fee : fee), yuan_, movement.time};

    const std::span<Decimal> sums = state.tally(groups[is_refund ? 1 : 0], 2);
    sums[0] += {1};
    sums[1] += received;
  }

  Column order_ = need({"商户订单号"});
  Column business_ = need({"业务类型"});
  Column time_ = need({"完成时间"});
  Column amount_ = need({"订单金额（元）"});
  Column received_ = need({"商家实收（元）"});
  Column refund_number_ = need({"退款批次号/请求号", "退款批次号"});
  Column fee_ = need({"服务费（元）"});
  Label yuan_ = currency("CNY");
  std::array<std::string, groups.size()> footer_;
};

}  // namespace

bool is_alipay_bill(std::string_view head) {
  return head.starts_with('#') && chinese_text(head.substr(0, head.find('\n'))).starts_with(title);
}

std::unique_ptr<Decoder> open_alipay_bill(Input input, const DecodeRequest& request) {
  return std::make_unique<AlipayBill>(std::move(input), request);
}

}  // namespace clearday
