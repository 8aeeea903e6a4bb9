#include "demo/demo.h"

#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include "core/error.h"
#include "core/money.h"

namespace clearday {
namespace {

struct Seller {
  std::string_view id;
  std::string_view name;
  std::string_view currency;
  std::string_view zone;
  /// In minor units.
  std::int64_t cheapest_ticket;
};

constexpr std::array<Seller, 6> sellers = {{
    {"nile-cruises", "Nile Evening Cruises", "EGP", "Africa/Cairo", 45000},
    {"spree-cinema", "Spree Open-Air Cinema", "EUR", "Europe/Berlin", 950},
    {"hudson-jazz", "Hudson Jazz Cellar", "USD", "America/New_York", 2500},
    {"hooghly-ferry", "Hooghly Ferry Tours", "INR", "Asia/Kolkata", 30000},
    {"sumida-theatre", "Sumida Puppet Theatre", "JPY", "Asia/Tokyo", 2800},
    {"lagoon-dive", "Lagoon Dive School", "AUD", "Australia/Lord_Howe", 8900},
}};

constexpr int payments = 2400;

constexpr std::string_view instruments = R"(symbol,mode,base,quote,contract_size,point,days_in_year,triple_day
EURUSD,points,EUR,USD,100000,0.00001,360,wednesday
XAUUSD,quote_money,XAU,USD,100,0.01,360,wednesday
DE40,percent_current,,EUR,1,0.1,360,friday
BTCUSD,percent_open,BTC,USD,1,0.01,365,none
)";

// h4 closes a millisecond after the cut-off and is charged; h5 closes a millisecond before it and is not.
constexpr std::string_view positions = R"(id,account,symbol,side,lots,open_price,opened,closed
h1,spree-cinema,EURUSD,short,0.5,1.17240,2026-04-24T08:15:00Z,
h2,spree-cinema,DE40,long,2,24120.5,2026-04-24T09:40:00Z,
h3,hudson-jazz,XAUUSD,long,0.1,4705.20,2026-04-24T14:05:00Z,
h4,sumida-theatre,BTCUSD,long,0.25,77850,2026-04-24T02:30:00Z,2026-04-24T21:00:00.001Z
h5,hudson-jazz,EURUSD,long,1,1.17015,2026-04-24T13:00:00Z,2026-04-24T20:59:59.999Z
)";

constexpr std::string_view rates = R"(date,symbol,long,short,price
2026-04-24,EURUSD,-6.8,2.4,1.17105
2026-04-24,XAUUSD,-52.5,21,4711.80
2026-04-24,DE40,-4.9,-0.6,24155.0
2026-04-24,BTCUSD,-20,-6,78010
)";

constexpr std::string_view fx = R"(date,from,to,rate
2026-04-24,EUR,USD,1.17105
2026-04-24,USD,JPY,159.42
)";

struct Payment {
  std::string key;
  Decimal amount;
  Decimal fee;
  std::string_view currency;
  std::string_view status = "success";
  Instant time;

  std::string csv() const {
    return fmt::format("{},{},{},{},{},{}", key, to_string(amount), to_string(fee), currency, status, to_string(time));
  }
};

/// A counterparty's rows for a payment. The first few values of `fault` each plant one kind of break.
std::vector<Payment> as_reported(Payment payment, int fault) {
  payment.time = payment.time + 2 * second;
  Payment other = payment;
  switch (fault) {
    case 1: return {};
    case 2: other.key += "-B"; return {payment, other};
    case 3: return {payment, payment};
    case 4: payment.currency = "GBP"; break;
    case 5: payment.amount.units -= 100; break;
    case 6: payment.status = "failed"; break;
    case 7: payment.time = payment.time + hour; break;
    case 8: payment.fee.units += 15; break;
    default: break;
  }
  return {payment};
}

/// An MT940 statement with the provider's payout in each currency. A bank on the way has kept 15.00 of the dollars.
std::string bank_statement(const std::map<std::string_view, Decimal>& payouts) {
  std::string text;
  for (const auto& [currency, payout] : payouts) {
    std::string amount = to_string(currency == "USD" ? payout - Decimal{15} : payout);
    std::ranges::replace(amount, '.', ',');
    if (!amount.contains(',')) amount += ',';
    text += fmt::format(
        ":20:260427\n:25:HARBOUR-{0}\n:28C:81/1\n:60F:C260424{0}0,\n:61:260427C{1}NTRFNONREF\n"
        ":86:CARDCO PAYOUT PO-0424-{0}\n:62F:C260427{0}{1}\n-\n",
        currency, amount);
  }
  return text;
}

std::string accounts() {
  std::string text = "id,name,currency,timezone\n";
  for (const Seller& seller : sellers) {
    text += fmt::format("{0},{1},{2},{3}\nclearing-{2},Clearing,{2},UTC\n", seller.id, seller.name, seller.currency,
                        seller.zone);
  }
  return text;
}

}  // namespace

Date demo_day() { return Date::of({2026, 4, 24}).value_or(Date{}); }

void write_demo_files(const Path& folder) {
  std::string transfers = "id,from,to,amount,currency,time\n";
  std::string platform = "txn_id,merchant,order_id,amount,fee,currency,status,time\n";
  std::string channel = "order_id,amount,fee,currency,status,time\n";
  std::string provider = "txn_id,amount,fee,currency,status,time,batch\n";
  std::map<std::string_view, Decimal> payouts;
  const std::map<std::string, int> scales = iso_4217_scales();
  std::minstd_rand random(2026);  // NOLINT(bugprone-random-generator-seed): the files must be the same each time.
  for (int i = 0; i < payments; ++i) {
    const Seller& seller = sellers[random() % sellers.size()];
    const std::int64_t price = seller.cheapest_ticket * static_cast<std::int64_t>(1 + (random() % 4));
    const int scale = scales.at(std::string(seller.currency));
    // Three UTC days, so that every zone's own day is full.
    const Instant time = (demo_day() - 1).utc_midnight() +
                         ((std::int64_t{i} * 108) + static_cast<std::int64_t>(random() % 100)) * second;
    Payment payment{fmt::format("ORD-{}", 510000 + i),
                    {price, scale},
                    {price * 19 / 1000, scale},
                    seller.currency,
                    "success",
                    time};
    const std::string txn_id = fmt::format("TX{:07}", 4200000 + (i * 37));

    transfers += fmt::format("{},clearing-{},{},{},{},{}\n", txn_id, seller.currency, seller.id,
                             to_string(payment.amount), seller.currency, to_string(time));
    if (i % 40 == 39) {
      transfers += fmt::format("{0}-R,{2},clearing-{1},{3},{1},{4}\n", txn_id, seller.currency, seller.id,
                               to_string(payment.amount), to_string(time + 20 * minute));
    }
    if (Date::in_utc(time) != demo_day()) continue;
    platform += fmt::format("{},{},{}\n", txn_id, seller.id, payment.csv());
    for (const Payment& row : as_reported(payment, i % 400)) channel += row.csv() + '\n';
    payment.key = txn_id;
    for (const Payment& row : as_reported(payment, i % 300)) {
      provider += fmt::format("{},PO-0424-{}\n", row.csv(), row.currency);
      if (row.status == "success") payouts[row.currency] += row.amount - row.fee;
    }
  }

  make_folders(folder);
  const auto write = [&](std::string_view name, std::string_view text) { File::create(folder / name).append(text); };
  write("accounts.csv", accounts());
  write("transfers.csv", transfers);
  write("instruments.csv", instruments);
  write("positions.csv", positions);
  write("rates.csv", rates);
  write("fx.csv", fx);
  write("platform.csv", platform);
  write("channel.csv", channel);
  write("provider.csv", provider);
  write("sources.toml", "[sources.platform]\n[sources.channel]\n[sources.provider]\n[sources.bank]\n");
  write("bank.sta", bank_statement(payouts));
}

}  // namespace clearday
