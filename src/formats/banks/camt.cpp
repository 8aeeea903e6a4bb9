// ISO 20022 camt.052, .053 and .054, in any version. Elements are matched by their local names.
#include <map>

#include "formats/banks/banks.h"
#include "formats/banks/statement_table.h"
#include "formats/input/xml.h"

namespace clearday {
namespace {

struct Amount {
  std::optional<Decimal> value;
  std::string currency;
  std::string direction;

  Decimal signed_as(const Amount& owner) const {
    return owner.direction == "DBIT" ? -value.value_or(Decimal{}) : value.value_or(Decimal{});
  }
  Decimal signed_value() const { return signed_as(*this); }
};

struct Detail {
  std::uint64_t line = 0;
  Amount amount;
  std::string end_to_end_id;
  std::string structured_reference;
  std::string bank_reference;
  std::string text;
};

struct Entry {
  BankEntry whole;
  Amount amount;
  std::string status;
  std::optional<Instant> booked;
  std::optional<Instant> valued;
  std::vector<Detail> details;
};

struct Turnover {
  Decimal count;
  Decimal sum;
};

struct Statement {
  std::string id;
  std::string account;
  std::optional<Instant> created;
  /// Of its balances.
  std::string currency;
  std::optional<Decimal> opening;
  std::optional<Decimal> closing;
  Decimal booked_net;
  /// By the summary's names: TtlNtries, TtlCdtNtries and TtlDbtNtries. A summary may or may not count pending entries.
  std::map<std::string, Turnover, std::less<>> booked;
  std::map<std::string, Turnover, std::less<>> listed;
  std::map<std::string, Decimal> summary;
};

void append_word(std::string& text, std::string_view word) { text.append(text.empty() ? "" : " ").append(word); }

class CamtTable final : public StatementTable, XmlReader {
 public:
  CamtTable(Input text, const DecodeRequest& request)
      : StatementTable(text.name, request),
        XmlReader(std::move(text)),
        splits_batches_(!request.records.whole_entries) {
    start();
  }

 private:
  bool add_rows(RowBlock& block) override {
    block_ = &block;
    if (read_some()) return true;
    if (!any_statement_) refuse("it holds no camt statement, report or notification; check its format (--format)");
    if (not_booked_ > 0)
      findings().note(
          fmt::format("Left out as pending or for information: {}", counted(not_booked_, "entry", "entries")));
    return false;
  }

  /// The path from the present statement down.
  std::string_view inner_path() const { return path().substr(statement_path_size_); }

  void on_start(std::string_view name, const XmlAttributes& attributes) override {
    if (statement_path_size_ == 0) {
      if ((name != "Stmt" && name != "Ntfctn" && name != "Rpt") || !path().contains("/BkToCstmr")) return;
      statement_path_size_ = path().size();
      statement_ = {};
      any_statement_ = true;
    } else if (name == "Amt") {
      currency_ = attributes["Ccy"];
    } else if (inner_path() == "/Ntry") {
      entry_ = {.whole = {.line = line(), .account = statement_.account}};
    } else if (inner_path() == "/Ntry/NtryDtls/TxDtls") {
      entry_.details.push_back({line()});
    } else if (inner_path() == "/Bal") {
      balance_ = {};
      balance_type_.clear();
    }
  }

  void on_end(std::string_view /*name*/, std::string_view untrimmed) override {
    if (statement_path_size_ == 0) return;
    const std::string_view text = trimmed(untrimmed);
    std::string_view at = inner_path();
    if (at.empty()) {
      check_statement();
      statement_path_size_ = 0;
    } else if (at == "/Ntry") {
      finish_entry();
    } else if (at.starts_with("/Ntry/NtryDtls/TxDtls/")) {
      take_detail(at.substr(22), text, entry_.details.back());
    } else if (at.starts_with("/Ntry/")) {
      take_entry(at.substr(6), text);
    } else if (consume(at, "/TxsSummry/Ttl")) {
      if (at.ends_with("Ntries/NbOfNtries") || at.ends_with("Ntries/Sum"))
        statement_.summary["Ttl" + std::string(at)] = abs(number(text));
    } else {
      take_statement(at.substr(1), text);
    }
  }

  Decimal number(std::string_view text) const {
    const Parsed<Decimal> value = parse_decimal(text);
    if (!value) refuse(fmt::format("amount \"{}\" {}", excerpt(text), value.error()));
    return *value;
  }

  /// A time without an offset is the bank's local time, so only its date is used.
  Instant instant(std::string_view text) const {
    if (const Parsed<Instant> exact = text.contains('T') ? parse_instant(text) : std::unexpected("")) return *exact;
    const Parsed<Date> date = parse_date(text.substr(0, 10));
    if (!date) refuse(fmt::format("date \"{}\" {}", excerpt(text), date.error()));
    return start_of(*date);
  }

  bool take_amount(std::string_view at, std::string_view text, Amount& amount) const {
    if (at == "Amt") amount = {number(text), currency_, amount.direction};
    if (at == "CdtDbtInd") amount.direction = text;
    return at == "Amt" || at == "CdtDbtInd";
  }

  void take_statement(std::string_view at, std::string_view text) {
    if (at == "Id") statement_.id = text;
    if (at == "CreDtTm") statement_.created = instant(text);
    if (at == "Acct/Id/IBAN" || at == "Acct/Id/Othr/Id") statement_.account = text;
    if (at == "Bal/Tp/CdOrPrtry/Cd") balance_type_ = text;
    if (at.starts_with("Bal/")) take_amount(at.substr(4), text, balance_);
    if (at == "Bal" && (balance_type_ == "OPBD" || balance_type_ == "PRCD") && !statement_.opening)
      statement_.opening = balance_.signed_value();
    if (at == "Bal" && balance_type_ == "CLBD") {
      statement_.closing = balance_.signed_value();
      statement_.currency = balance_.currency;
    }
  }

  // RvslInd is not read: the direction is already the real one.
  void take_entry(std::string_view at, std::string_view text) {
    if (text.empty() || take_amount(at, text, entry_.amount)) return;
    if (at == "Sts" || at == "Sts/Cd") entry_.status = text;
    if (at == "BookgDt/Dt" || at == "BookgDt/DtTm") entry_.booked = instant(text);
    if (at == "ValDt/Dt" || at == "ValDt/DtTm") entry_.valued = instant(text);
    if (at == "AcctSvcrRef" || (at == "NtryRef" && entry_.whole.bank_reference.empty()))
      entry_.whole.bank_reference = text;
    if (at == "AddtlNtryInf" || at == "NtryDtls/Btch/PmtInfId") append_word(entry_.whole.text, text);
    if (at == "BkTxCd/Domn/Fmly/SubFmlyCd") entry_.whole.is_charge = text == "CHRG" || text == "FEES" || text == "COMM";
  }

  void take_detail(std::string_view at, std::string_view text, Detail& detail) const {
    if (text.empty() || take_amount(at, text, detail.amount)) return;
    if (at == "AmtDtls/TxAmt/Amt" && !detail.amount.value) take_amount("Amt", text, detail.amount);
    if (at == "Refs/EndToEndId" && text != "NOTPROVIDED") detail.end_to_end_id = text;
    if (at == "Refs/AcctSvcrRef") detail.bank_reference = text;
    if (at == "RmtInf/Strd/CdtrRefInf/Ref") detail.structured_reference = text;
    if (at == "RmtInf/Ustrd" || at == "RmtInf/Strd/CdtrRefInf/Ref" || at == "AddtlTxInf" ||
        (at.starts_with("RltdPties/Dbtr/") && at.ends_with("/Nm")))
      append_word(detail.text, text);
  }

  void finish_entry() {
    const Amount& amount = entry_.amount;
    if (!amount.value || (amount.direction != "CRDT" && amount.direction != "DBIT"))
      refuse("the entry lacks its Amt or its CdtDbtInd; get the file again");
    const bool is_booked = entry_.status != "PDNG" && entry_.status != "INFO" && entry_.status != "FUTR";
    for (const char* group : {"TtlNtries", amount.direction == "DBIT" ? "TtlDbtNtries" : "TtlCdtNtries"}) {
      for (Turnover* turnover : {&statement_.listed[group], &statement_.booked[group]}) {
        turnover->count += {1};
        turnover->sum += abs(amount.signed_value());
        if (!is_booked) break;
      }
    }
    if (!is_booked) {
      ++not_booked_;
      return;
    }
    const std::optional<Instant> time =
        entry_.booked.or_else([&] { return entry_.valued; }).or_else([&] { return statement_.created; });
    if (!time) refuse("the entry has no date, and nor has its statement; get the file again");
    if (statement_.closing && amount.currency != statement_.currency) {
      findings().fail({fmt::format("currency of the entry on line {}", entry_.whole.line), excerpt(statement_.currency),
                       excerpt(amount.currency)});
    }
    statement_.booked_net += amount.signed_value();
    entry_.whole.currency = amount.currency;
    entry_.whole.amount = amount.signed_value();
    entry_.whole.time = *time;
    add_entry();
  }

  /// The entry's amount is the truth. It is split only if its details add up to it.
  void add_entry() {
    const std::vector<Detail>& details = entry_.details;
    Decimal sum;
    bool comparable = true;
    for (const auto& [line, amount, id, structured, bank, text] : details) {
      comparable = comparable && amount.value > Decimal{} && amount.currency == entry_.amount.currency &&
                   (amount.direction.empty() || amount.direction == entry_.amount.direction);
      sum += amount.signed_as(entry_.amount);
    }
    const bool split = splits_batches_ && details.size() > 1 && comparable && sum == entry_.whole.amount;
    if (details.size() != 1 && !split) {
      for (const Detail& detail : details)
        append_word(entry_.whole.text, fmt::format("{} {}", detail.end_to_end_id, detail.text));
      add(*block_, entry_.whole);
      return;
    }
    for (const Detail& detail : details) {
      BankEntry part = entry_.whole;
      part.customer_reference = detail.end_to_end_id.empty() ? detail.structured_reference : detail.end_to_end_id;
      if (!detail.bank_reference.empty() && (split || part.bank_reference.empty()))
        part.bank_reference = detail.bank_reference;
      append_word(part.text, detail.text);
      if (split) {
        part.line = detail.line;
        part.amount = detail.amount.signed_as(entry_.amount);
      } else if (comparable && sum != part.amount) {
        part.fee = sum - part.amount;
      }
      add(*block_, part, &detail != details.data());
    }
  }

  void check_statement() {
    const std::string name = fmt::format("statement {} of {}", excerpt(statement_.id), excerpt(statement_.account));
    if (statement_.opening && statement_.closing) {
      findings().check(*statement_.closing, *statement_.opening + statement_.booked_net,
                       [&] { return "closing balance of " + name; });
    }
    for (const auto& [what, stated] : statement_.summary) {
      const std::string group = what.substr(0, what.find('/'));
      const auto figure = what.ends_with("/Sum") ? &Turnover::sum : &Turnover::count;
      const Decimal listed = statement_.listed[group].*figure;
      findings().check(stated, stated == listed ? listed : statement_.booked[group].*figure,
                       [&] { return fmt::format("{} of {}", excerpt(what), name); });
    }
  }

  bool splits_batches_;
  RowBlock* block_ = nullptr;
  /// Zero outside a statement.
  std::size_t statement_path_size_ = 0;
  bool any_statement_ = false;
  std::uint64_t not_booked_ = 0;
  Statement statement_;
  Entry entry_;
  Amount balance_;
  std::string balance_type_;
  /// Of the Amt that is being read.
  std::string currency_;
};

}  // namespace

bool is_camt(std::string_view head, std::string_view message) {
  return trimmed(head).starts_with('<') && head.contains(message);
}

std::unique_ptr<Decoder> open_camt(Input text, const DecodeRequest& request) {
  return StatementTable::into_decoder(std::make_unique<CamtTable>(std::move(text), request), request);
}

}  // namespace clearday
