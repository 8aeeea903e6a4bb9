// Both ends of a cluster's run over a book's stored files. Each worker opens the book, and only reads it.
#pragma once

#include "daily/piece_tasks.h"

namespace clearday {

/// Passes on each task's report, and adds the shares' items and outcomes to those given.
void rematch_on_cluster(Cluster& cluster, Basis& basis, std::span<const PieceTask> tasks,
                        const std::vector<SourceFacts>& sizes, const std::function<void(PieceReport)>& take_report,
                        Sorter& items, std::span<LegOutcomes> outcomes);

std::unique_ptr<ClusterWorker> worker_for_book(Book book, std::string_view context, const Budget& budget);

}  // namespace clearday
