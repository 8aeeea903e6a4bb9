#include "reconcile/parcels.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/packed.h"

namespace clearday {
namespace {

constexpr std::uint64_t text_bytes_per_share = std::uint64_t{192} << 20;
constexpr std::size_t result_bytes = std::size_t{4} << 20;

void pack_total(std::string& out, const Total& total) {
  pack_as_number(out, total.rows);
  pack_decimal(out, total.amount);
}

Total unpack_total(std::string_view& bytes) { return {unpack_as<std::uint64_t>(bytes), unpack_decimal(bytes)}; }

std::vector<Label> labels_from(std::string_view& bytes, Labels& ours, std::string_view what) {
  std::vector<Label> labels(unpack_as<std::size_t>(bytes));
  for (Label& label : labels) {
    const std::string text(unpack_text(bytes));
    label = parsed_or_refuse(ours.label(text), what, excerpt(text), Code::over_limit);
  }
  return labels;
}

/// Unlike `hash_key`, it is the same in every process. Rows with no key pair with nothing, so they may go anywhere.
std::size_t share_of(PackedRecord record, std::size_t shares) {
  const std::string_view key = record.key();
  if (key.empty()) return record.line() % shares;
  return ((XXH3_64bits(key.data(), key.size()) >> 32) * shares) >> 32;
}

/// Heads a run of records in a parcel.
struct Section {
  std::uint64_t bytes = 0;
  std::uint32_t leg = 0;
  std::uint16_t side = 0;
  std::uint16_t is_held = 0;
};

template <class Visit>
void for_each_in(const Intake& intake, std::size_t leg, std::size_t side, Visit visit) {
  std::string spilled;
  for (const Partitions& partitions : intake.partitions) {
    for (std::size_t partition = 0; partition < intake.leg_streams[leg].partitions(); ++partition) {
      const Partitions::Stream& stream = partitions.stream(intake.leg_streams[leg].stream(side, partition));
      for (const std::string_view chunk : stream.chunks) for_each_record(chunk, visit);
      for (const Partitions::Extent extent : stream.spilled) {
        spilled.resize(extent.size);
        for_each_record(partitions.read(extent, spilled.data()), visit);
      }
    }
  }
}

}  // namespace

ClusterJob Cluster::job_for(std::vector<std::string> tasks, std::vector<SourceFacts> facts) const {
  std::uint64_t text_bytes = 0;
  for (const SourceFacts& source : facts) text_bytes += source.expected_bytes;
  ClusterJob job{.tasks = std::move(tasks), .shares = ((text_bytes / text_bytes_per_share / cores()) + 1) * cores()};
  for (SourceFacts& source : facts) source.expected_bytes /= job.shares;
  pack_as_number(job.context, job.shares);
  static_assert(std::is_trivially_copyable_v<SourceFacts>);
  pack_text(job.context, {reinterpret_cast<const char*>(facts.data()), std::span(facts).size_bytes()});
  return job;
}

void pack_vocabulary(std::string& out, const Vocabulary& vocabulary) {
  for (const Labels* labels : {&vocabulary.currencies, &vocabulary.statuses}) {
    pack(out, std::ssize(labels->texts()));
    for (const std::string& text : labels->texts()) pack_text(out, text);
  }
}

Relabeller::Relabeller(std::string_view& bytes, Vocabulary& ours)
    : currencies_(labels_from(bytes, ours.currencies, "currency")),
      statuses_(labels_from(bytes, ours.statuses, "status")) {}

PackedRecord Relabeller::operator()(PackedRecord record) {
  const Label currency = currencies_[record.currency()];
  const Label status = statuses_[record.status()];
  if (currency == record.currency() && status == record.status()) return record;
  if (copy_.size() < record.size()) copy_.resize(record.size());
  std::ranges::copy(record.bytes(), copy_.data());
  record.relabel(copy_.data(), currency, status);
  return PackedRecord(copy_.data());
}

void pack_totals(std::string& out, const ByCurrency<Total>& totals) {
  pack(out, std::ssize(totals.values()));
  for (const Total& total : totals.values()) pack_total(out, total);
}

void Relabeller::add_totals(std::string_view& bytes, ByCurrency<Total>& totals) const {
  for (const Label currency : std::span(currencies_).first(unpack_as<std::size_t>(bytes)))
    totals[currency] += unpack_total(bytes);
}

void pack_outcomes(std::string& out, std::span<const LegOutcomes> outcomes) {
  pack(out, std::ssize(outcomes));
  for (const LegOutcomes& leg : outcomes) {
    for (const auto& [count, sides] : std::views::zip(leg.counts, leg.totals)) {
      pack_as_number(out, count);
      for (const ByCurrency<Total>& totals : sides) pack_totals(out, totals);
    }
    for (const ByCurrency<Gap>* gaps : {&leg.amount_gaps, &leg.fee_gaps}) {
      pack(out, std::ssize(gaps->values()));
      for (const Gap& gap : gaps->values()) {
        pack_total(out, gap.broken);
        pack_total(out, gap.absorbed);
      }
    }
  }
}

void Relabeller::add_outcomes(std::string_view& bytes, std::span<LegOutcomes> outcomes) const {
  for (LegOutcomes& leg : outcomes.first(unpack_as<std::size_t>(bytes))) {
    for (auto [count, sides] : std::views::zip(leg.counts, leg.totals)) {
      count += unpack_as<std::uint64_t>(bytes);
      for (ByCurrency<Total>& totals : sides) add_totals(bytes, totals);
    }
    for (ByCurrency<Gap>* gaps : {&leg.amount_gaps, &leg.fee_gaps}) {
      for (const Label currency : std::span(currencies_).first(unpack_as<std::size_t>(bytes)))
        (*gaps)[currency] += Gap{unpack_total(bytes), unpack_total(bytes)};
    }
  }
}

std::vector<SourceFacts> unpack_facts(std::string_view& bytes) {
  const std::string_view packed = unpack_text(bytes);
  std::vector<SourceFacts> facts(packed.size() / sizeof(SourceFacts));
  packed.copy(reinterpret_cast<char*>(facts.data()), facts.size() * sizeof(SourceFacts));
  return facts;
}

void send_parcels(Intake& intake, std::span<const HeldRecord> held, const Vocabulary& vocabulary, std::size_t shares,
                  const SendParcel& send) {
  std::size_t bytes = 0;
  for (Partitions& partitions : intake.partitions) {
    partitions.seal();
    bytes += partitions.bytes();
  }
  std::string head;
  pack_vocabulary(head, vocabulary);
  for (const SourceFacts& facts : intake.facts) pack_as_number(head, facts.has_failed_rows);
  std::vector<std::string> parcels(shares, head);
  for (std::string& parcel : parcels) parcel.reserve(bytes / shares * 17 / 16);

  const auto add = [&](PackedRecord record) { parcels[share_of(record, shares)] += record.bytes(); };
  const auto write_section = [&](Section section, const auto& add_records) {
    std::vector<std::size_t> starts;
    for (std::string& parcel : parcels) starts.push_back(parcel.append(sizeof section, '\0').size());
    add_records();
    for (auto [parcel, start] : std::views::zip(parcels, starts)) {
      section.bytes = parcel.size() - start;
      std::memcpy(&parcel[start - sizeof section], &section, sizeof section);
    }
  };
  for (std::uint32_t leg = 0; leg < intake.leg_streams.size(); ++leg) {
    for (const std::uint16_t side : std::array<std::uint16_t, 2>{platform, counterparty}) {
      write_section({0, leg, side, 0}, [&] { for_each_in(intake, leg, side, add); });
      write_section({0, leg, side, 1}, [&] {
        for (const HeldRecord& one : held) {
          if (one.leg == leg && one.side == side) add(one.record.get());
        }
      });
    }
  }
  for (std::size_t share = 0; share < shares; ++share) send(share, std::exchange(parcels[share], {}));
}

void take_parcel(std::string_view parcel, Intake& intake, std::vector<HeldRecord>& held, Vocabulary& vocabulary) {
  Relabeller relabelled(parcel, vocabulary);
  for (SourceFacts& facts : intake.facts) facts.has_failed_rows |= unpack_as<bool>(parcel);
  Partitions& partitions = intake.partitions.front();
  while (!parcel.empty()) {
    Section section;
    parcel.remove_prefix(parcel.copy(reinterpret_cast<char*>(&section), sizeof section));
    const LegStreams& streams = intake.leg_streams.at(section.leg);
    for_each_record(parcel.substr(0, section.bytes), [&](PackedRecord record) {
      if (section.is_held != 0) {
        held.emplace_back(section.leg, section.side, OwnedRecord(relabelled(record)));
      } else {
        partitions.add(streams.stream_of(section.side, record), relabelled(record));
      }
    });
    parcel.remove_prefix(section.bytes);
  }
}

std::string& ResultWriter::next() {
  if (piece_.size() >= result_bytes) flush();
  return piece_.empty() ? piece_ = head_ : piece_;
}

void ResultWriter::flush() {
  if (!piece_.empty()) sink_(std::exchange(piece_, {}));
}

}  // namespace clearday
