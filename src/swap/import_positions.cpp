#include "swap/position_writer.h"

namespace clearday {

ImportCounts import_positions(Book& book, const ImportRequest& request) {
  MarketImport import(book, "positions", request,
                      {{"id", "opened", "closed", "lots", "account", "symbol", "side", "open_price"},
                       {"changed", "accrued"},
                       {"lots", "open_price", "accrued"}},
                      Feed::positions);
  Cells& cells = import.cells();
  const auto [id, opened, closed, lots] = import.columns<4>();
  const std::optional<Column> changed = import.optional_column("changed");
  PositionWriter writer(book, import, id, opened);
  std::vector<bool> listed;
  while (cells.next_block()) {
    for (const Row row : cells.rows()) writer.read_open(row);
    std::vector<CloseClaim> claims;
    writer.write_opens([&](Row row, const Appended& outcome) {
      listed.resize(std::max(listed.size(), static_cast<std::size_t>(outcome.seq) + 1));
      listed[static_cast<std::size_t>(outcome.seq)] = true;
      const bool has_changed = changed && !cells.raw(row, *changed).empty();
      if (outcome.is_new && has_changed && writer.spans_a_cutoff(row, cells.instant(row, *changed)))
        cells.reject(row, *changed,
                     "is after a cut-off at which the lots of this new position are not known; import its open as an "
                     "event first");
      const bool is_closed = !cells.raw(row, closed).empty();
      if (outcome.conflict != "lots" && (!outcome.conflict.empty() || !is_closed)) {
        writer.account_for(row, outcome);
        return;
      }
      CloseClaim claim{.line = row.line, .position = std::string(cells.id(row, id)), .has_opened = outcome.is_new};
      if (is_closed) claim.close = {"", cells.instant(row, closed)};
      if (outcome.conflict == "lots") claim.lots = cells.decimal(row, lots);
      if (claim.lots && has_changed) claim.since = cells.instant(row, *changed);
      if (!cells.is_rejected(row)) claims.push_back(std::move(claim));
    });
    writer.apply(claims);
  }
  // An older snapshot says nothing of what has vanished since.
  if (request.complete_through && request.complete_through < declared_complete(book.database(), Feed::positions))
    return writer.commit({}, std::nullopt);
  return writer.commit(
      listed, request.is_full ? std::optional(request.complete_through.value_or(import.change().now())) : std::nullopt);
}

ImportColumns position_event_columns() {
  return {{"position", "event", "time"},
          {"id", "lots", "account", "symbol", "side", "open_price", "accrued"},
          {"lots", "open_price", "accrued"}};
}

ImportCounts import_position_events(Book& book, const ImportRequest& request) {
  MarketImport import(book, "position-events", request, position_event_columns(), Feed::positions);
  Cells& cells = import.cells();
  constexpr std::array<std::string_view, 3> event_names = {"open", "close", "partial_close"};
  const auto [position, event, time] = import.columns<3>();
  const std::optional<Column> id = import.optional_column("id");
  const std::optional<Column> lots = import.optional_column("lots");
  PositionWriter writer(book, import, position, time);
  // A close may stand before its open.
  std::vector<CloseClaim> claims;
  while (cells.next_block()) {
    for (const Row row : cells.rows()) {
      const std::string_view what = import.choice(row, event, event_names);
      if (what == "open") {
        writer.read_open(row);
        continue;
      }
      CloseClaim claim{row.line, std::string(import.id(row, position)),
                       CloseEvent{std::string(import.text(row, id)), cells.instant(row, time)}};
      if (what == "partial_close" || !import.text(row, lots).empty())
        claim.close->lots = writer.size(row, lots, "lots");
      if (!cells.is_rejected(row)) claims.push_back(std::move(claim));
    }
    writer.write_opens([&](Row row, const Appended& outcome) { writer.account_for(row, outcome); });
  }
  import.refuse_if_bad();
  writer.apply(claims);
  return writer.commit({}, std::nullopt);
}

}  // namespace clearday
