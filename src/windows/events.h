// Any supported file as batches of timed rows.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/catalogue.h"
#include "formats/records.h"
#include "windows/windowing.h"

namespace clearday {

/// Lets a map of strings be searched with a view.
struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return boost::hash<std::string_view>()(text); }
};
template <class T>
using TextMap = boost::unordered_flat_map<std::string, T, TextHash, std::equal_to<>>;

/// Bytes 8 to 15 of a key. Keys are read beyond their ends.
inline std::uint64_t tail_of(std::string_view key) {
  return key.size() <= 8 ? 0 : load_word(key.begin() + 8) & first_bytes[std::min<std::size_t>(key.size() - 8, 8)];
}

/// With its tail and its size, it tells a key of up to 16 bytes from all others. A longer key's is a hash.
inline std::uint64_t head_of(std::string_view key) {
  if (key.size() > 16) return TextHash()(key);
  return (load_word(key.begin()) & first_bytes[std::min<std::size_t>(key.size(), 8)]) ^
         (tail_of(key) * 0xd6e8feb86659fd93);
}

/// Its upper bits are well mixed.
constexpr std::uint64_t hash_of_key(std::uint64_t head) { return (head ^ (head >> 32)) * 0x9e3779b97f4a7c15; }

/// What to read of a file. A column with no name is not read.
struct EventSpec {
  ReadOptions read;
  Windowing windowing;
  std::string time;
  std::vector<std::string> key;
  std::string sum;

  /// A calendar window's zone is in a column, or is that of its key, or else is the one that times are read in.
  std::string zone_column;
  std::optional<TextMap<Zone>> zones_by_key;

  std::string source;
  /// When each row was received.
  std::string arrival;
  /// A row with anything in it there only tells the time.
  std::string heartbeat;
  /// Any one more, such as an id.
  std::string label;
};

/// From a table of keys, in a column `key` or `id`, and their zones, in `zone` or `timezone`.
TextMap<Zone> read_zones(const Path& path);

/// For one thread. Its texts may be read beyond their ends, as a RowBlock's may.
class EventBatch {
 public:
  static constexpr std::size_t capacity = RecordBatch::capacity;
  template <class T>
  using Values = RecordBatch::Values<T>;

  explicit EventBatch(const EventSpec& spec);

  std::size_t size = 0;
  Values<std::uint32_t> line{};
  Values<Instant> time{};
  Values<Decimal> amount{};
  Values<std::string_view> key{};
  /// Tells one zone of the column from another.
  Values<std::uint16_t> zone{};
  Values<Instant> arrival{};
  Values<std::string_view> time_text{};
  Values<std::string_view> source{};
  Values<std::string_view> heartbeat{};
  Values<std::string_view> label{};
  /// The row's cells. It is slow.
  std::function<std::string(std::size_t row)> text_of;

  /// Refuses a key that has no zone.
  WindowCutter& cutter_of(std::size_t row) { return spec_.zones_by_key ? cutter_by_key(row) : cutters_[zone[row]]; }
  Interval window_of(std::size_t row) { return cutter_of(row).window_of(time[row]); }

  Parsed<std::uint16_t> number_of_zone(std::string_view name);

 private:
  WindowCutter& cutter_by_key(std::size_t row);
  std::uint16_t number_of(Zone zone);

  const EventSpec& spec_;
  std::vector<WindowCutter> cutters_;
  TextMap<std::uint16_t> zones_;
};

/// Whether a reader looks at EventBatch::time_text.
enum class TimeTexts : std::uint8_t { needed, not_needed };

class EventFile {
 public:
  /// `spec` must outlive it.
  EventFile(Input input, const EventSpec& spec);
  ~EventFile();

  const std::string& name() const { return name_; }

  /// Passes batches of the good rows to `consume` until the file ends or it returns false. Threads that call this share
  /// the work, and one alone gets the rows in order.
  void read(BadRows& bad_rows, const std::function<bool(EventBatch&)>& consume, TimeTexts texts = TimeTexts::needed);
  /// Once every `read` has returned.
  void check_controls() const;

  /// All of it, on this thread. Refuses if any row is bad.
  void read_all(const std::function<void(EventBatch&)>& consume);

 private:
  class TableReader;
  void read_records(BadRows& bad_rows, const std::function<bool(EventBatch&)>& consume);

  const EventSpec& spec_;
  std::string name_;
  /// A general format has the first, and a built-in one the rest.
  std::unique_ptr<Table> table_;
  SourceLayout layout_;
  RecordRequest request_;
  Vocabulary vocabulary_;
  std::unique_ptr<RecordFile> records_;
};

}  // namespace clearday
