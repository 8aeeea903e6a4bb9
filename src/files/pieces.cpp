#include "files/pieces.h"

#include <ranges>

namespace clearday {

PieceWriter::PieceWriter(NewFile& target) : target_(target), indexes_(target.file.shape.keys.size()) {
  for (const KeyFields& key : target.file.shape.keys) key_positions_.push_back(target.file.shape.positions_of(key));
}

void PieceWriter::add(const RecordBatch& batch, std::span<const std::uint8_t> rows) {
  if (rows.empty()) return;
  const bool is_wide = RecordColumns::needs_wide(batch, rows, target_.file.shape.settlements) || piece_.is_wide;
  if (is_wide != piece_.is_wide || piece_.rows + rows.size() > most_piece_rows) finish_piece();
  if (!writer_) start_piece(is_wide);
  for (const auto& [index, positions] : std::views::zip(indexes_, key_positions_)) {
    const KeyJoiner::Keys& keys = joiner_.of(batch.texts, positions, rows);
    for (std::size_t i = 0; i < rows.size(); ++i) index.add(keys[rows[i]], static_cast<std::uint32_t>(piece_.rows + i));
  }
  piece_.rows += rows.size();
  money_.add(batch, rows);
  columns_->add(batch, rows);
  if (columns_->is_full()) columns_->write_to(*writer_, target_.vocabulary);
}

void PieceWriter::start_piece(bool is_wide) {
  StoredFile& file = target_.file;
  const std::scoped_lock lock(target_.mutex);
  number_ = file.pieces.size();
  piece_ = file.pieces.emplace_back(0, is_wide);
  output_ = &target_.staging.create(file.piece_name(number_));
  writer_ = parquet_module().write_columns([this](std::string_view bytes) { output_->write(bytes); });
  columns_ = std::make_unique<RecordColumns>(file.shape.texts, file.shape.settlements, is_wide);
}

void PieceWriter::finish_piece() {
  if (!writer_) return;
  if (columns_->size() > 0) columns_->write_to(*writer_, target_.vocabulary);
  std::exchange(writer_, nullptr)->finish();
  for (const auto& [index, key] : std::views::zip(indexes_, target_.file.shape.keys)) {
    Staging::Output& output = target_.staging.create(target_.file.index_name(number_, key));
    index.write_to([&](std::string_view bytes) { output.write(bytes); });
    output.close();
  }
  output_->close();
  const std::scoped_lock lock(target_.mutex);
  target_.file.pieces[number_] = piece_;
}

void PieceWriter::finish() {
  finish_piece();
  const std::scoped_lock lock(target_.mutex);
  money_.add_to(target_.file.totals, target_.vocabulary.currencies.texts_so_far());
}

PieceReader::PieceReader(const FileStore& store, const StoredFile& file, std::size_t piece,
                         std::span<const std::string> texts, bool settlements, Vocabulary& vocabulary)
    : file_(parquet_module().open_columns(store.path(file.piece_name(piece)))),
      columns_(texts, settlements, file.pieces[piece].is_wide),
      vocabulary_(vocabulary) {}

void PieceReader::read_share(std::size_t share, std::size_t shares, const BatchVisitor& visit) {
  for (std::size_t group = share * file_->groups() / shares; group < (share + 1) * file_->groups() / shares; ++group) {
    in_group_.resize(file_->rows_in(group));
    std::ranges::iota(in_group_, 0U);
    pass_on(group, visit);
  }
}

void PieceReader::read_rows(std::span<const std::uint32_t> rows, const BatchVisitor& visit) {
  std::size_t start = 0;
  for (std::size_t group = 0; group < file_->groups() && !rows.empty(); ++group) {
    const std::size_t end = start + file_->rows_in(group);
    in_group_.clear();
    for (; !rows.empty() && rows.front() < end; rows = rows.subspan(1))
      in_group_.push_back(static_cast<std::uint32_t>(rows.front() - start));
    if (!in_group_.empty()) pass_on(group, visit);
    start = end;
  }
}

void PieceReader::pass_on(std::size_t group, const BatchVisitor& visit) {
  columns_.read_from(*file_, group, vocabulary_);
  for (const std::span<const std::uint32_t> rows : in_group_ | std::views::chunk(RecordBatch::capacity)) {
    columns_.fill(*batch_, rows);
    visit(*batch_);
  }
}

StoredFile next_version_of(StoredFile file) {
  file.replaces = file.id;
  file.pieces.clear();
  file.totals.clear();
  return file;
}

void copy_records(const FileStore& store, const StoredFile& from, NewFile& to, PieceWriter& writer,
                  const std::function<bool(const RecordBatch&, std::size_t row)>& is_kept) {
  for (std::size_t piece = 0; piece < from.pieces.size(); ++piece) {
    PieceReader(store, from, piece, from.shape.texts, from.shape.settlements, to.vocabulary)
        .read_share(0, 1, [&](const RecordBatch& batch) {
          RecordBatch::Values<std::uint8_t> kept{};
          writer.add(batch, {kept.begin(), std::ranges::copy_if(rows_in(batch), kept.begin(), [&](std::uint8_t row) {
                                             return is_kept(batch, row);
                                           }).out});
        });
  }
}

}  // namespace clearday
