#include "formats/banks/mt940_text.h"

#include <array>
#include <ranges>

#include "core/text.h"

namespace clearday {
namespace {

constexpr std::size_t line_width = 65;
constexpr std::size_t subfield_width = 27;

/// German banks write three digits and then ?nn subfields. Some Dutch ones write >nn.
bool has_subfields(std::string_view text) {
  return text.size() >= 6 && all_digits(text.substr(0, 3)) && (text[3] == '?' || text[3] == '>') &&
         all_digits(text.substr(4, 2));
}

/// The purpose, which is subfields 20 to 29 and 60 to 63, and then the others. A full subfield runs on into the next.
Mt940Details from_subfields(std::string_view text) {
  std::string purpose;
  std::string joined;
  std::string others;
  for (const auto part : std::views::split(text.substr(4), text[3])) {
    const std::string_view subfield(part);
    const std::string_view content = subfield.substr(std::min<std::size_t>(2, subfield.size()));
    if (subfield.starts_with('2') || subfield.starts_with('6')) {
      purpose.append(content).append(content.size() < subfield_width ? " " : "");
      joined += content;
    } else {
      others.append(" ").append(content);
    }
  }

  Mt940Details details{purpose + others};
  if (const std::size_t start = joined.find("EREF+"); start != std::string::npos) {
    std::size_t end = joined.size();
    for (const char* next :
         {"KREF+", "MREF+", "CRED+", "DEBT+", "COAM+", "OAMT+", "SVWZ+", "ABWA+", "ABWE+", "IBAN+", "BIC+"})
      end = std::min(end, joined.find(next, start + 5));
    details.end_to_end_id = trimmed(std::string_view(joined).substr(start + 5, end - start - 5));
  }
  return details;
}

}  // namespace

Mt940Details read_mt940_details(std::span<const std::string> lines) {
  std::string joined;
  std::string spaced;
  for (const std::string& line : lines) {
    joined += line;
    // The tag takes four places of the first line at some banks. A shorter line ends at the end of a word.
    spaced.append(line).append(line.size() < line_width - (&line == lines.data() ? 5 : 0) ? " " : "");
  }
  Mt940Details details = has_subfields(joined) ? from_subfields(joined) : Mt940Details{spaced};
  if (const std::size_t start = joined.find("/EREF/"); start != std::string::npos && details.end_to_end_id.empty()) {
    const std::string_view rest = std::string_view(joined).substr(start + 6);
    details.end_to_end_id = trimmed(rest.substr(0, rest.find('/')));
  }
  if (details.end_to_end_id == "NOTPROVIDED") details.end_to_end_id.clear();
  return details;
}

}  // namespace clearday
