#include "formats/records.h"

#include "core/money.h"
#include "formats/decoder.h"

namespace clearday {

const std::string& SourceLayout::column_of(const std::string& field) const {
  const auto found = columns.find(field);
  return found == columns.end() ? field : found->second;
}

std::optional<Label> Decoder::new_currency(Cells& cells, Row row, Column column) const {
  const Parsed<Label> label = parse_currency_code(cells.raw(row, column)).and_then([&](const std::string& code) {
    return vocabulary_.currencies.label(code);
  });
  if (label) return *label;
  cells.reject(row, column, label.error());
  return std::nullopt;
}

RecordFile::RecordFile(const Path& path, const SourceLayout& layout, const std::vector<std::string>& texts,
                       Vocabulary& vocabulary, std::atomic<std::uint64_t>* progress)
    : text_count_(texts.size()) {
  Input text = as_text(open_input(path, progress), layout.read.encoding);
  expected_size_ = text.expected_size;
  const DecodeRequest request{layout, texts, vocabulary};
  decoder_ = is_wechat_trade_bill(text.bytes->peek(1024)) ? open_wechat_trade_bill(std::move(text), request)
                                                          : open_mapped(std::move(text), request);
  tallies_.resize(decoder_->tally_count);
}

RecordFile::~RecordFile() = default;

const FormatTraits& RecordFile::traits() const { return decoder_->traits; }

void RecordFile::read(BadRows& bad_rows, const std::function<bool(const RecordBatch&)>& consume) {
  DecodeState state{.cells = Cells(*decoder_->table, decoder_->numbers, decoder_->times, bad_rows),
                    .tallies = std::vector<Decimal>(tallies_.size())};
  RecordBatch batch;
  batch.time.fill(no_time);
  batch.texts.resize(text_count_);
  const auto take_misfit = [&](const RowBlock& block, Row row) {
    const std::scoped_lock lock(mutex_);
    return decoder_->take_misfit(block, row);
  };
  while (state.cells.next_block(take_misfit)) {
    for (std::span<const Row> rest = state.cells.rows(); !rest.empty(); rest = rest.subspan(batch.size)) {
      batch.size = std::min(rest.size(), RecordBatch::capacity);
      for (std::size_t i = 0; i < batch.size; ++i) batch.line[i] = rest[i].line;
      decoder_->decode(state, rest.first(batch.size), batch);
      if (!consume(batch)) return;
    }
  }
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < tallies_.size(); ++i) tallies_[i] += state.tallies[i];
}

void RecordFile::check_controls() const {
  std::string lines;
  for (const FailedControl& control : decoder_->check(tallies_)) {
    lines += fmt::format("\n  {}: stated {}, computed {}", control.what, control.stated, control.computed);
  }
  if (lines.empty()) return;
  throw Error(Code::controls_failed,
              "{} does not add up to its own totals, so it was cut short or altered; get it again{}",
              decoder_->table->name(), lines);
}

}  // namespace clearday
