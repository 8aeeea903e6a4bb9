// A shard's lines, one for each position, and the Parquet file that keeps them.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parquet/parquet.h"
#include "swap/pricer.h"

namespace clearday {

struct Line {
  AccountNumber account = 0;
  std::int64_t position = 0;
  std::string_view id;
  std::string_view symbol;
  /// What is left at the cut-off. Negative for a short.
  Decimal lots;
  Instant cutoff;
  Price price;
  /// What went to the ledger with this night, and what stays on the position after it.
  Money posted;
  Money accrued;

  /// Lines are in this order, so that one account's are found without reading the rest.
  std::pair<AccountNumber, std::int64_t> key() const { return {account, position}; }
};

using LineVisitor = std::function<void(const Line&)>;

std::string encode_lines(std::span<const Line> lines);

class LineFile {
 public:
  explicit LineFile(const Path& path) : file_(parquet_module().open_columns(path)) {}

  enum class Detail : std::uint8_t { money_only, all };

  /// A line's text lasts until the visitor returns.
  void for_each(Detail detail, const LineVisitor& visit);
  /// Cheap for one account after another in order.
  void for_account(AccountNumber account, const LineVisitor& visit);

 private:
  std::unique_ptr<ParquetColumnReader> file_;
  std::size_t loaded_group_ = 0;
  std::vector<ParquetColumn> loaded_;
};

/// Lines that own their text.
class KeptLines {
 public:
  void add(const Line& line);
  std::vector<Line> lines;

 private:
  std::string_view keep(std::string_view text);
  std::unique_ptr<std::pmr::monotonic_buffer_resource> text_ = std::make_unique<std::pmr::monotonic_buffer_resource>();
};

}  // namespace clearday
