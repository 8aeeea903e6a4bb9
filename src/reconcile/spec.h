// What to reconcile: sources of records, and the legs that hold one source against another.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/decimal.h"
#include "core/file.h"
#include "core/time.h"
#include "formats/records.h"

namespace clearday {

/// The two sides of a leg, as indexes into Sides.
inline constexpr std::size_t platform = 0;
inline constexpr std::size_t counterparty = 1;
inline constexpr std::array<std::string_view, 2> side_names = {"platform", "counterparty"};

template <class T>
using Sides = std::array<T, 2>;

struct Source {
  std::string name;
  std::vector<Path> files;
  SourceLayout layout;
  /// Whether it lists attempts that failed. By default it does if any of its rows has the status `failed`.
  std::optional<bool> lists_failures;
  /// Treat negative amounts as refunds even where neither side of a leg has a kind column.
  bool negative_is_refund = false;
  bool check_controls = true;
};

/// Rows whose field has one of the values, in any letter case. See Filter.
struct Selection {
  std::string field;
  std::vector<std::string> values;
};

struct LegSide {
  std::string source;
  std::vector<std::string> key;
  std::vector<Selection> where;
};

enum class Match : std::uint8_t {
  rows,
  /// A row may also match the sum of several under its key.
  splits,
  /// The platform's side is a provider, whose batches are held against a bank's lines.
  payouts,
};
inline constexpr std::array<std::string_view, 3> match_names = {"rows", "splits", "payouts"};

struct Leg {
  std::string name;
  Sides<LegSide> sides;
  Match match = Match::rows;
  /// By default 300 seconds, or what the formats need.
  std::optional<Duration> time_tolerance;
  Decimal amount_tolerance;
  Decimal fee_tolerance;
};

struct Spec {
  std::vector<Source> sources;
  std::vector<Leg> legs;

  /// The number of sources if there is none of that name.
  std::size_t source_index(std::string_view name) const;
  Sides<std::size_t> sources_of(const Leg& leg) const {
    return {source_index(leg.sides[platform].source), source_index(leg.sides[counterparty].source)};
  }
};

/// Reads a TOML spec. Its file names are relative to it and may hold wildcards. Sources start from `defaults`.
Spec read_spec(const Path& path, const ReadOptions& defaults);

/// Gives a spec with no legs the usual ones, and refuses one that cannot be run.
Spec completed(Spec spec);

}  // namespace clearday
