// A reconciliation on many machines. Something else, such as Spark, schedules the tasks, moves the parcels and retries.
//
// A task reads some rows, and packs their records into one parcel for each share of the keys. A share's parcels are
// matched together. Plain pairs are only counted there, and all else goes back to the process that began the run.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "reconcile/intake.h"
#include "reconcile/settler.h"

namespace clearday {

struct ClusterJob {
  /// What each ClusterWorker is made from.
  std::string context;
  std::vector<std::string> tasks;
  std::size_t shares = 1;
};

class Cluster {
 public:
  virtual ~Cluster() = default;

  virtual unsigned cores() const = 0;
  /// Passes on each task's report once, in any order.
  virtual void start(const ClusterJob& job, const Sink& take_report) = 0;
  /// Then the same for the results of all the shares.
  virtual void finish(const Sink& take_result) = 0;

  /// With shares that fit in a worker's memory, and some for every core. Its context starts with their number, and with
  /// the sources' facts as they are for one share.
  ClusterJob job_for(std::vector<std::string> tasks, std::vector<SourceFacts> facts) const;
};

using SendParcel = std::function<void(std::size_t share, std::string_view parcel)>;

/// For one task, or for the parcels of any whole shares. A task gives the same records each time that it is run.
class ClusterWorker {
 public:
  virtual ~ClusterWorker() = default;

  /// Gives the task's report.
  virtual std::string read(std::string_view task, const SendParcel& send) = 0;

  virtual void take(std::string_view parcel) = 0;
  virtual void match(const Sink& result) = 0;
};

/// `take_in` for a budget that has a cluster. The shares' breaks go to `sink` once `begin` has seen the intake,
/// and its legs of payouts are left to be matched.
Intake take_in_on_cluster(const Spec& spec, Vocabulary& vocabulary, const Budget& budget,
                          const std::function<void(const Intake&)>& begin, VerdictSink& sink,
                          std::span<LegOutcomes> outcomes);

/// `spec` is the one that the run began with.
std::unique_ptr<ClusterWorker> worker_for_files(Spec spec, std::string_view context, const Budget& budget);

}  // namespace clearday
