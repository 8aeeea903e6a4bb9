#include <ranges>

#include "swap/instruments.h"
#include "swap/swap.h"

namespace clearday {
namespace {

/// What a row of a snapshot says has happened to its position.
struct History {
  Row row;
  Decimal lots;
  Instant opened;
  std::optional<Instant> closed;
};

class SnapshotReader {
 public:
  SnapshotReader(Book& book, Import& import)
      : import_(import),
        cells_(import.cells()),
        accounts_(book),
        instruments_(book.database()),
        positions_(import.change(), "positions"),
        events_(import.change(), "position_events") {}

  void take_block() {
    std::vector<History> histories;
    Rows positions;
    for (const Row row : cells_.rows()) read(row, histories, positions);
    const std::vector<Appended> position_outcomes = positions_.append_once(positions.values());

    Rows events;
    for (const auto [history, position] : std::views::zip(histories, position_outcomes)) {
      events.add({fmt::format("{} open", position.seq), position.seq, history.opened.ns, stored(history.lots)});
      if (history.closed)
        events.add({fmt::format("{} close", position.seq), position.seq, history.closed->ns, stored(-history.lots)});
    }
    const std::vector<Appended> event_outcomes = events_.append_once(events.values());

    auto event = event_outcomes.begin();
    for (const auto [history, position] : std::views::zip(histories, position_outcomes)) {
      const Appended& open = *event++;
      const Appended& last = history.closed ? *event++ : open;
      if (!position.conflict.empty()) {
        import_.account_for(history.row, position, import_.column(position.conflict));
      } else if (!open.conflict.empty()) {
        import_.account_for(history.row, open, open.conflict == "time" ? opened_ : lots_);
      } else {
        import_.account_for(history.row, last, closed_);
      }
    }
  }

  void finish() {
    positions_.finish();
    events_.finish();
  }

 private:
  void read(Row row, std::vector<History>& histories, Rows& positions) {
    const std::string_view id = import_.id(row, id_);
    const Account* account = cells_.take(row, account_, accounts_.find(cells_.id(row, account_)));
    if (account != nullptr && account->id.starts_with(house_prefix))
      cells_.reject(row, account_, "is the book's own; name a client's");
    const std::string symbol = cells_.take(row, symbol_, instruments_.known(cells_.text(row, symbol_)));
    const std::string_view side = import_.choice(row, side_, direction_names);
    History history{row, import_.above_zero(row, lots_), cells_.instant(row, opened_)};
    const Decimal open_price = import_.above_zero(row, open_price_);
    if (!cells_.raw(row, closed_).empty()) {
      history.closed = cells_.instant(row, closed_);
      if (history.closed < history.opened)
        cells_.reject(row, closed_, "is before the position was opened; correct one of them");
    }
    if (account == nullptr || cells_.is_rejected(row)) return;
    histories.push_back(history);
    positions.add({id, account->number, symbol, side, stored(open_price)});
  }

  Import& import_;
  Cells& cells_;
  Accounts accounts_;
  Instruments instruments_;
  Journal positions_;
  Journal events_;
  Column id_ = import_.column("id");
  Column account_ = import_.column("account");
  Column symbol_ = import_.column("symbol");
  Column side_ = import_.column("side");
  Column lots_ = import_.column("lots");
  Column open_price_ = import_.column("open_price");
  Column opened_ = import_.column("opened");
  Column closed_ = import_.column("closed");
};

}  // namespace

ImportCounts import_positions(Book& book, const ImportRequest& request) {
  Import import(
      book, "positions", request,
      {{"id", "account", "symbol", "side", "lots", "open_price", "opened", "closed"}, {}, {"lots", "open_price"}},
      Feed::positions);
  SnapshotReader reader(book, import);
  while (import.cells().next_block()) reader.take_block();
  return import.commit([&] { reader.finish(); });
}

}  // namespace clearday
