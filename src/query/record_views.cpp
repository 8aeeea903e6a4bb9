// The views that DuckDB reads straight from the stored files.
#include <fmt/ranges.h>

#include <ranges>

#include "daily/basis.h"
#include "daily/item_file.h"
#include "files/record_columns.h"
#include "query/views.h"

namespace clearday {
namespace {

using enum ListColumn::Type;

/// The most decimals that any of their amounts has, so that sums print as the files wrote them.
int scale_of(const StoredFiles& files) {
  int scale = 0;
  for (const StoredFile* file : files) {
    for (const MoneySum& sum : file->totals | std::views::values)
      scale = std::max({scale, sum.amount.scale, sum.fee.scale});
  }
  return std::min(scale, ParquetColumn::wide_scale);
}

std::vector<ListColumn> record_columns(ViewSource& source) {
  std::vector<ListColumn> columns = {
      {"source"}, {"day"},      {"file", count},    {"line", count}, {"txn_id"}, {"order_id"}, {"merchant"},
      {"type"},   {"currency"}, {"amount", amount}, {"fee", amount}, {"status"}, {"time"}};
  for (const StoredFile& file : source.files.all()) {
    for (const std::string& field : file.shape.texts) {
      const std::string name = column_name_of(field);
      if (std::ranges::none_of(columns,
                               [&](const ListColumn& column) { return equal_ignoring_case(column.name, name); }))
        columns.push_back({name});
    }
  }
  return columns;
}

/// A column that the user keeps is text, whatever its name.
std::string record_type_of(const ListColumn& column, int scale) {
  const bool is_text = column.type == ListColumn::Type::text && column.name != "day" && column.name != "time";
  return is_text ? "VARCHAR" : sql_type_of(column, scale);
}

/// It also has `kind`, which is the type before any sign is looked at.
std::string select_records(ViewSource& source, const StoredFiles& files) {
  // Pieces that have the same columns and types are read as one table.
  std::map<std::tuple<std::string, std::vector<std::string>, bool, bool>,
           std::vector<std::pair<std::string, std::int64_t>>>
      tables;
  for (const StoredFile* file : files) {
    for (std::size_t piece = 0; piece < file->pieces.size(); ++piece)
      tables[{file->source, file->shape.texts, file->shape.settlements, file->pieces[piece].is_wide}].emplace_back(
          source.path_to(source.book.files().path(file->piece_name(piece))), file->id);
  }
  const bool any_is_wide =
      std::ranges::any_of(tables | std::views::keys, [](const auto& kind) { return std::get<3>(kind); });
  const int scale = scale_of(source.files.live());
  const std::string money = fmt::format("DECIMAL({}, {})", any_is_wide || scale > ParquetColumn::narrow_scale ? 38 : 18,
                                        std::max(scale, scale_of(files)));

  std::vector<std::string> parts;
  const auto nulls = record_columns(source) | std::views::transform([&](const ListColumn& column) {
                       return fmt::format("NULL::{} AS {}", column.type == amount ? money : record_type_of(column, 0),
                                          sql_name(column.name));
                     }) |
                     std::ranges::to<std::vector>();
  parts.push_back(fmt::format("SELECT {}, NULL::VARCHAR AS kind WHERE false", fmt::join(nulls, ", ")));
  for (const auto& [kind, pieces] : tables) {
    const auto texts = std::get<1>(kind) | std::views::transform([](const std::string& field) {
                         return fmt::format("nullif({0}, '') AS {0}", sql_name(column_name_of(field)));
                       });
    const auto ids = pieces | std::views::transform(
                                  [](const auto& piece) { return fmt::format("{}: {}", piece.first, piece.second); });
    parts.push_back(
        fmt::format("SELECT {0} AS source, regexp_extract(piece, '/day=([-0-9]+)/[^/]*$', 1)::DATE AS day, (MAP "
                    "{{{1}}})[piece]::BIGINT AS file, line, {2}, "
                    "type AS kind, CASE WHEN type = 'payment' AND amount < 0 THEN 'refund' ELSE type END AS type, "
                    "currency, amount::{3} AS amount, fee::{3} AS fee, nullif(status, '') AS status, "
                    "make_timestamp_ns(1000 * epoch_us(time) + time_nanos) AS time FROM read_parquet([{4}], filename = "
                    "'piece', hive_partitioning = false)",
                    sql_literal(std::get<0>(kind)), fmt::join(ids, ", "), fmt::join(texts, ", "), money,
                    fmt::join(pieces | std::views::keys, ", ")));
  }
  return fmt::to_string(fmt::join(parts, " UNION ALL BY NAME "));
}

View records_view() {
  return {"records",
          "source",
          record_columns,
          [](ViewSource& source) {
            return source.files.live() |
                   std::views::transform([](const StoredFile* file) { return Slice(file->day, file->source); }) |
                   std::ranges::to<Slices>();
          },
          [](ViewSource& source, const Slices& slices) {
            StoredFiles files = source.files.live();
            std::erase_if(files, [&](const StoredFile* file) { return !slices.contains({file->day, file->source}); });
            return fmt::format("SELECT * EXCLUDE (kind) FROM ({})", select_records(source, files));
          },
          record_type_of};
}

std::vector<ListColumn> match_columns() {
  return {{"leg"},
          {"key"},
          {"day"},
          {"currency"},
          {"platform_amount", amount},
          {"counterparty_amount", amount},
          {"platform_file", count},
          {"platform_line", count},
          {"counterparty_file", count},
          {"counterparty_line", count},
          {"counterparty_day"},
          {"platform_time"},
          {"counterparty_time"}};
}

/// A `where` of the spec. See Filter.
std::string condition_of(const Selection& where) {
  const bool is_own = where.field == "kind" || where.field == "currency" || where.field == "status";
  const std::string column =
      fmt::format("lower(coalesce({}, ''))", sql_name(is_own ? where.field : column_name_of(where.field)));
  const auto test_for = [&](std::string_view text) {
    const bool any_start = consume(text, "*");
    const bool any_end = text.ends_with('*');
    const std::string value = fmt::format("lower({})", sql_literal(text.substr(0, text.size() - (any_end ? 1 : 0))));
    if (any_start) return fmt::format("{}({}, {})", any_end ? "contains" : "suffix", column, value);
    return any_end ? fmt::format("prefix({}, {})", column, value) : fmt::format("{} = {}", column, value);
  };
  return fmt::format("({})", fmt::join(where.values | std::views::transform(test_for), " OR "));
}

/// A plain pair is not stored. It is two rows of one month that are in no item, and agree in key and money.
class MatchQuery {
 public:
  MatchQuery(ViewSource& source, const Slices& slices)
      : source_(source), basis_(source.book, source.state.run.link, source.state.run.as_of) {
    for (const auto& [day, leg] : slices) months_[leg].insert(day.first_of_month());
  }

  std::string text() {
    std::vector<TextRow> kept_pairs;
    const std::string item_rows =
        source_.table_of({{"leg"}, {"side", count}, {"file", count}, {"line", count}, {"amount", amount}},
                         [&](const TextRowSink& add) { read_items(add, kept_pairs); });
    std::vector<std::string> parts = {
        source_.table_of(match_columns(), [&](const TextRowSink& add) { std::ranges::for_each(kept_pairs, add); })};
    for (std::size_t leg = 0; leg < basis_.spec.legs.size(); ++leg) {
      const std::string& name = basis_.spec.legs[leg].name;
      if (!months_.contains(name) || basis_.spec.legs[leg].match == Match::payouts) continue;
      parts.push_back(
          fmt::format("SELECT {} AS leg, array_to_string(key, '|') AS key, a.day, currency, amount, amount, a.file, "
                      "a.line, b.file, b.line, b.day, a.time, b.time "
                      "FROM ({}) a JOIN ({}) b USING (key, currency, amount, standing, month, turn)",
                      sql_literal(name), plain_rows(leg, platform), plain_rows(leg, counterparty)));
    }
    return fmt::format("WITH item_rows AS ({}) {}", item_rows, fmt::join(parts, " UNION ALL "));
  }

 private:
  bool is_wanted(const std::string& leg, Date day) const {
    return months_.contains(leg) && months_.at(leg).contains(day.first_of_month());
  }

  void read_items(const TextRowSink& add, std::vector<TextRow>& kept_pairs) const {
    for (const DayState& day : source_.state.days | std::views::values) {
      if (std::ranges::none_of(day.totals | std::views::keys,
                               [&](const ItemClass& of) { return is_wanted(of.leg, of.row_day); }))
        continue;
      for_each_item(source_.book.files().path(day.file), [&](const Item& item) {
        for (const ItemRow& row : item.rows)
          add({item.leg, std::to_string(row.side), std::to_string(row.file), std::to_string(row.line),
               to_string(row.amount)});
        if (item.outcome != Outcome::matched) return;
        const auto time_of = [](const ItemRow& row) { return row.time == no_time ? "" : to_string(row.time); };
        for (const auto& [ours, theirs] :
             std::views::cartesian_product(item.rows_of_side(platform), item.rows_of_side(counterparty))) {
          kept_pairs.push_back({item.leg, item.key, to_string(ours.day), ours.currency, to_string(ours.amount),
                                to_string(theirs.amount), std::to_string(ours.file), std::to_string(ours.line),
                                std::to_string(theirs.file), std::to_string(theirs.line), to_string(theirs.day),
                                time_of(ours), time_of(theirs)});
        }
      });
    }
  }

  std::string plain_rows(std::size_t number, std::size_t side) {
    const Leg& leg = basis_.spec.legs[number];
    const LegSide& of_side = leg.sides[side];
    StoredFiles files = basis_.live;
    std::erase_if(files, [&](const StoredFile* file) {
      return file->source != of_side.source || !is_wanted(leg.name, file->day) ||
             (!file->open_on.empty() && file->open_on != leg.name);
    });
    std::vector<std::string> tests = {
        fmt::format("NOT EXISTS (FROM item_rows i WHERE i.leg = {} AND i.side = {} AND i.file = r.file AND i.line = "
                    "r.line AND i.amount = r.amount)",
                    sql_literal(leg.name), side)};
    tests.append_range(of_side.where | std::views::transform(condition_of));
    for (const Route& route : basis_.routes[basis_.spec.source_index(of_side.source)].routes) {
      if (route.leg == number && route.customers_only)
        tests.emplace_back("kind IN ('payment', 'refund', 'chargeback')");
    }
    const auto key = of_side.key | std::views::transform([](const std::string& field) {
                       return fmt::format("coalesce({}, '')", sql_name(column_name_of(field)));
                     });
    return fmt::format(
        "SELECT *, row_number() OVER (PARTITION BY key, currency, amount, standing, month ORDER BY time, day, file, "
        "line) AS turn FROM ("
        "SELECT [{}] AS key, currency, amount, day, file, line, time, date_trunc('month', day) AS month, "
        "CASE WHEN status IN ('failed', 'pending') THEN status ELSE '' END AS standing FROM ({}) r WHERE {})",
        fmt::join(key, ", "), select_records(source_, files), fmt::join(tests, " AND "));
  }

  ViewSource& source_;
  Basis basis_;
  std::map<std::string, std::set<Date>> months_;
};

View matches_view() {
  return {"matches", "leg", [](ViewSource&) { return match_columns(); },
          [](ViewSource& source) {
            Slices slices;
            for (const auto& [day, leg] :
                 std::views::cartesian_product(source.state.days | std::views::keys, source.state.run.legs))
              slices.emplace(day, leg.name);
            return slices;
          },
          [](ViewSource& source, const Slices& slices) { return MatchQuery(source, slices).text(); }};
}

}  // namespace

std::vector<View> record_views() { return {records_view(), matches_view()}; }

}  // namespace clearday
