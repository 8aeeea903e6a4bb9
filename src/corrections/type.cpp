#include "corrections/type.h"

#include <ranges>

#include "core/number_text.h"
#include "core/time_text.h"

namespace clearday {

std::span<const CorrectionType> correction_types() {
  static const std::array types = {adjust_type(),         reverse_type(),       move_type(),     reverse_import_type(),
                                   replace_import_type(), reverse_night_type(), resettle_type(), reopen_type(),
                                   rebuild_type(),        bulk_type(),          refund_type(),   write_off_type(),
                                   policy_type(),         undo_type()};
  return types;
}

const CorrectionType& correction_type(std::string_view name) {
  const auto names = correction_types() | std::views::transform(&CorrectionType::name) | std::ranges::to<std::vector>();
  return correction_types()[parsed_or_refuse(parse_choice(name, names), "the type", excerpt(name))];
}

namespace parameter {

Parsed<std::string> as_text(std::string_view text) {
  if (trimmed(text).empty()) return std::unexpected("is empty");
  return parse_storable(text).transform([](std::string_view kept) { return std::string(kept); });
}

Parsed<std::string> as_instant(std::string_view text) {
  return parse_instant(text).transform([](Instant at) { return to_string(at); });
}
Parsed<std::string> as_date(std::string_view text) {
  return parse_date(text).transform([](Date day) { return to_string(day); });
}
Parsed<std::string> as_flag(std::string_view /*text*/) { return "yes"; }

Parsed<std::string> as_count(std::string_view text) {
  return parse_integer(text, 1, 1'000'000'000'000).transform([](std::int64_t count) { return std::to_string(count); });
}

std::vector<CorrectionParameter> with_posting(std::vector<CorrectionParameter> own) {
  using enum CorrectionParameter::Use;
  own.emplace_back(
      "at", "INSTANT", "When to book it, or original for where each entry that it answers is (default: at execution)",
      [](std::string_view text) { return text == at_original ? Parsed<std::string>(text) : as_instant(text); },
      optional);
  own.emplace_back("allow-negative", "", "It may take a client below zero or their floor", as_flag, flag);
  return own;
}

}  // namespace parameter
}  // namespace clearday
