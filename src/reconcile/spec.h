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
#include "core/period.h"
#include "core/time.h"
#include "formats/input/bytes.h"
#include "formats/records.h"

namespace clearday {

/// The two sides of a leg, as indexes into Sides.
inline constexpr std::size_t platform = 0;
inline constexpr std::size_t counterparty = 1;
inline constexpr std::array<std::string_view, 2> side_names = {"platform", "counterparty"};

template <class T>
using Sides = std::array<T, 2>;

enum class SourceRole : std::uint8_t { platform, channel, provider, bank, ledger };
inline constexpr std::array<std::string_view, 5> source_role_names = {"platform", "channel", "provider", "bank",
                                                                      "ledger"};

/// When and how a source's files come to a book.
struct Delivery {
  struct Due {
    int business_days = 0;
    Duration time_of_day;
  };

  Duration cutoff;
  bool cutoff_ends_day = false;
  std::optional<Due> due;
  /// Empty for a file on every day.
  std::string calendar;
  /// Its legs wait for its first file.
  bool is_optional = false;
  bool check_dates = true;
  /// These two are for the inbox.
  bool has_several_files = false;
  std::string ready_suffix;
};

struct Source {
  std::string name;
  std::vector<Path> files;
  SourceLayout layout;
  /// Whether it lists attempts that failed. By default it does if any of its rows has the status `failed`.
  std::optional<bool> lists_failures;
  /// Treat negative amounts as refunds even where neither side of a leg has a kind column.
  bool negative_is_refund = false;
  bool check_controls = true;

  // The rest are for a book.
  std::optional<SourceRole> role;
  Delivery delivery;
  /// Columns to store besides those that the legs use.
  std::vector<std::string> keep;
  /// Its clearing accounts in the ledger.
  std::vector<std::string> accounts;
  /// The settings that decide its records, as one text.
  std::string reading;

  LocalDays days() const;
};

/// Rows whose field has one of the values, in any letter case. See Filter.
struct Selection {
  std::string field;
  std::vector<std::string> values;
};

enum class FeeRounding : std::uint8_t { half_up, half_even, up, down };
inline constexpr std::array<std::string_view, 4> fee_rounding_names = {"half_up", "half_even", "up", "down"};

/// One line of a fee schedule.
struct FeeTier {
  std::vector<Selection> where;
  std::optional<Date> from;
  /// It is for negative amounts, and no others.
  bool is_for_refunds = false;
  Decimal percent;
  Decimal fixed;
  std::optional<Decimal> least;
  std::optional<Decimal> most;
  std::optional<int> decimals;
  FeeRounding rounding = FeeRounding::half_up;

  Decimal fee_on(const Decimal& amount, int currency_decimals) const;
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
  std::vector<FeeTier> fees;
  /// How many days a book waits for a row's partner.
  std::optional<int> window_days;
  /// Its settings as one text.
  std::string text;
};

enum class RuleAction : std::uint8_t { refund, write_off, explain, assign };
inline constexpr std::array<std::string_view, 4> rule_action_names = {"refund", "write_off", "explain", "assign"};

/// What to do about an open break that meets every condition.
struct ReviewRule {
  std::string name;
  /// On leg, kind, type, currency, platform_status and counterparty_status.
  std::vector<Selection> where;
  std::optional<Decimal> under;
  int after_days = 0;
  RuleAction action = RuleAction::explain;
  std::string assignee;
};

struct RowsInMemory {
  TableMaker table;
  /// About how many, if that is known.
  std::optional<std::uint64_t> rows;
};

struct Spec {
  std::vector<Source> sources;
  std::vector<Leg> legs;
  /// The first that takes a break decides.
  std::vector<ReviewRule> rules;
  int window_days = 2;
  /// Those of the sources' files that are only names for rows that the caller holds.
  std::map<Path, RowsInMemory> in_memory;

  /// The number of sources if there is none of that name.
  std::size_t source_index(std::string_view name) const;
  Sides<std::size_t> sources_of(const Leg& leg) const {
    return {source_index(leg.sides[platform].source), source_index(leg.sides[counterparty].source)};
  }
};

/// Reads a TOML spec. Its file names are relative to it and may hold wildcards. Sources start from `defaults`.
Spec read_spec(const Path& path, const ReadOptions& defaults);

/// The same in two steps, for a book, which keeps the text. `files` are then passed over.
std::string read_spec_text(const Path& path);
Spec parse_book_spec(std::string_view text, const Path& name);

enum class FilesOf : std::uint8_t { the_spec, a_book };

/// Gives a spec with no legs the usual ones and each source its role, and refuses one that cannot be run.
Spec completed(Spec spec, FilesOf files = FilesOf::the_spec);

}  // namespace clearday
