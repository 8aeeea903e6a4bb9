#include "cli/correction_report.h"

#include "cli/output.h"

namespace clearday::cli {
namespace {

void add_table(Record& record, std::string_view name, std::span<const std::string> titles, const TextTable& rows) {
  std::vector<ListColumn> columns;
  for (const std::string& title : titles) {
    constexpr std::array<std::string_view, 5> amounts = {"amount", "credits", "debits", "before", "after"};
    columns.emplace_back(title,
                         std::ranges::contains(amounts, title) ? ListColumn::Type::amount : ListColumn::Type::text);
  }
  List& list = record.list(name, std::move(columns));
  for (const std::vector<std::string>& row : rows) list.add_row(std::vector<std::string_view>(row.begin(), row.end()));
}

void add_history(Record& record, const Correction& correction) {
  TextTable events;
  TextTable balances;
  for (const CorrectionEvent& event : correction.events) {
    events.push_back(
        {to_string(event.time), std::string(name_among(event.state, correction_state_names)), event.actor, event.note});
    balances.append_range(event.balances);
  }
  add_table(record, "executed", std::array<std::string, 4>{"account", "currency", "before", "after"}, balances);
  add_table(record, "history", std::array<std::string, 4>{"time", "state", "user", "note"}, events);
}

}  // namespace

std::string approver_of(const Correction& correction) {
  const CorrectionEvent* approval = correction.first_event(CorrectionState::approved);
  return approval != nullptr ? approval->actor : "";
}

std::string progress_of(const Correction& correction) {
  return fmt::format("{}/{}", correction.posted_batches().size(), correction.digests.size());
}

Status status_after_execution(const Correction& correction, bool was_left_to_a_worker) {
  return status_for(correction.state() == CorrectionState::failed ||
                    (correction.is_under_way() && !was_left_to_a_worker));
}

void print_correction(const Invocation& given, const Correction& correction, Shown shown, std::string_view note) {
  const bool is_batched = correction.digests.size() > 1;
  if (!given.json() && shown == Shown::outcome) {
    print(fmt::format("{} is {}{}.", excerpt(correction.id), correction.state_name(),
                      is_batched ? ", with " + progress_of(correction) + " batches posted" : ""));
    if (correction.state() == CorrectionState::failed) note = correction.events.back().note;
    print(note.empty() ? "\n" : fmt::format(" {}\n", note));
    return;
  }
  Record record(given.json());
  record.add("id", correction.id).add("type", correction.type).add("state", correction.state_name()).add("note", note);
  record.add_group("parameters", correction.parameters);
  record.add("reason", correction.reason)
      .add("ticket", correction.ticket)
      .add("proposer", correction.proposer())
      .add("approver", approver_of(correction));
  record.add("entries", correction.preview.entries);
  if (given.json() || is_batched) record.add("batches", progress_of(correction));
  if (given.json()) record.add("statements_revised", correction.preview.statements_revised);
  for (const std::vector<std::string>& table : preview_tables()) {
    const auto rows = correction.preview.tables.find(table.front());
    add_table(record, table.front(), std::span(table).subspan(1),
              rows != correction.preview.tables.end() ? rows->second : TextTable());
  }
  if (given.json() || shown == Shown::everything) add_history(record, correction);
  record.finish();
}

}  // namespace clearday::cli
