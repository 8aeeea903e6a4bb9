#include "columns.h"

#include <nanobind/ndarray.h>

namespace clearday::python {
namespace {

constexpr std::array<const char*, 5> type_names = {"text", "flag", "count", "time", "amount"};
constexpr int arrow_digits = 38;

/// Python takes it over, with no copy.
template <class Container>
nb::object as_buffer(Container values) {
  auto* kept = new Container(std::move(values));
  const nb::capsule owner(kept, [](void* gone) noexcept { delete static_cast<Container*>(gone); });
  const std::size_t bytes = std::span(*kept).size_bytes();
  return nb::ndarray<nb::memview, const std::uint8_t>(bytes > 0 ? static_cast<const void*>(kept->data()) : kept,
                                                      {bytes}, owner)
      .cast();
}

}  // namespace

Int128 ResultColumn::scaled_up(Int128 units, int digits) const {
  if (abs(Decimal{units}).units >= power_of_ten(arrow_digits - digits))
    throw Error(Code::overflow, "column {} needs more than the {} digits of Arrow's decimals", name_, arrow_digits);
  return units * power_of_ten(digits);
}

void ResultColumn::add(const Decimal& amount) {
  if (amount.scale > scale_) {
    for (Int128& units : amounts_) units = scaled_up(units, amount.scale - scale_);
    scale_ = amount.scale;
  }
  amounts_.push_back(scaled_up(amount.units, scale_ - amount.scale));
  note(true);
}

void ResultColumn::add_null() {
  if (type_ == Type::amount) {
    amounts_.emplace_back();
  } else {
    numbers_.push_back(std::ssize(text_));
  }
  note(false);
}

nb::tuple ResultColumn::finish() && {
  nb::list buffers;
  buffers.append(as_buffer(std::move(present_)));
  buffers.append(type_ == Type::amount ? as_buffer(std::move(amounts_)) : as_buffer(std::move(numbers_)));
  if (type_ == Type::text) buffers.append(as_buffer(std::move(text_)));
  return nb::make_tuple(name_, type_names[std::to_underlying(type_)], scale_, rows_, buffers);
}

nb::list ResultColumns::finish() && {
  nb::list all;
  for (ResultColumn& column : columns_) all.append(std::move(column).finish());
  return all;
}

}  // namespace clearday::python
