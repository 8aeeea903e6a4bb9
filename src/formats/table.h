// A file as a header and rows of text cells, whatever it is on disk.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/number_text.h"
#include "core/text.h"
#include "core/time_text.h"
#include "formats/read_options.h"
#include "formats/row_block.h"

namespace clearday {

/// A figure that a file states about itself, and the one that its rows give.
struct FailedControl {
  std::string what;
  std::string stated;
  std::string computed;
};

struct Controls {
  static constexpr std::size_t most_shown = 20;

  /// Whether the file states anything to check.
  bool any = false;
  std::vector<FailedControl> failed;
  std::uint64_t failed_count = 0;
  /// The file opens as a whole one does and has no closing totals, so it cannot be shown to be whole.
  bool lacks_trailer = false;
  /// Worth knowing, and no reason to refuse the file.
  std::vector<std::string> notes;

  /// `what` is called only on a difference.
  template <class Name>
  void check(const Decimal& stated, const Decimal& computed, Name what) {
    any = true;
    if (stated != computed) fail({std::string(what()), to_string(stated), to_string(computed)});
  }
  void fail(FailedControl control);
  void note(std::string text);

  /// One indented line for each, each after a newline.
  std::string describe_failures() const;
};

/// Whole rows of a file, by their bytes.
struct FileStretch {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t first_line = 0;
};

class Table {
 public:
  static constexpr std::size_t most_columns = 16'384;

  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  virtual ~Table() = default;

  /// Fills the block with the next rows; false when there are none. Any number of threads may call it.
  virtual bool next(RowBlock& block) = 0;

  /// In the place of `next`: stretches of about that size, which other processes can read side by side. Nothing if the
  /// file can only be read from its start.
  virtual std::vector<FileStretch> cut(std::uint64_t /*bytes*/) { return {}; }
  /// Before `next`, for one that `cut` gave for the same file.
  virtual void keep_to(const FileStretch& /*stretch*/) {}

  const std::string& name() const { return name_; }
  const std::vector<std::string>& header() const { return header_; }

  /// The first rows under the header.
  const RowBlock& sample() const { return sample_; }

  /// Of cells that are not UTF-8 yet; or empty.
  const std::string& cell_encoding() const { return cell_encoding_; }

  /// Once every row is read.
  virtual Controls controls() const { return {}; }

  /// Rows that are further parts of a movement that an earlier row began. Once every row is read.
  virtual std::uint64_t further_parts() const { return 0; }

  /// Whether its cells were decimals or times before they were text, so that no declared spelling applies to them.
  bool is_typed(Column column) const { return typed_.contains(column); }

  /// Ignores letter case, spaces and underscores. Refuses a name that two columns share.
  std::optional<Column> find(std::string_view column_name) const;

  /// Refuses a file without the column. `remedy` ends the message.
  Column require(std::string_view column_name, std::string_view remedy = "add it") const;

  /// Whether the row has a cell for each column, and none that could be a spill from one.
  bool fits(const RowBlock& block, Row row) const { return row.width == header_.size() || fits_padded(block, row); }

  /// The declared decimal mark, or the one that the first rows show in these columns.
  NumberStyle number_style(std::span<const Column> columns, const ReadOptions& options) const;

 protected:
  explicit Table(std::string name, std::string cell_encoding = {})
      : name_(std::move(name)), cell_encoding_(std::move(cell_encoding)) {}

  /// Before `describe`: rows may all end with one separator more than the header.
  void allow_trailing_separator() { spare_cells_ = 1; }

  /// Has `find` refuse the column. `why` continues the sentence `column "amount" ...`.
  void bar(Column column, std::string why) { barred_.emplace(column, std::move(why)); }

  void mark_as_typed(Column column) { typed_.insert(column); }

  /// `sample` holds the first rows under the header. `usual` is the style when they show no mark.
  void describe(std::vector<std::string> header, std::uint32_t header_line, RowBlock sample, NumberStyle usual);

 private:
  bool fits_padded(const RowBlock& block, Row row) const;

  std::string name_;
  std::string cell_encoding_;
  std::vector<std::string> header_;
  std::map<Column, std::string> barred_;
  std::set<Column> typed_;
  std::uint32_t header_line_ = 0;
  RowBlock sample_;
  NumberStyle usual_style_;
  /// The width of rows that all end with one separator more than the header, or fewer than its unnamed columns.
  std::size_t padded_width_ = 0;
  std::size_t spare_cells_ = 0;
};

/// What a reader of a table is after.
struct TableRequest {
  const ReadOptions& options;
  /// The header is the row that names the most of these.
  std::vector<std::string> needed;
  /// Where columns are costly to read, only these are read besides.
  std::vector<std::string> optional;
  bool wants_every_column = false;

  bool wants(std::string_view column_name) const;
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

/// Refuses if a row above it looks like data and not like a title.
std::vector<std::string> header_at(const RowBlock& head, std::size_t row, std::span<const std::string> wanted,
                                   std::string_view file);

std::vector<std::string> cells_of(const RowBlock& block, Row row);

}  // namespace clearday
