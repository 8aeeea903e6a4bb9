// The bridge from the platform's total to each counterparty's, and from each provider's to the bank and the ledger.
#include <ranges>

#include "files/file_list.h"
#include "ledger/ledger.h"
#include "query/reports.h"

namespace clearday {
namespace {

/// One currency of one leg or provider.
class Section {
 public:
  MoneySum& operator[](std::string_view line) {
    const auto found = std::ranges::find(lines_, line, &std::pair<std::string, MoneySum>::first);
    return found != lines_.end() ? found->second : lines_.emplace_back(line, MoneySum()).second;
  }

  Decimal sum() const {
    Decimal sum;
    for (const MoneySum& line : lines_ | std::views::values) sum += line.amount;
    return sum;
  }

  void print(const std::string& name, const std::string& currency, const TextRowSink& add) const {
    const Decimal zero{0, sum().scale};
    for (const auto& [line, sum] : lines_)
      add({name, currency, line, sum.rows > 0 ? std::to_string(sum.rows) : "", to_string(zero + sum.amount)});
  }

 private:
  std::deque<std::pair<std::string, MoneySum>> lines_;
};

using Sections = std::map<std::string, Section>;

std::map<std::string, MoneySum> paid_by_currency(const MoneyTotals& totals) {
  std::map<std::string, MoneySum> paid;
  for (const auto& [of, sum] : totals) {
    if (of.standing == Standing::paid) paid[of.currency] += sum;
  }
  return paid;
}

std::string_view cause_of(const ItemClass& of) {
  if (of.type_differs) return "type_mismatch";
  // The provider's own row for a payout only repeats its batch.
  if (of.kind == "payout_notice") return "platform_total";
  return of.kind == "matched" ? "within_tolerance" : std::string_view(of.kind);
}

/// An item's difference counts in the month of its day. Any of its rows that lie in another month are cut-over.
void add_items(const ReportRequest& request, const RunLeg& leg, Sections& sections) {
  std::map<std::pair<std::string, std::string_view>, MoneySum> lines;
  for (const auto& [day, items] : request.state.days) {
    for (const auto& [of, sum] : items.totals) {
      if (of.leg != leg.name || of.standing != Standing::paid) continue;
      const Decimal amount = of.side == platform ? -sum.amount : sum.amount;
      if (request.holds(day))
        lines[{of.currency, cause_of(of)}] += {of.kind == "payout_notice" ? -sum.rows : sum.rows, amount};
      if (request.holds(day) && !request.holds(of.row_day))
        lines[{of.currency, "cut_over_to_other_months"}] += {sum.rows, -amount};
      if (!request.holds(day) && request.holds(of.row_day))
        lines[{of.currency, "cut_over_from_other_months"}] += {sum.rows, amount};
    }
  }
  for (const auto& [of, sum] : lines) {
    sections[of.first]["platform_total"];
    if (sum.amount != Decimal{} || of.second != "within_tolerance") sections[of.first][of.second] += sum;
  }
}

void bridge_leg(const ReportRequest& request, const RunLeg& leg, const TextRowSink& add) {
  Sections sections;
  for (const auto& [currency, sum] : paid_by_currency(request.state.taken(leg.name, platform, request.days)))
    sections[currency]["platform_total"] = sum;
  std::map<std::string, MoneySum> theirs = paid_by_currency(request.state.taken(leg.name, counterparty, request.days));
  for (const std::string& currency : theirs | std::views::keys) sections[currency]["platform_total"];
  add_items(request, leg, sections);
  // A batch counts whole in the month of its first row.
  for (const auto& [of, sum] :
       leg.match == Match::payouts ? request.state.in_no_item(leg.name, platform, request.days) : ByStanding())
    sections[of.first]["batches_across_months"] += {std::abs(sum.rows), -sum.amount};
  for (auto& [currency, section] : sections) {
    const Decimal unexplained = theirs[currency].amount - section.sum();
    section["unexplained"].amount = unexplained;
    section["counterparty_total"] = theirs[currency];
    section.print("leg " + leg.name, currency, add);
  }
}

class ProviderBridge {
 public:
  ProviderBridge(const ReportRequest& request, const Source& source) : request_(request), source_(source) {}

  void run(const FileList& files, const TextRowSink& add) {
    add_movements(files);
    std::map<std::string, Decimal> held;
    for (auto& [currency, section] : sections_) {
      held[currency] = section.sum();
      section["net_due"].amount = held[currency];
    }
    for (const RunLeg& leg : request_.state.run.legs) {
      if (leg.match == Match::payouts && leg.sources[platform] == source_.name) add_payouts(leg, held);
    }
    for (const auto& [currency, amount] : held) sections_[currency]["left_at_provider"].amount = amount;
    add_ledger(held);
    for (const auto& [currency, section] : sections_) section.print("provider " + source_.name, currency, add);
  }

 private:
  void add_movements(const FileList& files) {
    MoneyTotals totals;
    for (const StoredFile* file : files.live()) {
      if (file->source != source_.name || !request_.holds(file->day)) continue;
      for (const auto& [of, sum] : file->totals) totals[of] += sum;
    }
    for (const auto& [of, sum] : totals) {
      if (of.standing == Standing::paid && of.type != Kind::payout)
        sections_[of.currency][fmt::format("{}_rows", name_among(of.type, kind_names))] += sum;
    }
    for (const auto& [currency, sum] : paid_by_currency(totals)) sections_[currency]["fees"].amount = -sum.fee;
  }

  /// Only the bank's lines that were paired with a payout are this provider's for sure.
  void add_payouts(const RunLeg& leg, std::map<std::string, Decimal>& held) {
    for (const DayState& day : request_.state.days | std::views::values) {
      for (const auto& [of, sum] : day.totals) {
        if (of.leg != leg.name || of.side != counterparty || !request_.holds(of.row_day) ||
            (of.kind != "matched" && !of.kind.ends_with("_mismatch")))
          continue;
        sections_[of.currency]["paid_to_bank"] += {sum.rows, -sum.amount};
        held[of.currency] += -sum.amount;
      }
    }
  }

  /// Money that a provider holds is a debit on its clearing account, so the ledger's signs are turned.
  void add_ledger(std::map<std::string, Decimal>& held) {
    Database& database = request_.book.database();
    if (source_.accounts.empty()) return;
    const Accounts accounts(request_.book);
    const AccountSet clearing = accounts_of(source_, accounts);
    const ByAccount<Money> opening = balances_before(database, accounts, clearing, request_.days.first);
    std::map<std::string, std::pair<Decimal, Decimal>> opening_and_change;
    const auto post = [&](AccountNumber account, std::string_view line, std::int64_t rows, Money amount) {
      const Currency& currency = accounts[account].currency;
      sections_[currency.code][line] += {rows, currency.decimal(-amount)};
      (rows == 0 ? opening_and_change[currency.code].first : opening_and_change[currency.code].second) +=
          currency.decimal(-amount);
    };
    for (const AccountNumber account : clearing.numbers()) post(account, "ledger_opening", 0, opening[account]);
    for (const Date day : days_with_postings(database, request_.days.first, request_.days.end)) {
      for_each_rollup(database, clearing, day,
                      [&](AccountNumber account, std::string_view kind, const Turnover& turnover) {
                        post(account, fmt::format("ledger_entries {}", kind), turnover.count, turnover.net());
                      });
    }
    for (const auto& [currency, sums] : opening_and_change) {
      sections_[currency]["ledger_closing"].amount = sums.first + sums.second;
      sections_[currency]["not_in_the_ledger"].amount = held[currency] - sums.second;
    }
  }

  const ReportRequest& request_;
  const Source& source_;
  Sections sections_;
};

void run(const ReportRequest& request, const TextRowSink& add) {
  for (const SourceRole role :
       {SourceRole::channel, SourceRole::platform, SourceRole::provider, SourceRole::ledger, SourceRole::bank}) {
    for (const RunLeg& leg : request.state.run.legs) {
      if (leg.role == role && request.wants(leg.name)) bridge_leg(request, leg, add);
    }
  }
  const Spec spec = book_spec(request.book.database(), request.state.run.link);
  const FileList files(request.book.database(), request.state.run.link);
  for (const Source& source : spec.sources) {
    if (source.role == SourceRole::provider &&
        (!request.leg || std::ranges::contains(request.state.run.leg(*request.leg).sources, source.name)))
      ProviderBridge(request, source).run(files, add);
  }
}

}  // namespace

Report month_end_report() {
  using enum ListColumn::Type;
  return {"month-end",
          "The bridge between all sides' totals, down to the bank and the ledger",
          Report::Span::a_month,
          {{"section"}, {"currency"}, {"line"}, {"rows", count}, {"amount", amount}},
          run};
}

}  // namespace clearday
