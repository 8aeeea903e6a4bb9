// Turns batches of a source's records into the packed records of its legs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "formats/records.h"
#include "reconcile/intake.h"

namespace clearday {

/// How a leg keeps payments and refunds under one key apart.
enum class KindRule : std::uint8_t {
  none,
  /// Only one side names kinds, so all that both can tell is whether money went back.
  by_direction,
  by_kind,
};

/// One side of one leg, as a way out for a source's rows. Fields are positions in RecordBatch::texts.
struct Route {
  struct Filter {
    std::size_t field;
    std::vector<std::string> values;
  };

  std::size_t leg = 0;
  std::size_t side = 0;
  std::vector<std::size_t> key;
  std::vector<Filter> filters;
  KindRule kind_rule = KindRule::none;
  bool compares_fees = false;
  LegStreams streams;
};

struct SourceRoutes {
  std::vector<std::string> fields;
  std::vector<Route> routes;
};

/// One for each thread.
class Dealer {
 public:
  /// Dealers that share a run share `seed`.
  Dealer(Partitions& partitions, std::size_t sources, std::size_t legs, std::uint64_t seed)
      : partitions_(partitions), seed_(seed), sources_(sources), selected_totals_(legs) {}

  void deal(const RecordBatch& batch, std::uint32_t file, std::size_t source, const SourceRoutes& routes);

  void add_totals_to(Intake& intake) const;

 private:
  using Keys = RecordBatch::Values<std::string_view>;

  std::span<const std::uint8_t> select(const RecordBatch& batch, const Route& route);
  const Keys& joined_keys(const RecordBatch& batch, const Route& route, std::span<const std::uint8_t> rows);
  void send(const RecordBatch& batch, std::uint32_t file, const Route& route, std::span<const std::uint8_t> rows);

  Partitions& partitions_;
  std::uint64_t seed_;
  std::vector<SourceRead> sources_;
  std::vector<Sides<ByCurrency<Total>>> selected_totals_;
  RecordBatch::Values<std::uint8_t> selected_{};
  RecordBatch::Values<PackedRecord::Values> values_{};
  RecordBatch::Values<std::uint32_t> streams_{};
  std::string key_text_;
  Keys keys_{};
};

}  // namespace clearday
