#include "formats/records.h"

#include "core/money.h"
#include "formats/catalogue.h"
#include "formats/decoder.h"

namespace clearday {
namespace {

void keep_first(std::map<std::uint32_t, FailedControl>& failed_rows) {
  while (failed_rows.size() > Controls::most_shown) failed_rows.erase(std::prev(failed_rows.end()));
}

}  // namespace

const std::string& SourceLayout::column_of(const std::string& field) const {
  const auto found = columns.find(field);
  return found == columns.end() ? field : found->second;
}

void DecodeState::fail(Row row, std::string_view what, const Decimal& stated, const Decimal& computed) {
  ++failed_row_count;
  failed_rows[row.line] = {fmt::format("{} on line {}", what, row.line), to_string(stated), to_string(computed)};
  keep_first(failed_rows);
}

Label Decoder::currency(const std::string& code) const {
  return parsed_or_refuse(vocabulary_.currencies.label(code), "currency", code);
}

std::optional<Label> Decoder::new_currency(Cells& cells, Row row, Column column) const {
  const Parsed<Label> label =
      parse_currency_code(narrowed(cells.raw(row, column))).and_then([&](const std::string& code) {
        return vocabulary_.currencies.label(code);
      });
  if (label) return *label;
  cells.reject(row, column, label.error());
  return std::nullopt;
}

void Decoder::use_declared_zone(Column column) {
  times = layout_.read.time;
  if (times.zone || !layout_.fallback_zone) return;
  const RowBlock& sample = table->sample();
  traits.used_fallback_zone = std::ranges::any_of(sample.rows(), [&](Row row) {
    return table->fits(sample, row) && !sample.cell(row, column).empty() &&
           !parse_instant(sample.cell(row, column), times);
  });
  times.zone = layout_.fallback_zone;
}

RecordFile::RecordFile(OpenedFile file, const SourceLayout& layout, const RecordRequest& request,
                       Vocabulary& vocabulary)
    : text_count_(request.texts.size()), is_built_in_(file.format->open_decoder != nullptr) {
  const DecodeRequest decode{layout, request, vocabulary, file.workbook ? &*file.workbook : nullptr};
  const Format& format = *file.format;
  decoder_ = is_built_in_ ? format.open_decoder(std::move(file.input), decode)
                          : open_mapped(std::move(file).into_table(table_request_for(decode)), decode);
  decoder_->traits.format = format.name;
}

RecordFile::~RecordFile() = default;

const FormatTraits& RecordFile::traits() const { return decoder_->traits; }

std::vector<FileStretch> RecordFile::cut(std::uint64_t bytes) {
  return is_built_in_ ? std::vector<FileStretch>() : decoder_->table->cut(bytes);
}

void RecordFile::keep_to(const FileStretch& stretch) { decoder_->table->keep_to(stretch); }

std::uint64_t RecordFile::further_parts() const { return decoder_->table->further_parts(); }

void RecordFile::read(BadRows& bad_rows, const std::function<bool(const RecordBatch&)>& consume) {
  DecodeState state{.cells = Cells(*decoder_->table, decoder_->numbers, decoder_->times, bad_rows)};
  RecordBatch batch;
  batch.time.fill(no_time);
  batch.texts.resize(text_count_);
  for (auto& texts : batch.texts) texts.fill(empty_cell);
  const auto screen = [&](const RowBlock& block, Row row) {
    if (!decoder_->is_other(block, row)) return false;
    const std::scoped_lock lock(mutex_);
    decoder_->take_other(block, row);
    return true;
  };
  while (state.cells.next_block(screen, decoder_->screens_every_row)) {
    for (std::span<const Row> rest = state.cells.rows(); !rest.empty(); rest = rest.subspan(batch.size)) {
      batch.size = std::min(rest.size(), RecordBatch::capacity);
      for (std::size_t i = 0; i < batch.size; ++i) batch.line[i] = rest[i].line;
      decoder_->decode(state, rest.first(batch.size), batch);
      if (!consume(batch)) return;
    }
  }

  const std::scoped_lock lock(mutex_);
  for (const auto& [group, figures] : state.tallies) {
    std::vector<Decimal>& sums = tallies_.try_emplace(group, figures.size()).first->second;
    for (std::size_t i = 0; i < figures.size(); ++i) sums[i] += figures[i];
  }
  failed_row_count_ += state.failed_row_count;
  failed_rows_.merge(state.failed_rows);
  keep_first(failed_rows_);
}

Controls RecordFile::controls() const {
  Controls controls = decoder_->check(tallies_);
  for (const auto& [line, control] : failed_rows_) controls.fail(control);
  controls.failed_count += failed_row_count_ - failed_rows_.size();
  return controls;
}

void RecordFile::check_controls() const {
  const Controls found = controls();
  constexpr std::string_view remedy =
      "get it again, or set check_controls = false in a spec if it is meant to be a part";
  if (found.failed_count > 0) {
    throw Error(Code::controls_failed, "{} does not add up to its own totals, so it was cut short or altered; {}{}",
                decoder_->table->name(), remedy, found.describe_failures());
  }
  if (found.lacks_trailer)
    throw Error(Code::controls_failed, "{} ends without its closing totals, so it was cut short; {}",
                decoder_->table->name(), remedy);
}

}  // namespace clearday
