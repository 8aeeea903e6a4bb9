#include "corrections/record.h"

#include "core/json.h"
#include "core/packed.h"

namespace clearday {
namespace {

Json stored_json(std::string_view text) {
  Json json = Json::parse(text, nullptr, false);
  if (json.is_discarded()) throw Error(Code::storage, "a correction is damaged; run clearday verify");
  return json;
}

std::optional<Correction> only_correction(Database& database, std::string_view condition, Value key) {
  const Transaction snapshot(database, Transaction::Mode::snapshot);
  std::optional<Correction> found;
  for_each_correction(database, condition, {key}, [&](Correction& correction) { found = std::move(correction); });
  return found;
}

}  // namespace

std::optional<std::string> Correction::parameter(std::string_view name) const {
  const auto found = parameters.find(name);
  return found == parameters.end() ? std::nullopt : std::optional(found->second);
}

const CorrectionEvent* Correction::first_event(CorrectionState wanted) const {
  const auto found = std::ranges::find(events, wanted, &CorrectionEvent::state);
  return found == events.end() ? nullptr : &*found;
}

std::vector<std::pair<std::int64_t, std::int64_t>> Correction::posted_batches() const {
  std::vector<std::pair<std::int64_t, std::int64_t>> batches;
  for (const CorrectionEvent& event : events) {
    if (event.entries) batches.push_back(*event.entries);
  }
  return batches;
}

bool Correction::is_under_way() const {
  using enum CorrectionState;
  return state() == approved || state() == running || state() == paused;
}

void refresh_events(Database& database, Correction& correction) {
  database.query(
      "SELECT state, time, actor, note, first_entry, last_entry, balances FROM correction_events WHERE correction = $1 "
      "ORDER BY seq LIMIT 1000000000 OFFSET $2",
      {correction.number, correction.events.size()}, [&](const ResultRow& row) {
        CorrectionEvent& event = correction.events.emplace_back(
            parsed_or_refuse(parse_enum<CorrectionState>(row.text(0), correction_state_names), "the stored state",
                             row.text(0), Code::storage),
            row.instant(1), row.string(2), row.string(3));
        if (!row.is_null(4)) event.entries = {row.integer(4), row.integer(5)};
        if (!row.is_null(6)) event.balances = stored_json(row.text(6)).get<TextTable>();
      });
  if (correction.events.empty())
    throw Error(Code::storage, "correction {} has lost its history; run clearday verify", excerpt(correction.id));
}

namespace {

std::vector<std::int64_t> numbers_where(Database& database, std::string_view condition,
                                        Database::Parameters parameters) {
  std::vector<std::int64_t> numbers;
  database.query(fmt::format("SELECT seq FROM corrections WHERE {}", condition), parameters,
                 [&](const ResultRow& row) { numbers.push_back(row.integer(0)); });
  return numbers;
}

std::vector<std::int64_t> numbers_on(Database& database, std::optional<CorrectionState> state, const Page& page) {
  if (!state) return numbers_where(database, page.sql("seq"), {});
  return numbers_where(
      database,
      "(SELECT state FROM correction_events WHERE correction = corrections.seq ORDER BY seq DESC LIMIT 1) = $1 AND " +
          page.sql("seq"),
      {name_among(*state, correction_state_names)});
}

void visit_numbered(Database& database, std::span<const std::int64_t> numbers,
                    const std::function<void(Correction&)>& visit) {
  for (const std::int64_t number : numbers) {
    Correction correction;
    database.query(
        "SELECT id, type, parameters, reason, ticket, subject, preview, digests, accounts FROM corrections WHERE seq = "
        "$1",
        {number}, [&](const ResultRow& row) {
          const Json preview = stored_json(row.text(6));
          correction = {number,
                        row.string(0),
                        row.string(1),
                        stored_json(row.text(2)).get<Parameters>(),
                        row.string(3),
                        row.string(4),
                        row.string(5),
                        {preview.at("entries"), preview.at("statements_revised"),
                         preview.at("tables").get<std::map<std::string, TextTable>>()},
                        stored_json(row.text(7)).get<std::vector<std::string>>()};
          for (std::string_view rest = row.text(8); !rest.empty();)
            correction.accounts.push_back(unpack(rest, correction.accounts.empty() ? 0 : correction.accounts.back()));
        });
    refresh_events(database, correction);
    visit(correction);
  }
}

}  // namespace

void for_each_correction(Database& database, std::string_view condition, Database::Parameters parameters,
                         const std::function<void(Correction&)>& visit) {
  visit_numbered(database, numbers_where(database, fmt::format("{} ORDER BY seq", condition), parameters), visit);
}

void for_each_correction(Database& database, std::optional<CorrectionState> state, const Page& page,
                         const std::function<void(Correction&)>& visit) {
  visit_numbered(database, numbers_on(database, state, page), visit);
}

std::vector<std::int64_t> corrections_in(Database& database, CorrectionState state) {
  return numbers_on(database, state, {});
}

std::optional<Correction> find_correction(Database& database, std::string_view id) {
  return only_correction(database, "id = $1", as_valid_utf8(id));
}

Correction correction_named(Database& database, std::string_view id) {
  std::optional<Correction> found = find_correction(database, id);
  if (!found) throw Error(Code::not_found, "the book has no correction \"{}\"", excerpt(id));
  return *std::move(found);
}

Correction correction_numbered(Database& database, std::int64_t number) {
  std::optional<Correction> found = only_correction(database, "seq = $1", number);
  if (!found) throw Error(Code::not_found, "the book has no correction number {}", number);
  return *std::move(found);
}

std::string rows_of(Database& database, const Correction& correction, std::size_t batch) {
  if (correction.number == 0) return correction.rows.at(batch);
  std::string bytes;
  database.query("SELECT packed FROM correction_rows WHERE correction = $1 AND batch = $2", {correction.number, batch},
                 [&](const ResultRow& row) { bytes = row.text(0); });
  return bytes;
}

std::size_t count_row_batches(Database& database, const Correction& correction) {
  if (correction.number == 0) return correction.rows.size();
  return static_cast<std::size_t>(
      database.integer("SELECT count(*) FROM correction_rows WHERE correction = $1", {correction.number}).value_or(0));
}

void record_correction(Change& change, Correction& correction) {
  std::string accounts;
  std::int64_t before = 0;
  for (const std::int64_t account : correction.accounts) pack(accounts, account, std::exchange(before, account));
  const Preview& preview = correction.preview;
  correction.number = change.append("corrections", {correction.id,
                                                    correction.type,
                                                    to_text(correction.parameters),
                                                    correction.reason,
                                                    correction.ticket,
                                                    correction.subject,
                                                    to_text({{"entries", preview.entries},
                                                             {"statements_revised", preview.statements_revised},
                                                             {"tables", preview.tables}}),
                                                    to_text(correction.digests),
                                                    {accounts, Value::Type::blob}});
  // A link for each, so that verify reads one at a time.
  for (std::size_t batch = 0; batch < correction.rows.size(); ++batch)
    change.append("correction_rows", {correction.number, batch, {correction.rows[batch], Value::Type::blob}});
  correction.rows.clear();
}

void add_event(Change& change, Correction& correction, CorrectionEvent event) {
  event.time = change.now();
  if (event.actor.empty()) event.actor = change.provenance().actor;
  change.append("correction_events",
                {correction.number, name_among(event.state, correction_state_names), event.time, event.actor,
                 as_valid_utf8(event.note), event.entries ? Value(event.entries->first) : Value(),
                 event.entries ? Value(event.entries->second) : Value(),
                 event.balances.empty() ? std::nullopt : std::optional(to_text(event.balances))});
  correction.events.push_back(std::move(event));
}

}  // namespace clearday
