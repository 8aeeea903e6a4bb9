#include "windows/events.h"

#include <fmt/ranges.h>

#include <ranges>

#include "formats/cells.h"
#include "formats/keys.h"

namespace clearday {
namespace {

constexpr std::array<std::string_view, 4> labelled_fields = {"currency", "status", "kind", "type"};

std::vector<std::string> columns_of(const EventSpec& spec) {
  std::vector<std::string> names = spec.key;
  for (const std::string& name : {spec.zone_column, spec.source, spec.heartbeat, spec.label}) {
    if (!name.empty()) names.push_back(name);
  }
  return names;
}

/// One of a built-in format's own fields, as text.
class LabelTexts {
 public:
  explicit LabelTexts(Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  void fill(const RecordBatch& batch, std::string_view field, RecordBatch::Values<std::string_view>& out) {
    for (std::size_t row = 0; row < batch.size; ++row) {
      Label label = std::to_underlying(batch.kind[row]);
      if (field == "currency" || field == "status") label = (field == "status" ? batch.status : batch.currency)[row];
      const auto [known, is_new] = known_.try_emplace({field.front(), label});
      if (is_new) known->second = room_.keep(text_of(field, label));
      out[row] = known->second;
    }
  }

 private:
  std::string text_of(std::string_view field, Label label) {
    if (field == "currency" || field == "status")
      return (field == "status" ? vocabulary_.statuses : vocabulary_.currencies).texts_so_far()[label];
    return std::string(kind_names[label]);
  }

  Vocabulary& vocabulary_;
  RowBlock room_;
  std::map<std::pair<char, Label>, std::string_view> known_;
};

}  // namespace

TextMap<Zone> read_zones(const Path& path) {
  const ReadOptions options;
  const std::unique_ptr<Table> table =
      open_file(open_input(path), options).into_table({options, {"key", "id", "zone", "timezone"}});
  const Column key = table->find("id") && !table->find("key") ? table->require("id") : table->require("key");
  const Column zone =
      table->find("timezone") && !table->find("zone") ? table->require("timezone") : table->require("zone");
  BadRows bad_rows;
  Cells cells(*table, {}, {}, bad_rows);
  TextMap<Parsed<Zone>> by_name;
  TextMap<Zone> zones;
  while (cells.next_block()) {
    for (const Row row : cells.rows()) {
      const std::string_view name = cells.text(row, zone);
      const Parsed<Zone> found =
          (by_name.contains(name) ? by_name.find(name) : by_name.emplace(name, Zone::find(name)).first)->second;
      if (!found) {
        cells.reject(row, zone, found.error());
      } else if (zones.try_emplace(cells.id(row, key), *found).first->second != *found) {
        cells.reject(row, key, "has another zone on an earlier line; keep one");
      }
    }
  }
  bad_rows.refuse_if_any();
  return zones;
}

EventBatch::EventBatch(const EventSpec& spec) : spec_(spec) {
  for (auto* texts : {&key, &time_text, &source, &heartbeat, &label}) texts->fill(empty_cell);
  cutters_.emplace_back(spec.windowing, spec.read.time.zone.value_or(Zone::named("UTC")));
}

std::uint16_t EventBatch::number_of(Zone zone) {
  const auto found = std::ranges::find(cutters_, zone, &WindowCutter::zone);
  const auto number = static_cast<std::uint16_t>(found - cutters_.begin());
  if (found == cutters_.end()) cutters_.emplace_back(spec_.windowing, zone);
  return number;
}

Parsed<std::uint16_t> EventBatch::number_of_zone(std::string_view name) {
  if (const auto found = zones_.find(name); found != zones_.end()) return found->second;
  return Zone::find(name).transform([&](Zone found) { return zones_[name] = number_of(found); });
}

WindowCutter& EventBatch::cutter_by_key(std::size_t row) {
  if (spec_.zones_by_key) {
    if (const auto found = spec_.zones_by_key->find(key[row]); found != spec_.zones_by_key->end())
      return cutters_[number_of(found->second)];
  }
  throw Error(Code::bad_rows, "line {}: the key \"{}\" has no zone; add it to the file of --zones", line[row],
              excerpt(key[row]));
}

/// One thread's way through a general format.
class EventFile::TableReader {
 public:
  TableReader(Table& table, const EventSpec& spec, BadRows& bad_rows, TimeTexts texts)
      : table_(table),
        spec_(spec),
        time_texts_(texts),
        time_(table.require(spec.time, "name the column of times with --time")),
        sum_(column(spec.sum)),
        zone_(column(spec.zone_column)),
        source_(column(spec.source)),
        arrival_(column(spec.arrival)),
        heartbeat_(column(spec.heartbeat)),
        label_(column(spec.label)),
        cells_(table, table.number_style(sum_ ? std::vector{*sum_} : std::vector<Column>(), spec.read), spec.read.time,
               bad_rows),
        batch_(spec),
        key_parts_(spec.key.size()) {
    for (const std::string& name : spec.key) {
      key_positions_.push_back(key_.size());
      key_.push_back(table.require(name));
    }
    batch_.text_of = [this](std::size_t row) {
      return fmt::to_string(fmt::join(std::views::iota(Column{0}, rows_[row].width) |
                                          std::views::transform([&](Column at) { return cells_.raw(rows_[row], at); }),
                                      ","));
    };
  }

  void run(const std::function<bool(EventBatch&)>& consume) {
    while (cells_.next_block()) {
      for (const std::span<const Row> rows : cells_.rows() | std::views::chunk(EventBatch::capacity)) {
        const std::size_t rejected = cells_.rejections();
        decode(rows);
        if (cells_.rejections() > rejected) {
          good_rows_.assign_range(rows | std::views::filter([&](Row row) { return !cells_.is_rejected(row); }));
          decode(good_rows_);
        }
        if (batch_.size > 0 && !consume(batch_)) return;
      }
    }
  }

 private:
  std::optional<Column> column(const std::string& name) const {
    return name.empty() ? std::nullopt : std::optional(table_.require(name));
  }

  void read_times(Column column, EventBatch::Values<std::string_view>& texts, EventBatch::Values<Instant>& times) {
    cells_.raws(rows_, column, texts.data());
    for (std::size_t i = 0; i < rows_.size(); ++i) cells_.read(rows_[i], column, texts[i], times[i]);
    if (!spec_.read.time.format.empty()) return;
    // Digits alone may spell a date and be a count since 1970 as well.
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (texts[i].size() >= 8 && is_digit(texts[i].begin()[4]) && all_digits(texts[i]))
        cells_.reject(rows_[i], column, why_no_unit(texts[i]));
    }
  }

  void read_amounts(Column column) {
    cells_.raws(rows_, column, texts_.data());
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (batch_.heartbeat[i].empty()) cells_.read(rows_[i], column, texts_[i], batch_.amount[i]);
    }
  }

  [[gnu::flatten]] void decode(std::span<const Row> rows) {
    rows_ = rows;
    batch_.size = rows.size();
    for (std::size_t i = 0; i < rows.size(); ++i) batch_.line[i] = rows[i].line;
    if (time_texts_ == TimeTexts::needed || !cells_.read_typed(rows, time_, batch_.time.data()))
      read_times(time_, batch_.time_text, batch_.time);
    if (arrival_) read_times(*arrival_, texts_, batch_.arrival);
    if (source_) cells_.ids(rows, *source_, batch_.source.data());
    if (heartbeat_) cells_.raws(rows, *heartbeat_, batch_.heartbeat.data());
    if (label_) cells_.raws(rows, *label_, batch_.label.data());
    for (std::size_t i = 0; heartbeat_ && i < rows.size(); ++i) {
      if (!parse_yes_no(batch_.heartbeat[i]).value_or(true)) batch_.heartbeat[i] = empty_cell;
    }
    if (key_.size() == 1) cells_.ids(rows, key_.front(), batch_.key.data());
    if (key_.size() > 1) {
      for (const auto& [column, parts] : std::views::zip(key_, key_parts_)) cells_.ids(rows, column, parts.data());
      batch_.key = joiner_.of(key_parts_, key_positions_, std::span(every_row).first(rows.size()));
    }
    if (sum_ && !cells_.read_typed(rows, *sum_, batch_.amount.data())) read_amounts(*sum_);
    if (zone_) cells_.raws(rows, *zone_, texts_.data());
    for (std::size_t i = 0; zone_ && i < rows.size(); ++i) {
      if (batch_.heartbeat[i].empty())
        batch_.zone[i] = zones_.get(texts_[i], [&] { return new_zone(rows[i], texts_[i]); });
    }
  }

  [[gnu::noinline]] std::optional<Label> new_zone(Row row, std::string_view name) {
    const Parsed<std::uint16_t> number = batch_.number_of_zone(name);
    if (!number) cells_.reject(row, zone_.value_or(0), number.error());
    return number ? std::optional(*number) : std::nullopt;
  }

  Table& table_;
  const EventSpec& spec_;
  TimeTexts time_texts_;
  Column time_;
  std::optional<Column> sum_;
  std::optional<Column> zone_;
  std::optional<Column> source_;
  std::optional<Column> arrival_;
  std::optional<Column> heartbeat_;
  std::optional<Column> label_;
  Cells cells_;
  EventBatch batch_;
  std::vector<Column> key_;
  std::vector<std::size_t> key_positions_;
  std::vector<EventBatch::Values<std::string_view>> key_parts_;
  KeyJoiner joiner_;
  LabelCache zones_;
  EventBatch::Values<std::string_view> texts_{};
  std::span<const Row> rows_;
  std::vector<Row> good_rows_;
};

EventFile::EventFile(Input input, const EventSpec& spec) : spec_(spec), name_(input.name), layout_{spec.read} {
  OpenedFile file = open_file(std::move(input), spec.read);
  std::vector<std::string> names = columns_of(spec);
  if (file.format->open_decoder == nullptr) {
    for (const std::string& name : {spec.time, spec.sum, spec.arrival}) {
      if (!name.empty()) names.push_back(name);
    }
    table_ = std::move(file).into_table({spec.read, names});
    return;
  }
  if (spec.time != "time" || (!spec.sum.empty() && spec.sum != "amount" && spec.sum != "fee") ||
      !spec.arrival.empty() || !spec.heartbeat.empty() || !spec.zone_column.empty())
    throw Error(Code::bad_usage,
                "{} is a {} file, which takes --time time and --sum amount or fee, and no column of zones, arrivals or "
                "heartbeats",
                name_, file.format->name);
  std::erase_if(names, [](const std::string& name) { return std::ranges::contains(labelled_fields, name); });
  for (const std::string& name : names) position_or_add(request_.texts, name);
  records_ = std::make_unique<RecordFile>(std::move(file), layout_, request_, vocabulary_);
}

EventFile::~EventFile() = default;

void EventFile::read(BadRows& bad_rows, const std::function<bool(EventBatch&)>& consume, TimeTexts texts) {
  table_ ? std::make_unique<TableReader>(*table_, spec_, bad_rows, texts)->run(consume)
         : read_records(bad_rows, consume);
}

void EventFile::read_records(BadRows& bad_rows, const std::function<bool(EventBatch&)>& consume) {
  const auto events = std::make_unique<EventBatch>(spec_);
  events->text_of = [](std::size_t) { return std::string(); };
  LabelTexts labels(vocabulary_);
  KeyJoiner joiner;
  std::vector<EventBatch::Values<std::string_view>> parts(spec_.key.size());
  const auto positions = std::views::iota(0UZ, parts.size()) | std::ranges::to<std::vector>();
  records_->read(bad_rows, [&](const RecordBatch& batch) {
    const auto fill = [&](const std::string& field, EventBatch::Values<std::string_view>& out) {
      const auto text = std::ranges::find(request_.texts, field);
      if (text != request_.texts.end()) out = batch.texts[static_cast<std::size_t>(text - request_.texts.begin())];
      if (text == request_.texts.end() && !field.empty()) labels.fill(batch, field, out);
    };
    for (const auto& [field, out] : std::views::zip(spec_.key, parts)) fill(field, out);
    if (!parts.empty()) events->key = joiner.of(parts, positions, rows_in(batch));
    fill(spec_.source, events->source);
    fill(spec_.label, events->label);
    events->size = batch.size;
    events->line = batch.line;
    events->time = batch.time;
    for (std::size_t row = 0; row < batch.size; ++row) {
      if (batch.time[row] == no_time)
        throw Error(Code::bad_rows, "{}:{}: the row has no time, or one that cannot be read; see clearday inspect",
                    name_, batch.line[row]);
      if (spec_.sum == "amount") events->amount[row] = batch.amount[row];
      if (spec_.sum == "fee") events->amount[row] = batch.has_fee[row] ? batch.fee[row] : Decimal{};
    }
    return consume(*events);
  });
}

void EventFile::check_controls() const {
  if (records_) records_->check_controls();
}

void EventFile::read_all(const std::function<void(EventBatch&)>& consume) {
  BadRows bad_rows;
  read(bad_rows, [&](EventBatch& batch) {
    consume(batch);
    return true;
  });
  bad_rows.refuse_if_any();
  check_controls();
}

}  // namespace clearday
