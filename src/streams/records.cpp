#include "streams/records.h"

#include "core/packed.h"
#include "files/deliveries.h"
#include "files/lookup.h"
#include "files/pieces.h"
#include "store/settings.h"
#include "streams/waiting_records.h"

namespace clearday {
namespace {

/// Each step is one transaction.
constexpr std::size_t bytes_per_step = std::size_t{256} << 20;
constexpr std::string_view steps_setting = "record_steps";

/// The parts and new versions that one source's waiting records make.
class SourceStep {
 public:
  SourceStep(Book& book, const Spec& spec, const FileList& files, const std::string& source, std::int64_t step,
             std::shared_ptr<Staging> staging)
      : book_(book),
        files_(files),
        source_(source_named(spec, source)),
        plan_(spec, source_),
        deliveries_(book, spec, files),
        staging_(std::move(staging)),
        draft_{.source = source,
               .part = fmt::format("kafka-{:08}", step),
               .origin = "Kafka",
               .making = StoredFile::Making::from_a_topic,
               .format = "kafka",
               .shape = plan_.shape,
               .reading = plan_.reading} {
    draft_.shape.texts.emplace_back(message_key_field);
    draft_.shape.keys.push_back({message_key_field});
  }

  void take(std::span<const std::string> batches) {
    for (std::string_view bytes : batches) {
      while (!bytes.empty()) records_.push_back(WaitingRecord::unpack(bytes));
    }
    // Only the last change of a row counts.
    KeySet changed;
    std::map<std::string_view, const WaitingRecord*> lone_tombstones;
    for (WaitingRecord& record : records_ | std::views::reverse) {
      if (record.identity.empty()) continue;
      if (changed.insert(record.identity).second) {
        if (record.is_tombstone) lone_tombstones[record.identity] = &record;
        continue;
      }
      record.fields = {};
      if (!record.is_tombstone) lone_tombstones.erase(record.identity);
    }
    take_out(changed, [&](std::string_view identity) { lone_tombstones.erase(identity); });
    for (const WaitingRecord* record : lone_tombstones | std::views::values)
      bad.push_back(
          {.message = record->message,
           .reason =
               "the message is a tombstone, and no change event had its key; delete its record with files delete"});
    std::erase_if(records_, [](const WaitingRecord& record) { return record.fields.empty(); });
    for (const auto& [day, records] : by_day()) write_part(day, records);
  }

  void end_days(const Topic& topic, Instant complete_through) {
    const LocalDays& days = deliveries_.days(source_);
    const auto is_complete = [&](Date day) { return days.start_of(day + 1) <= complete_through; };
    std::set<Date> open = made | std::views::transform(&StoredFile::day) | std::ranges::to<std::set>();
    Date day = days.day_of(provenance_of(book_.database(), "topics", topic.first_seq).recorded);
    for (day = std::max(day, book_.settings().start.value_or(day)); is_complete(day); day = day + 1)
      open.insert(deliveries_.file_day(source_, day));
    auto own = files_.all() | std::views::filter([&](const StoredFile& file) {
                 return file.source == draft_.source && file.is_from_a_topic();
               });
    open.insert_range(own | std::views::transform(&StoredFile::day));
    for (const StoredFile& file : own) {
      if (file.part == last_topic_part) open.erase(file.day);
    }
    draft_.part = last_topic_part;
    for (const Date one : open | std::views::take_while(is_complete)) write_part(one, {});
  }

  std::vector<StoredFile> made;
  /// What shows only now, as when the spec has changed since they were taken.
  std::vector<DeadLetter> bad;

 private:
  using Records = std::vector<const WaitingRecord*>;

  static MessageRows rows_of(const Records& records, BadRows::PassOn pass_on) {
    return {.rows = records | std::views::transform(&WaitingRecord::fields) | std::ranges::to<std::vector>(),
            .pass_on = std::move(pass_on)};
  }

  std::map<Date, Records> by_day() {
    const Records all = records_ | std::views::transform([](const WaitingRecord& one) { return &one; }) |
                        std::ranges::to<std::vector>();
    std::vector<Instant> times(all.size());
    std::vector<bool> is_bad(all.size());
    const MessageRows rows = rows_of(all, [&](std::uint32_t line, std::string_view why) {
      if (is_bad[line - 1]) return;
      is_bad[line - 1] = true;
      bad.push_back({.message = all[line - 1]->message, .reason = std::string(why)});
    });
    Vocabulary vocabulary;
    read_records(plan_, rows, vocabulary, [&](const RecordBatch& batch) {
      for (std::size_t row = 0; row < batch.size; ++row) times[batch.line[row] - 1] = batch.time[row];
    });
    std::map<Date, Records> days;
    for (const auto [record, time, is_left_out] : std::views::zip(all, times, is_bad)) {
      const Date day = deliveries_.days(source_).day_of(time != no_time ? time : record->message.sent);
      if (!is_left_out) days[deliveries_.file_day(source_, day)].push_back(record);
    }
    return days;
  }

  void write_part(Date day, const Records& records) {
    draft_.day = day;
    NewFile part(book_, draft_, staging_);
    PieceWriter writer(part);
    const auto keyed = std::make_unique<RecordBatch>();
    RowBlock room;
    const MessageRows rows = rows_of(records, [](std::uint32_t, std::string_view why) {
      throw Error(Code::internal, "a record that was read cannot be read again: {}", why);
    });
    part.file.traits = read_records(plan_, rows, part.vocabulary, [&](const RecordBatch& batch) {
      *keyed = batch;
      room.clear();
      auto& identities = keyed->texts.emplace_back();
      for (std::size_t row = 0; row < batch.size; ++row) {
        const std::string& identity = records[batch.line[row] - 1]->identity;
        identities[row] = identity.empty() ? empty_cell : room.keep(identity);
      }
      writer.add(*keyed, rows_in(batch));
    });
    writer.finish();
    made.push_back(part.file);
  }

  /// The indexes say which parts may have one of the rows.
  void take_out(const KeySet& identities, const std::function<void(std::string_view)>& note_found) {
    if (identities.empty()) return;
    KeySearch search{.wanted = identities | std::views::transform(fingerprint_of) | std::ranges::to<std::vector>()};
    StoredFiles searched;
    for (const StoredFile* file : files_.live()) {
      if (file->source != draft_.source || !std::ranges::contains(file->shape.keys, draft_.shape.keys.back())) continue;
      for (std::size_t piece = 0; piece < file->pieces.size(); ++piece) {
        search.searched.push_back(book_.files().path(file->index_name(piece, draft_.shape.keys.back())));
        searched.push_back(file);
      }
    }
    const KeysFound found = search_indexes(search, 1);
    const StoredFile* last = nullptr;
    for (const auto& [file, rows] : std::views::zip(searched, found.rows)) {
      if (rows.empty() || std::exchange(last, file) == file) continue;
      NewFile next(book_, next_version_of(*file), staging_);
      PieceWriter writer(next);
      const std::size_t field = file->shape.positions_of({message_key_field}).front();
      copy_records(book_.files(), *file, next, writer, [&](const RecordBatch& batch, std::size_t row) {
        const bool is_changed = identities.contains(batch.texts[field][row]);
        if (is_changed) note_found(batch.texts[field][row]);
        return !is_changed;
      });
      writer.finish();
      made.push_back(next.file);
    }
  }

  Book& book_;
  const FileList& files_;
  std::size_t source_;
  SourcePlan plan_;
  Deliveries deliveries_;
  std::shared_ptr<Staging> staging_;
  StoredFile draft_;
  std::vector<WaitingRecord> records_;
};

struct Waiting {
  /// By source.
  std::map<std::string, std::vector<std::string>> batches;
  std::int64_t last_number = 0;
  bool is_all = false;
};

Waiting read_waiting(Database& database) {
  Waiting waiting;
  for (std::size_t bytes = 0; bytes < bytes_per_step && !waiting.is_all;) {
    waiting.is_all = true;
    database.query("SELECT number, source, packed FROM topic_records WHERE number > $1 ORDER BY number LIMIT 16",
                   {waiting.last_number}, [&](const ResultRow& row) {
                     waiting.last_number = row.integer(0);
                     waiting.is_all = false;
                     bytes += waiting.batches[row.string(1)].emplace_back(row.text(2)).size();
                   });
  }
  return waiting;
}

/// False once it has stored all that was waiting when it began.
bool take_a_step(Book& book) {
  Database& database = book.database();
  const auto state = [&] {
    return std::tuple(read_setting(database, steps_setting), last_seq(database, "file_withdrawals"),
                      last_seq(database, "specs"));
  };
  std::optional<Transaction> snapshot(std::in_place, database, Transaction::Mode::snapshot);
  const auto before = state();
  const std::int64_t step = std::stoll(std::get<0>(before).value_or("0")) + 1;
  const Waiting waiting = read_waiting(database);
  // By source: its slowest topic, and how far that is complete.
  std::map<std::string, std::pair<Instant, Topic>> complete;
  for (const Topic& topic : waiting.is_all ? topics_of(database) : std::vector<Topic>()) {
    if (topic.feed != TopicFeed::records) continue;
    const Instant through = progress_of(database, topic.name).complete_through;
    if (!complete.contains(topic.source) || through < complete[topic.source].first)
      complete[topic.source] = {through, topic};
  }
  if (waiting.batches.empty() && complete.empty()) return false;
  const Spec spec = book_spec(database);
  const FileList files(database);
  snapshot.reset();

  const auto staging = std::make_shared<Staging>(book);
  std::map<std::string, SourceStep> steps;
  const auto step_of = [&](const std::string& source) -> SourceStep& {
    return steps.try_emplace(source, book, spec, files, source, step, staging).first->second;
  };
  for (const auto& [source, batches] : waiting.batches) step_of(source).take(batches);
  for (const auto& [through, topic] : complete | std::views::values) step_of(topic.source).end_days(topic, through);
  if (waiting.batches.empty() && std::ranges::all_of(steps, [](const auto& one) { return one.second.made.empty(); }))
    return false;
  staging->upload();

  Change change = book.change("store the topics' records");
  if (state() != before) return true;
  staging->publish(change);
  for (SourceStep& one : steps | std::views::values) {
    for (StoredFile& file : one.made) record_file(change, file);
    record_dead_letters(change, one.bad);
  }
  database.execute("DELETE FROM topic_records WHERE number <= $1", {waiting.last_number});
  write_setting(change, steps_setting, std::to_string(step));
  change.commit();
  return !waiting.is_all;
}

}  // namespace

bool has_waiting_records(Database& database) {
  return database.integer("SELECT min(number) FROM topic_records").has_value();
}

void store_waiting_records(Book& book) {
  while (take_a_step(book)) {
  }
}

}  // namespace clearday
