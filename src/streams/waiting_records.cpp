#include "streams/waiting_records.h"

#include "core/packed.h"
#include "formats/catalogue.h"

namespace clearday {

void WaitingRecord::pack(std::string& out) const {
  pack_text(out, message.place.topic);
  for (const std::int64_t number : {std::int64_t{message.place.partition}, message.offset, message.sent.ns})
    clearday::pack(out, number);
  pack_text(out, identity);
  pack_text(out, fields);
}

WaitingRecord WaitingRecord::unpack(std::string_view& bytes) {
  return {{.place = {std::string(unpack_text(bytes)), unpack_as<std::int32_t>(bytes)},
           .offset = clearday::unpack(bytes),
           .sent = {clearday::unpack(bytes)}},
          std::string(unpack_text(bytes)),
          unpack_text(bytes)};
}

FormatTraits read_records(const SourcePlan& plan, const MessageRows& rows, Vocabulary& vocabulary,
                          const std::function<void(const RecordBatch&)>& visit) {
  SourceLayout layout = plan.source.layout;
  layout.read.skip.clear();
  RecordFile file(open_file({.rows = rows.table()}, layout.read), layout, plan.request, vocabulary);
  BadRows bad_rows(rows.pass_on);
  file.read(bad_rows, [&](const RecordBatch& batch) {
    visit(batch);
    return true;
  });
  return file.traits();
}

void keep_records(Book& book, Change& change, const FedRows& fed) {
  using enum RowChange::Is;
  const Spec spec = book_spec(change.database());
  const SourcePlan plan(spec, source_named(spec, fed.topic.source));
  const auto removes = [&](std::size_t row) { return fed.changes[row] == deletion || fed.changes[row] == tombstone; };

  std::vector<bool> is_bad(fed.messages.size());
  MessageRows checked = fed.rows;
  checked.pass_on = [&](std::uint32_t line, std::string_view why) {
    if (removes(line - 1)) return;
    is_bad[line - 1] = true;
    fed.rows.pass_on(line, why);
  };
  const std::optional<Date> start = book.settings().start;
  const Instant earliest = start ? plan.source.days().start_of(*start) : no_time;
  std::vector<std::uint32_t> too_early;
  Vocabulary vocabulary;
  read_records(plan, checked, vocabulary, [&](const RecordBatch& batch) {
    for (std::size_t row = 0; row < batch.size; ++row) {
      if (batch.time[row] != no_time && batch.time[row] < earliest) too_early.push_back(batch.line[row]);
    }
  });
  for (const std::uint32_t line : too_early) checked.pass_on(line, "its time is before the book's start");

  MessageDecoder decoder;
  std::string packed;
  for (std::size_t i = 0; i < fed.messages.size(); ++i) {
    const kafka::Message& message = *fed.messages[i];
    if (is_bad[i]) continue;
    const bool has_identity = fed.changes[i] != row && !message.key.empty();
    WaitingRecord{{.place = message.place, .offset = message.offset, .sent = message.sent},
                  has_identity ? decoder.identity(message.place.topic, message.key) : "",
                  removes(i) ? "" : fed.rows.rows[i]}
        .pack(packed);
  }
  if (packed.empty()) return;
  const std::int64_t last = change.database().integer("SELECT max(number) FROM topic_records").value_or(0);
  change.database().execute("INSERT INTO topic_records VALUES ($1, $2, $3)",
                            {last + 1, fed.topic.source, Value(packed, Value::Type::blob)});
}

}  // namespace clearday
