#include "corrections/plan.h"

#include "core/packed.h"
#include "core/time_text.h"

namespace clearday {

Plan::Plan(Book& book, Accounts& accounts, Change* change, const Correction& correction, std::size_t batch, Sink sink)
    : book(book),
      database(book.database()),
      accounts(accounts),
      change(change),
      correction(correction),
      batch(batch),
      first_entry(last_entry(database) + 1),
      sink_(std::move(sink)),
      rules_(database, accounts),
      now_(change != nullptr ? change->now() : book.now()),
      id_prefix_(fmt::format("{}{}:{}", correction_entry_prefix, correction.number,
                             correction.digests.size() > 1 ? fmt::format("{:04}-", batch) : "")) {
  const std::optional<std::string> at = correction.parameter("at");
  as_original_ = at == at_original;
  if (at && !as_original_) at_ = parsed_or_refuse(parse_instant(*at), "--at", *at);
  if (at_) refuse_if_future(*at_);
}

// Floors are held against the final balance, so a credit that has not come yet must not count.
void Plan::refuse_if_future(Instant at) const {
  if (at > now_)
    throw Error(Code::bad_usage, "{} has not come, and a correction is not booked in the future", to_string(at));
}

void Plan::emit(Entry entry, bool is_dated) {
  const Instant booked = rules_.booking_time(entry);
  pack_text(bytes_, entry.id);
  pack_text(bytes_, entry.kind);
  // The number of an entry of this same batch depends on what else has been posted.
  pack(bytes_, entry.follows < first_entry ? entry.follows.value_or(0) : -1);
  pack(bytes_, is_dated ? booked.ns : 0);
  pack(bytes_, std::ssize(entry.legs));
  for (const EntryLeg& leg : entry.legs) {
    const Account& account = accounts[leg.account];
    if (const std::optional<std::string> why = rules_.objection(account, booked))
      throw Error(Code::bad_usage, "account \"{}\" {}", excerpt(account.id), *why);
    pack_text(bytes_, account.id);
    pack(bytes_, leg.amount.minor_units);
  }
  if (bytes_.size() > 65'536) digest_.add(std::exchange(bytes_, {}));
  ++count_;
  // Ids that sort in the order of posting go onto the end of their index's pages.
  if (entry.id.empty() && change != nullptr)
    entry.id = fmt::format("{}{:0{}}", id_prefix_, count_, correction.digests.size() > 1 ? 5 : 1);
  sink_(std::move(entry), booked, is_dated);
}

void Plan::add(Entry entry) {
  if (as_original_ && !entry.book_at)
    throw Error(Code::bad_usage, "there is no original to date this by; give --at an instant");
  entry.time = as_original_ ? entry.book_at.value_or(now_) : at_.value_or(now_);
  entry.book_at.reset();
  entry.reference = correction.id;
  if (entry.description.empty()) entry.description = correction.reason;
  emit(std::move(entry), as_original_ || at_);
}

void Plan::add_as_given(Entry entry) {
  if (!as_original_) entry.book_at = at_.value_or(std::max(now_, entry.time));
  emit(std::move(entry), as_original_ || at_);
}

void Plan::reverse(const StoredEntry& live) {
  ensure(!live.is_reversal(), "only an entry that is in effect is reversed");
  Entry reversal = reversal_of(live);
  reversal.time = as_original_ ? live.booked : at_.value_or(std::max(now_, live.booked));
  reversal.description = correction.reason;
  if (reversal.time < live.booked)
    throw Error(Code::bad_usage, "{} is booked at {}, and cannot be reversed before that", excerpt(live.id),
                to_string(live.booked));
  emit(std::move(reversal), as_original_ || at_);
}

void Plan::supersede(const StoredEntry& last, Entry version, Instant place) {
  // Until the last correction was booked, an earlier version still counts, and this one must not count beside it.
  if (last.is_reversal() || (last.follows && last.booked != last.time)) place = std::max(place, last.booked);
  if (last.is_reversal() && at_ && *at_ < last.booked)
    throw Error(Code::bad_usage, "{} was reversed at {}, and cannot come back before that", excerpt(last.reference),
                to_string(last.booked));
  if (!last.is_reversal()) reverse(last);
  version.id.clear();
  version.follows = last.is_reversal() ? last.seq : first_entry + count_ - 1;
  version.step = last.step + (last.is_reversal() ? 1 : 2);
  version.book_at = place;
  add_as_given(std::move(version));
}

void Plan::bind(std::string_view text) { pack_text(bytes_, text); }

void Plan::effect(std::string text) {
  bind(text);
  remark(std::move(text));
}

std::string Plan::digest() {
  digest_.add(bytes_);
  return std::move(digest_).hex().substr(0, 32);
}

StoredEntry live_version(Database& database, std::string_view id) {
  const StoredEntry entry = entry_named(database, id);
  if (id.starts_with(own_entry_prefix))
    throw Error(Code::bad_usage,
                "{} is the book's own entry; undo its correction, or correct its night or its first version",
                excerpt(id));
  StoredEntry last = last_of_line(database, entry);
  if (last.is_reversal()) throw Error(Code::stale, "{} is already reversed, by {}", excerpt(id), excerpt(last.id));
  return last;
}

void for_each_with_last(Database& database, std::int64_t first, std::int64_t last, const EntryAndLastVisitor& visit) {
  constexpr std::int64_t run_size = 16'384;
  std::vector<StoredEntry> entries;
  for (; first <= last; first += run_size) {
    entries.clear();
    for_each_entry(database, first, std::min(last, first + run_size - 1),
                   [&](const StoredEntry& entry) { entries.push_back(entry); });
    // Most have no follower, and one look at the range says which do.
    std::vector<std::int64_t> followed;
    database.query("SELECT follows FROM entries WHERE follows BETWEEN $1 AND $2",
                   {first, std::min(last, first + run_size - 1)},
                   [&](const ResultRow& row) { followed.push_back(row.integer(0)); });
    const auto followers = last_followers(database, followed);
    for (const StoredEntry& entry : entries) {
      const auto follower = followers.find(entry.seq);
      visit(entry, follower == followers.end() ? entry : follower->second);
    }
  }
}

}  // namespace clearday
