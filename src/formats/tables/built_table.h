#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "formats/table.h"

namespace clearday {

/// A Table whose rows a parser adds cell by cell, one thread at a time.
class BuiltTable : public Table {
 public:
  bool next(RowBlock& block) final;

 protected:
  using Table::Table;

  /// Each constructor ends with this. `first` holds any rows that were added while looking for the header.
  void start(std::vector<std::string> header, NumberStyle usual = {}, std::optional<RowBlock> first = {},
             std::uint32_t header_line = 1);

  /// Fills a cleared block. False if the file ended.
  bool fill(RowBlock& block);

 private:
  /// Adds some rows, or none. False when the file has ended.
  virtual bool add_rows(RowBlock& block) = 0;

  /// False while more rows would have to be waited for.
  virtual bool is_ready() const { return true; }

  std::mutex mutex_;
  std::optional<RowBlock> first_;
  bool ended_ = false;
};

}  // namespace clearday
