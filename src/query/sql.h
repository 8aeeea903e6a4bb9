// Read-only DuckDB SQL over views of the book. docs/sql.md describes them.
#pragma once

#include <optional>

#include "parquet/sql_session.h"
#include "store/book.h"

namespace clearday {

/// Which state of the files and outcomes to read. By default the present one.
struct EarlierState {
  std::optional<std::int64_t> run;
  std::optional<Instant> known_at;

  /// Of the chain: for the files, and for the runs.
  std::int64_t link(Database& database) const;
  std::int64_t run_number(Database& database) const;
};

struct SqlRequest {
  std::string query;
  EarlierState state;
  Duration time_limit;
  std::uint64_t memory_bytes = 0;
};

void run_sql(Book& book, const SqlRequest& request, const SqlSession::Result& result);

/// The book is not needed once it returns.
std::unique_ptr<OpenQuery> stream_sql(Book& book, const SqlRequest& request, OpenQuery::Rows rows,
                                      ArrowArrayStream& into);

}  // namespace clearday
