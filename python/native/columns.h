// Results as the buffers of Arrow's arrays, which clearday/_arrow.py puts together.
#pragma once

#include <deque>

#include "binding.h"

namespace clearday::python {

class ResultColumn {
 public:
  enum class Type : std::uint8_t { text, flag, count, time, amount };

  ResultColumn(std::string name, Type type) : name_(std::move(name)), type_(type) {}

  void add(std::string_view text) {
    numbers_.push_back(std::ssize(text_.append(text)));
    note(true);
  }
  void add(std::int64_t number) {
    numbers_.push_back(number);
    note(true);
  }
  void add(const Decimal& amount);
  void add_null();

  /// Its name, type, scale, length, and a list of its buffers.
  nb::tuple finish() &&;

 private:
  void note(bool is_present) {
    if (rows_ % 8 == 0) present_.push_back(0);
    present_.back() |= static_cast<std::uint8_t>(std::uint8_t{is_present} << (rows_++ % 8));
  }
  Int128 scaled_up(Int128 units, int digits) const;

  std::string name_;
  Type type_;
  std::size_t rows_ = 0;
  std::vector<std::uint8_t> present_;
  /// For texts, their offsets.
  std::vector<std::int64_t> numbers_ = std::vector<std::int64_t>(type_ == Type::text ? 1 : 0);
  std::string text_;
  /// At the largest scale so far.
  std::vector<Int128> amounts_;
  int scale_ = 0;
};

class ResultColumns {
 public:
  ResultColumn& add(std::string name, ResultColumn::Type type) { return columns_.emplace_back(std::move(name), type); }
  nb::list finish() &&;

 private:
  std::deque<ResultColumn> columns_;
};

}  // namespace clearday::python
