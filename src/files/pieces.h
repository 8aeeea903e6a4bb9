// Writing and reading a stored file's records.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <span>

#include "files/file_list.h"
#include "files/key_index.h"
#include "files/record_columns.h"
#include "formats/keys.h"
#include "store/staging.h"

namespace clearday {

/// A file on its way into the book.
struct NewFile {
  /// `draft` has its source, day and shape. Files that share a Staging leave it to the caller to publish that.
  NewFile(const Book& its_book, StoredFile draft, std::shared_ptr<Staging> shared = {})
      : book(its_book),
        file(std::move(draft)),
        owned_staging(shared ? std::move(shared) : std::make_shared<Staging>(book)) {
    file.token = random_hex(8);
  }

  void record(Change& change) {
    staging.publish(change);
    record_file(change, file);
  }

  const Book& book;
  StoredFile file;
  std::shared_ptr<Staging> owned_staging;
  Staging& staging = *owned_staging;
  Vocabulary vocabulary;
  std::mutex mutex;
};

/// One thread's share of a new file. The batches have the texts of its shape.
class PieceWriter {
 public:
  explicit PieceWriter(NewFile& target);

  void add(const RecordBatch& batch, std::span<const std::uint8_t> rows);
  void finish();

 private:
  void start_piece(bool is_wide);
  void finish_piece();

  NewFile& target_;
  std::vector<std::vector<std::size_t>> key_positions_;
  std::vector<KeyIndexWriter> indexes_;
  KeyJoiner joiner_;
  MoneyCounter money_;

  std::size_t number_ = 0;
  StoredFile::Piece piece_;
  Staging::Output* output_ = nullptr;
  std::unique_ptr<ParquetColumnWriter> writer_;
  std::unique_ptr<RecordColumns> columns_;
};

using BatchVisitor = std::function<void(const RecordBatch&)>;

class PieceReader {
 public:
  /// The batches have `texts`, which are among those of the file's shape.
  PieceReader(const FileStore& store, const StoredFile& file, std::size_t piece, std::span<const std::string> texts,
              bool settlements, Vocabulary& vocabulary);

  /// One of `shares` equal runs of its rows.
  void read_share(std::size_t share, std::size_t shares, const BatchVisitor& visit);
  /// `rows` are in order.
  void read_rows(std::span<const std::uint32_t> rows, const BatchVisitor& visit);

 private:
  void pass_on(std::size_t group, const BatchVisitor& visit);

  std::unique_ptr<ParquetColumnReader> file_;
  RecordColumns columns_;
  Vocabulary& vocabulary_;
  std::vector<std::uint32_t> in_group_;
  std::unique_ptr<RecordBatch> batch_ = std::make_unique<RecordBatch>();
};

/// A draft that replaces it, with no records yet.
StoredFile next_version_of(StoredFile file);

void copy_records(const FileStore& store, const StoredFile& from, NewFile& to, PieceWriter& writer,
                  const std::function<bool(const RecordBatch&, std::size_t row)>& is_kept);

}  // namespace clearday
