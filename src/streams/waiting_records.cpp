#include "streams/waiting_records.h"

#include "core/packed.h"
#include "files/record_columns.h"
#include "formats/catalogue.h"
#include "formats/keys.h"

namespace clearday {

void WaitingRecord::pack(std::string& out) const {
  pack_text(out, message.place.topic);
  for (const std::int64_t number : {std::int64_t{message.place.partition}, message.offset, message.sent.ns})
    clearday::pack(out, number);
  pack_text(out, identity);
  pack_text(out, fields);
  pack_as_number(out, is_tombstone);
}

WaitingRecord WaitingRecord::unpack(std::string_view& bytes) {
  return {{.place = {std::string(unpack_text(bytes)), unpack_as<std::int32_t>(bytes)},
           .offset = clearday::unpack(bytes),
           .sent = {clearday::unpack(bytes)}},
          std::string(unpack_text(bytes)),
          unpack_text(bytes),
          unpack_as<bool>(bytes)};
}

FormatTraits read_records(const SourcePlan& plan, const MessageRows& rows, Vocabulary& vocabulary,
                          const std::function<void(const RecordBatch&)>& visit) {
  SourceLayout layout = plan.source.layout;
  layout.read = {.time = layout.read.time};
  // Which columns a table has decides how it is read, so only messages with the same fields share one.
  std::map<std::string, std::vector<std::uint32_t>> lines_by_shape;
  for (std::uint32_t line = 1; line <= rows.rows.size(); ++line)
    lines_by_shape[MessageRows::shape_of(rows.rows[line - 1])].push_back(line);

  FormatTraits traits;
  const auto renumbered = std::make_unique<RecordBatch>();
  for (const std::vector<std::uint32_t>& lines : lines_by_shape | std::views::values) {
    MessageRows alike{.pass_on = [&](std::uint32_t line, std::string_view why) { rows.pass_on(lines[line - 1], why); }};
    for (const std::uint32_t line : lines) alike.rows.push_back(rows.rows[line - 1]);
    std::optional<RecordFile> file;
    try {
      file.emplace(open_file({.rows = alike.table()}, layout.read), layout, plan.request, vocabulary);
    } catch (const Error& error) {
      for (const std::uint32_t line : lines) rows.pass_on(line, error.what());
      continue;
    }
    traits.has_fee |= file->traits().has_fee;
    traits.has_kind |= file->traits().has_kind;
    BadRows bad_rows(alike.pass_on);
    file->read(bad_rows, [&](const RecordBatch& batch) {
      *renumbered = batch;
      for (const std::uint8_t row : rows_in(batch)) {
        renumbered->line[row] = lines[batch.line[row] - 1];
        if (const auto why = RecordColumns::why_not_storable(batch, row, plan.shape.settlements))
          rows.pass_on(renumbered->line[row], *why);
      }
      visit(*renumbered);
      return true;
    });
  }
  return traits;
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
                  removes(i) ? "" : fed.rows.rows[i],
                  fed.changes[i] == tombstone}
        .pack(packed);
  }
  if (packed.empty()) return;
  const std::int64_t last = change.database().integer("SELECT max(number) FROM topic_records").value_or(0);
  change.database().execute("INSERT INTO topic_records VALUES ($1, $2, $3)",
                            {last + 1, fed.topic.source, Value(packed, Value::Type::blob)});
}

}  // namespace clearday
