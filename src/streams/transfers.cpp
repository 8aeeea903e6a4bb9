// Each message is a submission of one transfer, as if it had come through the API.
#include <boost/unordered/unordered_flat_set.hpp>

#include "streams/feeds.h"

namespace clearday {

void post_transfers(Change& change, SubmissionWriter& writer, const FedRows& fed) {
  InputTable table({.rows = fed.rows.table()}, fed.options(), columns_of(EntryFile::transfers), fed.rows.pass_on);
  Cells& cells = table.cells();
  const auto [id, from, to, amount, currency, time] = table.columns<6>();
  const std::array others = {table.column("kind"), table.column("reference"), table.column("description")};

  std::pmr::monotonic_buffer_resource room;
  std::pmr::deque<std::pmr::string> texts(&room);
  const auto keep = [&](std::string_view text) -> std::string_view {
    return text.empty() ? "" : std::string_view(texts.emplace_back(text));
  };
  std::deque<std::pair<std::uint32_t, Submission>> submissions;
  // Rounds are in the messages' order, and no two of one round have an id in common.
  std::vector<std::vector<Submission*>> rounds(1);
  boost::unordered_flat_set<std::string_view> ids_of_round;
  while (cells.next_block()) {
    for (const Row row : cells.rows()) {
      const auto cell = [&](Column column) { return keep(cells.raw(row, column)); };
      const Submission::Row transfer{keep(table.id(row, id)),
                                     cell(from),
                                     cell(to),
                                     {},
                                     keep(to_string(cells.decimal(row, amount))),
                                     cell(currency),
                                     keep(to_string(cells.instant(row, time))),
                                     cell(others[0]),
                                     cell(others[1]),
                                     cell(others[2])};
      if (cells.is_rejected(row)) continue;
      if (!submissions.empty() && submissions.back().second.rows.front() == transfer) continue;
      if (!ids_of_round.insert(transfer.id).second) {
        rounds.emplace_back();
        ids_of_round = {transfer.id};
      }
      rounds.back().push_back(&submissions.emplace_back(row.line, Submission{.rows = {transfer}}).second);
    }
  }
  for (const std::vector<Submission*>& round : rounds) writer.post(change, round);

  constexpr std::string_view item = "items:1: ";
  for (const auto& [line, submission] : submissions) {
    if (!submission.refusal) continue;
    const std::string_view why = submission.refusal->what();
    fed.rows.pass_on(line, why.contains(item) ? why.substr(why.find(item) + item.size()) : why);
  }
}

}  // namespace clearday
