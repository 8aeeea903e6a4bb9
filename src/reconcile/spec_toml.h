// Reading the values of a spec's TOML, with the line of any that is refused.
#pragma once

#include <toml++/toml.h>

#include <sstream>

#include "core/number_text.h"
#include "reconcile/spec.h"

namespace clearday {

class TomlReader {
 public:
  explicit TomlReader(Path path) : path_(std::move(path)) {}

  const Path& path() const { return path_; }

  /// Visits a table's entries, and puts the entry's line before any refusal that has none yet.
  template <class Visit>
  void each(const toml::node& node, Visit visit) const {
    const toml::table* table = node.as_table();
    if (table == nullptr) throw Error(Code::bad_usage, "this must be a table, like {{ name = \"value\" }}");
    for (const auto& [key, value] : *table) {
      try {
        visit(key.str(), value);
      } catch (const Error& error) {
        if (error.code() != Code::bad_usage) throw;
        throw Error(Code::bad_spec, "{}:{}: {}", path_.string(), key.source().begin.line, error.what());
      }
    }
  }

  [[noreturn]] static void unknown(std::string_view key, std::string_view known) {
    throw Error(Code::bad_usage, "\"{}\" is not a setting here; use one of {}", excerpt(key), known);
  }

  /// Whole numbers pass as text. Other numbers do not, because TOML reads them as binary fractions.
  static std::string text(std::string_view key, const toml::node& node) {
    if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
    if (const auto* string = node.as_string()) return string->get();
    throw Error(Code::bad_usage, "{} must be text; put it in quotes", key);
  }

  static std::vector<std::string> texts(std::string_view key, const toml::node& node) {
    const toml::array* array = node.as_array();
    if (array == nullptr) return {text(key, node)};
    if (array->empty()) throw Error(Code::bad_usage, "{} is an empty list; give it a value, or remove it", key);
    std::vector<std::string> result;
    for (const toml::node& element : *array) result.push_back(text(key, element));
    return result;
  }

  static bool flag(std::string_view key, const toml::node& node) {
    if (const auto* boolean = node.as_boolean()) return boolean->get();
    throw Error(Code::bad_usage, "{} must be true or false", key);
  }

  template <class Parse>
  static auto parsed(std::string_view key, const toml::node& node, Parse parse) {
    const std::string value = text(key, node);
    return parsed_or_refuse(parse(value), key, value);
  }

  static Parsed<Decimal> parse_tolerance(std::string_view text) {
    return parse_decimal(text).and_then([](Decimal value) -> Parsed<Decimal> {
      if (value.units < 0) return std::unexpected("is negative; give zero or more");
      return value;
    });
  }

  static int whole(std::string_view key, const toml::node& node, int low, int high) {
    return static_cast<int>(
        parsed(key, node, [&](std::string_view digits) { return parse_integer(digits, low, high); }));
  }

  static std::string as_toml(const toml::node& node) {
    std::ostringstream text;
    text << toml::json_formatter(node);
    return text.str();
  }

  std::vector<Selection> selections(const toml::node& node) const {
    std::vector<Selection> result;
    each(node, [&](std::string_view field, const toml::node& values) {
      result.push_back({std::string(field), texts(field, values)});
    });
    return result;
  }

 private:
  Path path_;
};

/// False if the setting is not one of those that only a book uses.
bool set_for_book(Source& source, std::string_view key, const toml::node& node);
std::vector<FeeTier> read_fee_schedule(const TomlReader& toml, const toml::node& node);
std::vector<ReviewRule> read_review_rules(const TomlReader& toml, const toml::node& node);

}  // namespace clearday
