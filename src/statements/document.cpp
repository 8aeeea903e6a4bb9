#include "statements/document.h"

#include <ranges>
#include <set>

#include "statements/stored.h"
#include "store/digest.h"

namespace clearday {
namespace {

constexpr std::size_t lines_per_lookup = 4096;

[[noreturn]] void refuse_unissued(std::string_view holder, const Period& period) {
  throw Error(Code::not_found, "{} has no statement for {}; clearday statements run issues those that are due",
              excerpt(holder), period.name());
}

/// Holders that differ never share a name, and none can lead out of the folder.
std::string file_name_for(std::string_view holder) {
  constexpr std::size_t longest = 150;
  std::string name;
  for (const char c : holder) {
    const bool is_plain = is_letter(c) || is_digit(c) || c == '_' || static_cast<std::uint8_t>(c) >= 0x80 ||
                          ((c == '-' || c == '.') && !name.empty());
    name += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<std::uint8_t>(c));
  }
  if (name.size() <= longest) return name;
  return as_valid_utf8(name.substr(0, longest - 40)) + '~' + digest_of(holder).substr(0, 32);
}

}  // namespace

std::string readable(const Currency& currency, Money amount) {
  std::string text = currency.format(amount);
  const std::size_t sign = amount < Money{} ? 1 : 0;
  for (std::size_t at = std::min(text.find('.'), text.size()); at > sign + 3;) text.insert(at -= 3, 1, ',');
  return text;
}

std::string wall_clock(Zone zone, Instant at) { return zone.local_text(at).substr(0, 19).replace(10, 1, " "); }

std::vector<Section> Documents::sections(const AccountSet& wanted, const Period& period,
                                         std::optional<std::int64_t> revision) {
  std::vector<Section> found;
  for (Statement& statement : all_revisions(book_.database(), wanted, period)) {
    if (statement.revision > revision.value_or(statement.revision)) continue;
    if (found.empty() || found.back().statement.account != statement.account) {
      found.emplace_back(&accounts_[statement.account], std::move(statement));
    } else {
      found.back().previous = std::exchange(found.back().statement, std::move(statement));
    }
  }
  std::ranges::sort(found, {},
                    [](const Section& one) { return std::tie(one.account->currency.code, one.account->id); });
  return found;
}

bool Documents::is_still_to_come(const Account& account, const Period& period, Instant issued_through) const {
  const Interval bounds = accounts_.bounds(account, days_covered(period, book_.settings()));
  return !bounds.empty() && bounds.end > issued_through;
}

Document Documents::of_account(std::string_view id, const Period& period, std::optional<std::int64_t> revision) {
  AccountSet wanted(accounts_);
  const Account& account = accounts_.named(id);
  if (!may_show(account)) Accounts::refuse_unknown(id);
  wanted.add(account.number);
  Document document{std::string(id), period, sections(wanted, period, revision)};
  if (document.sections.empty()) refuse_unissued(id, period);
  if (const std::int64_t latest = document.sections.front().statement.revision; latest < revision.value_or(latest))
    throw Error(Code::not_found, "the latest revision of {}'s statement for {} is {}", excerpt(id), period.name(),
                latest);
  return document;
}

Document Documents::of_owner(std::string_view owner, const Period& period) {
  AccountSet wanted(accounts_);
  for (const Account& account : accounts_) {
    const Terms& terms = account.terms_on(period.end - 1);
    if (!owner.empty() && terms.owner == owner && may_show(account)) wanted.add(account.number);
  }
  if (wanted.empty()) throw Error(Code::not_found, "no account has the owner \"{}\"", excerpt(owner));
  Document document{std::string(owner), period, sections(wanted, period)};
  if (document.sections.empty()) refuse_unissued(owner, period);
  const Instant issued = issued_through(book_.database(), period);
  for (const AccountNumber account : wanted.numbers()) {
    if (is_still_to_come(accounts_[account], period, issued))
      throw Error(Code::not_due, "the document of {} waits for the statement of {}", excerpt(owner),
                  excerpt(accounts_[account].id));
  }
  return document;
}

std::vector<Document> Documents::all(const Period& period) {
  std::map<std::pair<bool, std::string>, std::vector<Section>> by_holder;
  for (Section& section : sections(AccountSet::all_of(accounts_), period)) {
    const std::string& owner = section.terms().owner;
    by_holder[{owner.empty(), owner.empty() ? section.account->id : owner}].push_back(std::move(section));
  }
  std::vector<Document> documents;
  for (auto& [holder, own] : by_holder) documents.emplace_back(holder.second, period, std::move(own));
  // So that the files that itemise lines are read from front to back.
  std::ranges::sort(documents, {}, [](const Document& one) { return one.sections.front().account->number; });
  return documents;
}

void Documents::render(const Document& document, DocumentFormat format, const Sink& write) {
  constexpr std::array renderers = {render_csv, render_json, render_pdf, render_text};
  renderers[std::to_underlying(format)](*this, document, write);
}

Documents::Exported Documents::export_all(const Period& period, DocumentFormat format, const Path& folder) {
  const std::vector<Document> documents = all(period);
  if (documents.empty()) refuse_unissued("the book", period);
  make_folders(folder);
  std::set<std::string> waiting;
  const Instant issued = issued_through(book_.database(), period);
  for (const Account& account : accounts_) {
    const std::string& owner = account.terms_on(period.end - 1).owner;
    if (!owner.empty() && is_still_to_come(account, period, issued)) waiting.insert(owner);
  }
  Exported result{.waiting = waiting.size()};
  for (const Document& document : documents) {
    // An owner may have the name of someone else's account.
    const bool is_owner = !document.sections.front().terms().owner.empty();
    if (is_owner && waiting.contains(document.holder)) continue;
    ++result.written;
    write_whole(
        folder / fmt::format("{}-{}-{}.{}", period.name(), is_owner ? "owner" : "account",
                             file_name_for(document.holder), name_among(format, document_format_names)),
        [&](const Sink& write) { render(document, format, write); }, Sync::later);
  }
  sync_file_system(folder);
  return result;
}

Instant Documents::issued_at(const Section& section) {
  return provenance_of(book_.database(), "statements", section.statement.seq).recorded;
}

std::string Documents::issuer(const Section& section) {
  Database& database = book_.database();
  const auto link = database.integer(
      "SELECT link FROM chain WHERE table_name = 'statements' AND last_seq >= $1 ORDER BY last_seq LIMIT 1",
      {section.statement.seq});
  const std::int64_t known = last_seq_at(database, "settings", link.value_or(0));
  std::optional<std::string> name;
  database.query("SELECT seq, value FROM settings WHERE name = $1 ORDER BY seq", {issuer_setting.name},
                 [&](const ResultRow& row) {
                   if (!name || row.integer(0) <= known) name = row.text(1);
                 });
  return name.value_or("");
}

Zone Documents::opening_zone(const Section& section) const {
  return section.account->terms_on(days_covered(section.statement.period, book_.settings()).first).days.zone;
}

void Documents::for_each_line(const Section& section, const std::function<void(const StatementLine&)>& visit) {
  const Statement& statement = section.statement;
  if (statement.turnover.count == 0 || !has_lines) return;
  AccountSet wanted(accounts_);
  wanted.add(statement.account);
  const Period days = days_covered(statement.period, book_.settings());
  Money balance = statement.opening;
  std::int64_t lines = 0;
  for (Date day = days.first; day < days.end; day = day + 1) {
    std::vector<Posting> postings;
    for_each_posting(book_.database(), wanted, day, [&](AccountNumber, std::string_view, const Posting& posting) {
      if (posting.entry <= statement.last_entry) postings.push_back(posting);
    });
    std::ranges::sort(postings, {}, [](const Posting& posting) { return std::pair(posting.booked, posting.entry); });
    const Zone zone = section.account->terms_on(day).days.zone;

    for (std::span<Posting> rest = postings; !rest.empty();) {
      // Lines of one instant stay together, to be put in the order of their ids.
      std::size_t size = std::min(rest.size(), lines_per_lookup);
      while (size < rest.size() && size < 64 * lines_per_lookup && rest[size].booked == rest[size - 1].booked) ++size;
      const std::span<Posting> some = rest.first(size);
      rest = rest.subspan(size);
      std::map<std::int64_t, StoredEntry> entries;
      for_each_entry_with(book_.database(), "seq",
                          some | std::views::transform(&Posting::entry) | std::ranges::to<std::vector<Value>>(),
                          [&](const StoredEntry& entry) { entries.emplace(entry.seq, entry); });
      std::vector<std::pair<const StoredEntry*, Money>> found;
      for (const Posting& posting : some) {
        if (const auto entry = entries.find(posting.entry); entry != entries.end())
          found.emplace_back(&entry->second, posting.amount);
      }
      std::ranges::sort(found, {},
                        [](const auto& line) { return std::tie(line.first->booked, line.first->id, line.second); });
      for (const auto& [entry, amount] : found) {
        balance += amount;
        ++lines;
        visit({*entry, amount, balance, section.previous && entry->seq > section.previous->last_entry, zone,
               itemise_(*entry, *section.account)});
      }
    }
  }
  if (balance != statement.closing || lines != statement.turnover.count)
    throw Error(Code::storage, "the lines of {} do not add up to its statement; run clearday verify",
                excerpt(section.account->id));
}

}  // namespace clearday
