// What a file is, what it adds up to, and how it could be read.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/file.h"
#include "formats/records.h"

namespace clearday {

struct Inspection {
  static constexpr std::size_t most_rows_shown = 5;

  /// Both are positive, and before fees.
  struct Totals {
    Decimal credits;
    Decimal debits;
  };

  struct Record {
    std::uint32_t line = 0;
    std::string key;
    Kind kind = Kind::payment;
    Decimal amount;
    std::optional<Decimal> fee;
    std::string currency;
    std::string status;
    Instant time = no_time;
    std::string batch;
  };

  std::string format;
  /// Movements. A bank's batch entry counts once.
  std::uint64_t rows = 0;
  Controls controls;
  std::map<std::string, Totals> totals;
  std::vector<Record> first_rows;
  /// For a table whose columns do not have our names: a spec to start from. The rest was read through it.
  std::string proposed_spec;
};

/// Reads the whole file. Failed controls are reported and bad rows refused. `layout` is a spec's, or only options.
Inspection inspect(const Path& path, SourceLayout layout, bool is_from_a_spec, unsigned threads);

}  // namespace clearday
