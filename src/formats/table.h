// A file as a header and rows of text cells, whatever it is on disk.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/number_text.h"
#include "core/text.h"
#include "core/time_text.h"
#include "formats/row_block.h"

namespace clearday {

/// What a user may declare about a file. Whatever is left out is read from the file, or refused where that is a guess.
struct ReadOptions {
  std::string encoding;
  std::optional<char> separator;
  std::optional<char> decimal_mark;
  TimeStyle time;

  /// Sets the option that has this name in a spec. False if there is none.
  bool set(std::string_view name, std::string_view value);
};

class Table {
 public:
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  virtual ~Table() = default;

  /// Fills the block with the next rows; false when there are none. Any number of threads may call it.
  virtual bool next(RowBlock& block) = 0;

  const std::string& name() const { return name_; }
  const std::vector<std::string>& header() const { return header_; }

  /// Ignores letter case, spaces and underscores. Refuses a name that two columns share.
  std::optional<Column> find(std::string_view column_name) const;

  /// Refuses a file without the column. `remedy` ends the message.
  Column require(std::string_view column_name, std::string_view remedy = "add it") const;

  /// Whether the row has a cell for each column, and none that could be a spill from one.
  bool fits(const RowBlock& block, Row row) const { return row.width == header_.size() || fits_padded(block, row); }

  /// The declared decimal mark, or the one that the first rows show in these columns.
  NumberStyle number_style(std::span<const Column> columns, const ReadOptions& options) const;

 protected:
  explicit Table(std::string name) : name_(std::move(name)) {}

  /// `sample` holds the first rows under the header. `usual` is the style when they show no mark.
  void describe(std::vector<std::string> header, std::uint32_t header_line, RowBlock sample, NumberStyle usual);

 private:
  bool fits_padded(const RowBlock& block, Row row) const;

  std::string name_;
  std::vector<std::string> header_;
  std::uint32_t header_line_ = 0;
  RowBlock sample_;
  NumberStyle usual_style_;
  /// The width of rows that all end with one separator more than the header, or fewer than its unnamed columns.
  std::size_t padded_width_ = 0;
};

/// The row among a file's first that names the most of `wanted`, and how many it names.
struct HeaderGuess {
  std::size_t row = 0;
  std::size_t names_found = 0;
  std::size_t width = 0;

  bool beats(const HeaderGuess& other) const {
    return names_found != other.names_found ? names_found > other.names_found : names_found == 0 && width > other.width;
  }
};

HeaderGuess guess_header(const RowBlock& head, std::span<const std::string> wanted);

std::vector<std::string> cells_of(const RowBlock& block, Row row);

}  // namespace clearday
