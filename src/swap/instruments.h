// The book's instruments, read into memory, and the stored form of swap's numbers and words.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "core/number_text.h"
#include "core/text.h"
#include "store/database.h"
#include "swap/pricing.h"

namespace clearday {

/// Equal numbers are stored as equal text, so that 1.50 repeats 1.5 and does not contradict it.
inline std::string stored(const Decimal& value) { return to_string(normalized(value)); }

inline Decimal stored_decimal(std::string_view text) {
  return parsed_or_refuse(parse_decimal(text), "the stored number", text, Code::storage);
}

template <class Enum>
Enum stored_enum(std::string_view text, std::span<const std::string_view> names) {
  return parsed_or_refuse(parse_enum<Enum>(text, names), "the stored word", text, Code::storage);
}

class Instruments {
 public:
  explicit Instruments(Database& database);

  /// The symbol itself, if the book has it.
  Parsed<std::string> known(std::string_view symbol) const;
  const Instrument& at(const std::string& symbol) const { return by_symbol_.at(symbol); }

 private:
  std::map<std::string, Instrument, std::less<>> by_symbol_;
};

}  // namespace clearday
