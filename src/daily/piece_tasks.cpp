#include "daily/piece_tasks.h"

#include "core/packed.h"
#include "files/pieces.h"
#include "reconcile/dealer.h"

namespace clearday {
namespace {

/// Counts what each leg takes, and holds back what may be one of the book's refunds coming back.
class Watcher final : public DealWatcher {
 public:
  /// What a leg takes of a whole file, if that is every row, was counted when the file was stored.
  Watcher(const PieceDealer::RefundsByKey& refunds, bool sees_whole_file)
      : refunds_(refunds), sees_whole_file_(sees_whole_file) {}

  void took(const RecordBatch& batch, const Route& route, std::span<const std::uint8_t> rows) override {
    if (!route.is_for_payouts && !(sees_whole_file_ && route.takes_every_row()))
      taken[{route.leg, route.side}].add(batch, rows);
  }
  bool may_hold() const override { return !refunds_.empty(); }
  bool holds(const Route& route, const PackedRecord::Parts& row) override {
    if (!refunds_.contains({route.leg, std::string(row.key)})) return false;
    held.emplace_back(route.leg, route.side, OwnedRecord(row));
    return true;
  }

  std::map<LegSideIndex, MoneyCounter> taken;
  std::vector<HeldRecord> held;

 private:
  const PieceDealer::RefundsByKey& refunds_;
  bool sees_whole_file_;
};

/// The request's texts, with no name for those that none of the routes looks at.
std::vector<std::string> texts_used_by(const SourceRoutes& routes) {
  std::vector<std::string> texts(routes.request.texts.size());
  const auto use = [&](std::size_t field) { texts[field] = routes.request.texts[field]; };
  const auto use_filters = [&](const std::vector<Filter>& filters) {
    for (const Filter& filter : filters) {
      if (filter.on == Filter::On::text) use(filter.field);
    }
  };
  for (const Route& route : routes.routes) {
    std::ranges::for_each(route.key, use);
    use_filters(route.filters);
    for (const FeeRoute& fee : route.fees) use_filters(fee.filters);
    if (route.is_for_payouts && route.side == platform) use(route.payout_reference);
  }
  return texts;
}

}  // namespace

std::string PieceTask::packed() const {
  std::string out;
  for (const std::size_t number : {file, piece, share, shares, key.size()}) pack_as_number(out, number);
  for (const std::string& field : key) pack_text(out, field);
  for (std::uint32_t before = 0; const std::uint32_t row : rows) pack(out, row, std::exchange(before, row));
  return out;
}

PieceTask PieceTask::from(std::string_view bytes) {
  PieceTask task;
  for (std::size_t* number : {&task.file, &task.piece, &task.share, &task.shares})
    *number = unpack_as<std::size_t>(bytes);
  task.key.resize(unpack_as<std::size_t>(bytes));
  for (std::string& field : task.key) field = unpack_text(bytes);
  for (std::int64_t row = 0; !bytes.empty();) task.rows.push_back(static_cast<std::uint32_t>(row = unpack(bytes, row)));
  return task;
}

std::string PieceReport::packed(const Vocabulary& vocabulary) const {
  std::string out;
  pack_as_number(out, file);
  pack_as_number(out, is_of_a_new_file);
  pack_vocabulary(out, vocabulary);
  pack_as_number(out, taken.size());
  for (const auto& [of, totals] : taken) {
    pack_as_number(out, of.first);
    pack_as_number(out, of.second);
    pack_totals(out, totals);
  }
  for (const auto& [leg, rows] : payouts) {
    pack_as_number(out, leg);
    pack_text(out, pack_payouts(rows, vocabulary));
  }
  return out;
}

PieceReport PieceReport::from(std::string_view bytes, Vocabulary& vocabulary) {
  PieceReport report{unpack_as<std::size_t>(bytes), unpack_as<bool>(bytes)};
  // The proof goes through every currency of the vocabulary.
  const Relabeller learnt(bytes, vocabulary);
  for (std::int64_t left = unpack(bytes); left > 0; --left) {
    const LegSideIndex of{unpack_as<std::size_t>(bytes), unpack_as<std::size_t>(bytes)};
    report.taken[of] = unpack_totals(bytes);
  }
  while (!bytes.empty()) {
    PayoutRows& rows = report.payouts[unpack_as<std::size_t>(bytes)];
    rows = unpack_payouts(unpack_text(bytes), static_cast<std::uint32_t>(report.file), vocabulary);
  }
  return report;
}

PieceDealer::PieceDealer(Basis& basis) : basis_(basis) {
  const std::vector<Leg>& legs = basis.spec.legs;
  for (const Refund& refund : basis.refunds) {
    for (const auto& [leg_name, key] : refund.keys) {
      const auto leg = std::ranges::find(legs, leg_name, &Leg::name);
      if (!refund.is_undone && leg != legs.end()) refunds_[{leg - legs.begin(), key}].push_back(&refund);
    }
  }
}

PieceReport PieceDealer::deal(const PieceTask& task, std::span<const std::size_t> legs, Partitions& partitions) const {
  const Spec& spec = basis_.spec;
  const StoredFile& file = *basis_.live[task.file];
  const std::size_t source = spec.source_index(file.source);
  PieceReport report{task.file, task.is_of_a_new_file()};
  SourceRoutes routes = basis_.routes[source];
  std::erase_if(routes.routes, [&](const Route& route) {
    const Leg& leg = spec.legs[route.leg];
    if (!std::ranges::contains(legs, route.leg) || (!file.open_on.empty() && leg.name != file.open_on)) return true;
    return !task.is_of_a_new_file() && (route.is_for_payouts || leg.sides[route.side].key != task.key);
  });
  if (routes.routes.empty()) return report;
  Watcher watcher(refunds_, task.is_of_a_new_file());
  Dealer dealer(partitions, spec, basis_.vocabulary, &watcher);
  const auto deal = [&](const RecordBatch& batch) {
    dealer.deal(batch, static_cast<std::uint32_t>(task.file), source, routes);
  };
  PieceReader reader(basis_.store, file, task.piece, texts_used_by(routes),
                     std::ranges::contains(routes.routes, true, &Route::is_for_payouts) && routes.request.settlements,
                     basis_.vocabulary);
  task.is_of_a_new_file() ? reader.read_share(task.share, task.shares, deal) : reader.read_rows(task.rows, deal);

  const std::vector<std::string> currencies = basis_.vocabulary.currencies.texts_so_far();
  for (const auto& [of, counter] : watcher.taken) counter.add_to(report.taken[of], currencies);
  report.held = std::move(watcher.held);
  for (const Route& route : routes.routes) {
    if (route.takes_every_row() && task.is_of_a_new_file() && task.piece + task.share == 0)
      report.taken[{route.leg, route.side}] = file.totals;
    if (route.is_for_payouts) report.payouts[route.leg].take(std::exchange(dealer.payout_rows()[route.leg], {}));
  }
  return report;
}

void PieceDealer::settle_refunds(std::vector<HeldRecord> held, Intake& intake, ItemSink& sink,
                                 std::span<LegOutcomes> outcomes) const {
  const auto group_of = [](const HeldRecord& one) { return std::tuple(one.leg, one.record.get().key(), one.side); };
  std::ranges::sort(held, {},
                    [&](const HeldRecord& one) { return std::pair(group_of(one), one.record.get().place()); });
  for (const auto rows : held | std::views::chunk_by([&](const HeldRecord& a, const HeldRecord& b) {
                           return group_of(a) == group_of(b);
                         })) {
    const auto [leg, key, side] = group_of(rows.front());
    ReturnFinder returns(refunds_.at({leg, std::string(key)}));
    Settler settler(leg, basis_.rules[leg], outcomes[leg], sink, 0);
    for (const HeldRecord& one : rows) {
      const PackedRecord row = one.record.get();
      if (const Refund* refund =
              returns.take({row.file(), Kind::refund, basis_.vocabulary.currencies.texts()[row.currency()],
                            row.amount(), standing_of(row.status()), row.time()})) {
        sink.settling_refund = refund->id;
        settler.alone(side, row, Outcome::refund_settled);
      } else {
        intake.partitions.front().add(intake.leg_streams[leg].stream_of(side, row), row);
      }
    }
  }
}

}  // namespace clearday
