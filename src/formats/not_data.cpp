// What a download often is when it is not the file that was asked for.
#include "formats/banks/banks.h"
#include "formats/catalogue.h"
#include "formats/providers/providers.h"

namespace clearday {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> other_kinds_of_file = {{
    {"%PDF", "is a PDF; download the report as CSV"},
    {"\xd0\xcf\x11\xe0", "is an xls file, or a workbook with a password; save it as xlsx or CSV"},
    {"7z\xbc\xaf", "is a 7z archive; unpack it first"},
    {"Rar!\x1a", "is a RAR archive; unpack it first"},
    {"\xfd"
     "7zXZ",
     "is compressed with xz; unpack it first"},
    {"BZh91AY", "is compressed with bzip2; unpack it first"},
    {"OFXHEADER", "is an OFX statement, which is not supported; download camt.053, MT940, BAI2 or CSV"},
}};

std::string provider_error(std::string_view head) {
  return fmt::format("is an error message and not a report, so the download failed; get it again. It says: {}",
                     excerpt(head, 200));
}

std::optional<std::string> why_not_markup(std::string_view head, const std::string& lower) {
  if (is_camt(head, "BkToCstmr")) return std::nullopt;
  if (lower.contains("<html") || lower.contains("<!doctype html"))
    return "is a web page and not a report, so the download failed; get it again";
  if (lower.contains("<return_code>") || lower.contains("<error")) return provider_error(head);
  if (const std::size_t at = head.find("urn:iso:std:iso:20022:tech:xsd:"); at != std::string_view::npos) {
    return fmt::format("is an ISO 20022 {} message, which is not supported; use camt.052, .053 or .054",
                       excerpt(head.substr(at + 31, 8)));
  }
  return "is XML of a kind that is not supported; use camt.052, .053 or .054";
}

/// One small object with an error, or with a code and a message, and no currency.
bool is_json_error(const std::string& lower) {
  const auto has = [&](std::string_view name) {
    return lower.contains(fmt::format("\"{}\":", name)) || lower.contains(fmt::format("\"{}\" :", name));
  };
  const bool says_so = has("error") || has("errors") || ((has("message") || has("msg")) && !has("amount"));
  return says_so && !has("currency") && !lower.contains("}\n{") && !lower.contains("}\r\n{") && lower.size() < 4096;
}

}  // namespace

std::optional<std::string> why_not_data(std::string_view head) {
  for (const auto& [magic, why] : other_kinds_of_file) {
    if (head.starts_with(magic)) return std::string(why);
  }
  head = trimmed(head);
  if (head.empty()) return "is empty; a file with no rows still needs its header";
  const std::string lower = lower_case(head);
  const bool is_message = head.starts_with('<') || head.starts_with('{') || !head.contains('\n');
  if (is_message && head.size() < 4096 &&
      (lower.contains("no bill exist") || lower.contains("no_statement_exist") || lower.contains("bill_not_exist"))) {
    return "is the provider's answer that it has no bill, as on a day with no trade; if there was none, give a file "
           "with only a header";
  }
  if (head.starts_with('<') && head.size() > 1 && (is_letter(head[1]) || head[1] == '?' || head[1] == '!'))
    return why_not_markup(head, lower);
  if (head.starts_with('{') && is_json_error(lower)) return provider_error(head);
  if (head.starts_with('[') && trimmed(head.substr(1)).starts_with('{'))
    return "is a JSON array; write one object to a line, as jq -c '.[]' does";
  if (const std::optional<std::string_view> variant = unsupported_provider_variant(head))
    return fmt::format("is {}", *variant);
  if (is_other_swift_message(head))
    return "is a SWIFT message without balances, such as MT942, which is not supported; use MT940";
  return std::nullopt;
}

}  // namespace clearday
