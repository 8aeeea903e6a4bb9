#include "windows/checkpoint.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/packed.h"

namespace clearday {
namespace {

constexpr std::string_view first_line = "Clearday window checkpoint 1\n";

std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace

void InputPosition::add(EventBatch& batch, std::size_t row) {
  const bool counts = batch.heartbeat[row].empty();
  const Decimal amount = counts ? batch.amount[row] : Decimal{};
  const std::array<std::uint64_t, 7> numbers = {
      hash,
      static_cast<std::uint64_t>(batch.time[row].ns),
      counts ? static_cast<std::uint64_t>(batch.window_of(row).start.ns) : 0,
      static_cast<std::uint64_t>(amount.units),
      static_cast<std::uint64_t>(amount.units >> 64),
      static_cast<std::uint64_t>(amount.scale),
      hash_of(batch.key[row], batch.source[row].empty() ? 0 : hash_of(batch.source[row]))};
  hash = XXH3_64bits(numbers.data(), sizeof numbers);
  ++rows;
}

std::optional<Checkpoint> read_checkpoint(const Path& path, std::string_view settings) {
  if (!std::filesystem::exists(path)) return std::nullopt;
  const Input input = open_input(path);
  std::string_view bytes = input.bytes->peek(first_line.size());
  if (bytes != first_line) throw Error(Code::bad_file, "{} is not a checkpoint; name another file", path.string());
  bytes = input.bytes->peek(input.expected_size.value_or(0)).substr(first_line.size());
  const auto hash = unpack_as<std::uint64_t>(bytes);
  if (hash != hash_of(bytes))
    throw Error(Code::bad_file, "the checkpoint {} is damaged; remove it to start over", path.string());
  if (unpack_text(bytes) != settings)
    throw Error(Code::conflict,
                "the checkpoint {} was made with other options; give the same, or remove it to start over",
                path.string());
  return Checkpoint{{unpack_as<std::uint64_t>(bytes), unpack_as<std::uint64_t>(bytes)},
                    unpack_as<std::uint64_t>(bytes),
                    unpack_as<std::uint64_t>(bytes),
                    std::string(bytes)};
}

void write_checkpoint(const Path& path, std::string_view settings, const Checkpoint& checkpoint) {
  std::string bytes;
  pack_text(bytes, settings);
  for (const std::uint64_t number :
       {checkpoint.position.rows, checkpoint.position.hash, checkpoint.results_size, checkpoint.aside_size})
    pack_as_number(bytes, number);
  bytes += checkpoint.state;
  std::string head(first_line);
  pack_as_number(head, hash_of(bytes));
  write_whole(path, [&](const Sink& write) {
    write(head);
    write(bytes);
  });
}

LiveOutput::LiveOutput(std::optional<Path> path, Sink sink) : path_(std::move(path)), sink_(std::move(sink)) {
  if (!path_) return;
  make_folders(std::filesystem::absolute(*path_).parent_path());
  file_ = File::append_alone(*path_);
}

void LiveOutput::start_at(std::uint64_t size) {
  flushed_ = size;
  if (!file_ || !path_) return;
  if (file_->size() < size)
    throw Error(Code::conflict,
                "{} has lost results that the checkpoint counts on; remove the checkpoint to start over",
                path_->string());
  file_->cut_at(size);
}

void LiveOutput::flush(bool durably) {
  if (!text.empty()) file_ ? file_->append(text) : sink_(text);
  flushed_ += text.size();
  text.clear();
  if (durably && file_) file_->sync();
}

}  // namespace clearday
