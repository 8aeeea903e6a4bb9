// What the imports of swap's inputs share.
#pragma once

#include <set>
#include <string>

#include "swap/market.h"
#include "swap/swap.h"

namespace clearday {

class MarketImport : public Import {
 public:
  static constexpr int ever_after = 1 << 19;

  MarketImport(Book& book, std::string_view what, const ImportRequest& request, const ImportColumns& columns,
               std::optional<Feed> feed = {});

  /// Rejects the row if the book lacks the instrument.
  std::string_view symbol(Row row, Column column);
  std::string currency_code(Row row, Column column);
  /// From the column `effective`. With none, before all days.
  Date effective(Row row);
  std::optional<Decimal> not_negative(Row row, std::string_view column);

  /// The id of something that holds for a day, or from it on.
  static std::string dated(std::string_view name, Date day) {
    return day == before_all_days ? "- " + std::string(name) : fmt::format("{} {}", to_string(day), name);
  }

  /// How many nights before and after its day a row may bear on.
  struct Reach {
    int before = 0;
    int after = 0;
  };

  /// Reads the file into a table whose last row of an id holds, doubts the nights that it bears on, and commits.
  /// `day` is SQL for a row's day.
  ImportCounts take_versions(std::string_view table, std::string_view day, Reach reach,
                             const std::function<void(Row, Rows&)>& read);

 private:
  std::set<std::string, std::less<>> symbols_;
  std::optional<Column> effective_ = optional_column("effective");
};

}  // namespace clearday
