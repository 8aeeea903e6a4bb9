#include <ranges>

#include "core/number_text.h"
#include "parquet/parquet.h"
#include "swap/night.h"

namespace clearday {
namespace {

constexpr std::size_t rows_per_group = 262'144;

template <class Field>
ParquetColumn column_of(std::string name, std::span<const Charge> charges, Field field) {
  return {std::move(name), charges | std::views::transform(field) | std::ranges::to<std::vector>()};
}

void write_charges(const Path& path, std::span<const Charge> charges) {
  const std::unique_ptr<ParquetWriter> writer = parquet_module().create(path);
  for (const std::span<const Charge> group : charges | std::views::chunk(rows_per_group)) {
    writer->write(std::array{
        column_of("position", group, &Charge::position),
        column_of("account", group, [](const Charge& charge) { return charge.account->id; }),
        column_of("days", group, [](const Charge& charge) { return std::int64_t{charge.days}; }),
        column_of("amount_minor_units", group, [](const Charge& charge) { return charge.amount.minor_units; }),
        column_of("currency", group, [](const Charge& charge) { return charge.account->currency.code; }),
    });
  }
  writer->close();
}

}  // namespace

std::optional<SettledNight> settled_night(Database& database, Date night) {
  std::optional<SettledNight> settled;
  database.query("SELECT cutoff, file FROM swap_nights WHERE day = $1", {night.days_since_1970},
                 [&](const ResultRow& row) { settled = {{row.integer(0)}, std::string(row.text(1))}; });
  return settled;
}

void record_night(Book& book, Change& change, Date night, Instant cutoff, std::span<const Charge> charges) {
  const std::string name = fmt::format("swap/{}.parquet", to_string(night));
  book.add_file(change, name, [&](const Path& path) { write_charges(path, charges); });
  change.append("swap_nights", {night, cutoff, name});
}

void for_each_charge(Book& book, const Accounts& accounts, Date night,
                     const std::function<void(const Charge&)>& visit) {
  const std::optional<SettledNight> settled = settled_night(book.database(), night);
  if (!settled) return;
  const Path path = book.home() / settled->file;
  const std::unique_ptr<ParquetReader> reader =
      parquet_module().open(File::open_input(path), path, Code::storage, [](std::string_view) { return true; });
  const auto take = [&](std::span<const std::string> cells) {
    visit({cells[0],
           parsed_or_refuse(accounts.find(cells[1]), "the charged account", cells[1], Code::storage),
           std::stoi(cells[2]),
           {std::stoll(cells[3])}});
  };
  while (reader->read(take)) {
  }
}

}  // namespace clearday
