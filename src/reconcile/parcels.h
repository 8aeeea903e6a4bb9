// What the processes of a cluster send each other. They run one version of Clearday, so none of it is a stored format.
#pragma once

#include "reconcile/cluster.h"

namespace clearday {

/// Each process numbers currencies and statuses as it meets them, so whatever it sends starts with its vocabulary.
void pack_vocabulary(std::string& out, const Vocabulary& vocabulary);

/// From the sender's labels to ours.
class Relabeller {
 public:
  Relabeller(std::string_view& bytes, Vocabulary& ours);

  /// Valid until the next call.
  PackedRecord operator()(PackedRecord record);

  /// These two add to what is there.
  void add_totals(std::string_view& bytes, ByCurrency<Total>& totals) const;
  void add_outcomes(std::string_view& bytes, std::span<LegOutcomes> outcomes) const;

 private:
  std::vector<Label> currencies_;
  std::vector<Label> statuses_;
  std::string copy_;
};

void pack_totals(std::string& out, const ByCurrency<Total>& totals);
void pack_outcomes(std::string& out, std::span<const LegOutcomes> outcomes);

/// See Cluster::job_for.
std::vector<SourceFacts> unpack_facts(std::string_view& bytes);

/// A record that was kept out of the partitions. See DealWatcher.
struct HeldRecord {
  std::size_t leg = 0;
  std::size_t side = 0;
  OwnedRecord record;
};

/// Sends every share its part of the intake's records and of the held ones, even if that is none.
void send_parcels(Intake& intake, std::span<const HeldRecord> held, const Vocabulary& vocabulary, std::size_t shares,
                  const SendParcel& send);
/// Into the intake's first partitions.
void take_parcel(std::string_view parcel, Intake& intake, std::vector<HeldRecord>& held, Vocabulary& vocabulary);

/// Gathers a share's results into pieces of a handy size, each of which starts with `head`.
class ResultWriter {
 public:
  ResultWriter(std::string head, const Sink& sink) : head_(std::move(head)), sink_(sink) {}

  /// Where to append the next item.
  std::string& next();
  void flush();

 private:
  std::string head_;
  const Sink& sink_;
  std::string piece_;
};

}  // namespace clearday
