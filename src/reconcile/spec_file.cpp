// The TOML form of a Spec. docs/spec.md describes it.
#include <glob.h>

#include "core/money.h"
#include "core/number_text.h"
#include "formats/input/bytes.h"
#include "reconcile/spec_toml.h"

namespace clearday {
namespace {

constexpr std::size_t max_spec_bytes = std::size_t{1} << 20;
constexpr int most_window_days = 60;

class SpecReader : TomlReader {
 public:
  SpecReader(Path path, ReadOptions defaults, FilesOf files)
      : TomlReader(std::move(path)), defaults_(std::move(defaults)), files_(files) {}

  Spec read(const toml::table& root) const {
    Spec spec;
    each(root, [&](std::string_view section, const toml::node& entries) {
      if (section == "sources") {
        each(entries,
             [&](std::string_view name, const toml::node& node) { spec.sources.push_back(source(name, node)); });
      } else if (section == "legs") {
        each(entries, [&](std::string_view name, const toml::node& node) { spec.legs.push_back(leg(name, node)); });
      } else if (section == "rules") {
        spec.rules = read_review_rules(*this, entries);
      } else if (section == "window") {
        spec.window_days = whole(section, entries, 0, most_window_days);
      } else {
        unknown(section, "sources, legs, rules, window");
      }
    });
    return spec;
  }

 private:
  void add_files(const std::string& pattern, std::vector<Path>& files) const {
    const Path path = this->path().parent_path() / pattern;
    if (pattern.find_first_of("*?[") == std::string::npos || std::filesystem::exists(path)) {
      files.push_back(path);
      return;
    }
    std::string folder;
    for (const char c : this->path().parent_path().string())
      folder.append(std::string_view("*?[\\").contains(c) ? "\\" : "") += c;
    glob_t found{};
    glob((Path(folder) / pattern).c_str(), 0, nullptr, &found);  // NOLINT(concurrency-mt-unsafe): no tilde is expanded.
    const std::size_t count = found.gl_pathc;
    files.insert(files.end(), found.gl_pathv, found.gl_pathv + count);
    globfree(&found);
    if (count == 0) throw Error(Code::bad_usage, "no file matches {}", path.string());
  }

  /// Reads `{ ours = ["THEIRS", ...] }` as a map from theirs to ours.
  template <class Value, class Parse>
  void words(const toml::node& node, std::map<std::string, Value>& meanings, Parse meaning_of) const {
    each(node, [&](std::string_view ours, const toml::node& theirs) {
      const Value meaning = meaning_of(ours);
      for (const std::string& word : texts(ours, theirs)) {
        if (meanings.try_emplace(lower_case(trimmed(word)), meaning).first->second != meaning) {
          throw Error(Code::bad_usage, "\"{}\" is given two meanings; keep one", excerpt(word));
        }
      }
    });
  }

  void columns(const toml::node& node, SourceLayout& layout) const {
    each(node, [&](std::string_view field, const toml::node& column) {
      if (column.value_exact<bool>() == false) {
        layout.omitted.emplace(field);
      } else {
        layout.columns.emplace(field, text(field, column));
      }
    });
  }

  std::vector<FixedField> fixed_fields(const toml::node& node) const {
    std::vector<FixedField> fields;
    each(node, [&](std::string_view name, const toml::node& place) {
      const std::vector<std::string> numbers = texts(name, place);
      if (numbers.size() != 2)
        throw Error(Code::bad_usage, "{} must be [start, width], in bytes, with the first byte as 1", name);
      const auto number = [&](const std::string& digits) {
        return static_cast<std::size_t>(parsed_or_refuse(parse_integer(digits, 1, 1 << 20), name, digits));
      };
      fields.push_back({std::string(name), number(numbers[0]) - 1, number(numbers[1])});
    });
    std::ranges::sort(fields, {}, &FixedField::offset);
    return fields;
  }

  /// False if the setting is not one of a layout's.
  bool set(SourceLayout& layout, std::string_view key, const toml::node& node) const {
    if (key == "columns") {
      columns(node, layout);
    } else if (key == "currency") {
      layout.currency = parsed(key, node, parse_currency_code);
    } else if (key == "statuses") {
      words(node, layout.statuses, lower_case);
    } else if (key == "kinds") {
      words(node, layout.kinds,
            [](std::string_view kind) { return parsed_or_refuse(parse_enum<Kind>(kind, kind_names), "kind", kind); });
    } else if (key == "debits") {
      for (const std::string& word : texts(key, node)) layout.debits.insert(lower_case(word));
    } else if (key == "implied_decimals") {
      layout.implied_decimals =
          static_cast<int>(parsed(key, node, [](std::string_view digits) { return parse_integer(digits, 0, 18); }));
    } else if (key == "fees_are_negative") {
      layout.fees_are_negative = flag(key, node);
    } else if (key == "debits_are_negative") {
      layout.debits_are_negative = flag(key, node);
    } else if (key == "header" || key == "skip") {
      (key == "header" ? layout.read.header : layout.read.skip) = texts(key, node);
      if (std::ranges::contains(layout.read.skip, ""))
        throw Error(Code::bad_usage, "an empty skip would pass over every row; give the start of the rows to skip");
    } else if (key == "fields") {
      layout.read.fields = fixed_fields(node);
    } else {
      return node.is_string() && layout.read.set(key, text(key, node));
    }
    return true;
  }

  Source source(std::string_view name, const toml::node& settings) const {
    Source source{.name = std::string(name), .layout = {.read = defaults_}};
    each(settings, [&](std::string_view key, const toml::node& node) {
      if (key == "files") {
        for (const std::string& pattern : texts(key, node)) {
          if (files_ == FilesOf::the_spec) add_files(pattern, source.files);
        }
      } else if (key == "lists_failures") {
        source.lists_failures = flag(key, node);
      } else if (key == "negative_is_refund" || key == "check_controls") {
        (key == "check_controls" ? source.check_controls : source.negative_is_refund) = flag(key, node);
      } else if (set(source.layout, key, node)) {
        source.reading += fmt::format("{}={}\n", key, as_toml(node));
      } else if (!set_for_book(source, key, node)) {
        unknown(key,
                "files, columns, currency, statuses, kinds, debits, debits_are_negative, implied_decimals, "
                "fees_are_negative, header, skip, "
                "fields, lists_failures, "
                "negative_is_refund, check_controls, role, cutoff, cutoff_ends_day, due, calendar, optional, "
                "check_dates, several_files, ready_suffix, keep, accounts, and as quoted text format, member, sheet, "
                "separator, encoding, "
                "decimal_mark, time_format, zone, file_date");
      }
    });
    return source;
  }

  Leg leg(std::string_view name, const toml::node& settings) const {
    Leg leg{.name = std::string(name), .sides = {{{.source = "platform"}, {.source = std::string(name)}}}};
    leg.text = as_toml(settings);
    auto& [ours, theirs] = leg.sides;
    each(settings, [&](std::string_view key, const toml::node& node) {
      if (key == "platform" || key == "counterparty") {
        (key == "platform" ? ours : theirs).source = text(key, node);
      } else if (key == "key" || key == "counterparty_key") {
        (key == "key" ? ours : theirs).key = texts(key, node);
      } else if (key == "where" || key == "counterparty_where") {
        (key == "where" ? ours : theirs).where = selections(node);
      } else if (key == "time_tolerance") {
        leg.time_tolerance = parsed(key, node, parse_duration);
      } else if (key == "fees") {
        leg.fees = read_fee_schedule(*this, node);
      } else if (key == "window") {
        leg.window_days = whole(key, node, 0, most_window_days);
      } else if (key == "match") {
        leg.match = parsed(key, node, [](std::string_view word) { return parse_enum<Match>(word, match_names); });
      } else if (key == "amount_tolerance" || key == "fee_tolerance") {
        (key == "fee_tolerance" ? leg.fee_tolerance : leg.amount_tolerance) = parsed(key, node, parse_tolerance);
      } else {
        unknown(key,
                "match, platform, counterparty, key, counterparty_key, where, counterparty_where, time_tolerance, "
                "amount_tolerance, fee_tolerance, fees, window");
      }
    });
    if (leg.match == Match::payouts) return leg;
    if (ours.key.empty()) throw Error(Code::bad_usage, "leg {} has no key; add one, like key = \"txn_id\"", name);
    if (theirs.key.empty()) theirs.key = ours.key;
    return leg;
  }

  ReadOptions defaults_;
  FilesOf files_;
};

Spec parse(std::string_view text, const Path& path, const ReadOptions& defaults, FilesOf files) {
  // The TOML library recurses for each part of a dotted key, with no limit of its own.
  constexpr std::ptrdiff_t most_dots = 20'000;
  if (std::ranges::count(text, '.') > most_dots)
    throw Error(Code::over_limit, "{} has over {} dots, too many for a spec", path.string(), grouped(most_dots));
  try {
    return SpecReader(path, defaults, files).read(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw Error(Code::bad_spec, "{}:{}: this is not valid TOML: {}", path.string(), error.source().begin.line,
                error.description());
  }
}

}  // namespace

std::string read_spec_text(const Path& path) {
  const Input input = as_text(open_input(path), "");
  const std::string_view text = input.bytes->peek(max_spec_bytes + 1);
  if (text.size() > max_spec_bytes) throw Error(Code::over_limit, "{} is over 1 MiB, too long for a spec", input.name);
  return std::string(text);
}

Spec read_spec(const Path& path, const ReadOptions& defaults) {
  return parse(read_spec_text(path), path, defaults, FilesOf::the_spec);
}

Spec parse_book_spec(std::string_view text, const Path& name) { return parse(text, name, {}, FilesOf::a_book); }

}  // namespace clearday
