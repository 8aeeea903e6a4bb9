// libFuzzer target: the parsers of single values. What they read must print and read back the same.
#include "core/number_text.h"
#include "core/time_text.h"
#include "reconcile/reference_index.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {  // NOLINT(readability-identifier-naming)
  using namespace clearday;
  const std::string_view input(data, size);
  const std::string_view text = input.substr(0, input.find('\n'));
  const std::string_view pattern = input.substr(std::min(text.size() + 1, input.size()));

  for (const char mark : {'.', ','}) {
    const Parsed<Decimal> number = parse_decimal(text, {mark, NumberStyle::Basis::declared});
    ensure(!number || parse_decimal(to_string(*number)) == *number, "a number reads back");
  }
  const TimeStyle style{parse_time_format(pattern).value_or(""), Zone::named("Australia/Lord_Howe")};
  if (const Parsed<Instant> at = parse_instant(text, style)) {
    const Parsed<Instant> again = parse_instant(to_string(*at));
    ensure(again == *at || Date::in_utc(*at).civil().year < Date::first_year ||
               Date::in_utc(*at).civil().year > Date::last_year,
           "an instant reads back");
  }
  parse_scientific(text);
  std::ignore = parse_duration(text);
  std::ignore = parse_byte_size(text);
  std::ignore = parse_time_of_day(text);

  ReferenceIndex references;
  references.add(text, 0);
  references.payouts_named_in(pattern);
  return 0;
}
