#include "swap/position_writer.h"

#include <ranges>

#include "swap/runs.h"

namespace clearday {
namespace {

constexpr std::array<std::string_view, 4> side_names = {"long", "short", "buy", "sell"};
constexpr std::size_t claims_per_lookup = 8192;

}  // namespace

PositionWriter::PositionWriter(Book& book, MarketImport& import, Column id, Column opened)
    : import_(import),
      cells_(import.cells()),
      database_(book.database()),
      accounts_(book),
      start_(book.settings().start),
      id_(id),
      opened_(opened) {}

Decimal PositionWriter::size(Row row, std::optional<Column> column, std::string_view name) {
  const Decimal value = normalized(import_.above_zero(row, column ? *column : import_.column(name)));
  if (value.scale > 18 || value.units >= power_of_ten(18))
    cells_.reject(row, column.value_or(0), "has more than 18 digits; round it");
  return value;
}

SwapCutoff PositionWriter::cutoff_of(std::string_view symbol) const {
  const auto found = instruments_.find(symbol);
  return found != instruments_.end() ? found->second.cutoff : SwapCutoff();
}

bool PositionWriter::spans_a_cutoff(Row row, Instant changed) {
  const SwapCutoff cutoff = cutoff_of(cells_.raw(row, symbol_.value_or(0)));
  const Instant opened = cells_.instant(row, opened_);
  Date night = std::max(Date::in_utc(opened) - 2, start_.value_or(before_all_days));
  while (cutoff.of(night) <= opened) night = night + 1;
  return cutoff.of(night) <= changed;
}

void PositionWriter::read_open(Row row) {
  const std::string_view id = import_.id(row, id_);
  const Column account_column = account_ ? *account_ : import_.column("account");
  const Account* account = import_.account(row, account_column, accounts_);
  if (account == nullptr) return;
  if (account->is_house() || account->is_control)
    cells_.reject(row, account_column, "takes no positions; name a client's");
  const std::string_view symbol = import_.symbol(row, symbol_ ? *symbol_ : import_.column("symbol"));
  const std::string_view side = import_.choice(row, side_ ? *side_ : import_.column("side"), side_names);
  const Instant opened = cells_.instant(row, opened_);
  const Decimal lots = size(row, lots_, "lots");
  const Decimal price = size(row, price_, "open_price");
  std::optional<Money> brought;
  // The book itself charges every night from its start on.
  if (const auto accrued = import_.maybe_decimal(row, accrued_);
      accrued && accrued->units != 0 && start_ && opened < cutoff_of(symbol).of(*start_ - 1))
    brought = cells_.take(row, accrued_.value_or(0), account->currency.exactly(*accrued));
  if (!start_ && import_.maybe_decimal(row, accrued_).value_or({}).units != 0)
    cells_.reject(row, accrued_.value_or(0),
                  "is swap from before a start that the book lacks; leave it out, or make the book with init --start");
  if (cells_.is_rejected(row)) return;
  opens_.add({id, account->number, symbol, side == "long" || side == "buy" ? "long" : "short", stored(price), opened,
              stored(lots), brought});
  open_rows_.emplace_back(row, opened);
}

void PositionWriter::write_opens(const std::function<void(Row, const Appended&)>& take) {
  std::vector<Appended> outcomes = positions_.append_once(opens_.values());
  for (const auto [open, outcome] : std::views::zip(open_rows_, outcomes)) {
    // It grows from snapshot to snapshot. Only swap that the book never heard of would be lost.
    if (outcome.conflict == "accrued" && !outcome.stored.empty()) outcome.conflict = {};
    if (outcome.is_new) touch(outcome.seq, open.second);
    take(open.first, outcome);
  }
  opens_.clear();
  open_rows_.clear();
}

void PositionWriter::account_for(Row row, const Appended& outcome) {
  if (import_.count(outcome)) return;
  import_.account_for(row, outcome, outcome.conflict == "opened" ? opened_ : import_.column(outcome.conflict));
}

void PositionWriter::apply(std::span<CloseClaim> claims) {
  // In the order of time, with a close of all that is left last.
  std::ranges::sort(claims, {}, [](const CloseClaim& claim) {
    return std::tuple(std::string_view(claim.position), claim.close && !claim.close->lots,
                      claim.close ? claim.close->time : Instant{}, claim.line);
  });
  for (const auto [a, b] : claims | std::views::pairwise) {
    if (a.position == b.position && a.close && b.close && a.close->lots && a.close->lots == b.close->lots &&
        a.close->time == b.close->time && b.close->id.empty() && !import_.goes_past_bad_rows())
      import_.reject_line(b.line,
                          fmt::format("position \"{}\" has this same close on line {}; give each an id, or remove one",
                                      excerpt(b.position), a.line));
  }
  for (const std::span<CloseClaim> some : claims | std::views::chunk(claims_per_lookup)) {
    auto known = histories_of(some);
    for (const CloseClaim& claim : some) {
      const auto found = known.find(claim.position);
      const Parsed<bool> is_new = found == known.end() ? std::unexpected("was never opened; import its open first")
                                                       : apply(claim, found->second.first, found->second.second);
      if (is_new) import_.count({.is_new = *is_new || claim.has_opened});
      if (!is_new)
        import_.reject_line(claim.line, fmt::format("position \"{}\" {}", excerpt(claim.position), is_new.error()));
    }
    closes_.flush();
  }
}

ImportCounts PositionWriter::commit(const std::vector<bool>& listed, std::optional<Instant> full_as_of) {
  return import_.commit([&] {
    positions_.finish();
    closes_.finish();
    rebuild_position_blocks(database_, touched_);
    if (earliest_) doubt_nights_after(import_.change(), *earliest_);
    note_vanished(listed, full_as_of);
  });
}

void PositionWriter::touch(std::int64_t position, Instant time) {
  touched_.insert(touched_.end(), block_of(position));
  earliest_ = std::min(earliest_.value_or(time), time);
}

std::map<std::string, std::pair<std::int64_t, PositionHistory>> PositionWriter::histories_of(
    std::span<const CloseClaim> claims) {
  std::map<std::string, std::pair<std::int64_t, PositionHistory>> by_id;
  std::map<std::int64_t, PositionHistory*> by_number;
  database_.query_among(
      "SELECT id, seq, opened, lots FROM positions WHERE id", {},
      claims | std::views::transform(&CloseClaim::position) | std::ranges::to<std::vector<Value>>(),
      [&](const ResultRow& row) {
        by_number[row.integer(1)] =
            &(by_id[row.string(0)] = {row.integer(1), {row.instant(2), stored_decimal(row.text(3))}}).second;
      });
  database_.query_among(
      "SELECT position, id, time, lots FROM position_closes WHERE position", {},
      by_number | std::views::keys | std::ranges::to<std::vector<Value>>(), [&](const ResultRow& row) {
        by_number.at(row.integer(0))->closes.emplace_back(row.string(1), row.instant(2), decimal_in(row, 3));
      });
  return by_id;
}

Parsed<bool> PositionWriter::apply(const CloseClaim& claim, std::int64_t number, PositionHistory& history) {
  std::vector<CloseEvent> closes;
  if (claim.lots && !history.once_had(*claim.lots)) {
    if (*claim.lots > history.left() || !claim.since) {
      return std::unexpected(fmt::format(
          "has {} lots in the book, and lots \"{}\" differs; for a partial close, give its time in a column "
          "named changed, or import it as an event",
          stored(history.left()), stored(*claim.lots)));
    }
    closes.emplace_back(std::string(inferred_close_id), *claim.since, normalized(history.left() - *claim.lots));
  }
  if (claim.close) closes.push_back(*claim.close);
  const std::size_t known = history.closes.size();
  for (const CloseEvent& close : closes) {
    if (const std::optional<std::string> why = history.add(close)) return std::unexpected(*why);
  }
  for (const CloseEvent& close : history.closes | std::views::drop(known)) {
    closes_.append({Value::null_if_empty(close.id), number, close.time, stored(close.lots)});
    touch(number, close.time);
  }
  if (history.has_ended()) ended_.insert(number);
  return history.closes.size() > known;
}

void PositionWriter::note_vanished(const std::vector<bool>& listed, std::optional<Instant> full_as_of) {
  const auto is_listed = [&](std::int64_t number) {
    return std::cmp_less(number, listed.size()) && listed[static_cast<std::size_t>(number)];
  };
  std::vector<Value> cleared;
  database_.query("SELECT position FROM vanished_positions", {}, [&](const ResultRow& row) {
    if (full_as_of || is_listed(row.integer(0)) || ended_.contains(row.integer(0)))
      cleared.emplace_back(row.integer(0));
  });
  database_.query_among("DELETE FROM vanished_positions WHERE position", {}, cleared, {});
  if (!full_as_of) return;

  constexpr Instant never{std::numeric_limits<std::int64_t>::max()};
  std::vector<Value> vanished;
  std::int64_t first = 1;
  for (const std::int64_t last : LivePositions::plan_ranges(database_, never, 500'000)) {
    LivePositions(database_, {std::exchange(first, last + 1), last}, {}, never).for_each([&](const Position& position) {
      if (is_listed(position.number) || position.opened >= *full_as_of || position.ended()) return;
      vanished.emplace_back(position.number);
      import_.counts().notes.add("position {} is open in the book and not in this file; swap waits for its close",
                                 excerpt(position.id));
    });
  }
  database_.insert("vanished_positions", vanished);
}

}  // namespace clearday
