#include "files/sources.h"

#include <fmt/ranges.h>

#include <ranges>

#include "files/deliveries.h"
#include "files/file_list.h"

namespace clearday {
namespace {

constexpr std::string_view first_spec = R"([sources.platform]

[sources.channel]
optional = true

[sources.provider]
)";

/// Every stored file has these columns, so that other tools can read the files of several sources as one table.
constexpr std::array<std::string_view, 3> usual_texts = {"txn_id", "order_id", "merchant"};

Spec parsed(std::string_view text, const Path& name) { return completed(parse_book_spec(text, name), FilesOf::a_book); }

void check_name(std::string_view what, std::string_view name) {
  const auto is_plain = [](char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '-' || static_cast<std::uint8_t>(c) >= 0x80;
  };
  if (name.empty() || name.size() > 100 || !std::ranges::all_of(name, is_plain))
    throw Error(Code::bad_spec, "{} \"{}\" needs a name of up to 100 letters, digits, _ and -", what, excerpt(name));
}

void check_source(const Source& source, const HolidayCalendars& calendars) {
  check_name("source", source.name);
  const std::string& calendar = source.delivery.calendar;
  if (!calendar.empty() && calendar != weekdays_calendar && !calendars.contains(calendar))
    throw Error(Code::bad_spec, R"(source {}: the book has no calendar "{}"; import its holidays first, or use "{}")",
                source.name, excerpt(calendar), weekdays_calendar);
  if (source.layout.omitted.contains("currency") && source.layout.currency.empty())
    throw Error(Code::bad_spec, "source {}: a book needs each row's currency; set currency = \"USD\" or the like",
                source.name);
  if (source.role == SourceRole::ledger && source.accounts.empty())
    throw Error(Code::bad_spec, "source {} is the ledger, and needs the accounts that payments are posted from",
                source.name);
}

void check_for_book(const Spec& spec, Database& database) {
  const HolidayCalendars calendars = read_calendars(database, latest_link, {});
  for (std::size_t index = 0; index < spec.sources.size(); ++index) {
    check_source(spec.sources[index], calendars);
    const SourcePlan plan(spec, index);
    for (const std::string& field : plan.source.role == SourceRole::ledger ? plan.shape.texts : KeyFields()) {
      if (!std::ranges::contains(ledger_fields, field))
        throw Error(Code::bad_spec, "source {} is the ledger, which has no field {}; use one of {}", plan.source.name,
                    excerpt(field), fmt::join(ledger_fields, ", "));
    }
  }
  for (const Leg& leg : spec.legs) check_name("leg", leg.name);
  for (const ReviewRule& rule : spec.rules) {
    for (const Selection& where : rule.where) {
      for (const std::string& value : where.field == "leg" ? where.values : KeyFields()) leg_named(spec, value);
    }
  }
}

void check_accounts(const Spec& spec, Book& book) {
  if (std::ranges::all_of(spec.sources, [](const Source& source) { return source.accounts.empty(); })) return;
  const Accounts accounts(book);
  for (const Source& source : spec.sources) {
    for (const std::string& id : source.accounts) {
      const Filter wanted{.patterns = {lower_case(id)}};
      const auto fits = [&](const Account& account) { return wanted.accepts(account.id); };
      if (id.contains('*') ? std::ranges::none_of(accounts, fits) : !accounts.find(id))
        throw Error(Code::bad_spec, "source {}: the book has no account \"{}\"; import it first", source.name,
                    excerpt(id));
    }
  }
}

/// Under a new name a leg's breaks would open afresh, and their money could move twice.
void refuse_to_drop_what_is_in_use(const Spec& spec, Database& database) {
  const auto keep_leg = [&](std::string_view leg, std::string_view why) {
    if (!std::ranges::contains(spec.legs, leg, &Leg::name))
      throw Error(Code::bad_spec, "leg {} has {}; keep it under that name, with its source optional if it has ended",
                  leg, why);
  };
  database.query(
      "SELECT DISTINCT b.leg FROM break_events e JOIN breaks b ON b.id = e.break WHERE e.moved IS NOT NULL OR b.state "
      "IN ('explained', 'matched')",
      {}, [&](const ResultRow& row) { keep_leg(row.text(0), "decisions or corrections on its breaks"); });
  database.query("SELECT DISTINCT source FROM topic_records", {}, [&](const ResultRow& row) {
    if (spec.source_index(row.text(0)) == spec.sources.size())
      throw Error(Code::bad_spec, "source {} has records from a topic; keep it with optional = true", row.text(0));
  });
  const FileList files(database);
  for (const StoredFile* file : files.live()) {
    if (!file->open_on.empty()) keep_leg(file->open_on, "imported open items");
    if (file->making != StoredFile::Making::from_the_ledger && spec.source_index(file->source) == spec.sources.size())
      throw Error(Code::bad_spec, "source {} has live files; withdraw them, or keep it with optional = true",
                  file->source);
  }
}

bool is_needed(const Spec& spec, const Source& source, const std::string& field) {
  for (const Leg& leg : spec.legs) {
    const auto is_optional = [&](std::size_t other) {
      return spec.sources[other].delivery.is_optional && spec.sources[other].name != source.name;
    };
    if (std::ranges::any_of(spec.sources_of(leg), is_optional)) continue;
    for (const LegSide& side : leg.sides) {
      if (side.source == source.name &&
          (std::ranges::contains(side.key, field) || std::ranges::contains(side.where, field, &Selection::field)))
        return true;
    }
  }
  return std::ranges::contains(source.keep, field);
}

}  // namespace

std::string spec_text(Database& database, std::int64_t version) {
  std::optional<std::string> text;
  if (version == 0) return std::string(first_spec);
  database.query("SELECT toml FROM specs WHERE seq = $1", {version},
                 [&](const ResultRow& row) { text = row.string(0); });
  if (!text) throw Error(Code::not_found, "the book has no version {} of its sources", version);
  return *text;
}

Spec book_spec(Database& database, std::int64_t link) {
  return parsed(spec_text(database, last_seq_at(database, "specs", link)), "the book's sources");
}

std::size_t source_named(const Spec& spec, std::string_view name) {
  const std::size_t index = spec.source_index(name);
  if (index < spec.sources.size()) return index;
  throw Error(Code::not_found, "the book has no source \"{}\"; use one of {}, or add it with sources apply",
              excerpt(name), fmt::join(spec.sources | std::views::transform(&Source::name), ", "));
}

const Leg& leg_named(const Spec& spec, std::string_view name) {
  const auto found = std::ranges::find(spec.legs, name, &Leg::name);
  if (found != spec.legs.end()) return *found;
  throw Error(Code::not_found, "there is no leg \"{}\"; use one of {}", excerpt(name),
              fmt::join(spec.legs | std::views::transform(&Leg::name), ", "));
}

AccountSet accounts_of(const Source& source, const Accounts& accounts) {
  const Filter wanted{.patterns = source.accounts | std::views::transform(lower_case) | std::ranges::to<std::vector>()};
  AccountSet named(accounts);
  for (const Account& account : accounts) {
    if (wanted.accepts(account.id)) named.add(account.number);
  }
  return named;
}

AppliedSpec apply_spec(Book& book, const Path& path) {
  const std::string text = read_spec_text(path);
  const Spec spec = parsed(text, path);
  Change change = book.change("sources apply", Role::admin);
  Database& database = change.database();
  check_for_book(spec, database);
  check_accounts(spec, book);
  refuse_to_drop_what_is_in_use(spec, database);
  AppliedSpec applied{last_seq(database, "specs")};
  if (spec_text(database, applied.version) != text) applied = {change.append("specs", {text}), true};
  applied.files_to_reread = FileList(database).to_reread(spec).size();
  change.commit();
  return applied;
}

bool RecordShape::covers(const RecordShape& needed) const {
  return (settlements || !needed.settlements) && whole_entries == needed.whole_entries &&
         std::ranges::all_of(needed.texts,
                             [&](const std::string& text) { return std::ranges::contains(texts, text); }) &&
         std::ranges::all_of(needed.keys, [&](const KeyFields& key) { return std::ranges::contains(keys, key); });
}

std::vector<std::size_t> RecordShape::positions_of(const KeyFields& key) const {
  std::vector<std::size_t> positions;
  for (const std::string& field : key)
    positions.push_back(static_cast<std::size_t>(std::ranges::find(texts, field) - texts.begin()));
  return positions;
}

SourcePlan::SourcePlan(const Spec& spec, std::size_t index)
    : source(spec.sources[index]), reading(digest_of(source.reading).substr(0, 16)) {
  Vocabulary unused;
  request = routes_of(spec, unused)[index].request;
  std::vector<std::string> texts(usual_texts.begin(), usual_texts.end());
  for (const std::string& field : request.texts) position_or_add(texts, field);
  for (const std::string& field : source.keep) position_or_add(texts, field);
  for (const std::string_view field : usual_texts) {
    if (!is_needed(spec, source, std::string(field))) request.optional_texts.emplace(field);
  }
  shape = {request.texts = texts, request.settlements, request.whole_entries};

  const auto index_on = [&](const KeyFields& key) {
    if (!std::ranges::contains(shape.keys, key)) shape.keys.push_back(key);
  };
  for (const Leg& leg : spec.legs) {
    for (const LegSide& side : leg.sides) {
      if (side.source != source.name) continue;
      index_on(leg.match == Match::payouts ? KeyFields{"txn_id"} : side.key);
      // So that a payment can be traced by its id alone.
      for (const std::string id : {"txn_id", "order_id"}) {
        if (std::ranges::contains(side.key, id)) index_on({id});
      }
    }
  }
  if (source.role == SourceRole::ledger)
    reading = digest_of(fmt::format("{} {} {} {} {} {}", source.accounts, shape.texts, shape.keys, shape.settlements,
                                    source.days().zone.name(), source.days().cutoff.ns))
                  .substr(0, 16);
}

}  // namespace clearday
