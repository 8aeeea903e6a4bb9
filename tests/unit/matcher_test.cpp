// Reconciliation against a naive reference, under different threads, row orders and memory.
#include <fmt/ranges.h>

#include <map>
#include <ranges>
#include <set>

#include "core/json.h"
#include "reconcile/reconcile.h"
#include "support.h"

namespace clearday::testing {
namespace {

struct Payment {
  // In the order in which the rows of a key are sorted. The amount and fee are in hundredths.
  std::string currency;
  Int128 amount = 0;
  std::string status;
  std::int64_t time_ms = 0;
  std::optional<std::int64_t> fee;

  std::string key;
  bool refund = false;

  auto values() const { return std::tie(currency, amount, status, time_ms, fee); }
};

using Rows = std::vector<Payment>;

struct Scenario {
  Sides<Rows> rows;
  std::int64_t amount_tolerance = 0;
};

/// The matching rules as docs/reconciliation.md words them, with no thought for speed.
class Reference {
 public:
  explicit Reference(const Scenario& scenario)
      : amount_tolerance_(scenario.amount_tolerance),
        failures_are_listed_(std::ranges::contains(scenario.rows[counterparty], "failed", &Payment::status)) {
    std::map<std::pair<std::string, bool>, Sides<Rows>> by_key;
    for (const std::size_t side : {platform, counterparty}) {
      for (const Payment& row : scenario.rows[side]) {
        by_key[{row.key, row.refund}][side].push_back(row);
        if (row.key.empty()) match(by_key.extract({row.key, row.refund}).mapped());
      }
    }
    for (const auto& [key, rows] : by_key) match(rows);
  }

  std::map<std::string, std::uint64_t> counts;
  /// "kind key platform_amount counterparty_amount".
  std::multiset<std::string> breaks;

 private:
  std::string kind_of(const Payment& a, const Payment& b) const {
    if (a.currency != b.currency) return "currency_mismatch";
    if (std::max(a.amount, b.amount) - std::min(a.amount, b.amount) > amount_tolerance_) return "amount_mismatch";
    if (a.status != b.status) return "status_mismatch";
    if (std::abs(a.time_ms - b.time_ms) > 300'000) return "time_mismatch";
    return a.fee && b.fee && a.fee != b.fee ? "fee_mismatch" : "matched";
  }

  void note(const std::string& kind, const Payment* ours, const Payment* theirs) {
    ++counts[kind];
    if (kind == "matched" || kind == "failed_attempt") return;
    const auto amount = [](const Payment* row) {
      return row != nullptr ? to_string(normalized({row->amount, 2})) : "";
    };
    breaks.insert(
        fmt::format("{} {} {} {}", kind, (ours != nullptr ? ours : theirs)->key, amount(ours), amount(theirs)));
  }

  void match(Sides<Rows> rows) {
    for (Rows& side : rows) std::ranges::sort(side, {}, &Payment::values);
    auto& [ours, theirs] = rows;
    bool paired = false;
    for (std::size_t i = 0, j = 0; i < ours.size() && j < theirs.size();) {
      if (kind_of(ours[i], theirs[j]) != "matched") {
        ++(ours[i].values() < theirs[j].values() ? i : j);
        continue;
      }
      note("matched", &ours[i], &theirs[j]);
      ours.erase(ours.begin() + static_cast<std::ptrdiff_t>(i));
      theirs.erase(theirs.begin() + static_cast<std::ptrdiff_t>(j));
      paired = true;
    }

    const auto is_attempt = [&](const Payment& row) { return row.status == "failed" && !failures_are_listed_; };
    std::ranges::stable_partition(ours, std::not_fn(is_attempt));
    const bool pair_up = !ours.empty() && !theirs.empty();
    if (pair_up) note(kind_of(ours[0], theirs[0]), ours.data(), theirs.data());
    for (std::size_t i = pair_up ? 1 : 0; i < ours.size(); ++i) {
      const char* kind = i == 0 && !paired ? "only_platform" : "duplicate";
      note(is_attempt(ours[i]) ? "failed_attempt" : kind, &ours[i], nullptr);
    }
    for (std::size_t j = pair_up ? 1 : 0; j < theirs.size(); ++j)
      note(j == 0 && !paired ? "only_counterparty" : "duplicate", nullptr, &theirs[j]);
  }

  std::int64_t amount_tolerance_;
  bool failures_are_listed_;
};

std::string random_key(Random& random, std::size_t keys) {
  if (random.one_in(40)) return "";
  const std::size_t number = random.one_in(30) ? 0 : random.below(keys);
  // Long keys that differ only in their middle, some too long for a chunk.
  const std::string padding(number % 97 == 1 ? 20'000 : number % 7 * 4, 'k');
  return padding + std::to_string(number) + padding;
}

Payment random_payment(Random& random, std::size_t keys) {
  Payment row{.currency = random.pick({"USD", "USD", "USD", "EUR"}),
              .amount = random.pick<Int128>({100, 100, 101, 250, Int128{1} << 37, Int128{1} << 90}),
              .status = random.pick({"success", "success", "success", "failed", "disputed"}),
              .time_ms = 1'772'928'000'000 + random.pick({0, 1000, 300'000, 300'001, 900'000}),
              .key = random_key(random, keys),
              .refund = random.one_in(6)};
  if (row.refund) row.amount = -row.amount;
  if (!random.one_in(3)) row.fee = random.pick<std::int64_t>({3, 3, 4, std::int64_t{1} << 50});
  return row;
}

Scenario random_scenario(Random& random) {
  Scenario scenario{.amount_tolerance = random.pick({0, 0, 1})};
  const auto rows = random.pick<std::size_t>({3, 60, 3000});
  const std::size_t keys = 1 + (rows / random.pick<std::size_t>({1, 1, 5}));
  for (std::size_t i = 0; i < rows; ++i) {
    const Payment row = random_payment(random, keys);
    if (!random.one_in(8)) scenario.rows[platform].push_back(row);
    if (!random.one_in(8)) scenario.rows[counterparty].push_back(random.one_in(3) ? random_payment(random, keys) : row);
  }
  if (random.one_in(2))
    std::erase_if(scenario.rows[counterparty], [](const Payment& row) { return row.status == "failed"; });
  return scenario;
}

std::string to_csv(Random& random, Rows rows) {
  random.shuffle(rows);
  std::string text = "txn_id,kind,currency,amount,status,time,fee\n";
  for (const Payment& row : rows) {
    const Decimal amount{row.amount, 2};
    text +=
        fmt::format("{},{},{},{},{},{},{}\n", row.key, row.refund ? "refund" : "payment", row.currency,
                    to_string(random.one_in(5) ? normalized(amount) : amount), row.status,
                    to_string(Instant{} + row.time_ms * millisecond), row.fee ? to_string(Decimal{*row.fee, 2}) : "");
  }
  return text;
}

std::multiset<std::string> breaks_in(const std::string& csv) {
  std::multiset<std::string> breaks;
  const auto amount = [](const std::string& text) {
    return text.empty() ? "" : to_string(normalized(parse_decimal(text).value()));
  };
  for (const auto line : std::views::split(csv, '\n') | std::views::drop(1)) {
    const auto cells = std::views::split(line, ',') | std::ranges::to<std::vector<std::string>>();
    if (!cells.empty())
      breaks.insert(fmt::format("{} {} {} {}", cells[1], cells[2], amount(cells[12]), amount(cells[13])));
  }
  return breaks;
}

void expect_totals(const Json& proof, const Scenario& scenario) {
  for (const std::size_t side : {platform, counterparty}) {
    std::map<std::string, std::pair<std::uint64_t, Int128>> totals;
    for (const Payment& row : scenario.rows[side]) {
      ++totals[row.currency].first;
      totals[row.currency].second += row.amount;
    }
    for (const auto& [currency, total] : totals) {
      const Json& out = proof.at(currency).at(side_names[side]).at("out");
      EXPECT_EQ(out.at("rows"), total.first);
      EXPECT_EQ(parse_decimal(out.at("amount").get<std::string>()), (Decimal{total.second, 2}));
    }
  }
}

TEST(Matcher, AgreesWithTheReferenceUnderAnyBudgetAndRowOrder) {
  const TemporaryFolder folder;
  const std::array<Budget, 4> budgets = {Budget::within(1 << 30, 1, folder.path()),
                                         Budget::within(1 << 30, 5, folder.path()),
                                         // Spills, and joins what it reads back.
                                         Budget{2, 16 << 10, 8 << 20, 1 << 20, folder.path()},
                                         // Spills, and sorts everything on disk in several passes.
                                         Budget{3, 4 << 10, 256, 1 << 10, folder.path()}};
  std::set<std::string> kinds_seen;
  std::uint64_t spilled_bytes = 0;
  for (unsigned seed = 0; seed < 40 && !HasFailure(); ++seed) {
    Random random(seed);
    const Scenario scenario = random_scenario(random);
    Reference reference(scenario);
    kinds_seen.insert_range(std::views::keys(reference.counts));
    for (const Budget& budget : budgets) {
      Spec spec =
          completed({.sources = {{"platform", {folder.write("a.csv", to_csv(random, scenario.rows[platform]))}},
                                 {"provider", {folder.write("b.csv", to_csv(random, scenario.rows[counterparty]))}}}});
      spec.legs[0].amount_tolerance = {scenario.amount_tolerance, 2};
      Progress progress;
      const Reconciliation result = reconcile(spec, folder.path() / "out", budget, progress);
      spilled_bytes += result.spilled_bytes;
      for (const auto [name, count] : std::views::zip(outcome_names, result.legs[0].counts))
        EXPECT_EQ(count, reference.counts[std::string(name)]) << name;
      EXPECT_TRUE(breaks_in(read_file(folder.path() / "out/breaks.csv")) == reference.breaks);
      expect_totals(Json::parse(result.summary_json).at("proof").at("provider"), scenario);
    }
  }
  EXPECT_EQ(kinds_seen.size(), 10U) << "every outcome of a leg of rows";
  EXPECT_GT(spilled_bytes, 0U);
}

}  // namespace
}  // namespace clearday::testing
