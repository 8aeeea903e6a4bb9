#include "formats/tables/workbook.h"

#include <functional>
#include <map>

#include "core/number_text.h"
#include "core/text.h"
#include "core/time.h"
#include "formats/input/xml.h"

namespace clearday {
namespace {

constexpr int significant_digits = 15;

/// Reads a whole part, if the zip has it.
class Part final : XmlReader {
 public:
  using Start = std::function<void(std::string_view path, const XmlAttributes&)>;
  using End = std::function<void(std::string_view path, std::string_view text)>;

  static void read(const ZipArchive& zip, std::string_view name, Start start, End end = {}) {
    if (zip.has(name)) Part(zip.open(name), std::move(start), std::move(end)).read_all();
  }

 private:
  Part(Input input, Start start, End end)
      : XmlReader(std::move(input)), start_(std::move(start)), end_(std::move(end)) {}

  void on_start(std::string_view /*name*/, const XmlAttributes& attributes) override {
    if (start_) start_(path(), attributes);
  }
  void on_end(std::string_view /*name*/, std::string_view text) override {
    if (end_) end_(path(), text);
  }

  Start start_;
  End end_;
};

Workbook::Style style_of_code(std::string_view code) {
  if (code.size() > 1 && code.size() < 64 && code.find_first_not_of('0') == std::string_view::npos)
    return {.padded_digits = code.size()};
  // Quoted text, colours and escaped characters may hold any letter.
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at] == '"' || code[at] == '[') {
      at = std::min(code.find(code[at] == '"' ? '"' : ']', at + 1), code.size());
    } else if (code[at] == '\\' || code[at] == '_' || code[at] == '*') {
      ++at;
    } else if (std::string_view("ydh").contains(to_lower(code[at]))) {
      return {.is_date = true};
    }
  }
  return {};
}

Workbook::Style built_in_style(std::string_view id) {
  const std::int64_t number = parse_integer(id, 0, 163).value_or(0);
  return {.is_date =
              (number >= 14 && number <= 22) || (number >= 27 && number <= 36) || (number >= 50 && number <= 58)};
}

Int128 rounded_quotient(Int128 value, Int128 divisor) {
  return (value + ((value < 0 ? -divisor : divisor) / 2)) / divisor;
}

}  // namespace

Workbook::Workbook(const ZipArchive& zip) {
  std::map<std::string, std::string, std::less<>> parts;
  Part::read(zip, "xl/_rels/workbook.xml.rels", [&](std::string_view /*path*/, const XmlAttributes& attributes) {
    const std::string_view target = attributes["Target"];
    if (attributes["Type"].ends_with("/worksheet"))
      parts.emplace(attributes["Id"],
                    target.starts_with('/') ? std::string(target.substr(1)) : "xl/" + std::string(target));
  });
  Part::read(zip, "xl/workbook.xml", [&](std::string_view path, const XmlAttributes& attributes) {
    if (path.ends_with("/workbookPr"))
      counts_from_1904 |= attributes["date1904"] == "1" || attributes["date1904"] == "true";
    const auto part = parts.find(attributes["id"]);
    if (path.ends_with("/sheets/sheet") && part != parts.end() && sheets.size() < ZipArchive::most_members)
      sheets.push_back({std::string(attributes["name"]), part->second});
  });

  std::map<std::string, Style, std::less<>> formats;
  Part::read(zip, "xl/styles.xml", [&](std::string_view path, const XmlAttributes& attributes) {
    const std::string_view id = attributes["numFmtId"];
    if (path.ends_with("/numFmts/numFmt")) formats.emplace(id, style_of_code(attributes["formatCode"]));
    if (!path.ends_with("/cellXfs/xf")) return;
    const auto format = formats.find(id);
    styles.push_back(format != formats.end() ? format->second : built_in_style(id));
  });
  Part::read(zip, "xl/sharedStrings.xml", {}, [&](std::string_view path, std::string_view text) {
    if (path.ends_with("/si/t") || path.ends_with("/r/t")) strings += text;
    if (path.ends_with("/si")) string_ends.push_back(strings.size());
  });
}

// A cell holds a double, written with up to 17 digits. Those past the 15th are noise that the user never typed or saw.
std::string Workbook::number_text(std::string_view stored, std::size_t style) const {
  const Style shown = style < styles.size() ? styles[style] : Style{};
  std::optional<Decimal> number = parse_scientific(stored);
  if (!number) return std::string(stored);

  if (shown.is_date && number->units >= 0 && *number < Decimal{130'000} && number->scale <= 20) {
    const Int128 ms =
        rounded_quotient(number->units * (twenty_four_hours.ns / millisecond.ns), power_of_ten(number->scale));
    const Date day_zero{counts_from_1904 ? -24'107 : -25'569};
    const Int128 ns = (ms * millisecond.ns) + day_zero.utc_midnight().ns;
    std::string text = to_string(Instant{static_cast<std::int64_t>(ns)});
    text.pop_back();  // A spreadsheet's time has no zone.
    return text;
  }

  const std::string digits = to_string(Decimal{abs(*number).units});
  const int excess = static_cast<int>(digits.size()) - significant_digits;
  // A longer whole number has lost digits. In this form it is refused as damaged.
  if (excess > number->scale)
    return fmt::format("{}.{}E+{}", digits[0], digits.substr(1, 14),
                       static_cast<int>(digits.size()) - number->scale - 1);
  if (excess > 0) number = normalized({rounded_quotient(number->units, power_of_ten(excess)), number->scale - excess});
  return fmt::format("{:0>{}}", to_string(*number), number->units >= 0 && number->scale == 0 ? shown.padded_digits : 0);
}

}  // namespace clearday
