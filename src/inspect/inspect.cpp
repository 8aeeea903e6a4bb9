#include "inspect/inspect.h"

#include "core/machine.h"
#include "formats/catalogue.h"
#include "inspect/proposal.h"

namespace clearday {
namespace {

/// Opens a file any number of times. A pipe is kept in a temporary file for that.
class Reopener {
 public:
  explicit Reopener(const Path& path) : name_(path.string()), path_(path) {
    if (Input input = open_input(path); input.file.empty()) {
      copy_ = std::move(input).into_file();
      path_ = copy_->path_while_open();
    }
  }

  OpenedFile operator()(const ReadOptions& options) const {
    Input input = open_input(path_);
    input.name = name_;
    return open_file(std::move(input), options);
  }

 private:
  std::string name_;
  Path path_;
  std::optional<File> copy_;
};

/// One thread's share of a file.
struct Share {
  std::uint64_t rows = 0;
  std::vector<std::optional<Inspection::Totals>> totals = std::vector<std::optional<Inspection::Totals>>(Labels::most);
  /// With the labels of their currency and status, whose texts cannot be read until every thread is done.
  std::vector<std::tuple<Inspection::Record, Label, Label>> first_rows;

  void add(const RecordBatch& batch) {
    rows += batch.size;
    for (std::size_t i = 0; i < batch.size; ++i) {
      std::optional<Inspection::Totals>& sums = totals[batch.currency[i]];
      if (!sums) sums.emplace();
      (batch.amount[i].units < 0 ? sums->debits : sums->credits) += abs(batch.amount[i]);
    }
    for (std::size_t i = 0; i < batch.size && first_rows.size() < Inspection::most_rows_shown; ++i) {
      const std::string_view key = batch.texts[0][i].empty() ? batch.texts[1][i] : batch.texts[0][i];
      first_rows.emplace_back(Inspection::Record{.line = batch.line[i],
                                                 .key = std::string(key),
                                                 .kind = batch.kind[i],
                                                 .amount = batch.amount[i],
                                                 .fee = batch.has_fee[i] ? std::optional(batch.fee[i]) : std::nullopt,
                                                 .time = batch.time[i],
                                                 .batch = std::string(batch.texts[2][i])},
                              batch.currency[i], batch.status[i]);
    }
  }
};

void combine(std::vector<Share> shares, const Vocabulary& vocabulary, Inspection& result) {
  const std::vector<std::string>& codes = vocabulary.currencies.texts();
  for (Share& share : shares) {
    result.rows += share.rows;
    for (std::size_t label = 0; label < codes.size(); ++label) {
      const std::optional<Inspection::Totals>& sums = share.totals[label];
      if (!sums) continue;
      Inspection::Totals& totals = result.totals[codes[label].empty() ? "none" : codes[label]];
      totals = {totals.credits + sums->credits, totals.debits + sums->debits};
    }
    for (auto& [record, currency, status] : share.first_rows) {
      record.currency = codes[currency];
      record.status = vocabulary.statuses.texts()[status];
      result.first_rows.push_back(std::move(record));
    }
  }
  for (auto& [code, totals] : result.totals) {
    const Decimal zero{0, std::max(totals.credits.scale, totals.debits.scale)};
    totals = {totals.credits + zero, totals.debits + zero};
  }
  std::ranges::stable_sort(result.first_rows, {}, &Inspection::Record::line);
  result.first_rows.resize(std::min(result.first_rows.size(), Inspection::most_rows_shown));
}

void read_records(OpenedFile opened, const SourceLayout& layout, unsigned threads, Inspection& result) {
  Vocabulary vocabulary;
  RecordFile file(std::move(opened), layout, {{"txn_id", "order_id", "batch"}, {"txn_id", "order_id", "batch"}},
                  vocabulary);
  BadRows bad_rows;
  std::vector<Share> shares(threads);
  run_workers(threads, [&](unsigned worker, const std::stop_token& stop) {
    file.read(bad_rows, [&](const RecordBatch& batch) {
      shares[worker].add(batch);
      return !stop.stop_requested();
    });
  });
  bad_rows.refuse_if_any();

  combine(std::move(shares), vocabulary, result);
  result.rows -= file.further_parts();
  result.controls = file.controls();
  if (file.traits().used_fallback_zone)
    result.controls.note("The times have no offset and are shown as if in UTC; reconcile needs their zone (--zone)");
  if (result.controls.lacks_trailer)
    result.controls.note("It ends without its closing totals, so reconcile refuses it as cut short");
}

}  // namespace

Inspection inspect(const Path& path, SourceLayout layout, bool is_from_a_spec, unsigned threads) {
  layout.fallback_zone = Zone::named("UTC");
  const Reopener open(path);
  OpenedFile opened = open(layout.read);
  Inspection result{.format = std::string(opened.format->name)};
  if (is_from_a_spec || opened.format->open_decoder != nullptr) {
    read_records(std::move(opened), layout, threads, result);
    return result;
  }

  const std::unique_ptr<Table> table = std::move(opened).into_table(
      {.options = layout.read, .needed = common_column_names(), .wants_every_column = true});
  const Proposal proposal = propose_spec(*table, layout, path.string());
  result.proposed_spec = proposal.toml;
  if (proposal.is_complete) {
    read_records(open(layout.read), proposal.layout, threads, result);
    return result;
  }
  for (RowBlock block; table->next(block);) result.rows += block.rows().size();
  if (result.rows == 0 || table->header().size() < 2 || !std::ranges::all_of(table->header(), is_utf8)) {
    throw Error(Code::bad_file,
                "{} is of no format that is known, and is not a table in UTF-8; set format (--format), separator "
                "(--separator) or encoding (--encoding)",
                table->name());
  }
  return result;
}

}  // namespace clearday
