// What goes into the database and comes out of it.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/money.h"
#include "core/time.h"

namespace clearday {

/// A view: it does not own its bytes. There is no floating point. Money is minor units, time is nanoseconds or days
/// since 1970, and other decimals are text.
class Value {
 public:
  enum class Type : std::uint8_t { null, integer, text, blob };

  Value() = default;
  template <std::integral Integer>
  Value(Integer number) : number_(static_cast<std::int64_t>(number)), type_(Type::integer) {}
  Value(Money money) : Value(money.minor_units) {}
  Value(Instant at) : Value(at.ns) {}
  Value(Date date) : Value(date.days_since_1970) {}
  Value(std::string_view text) : Value(text, Type::text) {}
  Value(const std::string& text) : Value(text, Type::text) {}
  Value(const char* text) : Value(text, Type::text) {}
  template <class T>
  Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}
  Value(std::string_view bytes, Type type)
      : bytes_(bytes.empty() ? "" : bytes.data()), size_(static_cast<std::uint32_t>(bytes.size())), type_(type) {}

  static Value null_if_empty(std::string_view text) { return text.empty() ? Value() : Value(text); }

  Type type() const { return type_; }
  bool is_null() const { return type_ == Type::null; }
  bool has_bytes() const { return type_ >= Type::text; }
  /// Zero and empty where it is of another type.
  std::int64_t integer() const { return has_bytes() ? 0 : number_; }
  std::string_view bytes() const { return has_bytes() ? std::string_view(bytes_, size_) : std::string_view(); }

  friend bool operator==(const Value& a, const Value& b) {
    return a.type_ == b.type_ && a.integer() == b.integer() && a.bytes() == b.bytes();
  }

 private:
  union {
    std::int64_t number_ = 0;
    const char* bytes_;
  };
  std::uint32_t size_ = 0;
  Type type_ = Type::null;
};

using Values = std::span<const Value>;

/// The current row of a query. Its text is valid until the visitor returns.
struct ResultRow {
  Values values;

  bool is_null(std::size_t column) const { return values[column].is_null(); }
  std::int64_t integer(std::size_t column) const { return values[column].integer(); }
  std::string_view text(std::size_t column) const { return values[column].bytes(); }
  std::string string(std::size_t column) const { return std::string(text(column)); }
  Money money(std::size_t column) const { return {integer(column)}; }
  Instant instant(std::size_t column) const { return {integer(column)}; }
  Date date(std::size_t column) const { return {static_cast<std::int32_t>(integer(column))}; }
};

using RowVisitor = std::function<void(const ResultRow&)>;

/// Rows that lie one after another, with their own copy of any text.
class Rows {
 public:
  void add(std::initializer_list<Value> values) { add(Values(values)); }
  void add(Values values) {
    for (const Value& value : values) values_.push_back(value.has_bytes() ? keep(value) : value);
  }
  void keep_first(std::size_t count) { values_.resize(count); }
  void clear() {
    values_.clear();
    text_->release();
  }

  Values values() const { return values_; }
  bool empty() const { return values_.empty(); }
  /// Enough to be worth writing.
  bool is_full() const { return values_.size() >= 100'000; }

 private:
  Value keep(const Value& value) {
    const std::string_view bytes = value.bytes();
    auto* copy = static_cast<char*>(text_->allocate(bytes.size() + 1, 1));
    return {{copy, bytes.copy(copy, bytes.size())}, value.type()};
  }

  std::vector<Value> values_;
  std::unique_ptr<std::pmr::monotonic_buffer_resource> text_ = std::make_unique<std::pmr::monotonic_buffer_resource>();
};

}  // namespace clearday
