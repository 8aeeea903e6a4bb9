// BAI's Cash Management Balance Reporting Specifications, version 2.
#include "core/money.h"
#include "formats/banks/bai2_record.h"
#include "formats/banks/banks.h"
#include "formats/banks/statement_table.h"

namespace clearday {
namespace {

constexpr std::int64_t message_without_money = 890;

bool is_credit(std::int64_t type) { return type < 400 || (type >= 720 && type < 760) || (type >= 920 && type < 960); }

/// An account, a group or the file, from its header to its trailer.
struct Envelope {
  bool open = false;
  /// Of every amount as it is written, so debits add too.
  Decimal checksum;
  Decimal members;
  Decimal records;
};

class Bai2Table final : public StatementTable {
 public:
  Bai2Table(Input text, const DecodeRequest& request) : StatementTable(text.name, request), reader_(std::move(text)) {
    start();
  }

 private:
  bool add_rows(RowBlock& block) override {
    std::optional<Bai2Record> next = reader_.next();
    if (!next) {
      if (file_.open) findings().fail({"file trailer (99)", "nothing", to_string(file_.records) + " records"});
      return false;
    }
    record_ = *std::move(next);
    const std::string& code = record_.code;
    if (code == "01") open(file_, nullptr);
    if (code == "02") open(group_, &file_);
    if (code == "03") open(account_, &group_);
    for (Envelope* envelope : {&file_, &group_, &account_})
      envelope->records += {static_cast<Int128>(record_.physical_records())};

    if (code == "02") {
      read_group();
    } else if (code == "03") {
      read_account();
    } else if (code == "16") {
      read_detail(block);
    } else if (code == "49") {
      note_balances();
      close(account_, nullptr, &group_);
    } else if (code == "98") {
      close(group_, &account_, &file_);
    } else if (code == "99") {
      close(file_, &group_, nullptr);
    } else if (code != "01") {
      refuse(fmt::format("record {} is out of place or unknown; get the file again", code));
    }
    return true;
  }

  [[noreturn]] void refuse(std::string_view why) const {
    throw Error(Code::bad_file, "{}:{}: {}", name(), record_.line, why);
  }

  void expect(bool in_place) const {
    if (!in_place)
      refuse(fmt::format("record {} is out of place, so a header or a trailer is missing; get the file again",
                         record_.code));
  }

  /// A blank is zero.
  Decimal whole_number(std::string_view what) {
    const std::string_view text = record_.next_field();
    const Parsed<Decimal> value = text.empty() ? Decimal{} : parse_decimal(text);
    if (!value || value->scale != 0)
      refuse(fmt::format("{} \"{}\" is not a whole number; get the file again", what, excerpt(text)));
    return *value;
  }

  void open(Envelope& envelope, Envelope* outer) const {
    expect(!envelope.open && (outer == nullptr || outer->open));
    envelope = {.open = true};
    if (outer != nullptr) outer->members += {1};
  }

  void close(Envelope& envelope, const Envelope* inner, Envelope* outer) {
    expect(envelope.open && (inner == nullptr || !inner->open));
    const auto check = [&](std::string_view what, const Decimal& computed) {
      const Decimal stated = whole_number(what);
      findings().check(stated, computed,
                       [&] { return fmt::format("{} of record {} on line {}", what, record_.code, record_.line); });
      return stated;
    };
    const Decimal total = check("control total", envelope.checksum);
    if (inner != nullptr) check(outer != nullptr ? "count of accounts" : "count of groups", envelope.members);
    check("count of records", envelope.records);
    if (outer != nullptr) outer->checksum += total;
    envelope.open = false;
  }

  void read_group() {
    record_.next_field();
    record_.next_field();
    const std::string_view status = record_.next_field();
    if (status == "2" || status == "4")
      refuse(fmt::format("the group is marked as {}, so it holds no movements; use the bank's other file",
                         status == "2" ? "a deletion" : "a test"));
    if (status == "3")
      findings().note(
          fmt::format("The group on line {} replaces an earlier one for its date; give only this file", record_.line));
    const std::string_view date = record_.next_field();
    entry_.time = start_of(parsed_or_refuse(
        parse_date(date, {"%y%m%d"}), fmt::format("{}:{}: date", name(), record_.line), excerpt(date), Code::bad_file));
    record_.next_field();
    const std::string_view currency = record_.next_field();
    group_currency_ = currency.empty() ? "USD" : upper_case(currency);
  }

  /// The funds type decides how many fields follow it.
  void skip_funds() {
    const std::string type = upper_case(record_.next_field());
    Int128 fields = type == "V" ? 2 : 0;
    if (type == "S") fields = 3;
    if (type == "D") fields = 2 * whole_number("count of distributions").units;
    for (; fields > 0 && !record_.at_end(); --fields) record_.next_field();
  }

  void read_account() {
    entry_.account = record_.next_field();
    const std::string_view currency = record_.next_field();
    entry_.currency = currency.empty() ? group_currency_ : upper_case(currency);
    const auto scale = scales_.find(entry_.currency);
    if (scale == scales_.end())
      refuse(fmt::format("currency \"{}\" is not in ISO 4217, so its decimals are unknown", excerpt(entry_.currency)));
    scale_ = scale->second;
    running_balance_ = closing_balance_ = std::nullopt;
    while (!record_.at_end()) {
      const std::string type(record_.next_field());
      if (type.empty()) continue;
      const Decimal amount = whole_number("amount");
      account_.checksum += amount;
      if (type == "010") running_balance_ = {amount.units, scale_};
      if (type == "015") closing_balance_ = {amount.units, scale_};
      record_.next_field();
      skip_funds();
    }
  }

  void read_detail(RowBlock& block) {
    expect(account_.open);
    const Int128 type = whole_number("type code").units;
    const Decimal amount = whole_number("amount");
    if (type < 100 || type > 999) refuse("the type code is not that of a credit or a debit; get the file again");
    account_.checksum += amount;
    if (type == message_without_money) return;
    skip_funds();
    entry_.line = record_.line;
    entry_.amount = {is_credit(static_cast<std::int64_t>(type)) ? amount.units : -amount.units, scale_};
    entry_.is_charge = type == 661 || type == 698;
    entry_.bank_reference = record_.next_field();
    entry_.customer_reference = record_.next_field();
    entry_.text = record_.rest_as_text();
    if (running_balance_) *running_balance_ += entry_.amount;
    add(block, entry_);
  }

  /// Not a control: a bank need not list every item.
  void note_balances() {
    if (!running_balance_ || !closing_balance_ || *running_balance_ == *closing_balance_) return;
    const std::string closing = to_string(*closing_balance_);
    const std::string running = to_string(*running_balance_);
    findings().note(fmt::format("Account {} closes at {}, and its opening balance and listed items give {}",
                                excerpt(entry_.account), closing, running));
  }

  Bai2Reader reader_;
  Bai2Record record_;
  std::map<std::string, int> scales_ = iso_4217_scales();
  Envelope file_;
  Envelope group_;
  Envelope account_;
  std::string group_currency_;
  int scale_ = 2;
  std::optional<Decimal> running_balance_;
  std::optional<Decimal> closing_balance_;
  BankEntry entry_;
};

}  // namespace

bool is_bai2(std::string_view head) {
  head = trimmed(head);
  return head.starts_with("01,") && head.substr(0, head.find('\n')).contains('/') &&
         (head.contains("02,") || head.contains("99,"));
}

std::unique_ptr<Decoder> open_bai2(Input text, const DecodeRequest& request) {
  return StatementTable::into_decoder(std::make_unique<Bai2Table>(std::move(text), request), request);
}

}  // namespace clearday
