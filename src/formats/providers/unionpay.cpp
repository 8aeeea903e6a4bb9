// UnionPay's ZM file (全渠道商户对账文件). The widths are those of UnionPay's demo code; its specification is not
// public.
#include "formats/providers/movement_decoder.h"
#include "formats/providers/providers.h"
#include "formats/tables/tables.h"

namespace clearday {
namespace {

std::unique_ptr<Table> open_table(Input input) {
  const ReadOptions options{.encoding = "GB18030",
                            .fields = {{"交易代码", 0, 3},
                                       {"系统跟踪号", 28, 6},
                                       {"交易传输时间", 35, 10},
                                       {"交易金额", 66, 12},
                                       {"查询流水号", 87, 21},
                                       {"商户订单号", 112, 32},
                                       {"商户手续费", 166, 13},
                                       {"结算金额", 180, 13},
                                       {"交易类型", 215, 2},
                                       {"原交易查询流水号", 271, 21},
                                       {"商户代码", 293, 15},
                                       {"二级商户代码", 311, 15},
                                       {"二级商户简称", 327, 32},
                                       {"商户自定义域", 397, 32},
                                       {"原始交易订单号", 476, 32}}};
  return open_fixed_width(std::move(input), {options});
}

/// Of a name like INN26030888ZM_898111111111111.
std::optional<Date> date_in_name(std::string_view name) {
  const std::size_t at = name.rfind("INN");
  if (at == std::string_view::npos) return std::nullopt;
  const Parsed<Date> date = parse_date(name.substr(at + 3, 6), {"%y%m%d"});
  return date ? std::optional(*date) : std::nullopt;
}

class UnionPayFile final : public MovementDecoder {
 public:
  UnionPayFile(Input input, const DecodeRequest& request)
      : MovementDecoder(open_table(std::move(input)), request),
        file_date_(layout().read.file_date.or_else([&] { return date_in_name(table->name()); })) {
    use_zone("Asia/Shanghai");
    pay_out_each_day();
    times.format.clear();
    if (!file_date_ && reads_times() && !layout().fallback_zone) {
      throw Error(Code::bad_file,
                  "{}: UnionPay's times have no year; keep the file's own name, like INN26030888ZM_..., or set "
                  "file_date (--file-date)",
                  table->name());
    }
  }

 private:
  void read(DecodeState& state, Row row, Movement& movement) const override {
    Cells& cells = state.cells;
    if (cells.raw(row, merchant_).empty())
      cells.reject(row, merchant_, "is empty, so the line was cut short; get the file again");
    const std::string_view code = cells.raw(row, code_);
    const std::string_view type = cells.raw(row, type_);
    const Decimal amount = fen(cells, row, amount_, cells.raw(row, amount_));
    movement.txn_id = movement.order_id = cells.id(row, order_);
    if (code == "S30" || type == "04") {
      movement.kind = Kind::refund;
      if (const std::string_view original = cells.id(row, original_order_); !original.empty())
        movement.order_id = original;
    } else if (code != "S22" && type != "01") {
      movement.kind = Kind::other;
    }
    const bool outgoing =
        movement.kind == Kind::refund || (movement.kind == Kind::other && cells.raw(row, settled_).starts_with('D'));
    movement.amount = outgoing ? -amount : amount;
    movement.currency = yuan_;

    std::string_view fee = cells.raw(row, fee_);
    const bool credited = consume(fee, "C");
    consume(fee, "D");
    if (!fee.empty()) movement.fee = credited ? -fen(cells, row, fee_, fee) : fen(cells, row, fee_, fee);
    if (file_date_) movement.time = time_of(cells, row, *file_date_);
  }

  static Decimal fen(Cells& cells, Row row, Column column, std::string_view digits) {
    Decimal value;
    if (digits.empty() || !all_digits(digits)) {
      cells.reject(row, column, "is not a whole number of fen; use the file as it was downloaded");
    } else {
      cells.read(row, column, digits, value);
    }
    return {value.units, 2};
  }

  /// MMDDhhmmss, in the year that puts it nearest to the file's date.
  Instant time_of(Cells& cells, Row row, Date file_date) const {
    const std::string_view text = cells.raw(row, time_);
    const auto number = [&](std::size_t at) { return ((text[at] - '0') * 10) + (text[at + 1] - '0'); };
    const bool is_time = text.size() == 10 && all_digits(text) && number(4) < 24 && number(6) < 60 && number(8) < 60;
    const std::optional<Date> date = is_time ? Date::nearest_to(file_date, number(0), number(2)) : std::nullopt;
    if (date && times.zone)
      return cells.take(row, time_,
                        times.zone->resolve({*date, number(4) * hour + number(6) * minute + number(8) * second}));
    cells.reject(row, time_, "is not a time like MMDDhhmmss; use the file as it was downloaded");
    return no_time;
  }

  std::optional<Date> file_date_;
  Column code_ = need({"交易代码"});
  Column time_ = need({"交易传输时间"});
  Column amount_ = need({"交易金额"});
  Column order_ = need({"商户订单号"});
  Column fee_ = need({"商户手续费"});
  Column settled_ = need({"结算金额"});
  Column type_ = need({"交易类型"});
  Column merchant_ = need({"商户代码"});
  Column original_order_ = need({"原始交易订单号"});
  Label yuan_ = currency("CNY");
};

}  // namespace

bool is_unionpay_file(std::string_view head) {
  head = head.substr(0, head.find('\n'));
  return has_blanks_at(head, {3, 15, 27, 34, 45, 65, 78, 83, 86, 108, 111, 144, 165, 179, 193}) && is_letter(head[0]) &&
         all_digits(head.substr(35, 10)) && all_digits(head.substr(66, 12));
}

std::unique_ptr<Decoder> open_unionpay_file(Input input, const DecodeRequest& request) {
  return std::make_unique<UnionPayFile>(std::move(input), request);
}

}  // namespace clearday
