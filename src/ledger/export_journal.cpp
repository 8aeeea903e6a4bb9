// hledger's journal format: https://hledger.org/hledger.html#journal
#include <set>

#include "ledger/reports.h"

namespace clearday {
namespace {

/// As %XX: what is in `special`, control characters, and spaces other than one plain space between words.
std::string escaped(std::string_view text, std::string_view special) {
  std::string out;
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<std::uint8_t>(text[at]);
    const std::string_view letter = text.substr(at, lead < 0x80 ? 1 : static_cast<std::size_t>(std::countl_one(lead)));
    at += letter.size();
    const bool parts_words = lead == ' ' && !out.empty() && !out.ends_with(' ') && at < text.size();
    const bool is_wide_space = lead >= 0x80 && (narrowed(letter) == " " || letter == "\u1680" || letter == "\u205f");
    if (parts_words || (lead > ' ' && lead != '%' && lead != 0x7f && !special.contains(letter) && !is_wide_space)) {
      out += letter;
      continue;
    }
    for (const char byte : letter) out += fmt::format("%{:02X}", static_cast<std::uint8_t>(byte));
  }
  return out;
}

/// A colon leads to a sub-account there, so hledger's tree has the totals of the control accounts.
std::string name_of(const Account& account) {
  std::string name = escaped(account.id, account.is_house() ? "" : ":;()[]*!#");
  if (name == "house") name = "%68ouse";
  return account.control != nullptr ? name_of(*account.control) + ':' + name : name;
}

std::string symbol_of(const Currency& currency) {
  return std::ranges::all_of(currency.code, is_letter) ? currency.code : '"' + currency.code + '"';
}

}  // namespace

void export_journal(Database& database, const Accounts& accounts, const Sink& write) {
  std::set<std::string> commodities;
  ByAccount<std::string> names(accounts.size());
  for (const Account& account : accounts) {
    // The directive keeps 1.000 from being read as a thousand.
    commodities.insert(fmt::format("commodity 1000.{} {}\n",
                                   std::string(static_cast<std::size_t>(account.currency.scale), '0'),
                                   symbol_of(account.currency)));
    names[account.number] = name_of(account);
  }
  for (const std::string& directive : commodities) write(directive);
  for (const Account* account : accounts.sorted_by_id()) write(fmt::format("account {}\n", names[account->number]));

  std::string text;
  for_each_entry(database, 1, last_entry(database), [&](const StoredEntry& entry) {
    // Brackets in a comment would be read as a date.
    const auto tag = [&](std::string_view name, std::string_view value) {
      if (!value.empty()) text += fmt::format(", {}: {}", name, escaped(value, ",[]"));
    };
    text = fmt::format("\n{} ({}) {}  ; time: {}", to_string(Date::in_utc(entry.booked)), escaped(entry.id, "()"),
                       escaped(entry.description.empty() ? entry.kind : entry.description, ";"), to_string(entry.time));
    tag("kind", entry.kind);
    tag("reference", entry.reference);
    for (const EntryLeg& leg : entry.legs) {
      const Currency& currency = accounts[leg.account].currency;
      text += fmt::format("\n    {}  {} {}", names[leg.account], currency.format(leg.amount), symbol_of(currency));
    }
    write(text + '\n');
  });
}

}  // namespace clearday
