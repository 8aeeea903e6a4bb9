#include "daily/cluster_book.h"

#include "core/packed.h"
#include "reconcile/matcher.h"

namespace clearday {
namespace {

class BookWorker final : public ClusterWorker {
 public:
  BookWorker(Book book, std::string_view context, Budget budget)
      : book_(std::move(book)),
        budget_(std::move(budget)),
        shares_(unpack_as<std::size_t>(context)),
        intake_{.facts = unpack_facts(context)} {
    const Transaction snapshot = book_.snapshot();
    const std::int64_t link = unpack(context);
    const Instant as_of{unpack(context)};
    if (context != book_.id() || last_link(book_.database()) < link)
      throw Error(Code::storage, "this machine has another book at that place, or an older state of it");
    basis_ = std::make_unique<Basis>(book_, link, as_of);
  }

  std::string read(std::string_view task, const SendParcel& send) override {
    lay_out_unparted(intake_, basis_->spec, basis_->routes, budget_);
    const PieceReport report =
        PieceDealer(*basis_).deal(PieceTask::from(task), every_leg(basis_->spec), intake_.partitions.front());
    send_parcels(intake_, report.held, basis_->vocabulary, shares_, send);
    return report.packed(basis_->vocabulary);
  }

  void take(std::string_view parcel) override {
    if (intake_.partitions.empty()) lay_out(intake_, basis_->spec, basis_->routes, budget_);
    take_parcel(parcel, intake_, held_, basis_->vocabulary);
  }

  void match(const Sink& result) override {
    if (intake_.partitions.empty()) return;
    Basis& basis = *basis_;
    Rematch found;
    ItemSink sink(basis, budget_, found);
    std::vector<LegOutcomes> outcomes(basis.spec.legs.size());
    PieceDealer(basis).settle_refunds(std::move(held_), intake_, sink, outcomes);
    intake_.partitions.front().seal();
    match_legs({basis.spec, intake_, basis.vocabulary, budget_, basis.rules, sink}, every_leg(basis.spec), outcomes,
               [] {});

    std::string totals;
    pack_vocabulary(totals, basis.vocabulary);
    std::string head = totals;
    pack_outcomes(totals, outcomes);
    result(totals);
    pack_outcomes(head, {});
    ResultWriter writer(head, result);
    for (SortedItems items(found.items.front()); !items.empty(); items.pop()) {
      std::string& out = writer.next();
      pack(out, identity_of_rank(items.front().rank.high));
      pack_text(out, items.front().bytes);
    }
    writer.flush();
  }

 private:
  Book book_;
  Budget budget_;
  std::size_t shares_;
  Intake intake_;
  std::unique_ptr<Basis> basis_;
  std::vector<HeldRecord> held_;
};

}  // namespace

void rematch_on_cluster(Cluster& cluster, Basis& basis, std::span<const PieceTask> tasks,
                        const std::vector<SourceFacts>& sizes, const std::function<void(PieceReport)>& take_report,
                        Sorter& items, std::span<LegOutcomes> outcomes) {
  if (tasks.empty()) return;
  ClusterJob job =
      cluster.job_for(tasks | std::views::transform(&PieceTask::packed) | std::ranges::to<std::vector>(), sizes);
  pack(job.context, basis.run.link);
  pack(job.context, basis.run.as_of.ns);
  job.context += basis.book_id;

  std::size_t reports = 0;
  cluster.start(job, [&](std::string_view report) {
    ++reports;
    take_report(PieceReport::from(report, basis.vocabulary));
  });
  ensure(reports == tasks.size(), "each task is reported once");
  cluster.finish([&](std::string_view result) {
    Relabeller(result, basis.vocabulary).add_outcomes(result, outcomes);
    while (!result.empty()) {
      const SortRank rank = item_rank(unpack(result), ItemAge::fresh);
      items.add(rank, {unpack_text(result)});
    }
  });
}

std::unique_ptr<ClusterWorker> worker_for_book(Book book, std::string_view context, const Budget& budget) {
  return std::make_unique<BookWorker>(std::move(book), context, budget);
}

}  // namespace clearday
