// The one catalogue of errors. Every front reports an Error by its code's name and its message.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <expected>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace clearday {

enum class Code : std::uint8_t {
  // Refusals: the request or its input is at fault, and nothing has changed.
  bad_usage,
  bad_spec,
  bad_file,
  bad_rows,
  controls_failed,
  over_limit,
  overflow,
  conflict,
  below_floor,
  locked,
  not_found,
  unauthenticated,
  forbidden,
  stale,
  missing_input,
  no_book,
  not_due,
  too_large,
  timeout,
  // Failures: the request was sound, and may work when tried again.
  storage,
  busy,
  lease_lost,
  internal,
};

std::string_view name_of(Code code);
constexpr bool is_refusal(Code code) { return code < Code::storage; }

class Error : public std::runtime_error {
 public:
  template <class... Args>
  Error(Code code, fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)), code_(code) {}

  Code code() const { return code_; }

 private:
  Code code_;
};

/// A value read from a user's text, or why it could not be. The reason continues the sentence `amount "1,2,3" ...`.
template <class T>
using Parsed = std::expected<T, std::string>;

/// The parsed value, or a refusal that starts with `what` and the text.
template <class T>
T parsed_or_refuse(Parsed<T> parsed, std::string_view what, std::string_view text, Code code = Code::bad_usage) {
  if (!parsed) throw Error(code, "{} \"{}\" {}", what, text, parsed.error());
  return *std::move(parsed);
}

[[noreturn]] void broken_invariant(std::string_view what, std::source_location where);

/// Checks an invariant, in release builds too. Bad input never reaches one.
inline void ensure(bool holds, std::string_view what, std::source_location where = std::source_location::current()) {
  if (!holds) [[unlikely]] {
    broken_invariant(what, where);
  }
}

}  // namespace clearday
