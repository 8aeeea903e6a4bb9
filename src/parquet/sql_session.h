// DuckDB runs in a process of its own, since a query can crash it, or pass its limits on time and memory.
#pragma once

#include "parquet/parquet.h"

namespace clearday {

/// The program is started again with this and a number of bytes, and must then call `serve_sql`.
inline constexpr std::string_view sql_engine_argument = "--sql-engine";

/// An empty DuckDB database in memory.
class SqlSession {
 public:
  virtual ~SqlSession() = default;

  struct Result {
    std::function<void(const std::vector<ListColumn>&)> columns;
    /// Each cell as exact text. A null is empty.
    TextRowSink row;
  };

  /// What DuckDB objects to is a refusal.
  virtual void run(const std::string& sql, const Result& result) = 0;
  /// The same, for rows that are pulled as Arrow's batches. The session must outlive the stream.
  virtual void stream(const std::string& sql, ArrowArrayStream& into) = 0;
  /// With a new, empty database.
  virtual void start_over() = 0;
  /// Ends the process. Any thread may call it.
  virtual void cancel() = 0;
};

/// Keeps a query's stream of Arrow batches readable.
class OpenQuery {
 public:
  /// With none, it reads empty tables, which is quick and gives the columns.
  enum class Rows : std::uint8_t { all, none };

  virtual ~OpenQuery() = default;

  /// An error of the stream, or the limit that caused it.
  virtual Error explained(const Error& error) const = 0;
};

}  // namespace clearday
