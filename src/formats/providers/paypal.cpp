// PayPal's settlement report (STL). Each row starts with its type, and only SB rows are movements.
// https://developer.paypal.com/docs/reports/sftp-reports/settlement-report/
#include <ranges>

#include "formats/providers/movement_decoder.h"
#include "formats/providers/providers.h"

namespace clearday {
namespace {

/// In the order in which a footer has them. Its last field is the count of rows.
constexpr std::array<std::string_view, 5> total_names = {"gross credits", "gross debits", "fee credits", "fee debits",
                                                         "rows"};

/// Amounts are in hundredths in every currency, yen included.
constexpr int scale = 2;

Kind kind_of(std::string_view event_code) {
  if (event_code.starts_with("T00")) return Kind::payment;
  if (event_code.starts_with("T01") || event_code == "T1108") return Kind::fee;
  if (event_code.starts_with("T04")) return Kind::payout;
  if (event_code == "T1107") return Kind::refund;
  return event_code == "T1106" || event_code == "T1201" || event_code == "T1202" ? Kind::chargeback : Kind::other;
}

/// What the rows above the column names say.
struct Opening {
  std::optional<std::int64_t> file_number;
  bool starts_a_section = false;

  explicit Opening(std::string_view head) {
    for (const auto line : std::views::split(head, '\n') | std::views::take(3)) {
      std::string text(line.begin(), line.end());
      std::erase_if(text, [](char c) { return !is_letter(c) && !is_digit(c); });
      if (text.starts_with("FH")) file_number = parse_integer(text.substr(2), 0, 9999).value_or(1);
      starts_a_section = starts_a_section || text.starts_with("SH");
    }
  }

  /// In a later file of a long report, a footer may also total the rows of earlier files.
  bool holds_all_of(std::string_view footer) const {
    return file_number <= 1 || footer == "FF" || (starts_a_section && footer.starts_with('S'));
  }
};

class PayPalReport final : public MovementDecoder {
 public:
  PayPalReport(Input text, Opening opening, const DecodeRequest& request)
      : MovementDecoder(open_report(std::move(text), request, {"CH", "Transaction ID", "Transaction Event Code"}),
                        request),
        opening_(opening) {
    screens_every_row = true;
    times = layout().read.time;
  }

  bool is_other(const RowBlock& block, Row row) const override {
    const std::string_view type = block.cell(row, 0);
    return type.size() == 2 && type != "SB" && std::string_view("RH FH SH CH SF SC RF RC FF").contains(type);
  }

  void take_other(const RowBlock& block, Row row) override {
    std::vector<std::string> cells = cells_of(block, row);
    if (cells[0] == "CH" && cells != table->header()) {
      throw Error(Code::bad_file, "{}:{}: this section has other columns than the first; split the file", table->name(),
                  row.line);
    }
    while (cells.back().empty()) cells.pop_back();
    const auto figure = [&](std::size_t at, int decimals) {
      const Parsed<Decimal> value = parse_decimal(at < cells.size() ? cells[at] : "");
      if (value && value->scale == 0) return Decimal{value->units, decimals};
      throw Error(Code::bad_file, "{}:{}: the {} row is cut short or damaged; get the file again", table->name(),
                  row.line, cells[0]);
    };
    if (cells[0] == "SF" || cells[0] == "RF") {
      const std::array figures = {figure(2, scale), figure(3, scale), figure(4, scale), figure(5, scale),
                                  figure(std::max<std::size_t>(cells.size() - 1, 6), 0)};
      std::vector<Decimal>& stated = footers_[cells[0]].try_emplace(upper_case(cells[1]), figures.size()).first->second;
      for (std::size_t i = 0; i < figures.size(); ++i) stated[i] += figures[i];
    } else if (cells[0] == "SC" || cells[0] == "RC" || cells[0] == "FF") {
      counts_[cells[0]] += figure(1, 0);
    }
  }

  Controls check(const Tallies& tallies) const override {
    Controls controls{.lacks_trailer = opening_.file_number && !counts_.contains("FF") && !footers_.contains("RF")};
    Decimal rows;
    for (const auto& [currency, sums] : tallies) rows += sums.back();
    for (const auto& [type, stated] : counts_) {
      if (opening_.holds_all_of(type)) controls.check(stated, rows, [&] { return type + " count"; });
    }
    for (const auto& [type, footer] : footers_) {
      if (opening_.holds_all_of(type)) check_footer(type, footer, tallies, controls);
    }
    return controls;
  }

 private:
  static void check_footer(const std::string& type, Tallies stated, Tallies computed, Controls& controls) {
    for (const auto& [currency, sums] : computed) stated.try_emplace(currency, total_names.size());
    for (const auto& [currency, figures] : stated) {
      const std::vector<Decimal>& sums = computed.try_emplace(currency, total_names.size()).first->second;
      for (std::size_t i = 0; i < total_names.size(); ++i) {
        controls.check(figures[i], sums[i],
                       [&] { return fmt::format("{} {} in {}", type, total_names[i], excerpt(currency)); });
      }
    }
  }

  /// Adds an unsigned amount to its side of the tally, and gives it signed.
  static Decimal signed_amount(Cells& cells, Row row, Column amount, Column direction,
                               std::span<Decimal> credits_and_debits) {
    Decimal value = cells.decimal(row, amount);
    if (value.scale != 0) cells.reject(row, amount, "is not in whole hundredths; use the report as it was downloaded");
    value.scale = scale;
    const std::string_view side = cells.raw(row, direction);
    if (side != "CR" && side != "DR" && value.units != 0)
      cells.reject(row, direction, "is not CR or DR; use the report as it was downloaded");
    credits_and_debits[side == "DR" ? 1 : 0] += value;
    return side == "DR" ? -value : value;
  }

  void read(DecodeState& state, Row row, Movement& movement) const override {
    Cells& cells = state.cells;
    if (cells.raw(row, 0) != "SB")
      cells.reject(row, 0, "is not a type of row of this report; use it as it was downloaded");
    const std::string_view event_code = cells.raw(row, event_code_);
    movement.kind = static_cast<Kind>(
        state.kinds.get(event_code, [&] { return std::optional(static_cast<Label>(kind_of(event_code))); }));
    movement.order_id = cells.id(row, invoice_);
    if (movement.order_id.empty()) movement.order_id = id(cells, row, custom_);
    movement.txn_id =
        movement.kind == Kind::payment && !movement.order_id.empty() ? movement.order_id : cells.id(row, transaction_);
    if (movement.kind == Kind::payout) {
      movement.batch = movement.txn_id;
      movement.payout_reference = id(cells, row, bank_reference_);
    }
    movement.time = cells.instant(row, cells.raw(row, completed_).empty() ? initiated_ : completed_);
    movement.currency = currency(state, row, currency_);

    const std::span<Decimal> sums = state.tally(cells.raw(row, currency_), total_names.size());
    sums.back() += {1};
    movement.amount = signed_amount(cells, row, gross_, gross_direction_, sums);
    movement.fee =
        cells.raw(row, fee_).empty() ? Decimal{} : -signed_amount(cells, row, fee_, fee_direction_, sums.subspan(2));
  }

  Opening opening_;
  Column transaction_ = need({"Transaction ID"});
  Column invoice_ = need({"Invoice ID"});
  Column event_code_ = need({"Transaction Event Code"});
  Column initiated_ = need({"Transaction Initiation Date"});
  Column completed_ = need({"Transaction Completion Date"});
  Column gross_direction_ = need({"Transaction Debit or Credit"});
  Column gross_ = need({"Gross Transaction Amount"});
  Column currency_ = need({"Gross Transaction Currency"});
  Column fee_direction_ = need({"Fee Debit or Credit"});
  Column fee_ = need({"Fee Amount"});
  std::optional<Column> custom_ = find({"Custom Field"});
  std::optional<Column> bank_reference_ = find({"Bank Reference ID"});
  /// By type of row.
  std::map<std::string, Tallies> footers_;
  std::map<std::string, Decimal> counts_;
};

}  // namespace

bool is_paypal_report(std::string_view head) {
  return has_columns(head, {"CH", "Transaction Event Code", "Gross Transaction Amount"});
}

std::unique_ptr<Decoder> open_paypal_report(Input text, const DecodeRequest& request) {
  const Opening opening(text.bytes->peek(1024));
  return std::make_unique<PayPalReport>(std::move(text), opening, request);
}

}  // namespace clearday
