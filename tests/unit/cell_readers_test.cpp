// The fast paths may give up on any cell, but what they take must be what the parsers make of it.
#include "formats/cell_readers.h"

#include "support.h"

namespace clearday::testing {
namespace {

/// A cell amid other bytes, as in a RowBlock.
class PaddedCell {
 public:
  PaddedCell(Random& random, const std::string& text)
      : bytes_(random.text("0159.,-+:Z \"", 64) + text + random.text("0159.,-+:Z \"", 64)) {}
  std::string_view view() const { return std::string_view(bytes_).substr(64, bytes_.size() - 128); }

 private:
  std::string bytes_;
};

std::string sometimes_damaged(Random& random, std::string text) {
  if (!text.empty() && random.one_in(5))
    text[random.below(text.size())] = random.text("0123456789/:.,-+ TZ\xb0\xff", 1)[0];
  return std::string(trimmed(text));
}

TEST(DecimalReader, AgreesWithTheParser) {
  using enum NumberStyle::Basis;
  Random random(1);
  std::size_t quick = 0;
  for (const NumberStyle style : {NumberStyle{'.', observed}, NumberStyle{',', declared}, NumberStyle{'.', assumed}}) {
    DecimalReader reader(style);
    std::size_t scale = 2;
    for (int i = 0; i < 100'000; ++i) {
      if (random.one_in(20)) scale = random.below(9);
      const std::string fraction = scale == 0 ? "" : style.mark + random.text("0123456789", scale);
      const std::string text =
          sometimes_damaged(random, random.pick({"", "", "-"}) + random.text("0123456789", random.below(7)) + fraction);
      const PaddedCell cell(random, text);
      Decimal value;
      const bool was_quick = reader.read_quickly(cell.view(), value);
      quick += was_quick ? 1 : 0;
      const Parsed<Decimal> read = was_quick ? value : reader.read(cell.view());
      const auto as_text = [](const Decimal& number) { return to_string(number); };
      ASSERT_EQ(read.transform(as_text), parse_decimal(text, style).transform(as_text)) << text;
    }
  }
  EXPECT_GT(quick, 50'000U);
}

TEST(InstantReader, AgreesWithTheParser) {
  Random random(2);
  std::size_t quick = 0;
  for (const TimeStyle& style : {TimeStyle{}, TimeStyle{.zone = Zone::named("America/Havana")},
                                 TimeStyle{"%d/%m/%Y %H:%M:%S", Zone::named("Australia/Lord_Howe")},
                                 TimeStyle{"%Y-%m-%d %I:%M:%S %p", Zone::named("UTC")}}) {
    InstantReader reader(style);
    for (int i = 0; i < 100'000; ++i) {
      const std::string date =
          random.pick({"2026-03-08T", "2026-11-01 ", "1969-12-31 ", "05/04/2026 ", "13/04/2026 ", "2026/02/28 "});
      const std::string clock = fmt::format("{:02}:{:02}:{:02}", random.below(25), random.below(61), random.below(61));
      const std::string fraction =
          random.one_in(2) ? "" : "." + random.text("0123456789", random.pick<std::size_t>({0, 1, 3, 7, 8, 9, 12}));
      const std::string offset = random.pick({"", "Z", "+05:45", " -0800", "+01", " UTC", " PM"});
      const std::string text = sometimes_damaged(random, fmt::format("{}{}{}{}", date, clock, fraction, offset));
      const PaddedCell cell(random, text);
      Instant value;
      const bool was_quick = reader.read_quickly(cell.view(), value);
      quick += was_quick ? 1 : 0;
      ASSERT_EQ(was_quick ? value : reader.read(cell.view()), parse_instant(text, style)) << text;
    }
  }
  EXPECT_GT(quick, 40'000U);
}

}  // namespace
}  // namespace clearday::testing
