// SWIFT MT940, as banks really write it: no length is enforced, and only a known tag starts a field.
#include "formats/banks/banks.h"
#include "formats/banks/mt940_text.h"
#include "formats/banks/statement_table.h"
#include "formats/input/lines.h"

namespace clearday {
namespace {

constexpr std::array<std::string_view, 16> tags = {":20:", ":21:", ":25:",  ":25P:", ":28:", ":28C:", ":60F:", ":60M:",
                                                   ":61:", ":86:", ":62F:", ":62M:", ":64:", ":65:",  ":NS:",  ":13D:"};

std::string_view tag_of(std::string_view line) {
  if (!line.starts_with(':')) return {};
  const auto* tag = std::ranges::find_if(tags, [&](std::string_view known) { return line.starts_with(known); });
  return tag != tags.end() ? *tag : std::string_view();
}

bool has_line_starting(std::string_view head, std::string_view start) {
  return std::ranges::any_of(std::array{"\n", "\r"},
                             [&](const char* end) { return head.contains(end + std::string(start)); });
}

/// Takes the leading characters that are among `set`.
std::string_view take_all(std::string_view& text, std::string_view set) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(set));
  text.remove_prefix(taken.size());
  return taken;
}

class Mt940Table final : public StatementTable {
 public:
  Mt940Table(Input text, const DecodeRequest& request) : StatementTable(text.name, request), lines_(std::move(text)) {
    start();
  }

 private:
  struct Page {
    std::string currency;
    Decimal balance;
    std::uint64_t line = 0;
  };

  bool add_rows(RowBlock& block) override {
    std::optional<std::string_view> line = lines_.next();
    if (!line) {
      finish_entry(block);
      finish_file();
      return false;
    }
    // The first field may share its line with the envelope, or follow a control byte.
    if (const std::size_t body = line->find("{4:"); body != std::string_view::npos && !entry_)
      line->remove_prefix(body + 3);
    while (!line->empty() && line->front() >= '\0' && line->front() < ' ') line->remove_prefix(1);

    const std::string_view tag = tag_of(*line);
    if (tag.empty()) {
      if (entry_) continue_entry(*line);
    } else {
      if (tag != ":86:") finish_entry(block);
      take_field(tag, line->substr(tag.size()));
    }
    return true;
  }

  void take_field(std::string_view tag, std::string_view value) {
    in_details_ = tag == ":86:";
    if (tag == ":20:") awaits_balance_ = true;
    if (tag.starts_with(":25")) account_ = trimmed(value);
    if (tag.starts_with(":60")) open_page(tag, value);
    if (tag == ":61:") start_entry(value);
    if (tag == ":86:" && entry_) continue_entry(value);
    if (tag.starts_with(":62")) close_page(tag, value);
  }

  Decimal take_amount(std::string_view& text) const {
    const std::string_view digits = take_all(text, "0123456789,");
    const Parsed<Decimal> amount = parse_decimal(digits, {','});
    if (!amount) lines_.refuse(fmt::format("amount \"{}\" {}", excerpt(digits), amount.error()));
    return *amount;
  }

  /// C or D, YYMMDD, the currency and the amount.
  Page read_balance(std::string_view value) const {
    value = trimmed(value);
    if (value.size() < 11 || (value[0] != 'C' && value[0] != 'D'))
      lines_.refuse("the balance is cut short or damaged; get the file again");
    std::string_view rest = value.substr(10);
    const Decimal amount = take_amount(rest);
    return {std::string(value.substr(7, 3)), value[0] == 'D' ? -amount : amount, lines_.number()};
  }

  void open_page(std::string_view tag, std::string_view value) {
    note_if_unclosed();
    const Page page = read_balance(value);
    if (const std::optional<Decimal> carried = carried_; carried && tag == ":60M:")
      findings().check(page.balance, *carried,
                       [&] { return fmt::format("balance brought forward on line {}", page.line); });
    if (!carried_ && tag == ":60M:")
      findings().fail({fmt::format("the page before line {}", page.line), to_string(page.balance), "nothing"});
    awaits_balance_ = false;
    page_ = page;
    page_is_open_ = true;
    any_page_ = true;
  }

  void close_page(std::string_view tag, std::string_view value) {
    if (!page_is_open_) lines_.refuse("a closing balance has no opening balance (:60F:) before it; get the file again");
    const Decimal stated = read_balance(value).balance;
    findings().check(stated, page_.balance, [&] { return fmt::format("closing balance on line {}", lines_.number()); });
    carried_ = tag == ":62M:" ? std::optional(stated) : std::nullopt;
    page_is_open_ = false;
  }

  void note_if_unclosed() {
    if (page_is_open_)
      findings().fail({fmt::format("closing balance of the statement on line {}", page_.line), "nothing",
                       to_string(page_.balance)});
  }

  void finish_file() {
    if (!any_page_) lines_.refuse("it holds no MT940 statement; check its format (--format)");
    note_if_unclosed();
    if (awaits_balance_) findings().fail({"balances of the last statement", "nothing", "its header alone"});
    if (const std::optional<Decimal> carried = carried_; carried && !page_is_open_)
      findings().fail({"final balance (:62F:)", "nothing", to_string(*carried)});
  }

  /// The booking date if there is one, in the year that puts it nearest to the value date.
  Date take_dates(std::string_view& text) const {
    const std::string_view digits = take_all(text, "0123456789");
    take_all(text, " ");
    const auto number = [&](std::size_t at) { return ((digits[at] - '0') * 10) + (digits[at + 1] - '0'); };
    std::optional<Date> date;
    // Banks that count 30 days to each month write 30 February.
    if (digits.size() == 6 || digits.size() == 10) {
      for (int day = number(4); !date && day >= std::min(number(4), 28) && number(4) <= 31; --day)
        date = Date::of({number(0) + (number(0) < 69 ? 2000 : 1900), number(2), day});
    }
    if (!date)
      lines_.refuse(
          fmt::format("date \"{}\" is not YYMMDD, with or without MMDD; get the file again", excerpt(digits)));
    return digits.size() == 10 ? Date::nearest_to(*date, number(6), number(8)).value_or(*date) : *date;
  }

  void start_entry(std::string_view value) {
    if (!page_is_open_) lines_.refuse("an entry has no opening balance (:60F:) before it; get the file again");
    BankEntry entry{
        .line = lines_.number(), .account = account_, .currency = page_.currency, .time = start_of(take_dates(value))};
    // RC takes back a credit, and RD a debit. An R after the mark is only a funds code.
    const bool reversal = consume(value, "R");
    const bool debit = consume(value, "D");
    if (!debit && !consume(value, "C")) lines_.refuse("the entry is not marked C, D, RC or RD; get the file again");
    if (!value.empty() && is_letter(value.front())) value.remove_prefix(1);
    const Decimal amount = take_amount(value);
    entry.amount = debit != reversal ? -amount : amount;
    page_.balance += entry.amount;

    entry.is_charge = value.starts_with("NCHG") || value.starts_with("NCOM");
    value.remove_prefix(std::min<std::size_t>(4, value.size()));
    const std::size_t slashes = std::min(value.find("//"), value.size());
    const std::string_view reference = trimmed(value.substr(0, slashes));
    // Dutch banks write which reference the details hold.
    if (reference != "NONREF" && reference != "EREF" && reference != "MARF" && reference != "PREF")
      entry.customer_reference = reference;
    entry.bank_reference = trimmed(value.substr(std::min(slashes + 2, value.size())));
    entry_ = std::move(entry);
    details_.clear();
    entry_bytes_ = 0;
  }

  void continue_entry(std::string_view line) {
    entry_bytes_ += line.size() + 1;
    if (entry_bytes_ > max_row_bytes / 16) lines_.refuse("the entry's text is over 1 MiB; get the file again");
    if (in_details_) {
      details_.emplace_back(line);
    } else if (entry_) {
      entry_->text.append(line).append(" ");
    }
  }

  void finish_entry(RowBlock& block) {
    if (!entry_) return;
    const Mt940Details details = read_mt940_details(details_);
    if (!details.end_to_end_id.empty())
      entry_->text.append(std::exchange(entry_->customer_reference, details.end_to_end_id)).append(" ");
    entry_->text += details.text;
    add(block, *entry_);
    entry_.reset();
  }

  LineReader lines_;
  std::string account_;
  /// Its balance moves with each entry.
  Page page_;
  bool page_is_open_ = false;
  bool any_page_ = false;
  bool awaits_balance_ = false;
  /// The balance at a page break.
  std::optional<Decimal> carried_;
  std::optional<BankEntry> entry_;
  std::size_t entry_bytes_ = 0;
  bool in_details_ = false;
  std::vector<std::string> details_;
};

}  // namespace

bool is_mt940(std::string_view head) {
  return has_line_starting(head, ":25") && (has_line_starting(head, ":60F:") || has_line_starting(head, ":60M:"));
}

bool is_other_swift_message(std::string_view head) {
  return !is_mt940(head) && head.contains(":20:") &&
         (has_line_starting(head, ":34F:") || has_line_starting(head, ":32A:") || has_line_starting(head, ":61:"));
}

std::unique_ptr<Decoder> open_mt940(Input text, const DecodeRequest& request) {
  return StatementTable::into_decoder(std::make_unique<Mt940Table>(std::move(text), request), request);
}

}  // namespace clearday
