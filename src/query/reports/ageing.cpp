#include "daily/breaks.h"
#include "query/reports.h"

namespace clearday {
namespace {

/// The first age in days of each band.
constexpr std::array band_starts = {0, 3, 8, 31, 91};

std::string band_name(std::size_t band) {
  return band + 1 == band_starts.size() ? fmt::format("over {}", band_starts[band] - 1)
                                        : fmt::format("{} to {}", band_starts[band], band_starts[band + 1] - 1);
}

struct Band {
  std::int64_t breaks = 0;
  Decimal at_risk;
  Date oldest{std::numeric_limits<std::int32_t>::max()};
};

void run(const ReportRequest& request, const TextRowSink& add) {
  const Date today = Date::in_utc(request.book.now());
  std::map<std::tuple<std::string, std::string, std::size_t>, Band> bands;
  for_each_break(request.book.database(),
                 {.states = {BreakState::open},
                  .first_day = request.days.first,
                  .last_day = request.days.end - 1,
                  .leg = request.leg},
                 [&](const Break& one) {
                   const int age = one.age_on(today);
                   const auto number =
                       static_cast<std::size_t>(std::ranges::upper_bound(band_starts, age) - band_starts.begin() - 1);
                   ++bands[{one.item.leg, one.currency(), number}].breaks;
                   for (const auto& [currency, amount] : one.remaining()) {
                     Band& band = bands[{one.item.leg, currency, number}];
                     band = {band.breaks, band.at_risk + abs(amount), std::min(band.oldest, one.since())};
                   }
                 });
  for (const auto& [of, band] : bands) {
    const auto& [leg, currency, number] = of;
    add({leg, currency, band_name(number), std::to_string(band.breaks), to_string(band.at_risk),
         to_string(band.oldest)});
  }
}

}  // namespace

Report ageing_report() {
  using enum ListColumn::Type;
  return {"ageing",
          "Open breaks by age",
          Report::Span::any_days,
          {{"leg"}, {"currency"}, {"age_days"}, {"breaks", count}, {"at_risk", amount}, {"oldest"}},
          run};
}

}  // namespace clearday
