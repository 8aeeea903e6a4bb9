// Which of a source's rows go to which side of which leg, and how.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/records.h"
#include "reconcile/rules.h"
#include "reconcile/spec.h"

namespace clearday {

/// Rows with no key pair with nothing, so they may go anywhere.
inline std::uint64_t partition_hash(std::string_view key, std::uint32_t line) {
  return key.empty() ? line : hash_key(key);
}

/// Where a leg's records lie.
struct LegStreams {
  std::size_t first = 0;
  int bits = 0;

  std::size_t partitions() const { return std::size_t{1} << bits; }
  std::size_t stream(std::size_t side, std::size_t partition) const { return first + (side << bits) + partition; }
  std::size_t stream_of(std::size_t side, PackedRecord record) const {
    return stream(side, partition_hash(record.key(), record.line()) & (partitions() - 1));
  }
};

/// How a leg keeps payments and refunds under one key apart.
enum class KindRule : std::uint8_t {
  none,
  /// Only one side names kinds, so all that both can tell is whether money went back.
  by_direction,
  by_kind,
};

/// One entry of a `where`.
struct Filter {
  enum class On : std::uint8_t { text, currency, status, kind };

  On on = On::text;
  /// For `text`: its position in RecordBatch::texts, and the values in lower case.
  std::size_t field = 0;
  std::vector<std::string> patterns;
  /// For the others.
  std::vector<Label> labels;

  /// A * at either end of a value stands for any text.
  bool accepts(std::string_view text) const;
};

struct FeeRoute {
  const FeeTier* tier = nullptr;
  std::vector<Filter> filters;
  Instant from = no_time;
};

/// One side of one leg. Fields are positions in RecordBatch::texts.
struct Route {
  std::size_t leg = 0;
  std::size_t side = 0;
  std::vector<std::size_t> key;
  std::vector<Filter> filters;
  /// Leaves out a provider's own movements, such as its fees and payouts.
  bool customers_only = false;
  KindRule kind_rule = KindRule::none;
  bool compares_fees = false;
  /// On the platform's side: the first that takes a row gives its fee.
  std::vector<FeeRoute> fees;
  LegStreams streams;
  bool is_for_payouts = false;
  std::size_t payout_reference = 0;

  bool takes_every_row() const { return filters.empty() && !customers_only && !is_for_payouts; }
};

struct SourceRoutes {
  RecordRequest request;
  std::vector<Route> routes;
};

/// As far as the spec alone decides them.
std::vector<SourceRoutes> routes_of(const Spec& spec, Vocabulary& vocabulary);

/// What a source's files have in common.
struct SourceFacts {
  std::uint64_t expected_bytes = 0;
  std::size_t files = 0;
  std::size_t files_with_kinds = 0;
  bool has_fee = false;
  bool has_own_movements = false;
  bool has_failed_rows = false;
  std::optional<bool> lists_failures;
  Duration time_tolerance;

  void add(const FormatTraits& traits, std::uint64_t bytes);
};

/// These two settle what depends on the files. `facts` is by source.
void fit_routes(const Spec& spec, std::span<const SourceFacts> facts, std::span<SourceRoutes> routes);
LegRules rules_of(const Spec& spec, const Leg& leg, std::span<const SourceFacts> facts);

}  // namespace clearday
