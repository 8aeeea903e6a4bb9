// Some rows that are held by column, as Arrow holds them, so that numbers and times need not go through text.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "core/time.h"

namespace clearday {

/// For one thread. What it gives lasts as long as it does.
class ColumnCells {
 public:
  virtual ~ColumnCells() = default;

  virtual std::size_t rows() const = 0;
  virtual bool is_ascii() = 0;
  /// False if no row can be without text in every column.
  virtual bool may_have_blank_rows() = 0;

  /// Exact and trimmed. Each may be read up to 64 bytes beyond either end.
  virtual std::span<const std::string_view> texts(std::size_t column) = 0;
  /// These two are empty unless every row has a value of that type.
  virtual std::span<const Decimal> decimals(std::size_t column) = 0;
  virtual std::span<const Instant> instants(std::size_t column) = 0;
};

}  // namespace clearday
