// A view of the book. Each is made only for a query that reads it, and only with the days and sources that it can want.
#pragma once

#include <set>

#include "core/listing.h"
#include "daily/state.h"
#include "files/file_list.h"

namespace clearday {

/// What one query's views are made from.
struct ViewSource {
  Book& book;
  const FileList& files;
  const RunState& state;
  /// For files that last as long as the query.
  Path scratch;
  /// Throws once the query's time is up.
  std::function<void()> check_time;
  /// All that DuckDB may read.
  std::set<std::string> paths;

  /// Allows the file, and gives its name as SQL.
  std::string path_to(const Path& file);
  /// Writes the rows to a file, and gives a query for them with their proper types.
  std::string table_of(const std::vector<ListColumn>& columns, const std::function<void(const TextRowSink&)>& produce);
};

/// A day, and a source or leg where the view has one.
using Slice = std::pair<Date, std::string>;
using Slices = std::set<Slice>;

/// By the column's name, for those of text: DATE for days and TIMESTAMP_NS for times.
std::string sql_type_of(const ListColumn& column, int scale);

struct View {
  std::string_view name;
  /// The column that the second part of a slice is for, if any.
  std::string_view part_column;
  std::function<std::vector<ListColumn>(ViewSource&)> columns;
  std::function<Slices(ViewSource&)> slices;
  /// A query that has at least the rows of these slices. There is at least one.
  std::function<std::string(ViewSource&, const Slices&)> define;
  std::function<std::string(const ListColumn&, int scale)> type_of = sql_type_of;
};

std::vector<View> record_views();
std::vector<View> book_views();

}  // namespace clearday
