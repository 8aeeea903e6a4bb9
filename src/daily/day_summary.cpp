#include "daily/day_summary.h"

#include <fmt/ranges.h>

#include <ranges>

#include "core/json.h"
#include "daily/item_file.h"
#include "daily/listing.h"
#include "daily/rematch.h"
#include "formats/csv_writer.h"

namespace clearday {
namespace {

Json to_json(const MoneySum& sum) { return {{"rows", sum.rows}, {"amount", to_string(sum.amount)}}; }

class Summariser {
 public:
  Summariser(Book& book, const RunState& state, Date day)
      : book_(book), state_(state), day_(Period::day(day)), summary_{day, state.run.number} {}

  std::vector<DaySummary::LegCounts> count_only() && {
    for (const RunLeg& leg : state_.run.legs) count(leg);
    return std::move(summary_.legs);
  }

  DaySummary run(Decisions decisions) && {
    json_ = {{"day", to_string(summary_.day)}, {"run", summary_.run}, {"legs", Json::object()}};
    for (const RunLeg& leg : state_.run.legs) count(leg);
    decisions == Decisions::counted ? count_decisions() : count_breaks_as_open();
    for (const DaySummary::LegCounts& leg : summary_.legs) {
      for (const auto& [kind, count] : leg.counts) json_["legs"][leg.name][kind] = count;
    }
    json_["open_breaks"] = summary_.open_breaks;
    json_["open_from_earlier_days"] = summary_.open_from_earlier_days;
    look_at_files();
    summary_.json = to_text(json_, 2) + '\n';
    return std::move(summary_);
  }

 private:
  void count(const RunLeg& leg) {
    DaySummary::LegCounts& counts = summary_.legs.emplace_back(leg.name);
    counts["matched"];
    for (const std::string_view kind :
         std::span(outcome_names).first(index_of(leg.match == Match::rows ? Outcome::ambiguous : Outcome::matched)))
      counts[kind];
    for (const std::string_view hold : std::span(hold_names).subspan(1)) counts[hold];
    if (const auto items = state_.days.find(summary_.day); items != state_.days.end()) {
      for (const auto& [of, count] : items->second.counts) {
        if (of.first == leg.name) (of.second == "failed_attempt" ? counts.failed_attempts : counts[of.second]) += count;
      }
    }
    for (const std::size_t side : {platform, counterparty}) account_for(leg, side, counts);
    json_["failed_attempts"][leg.name] = {{"rows", counts.failed_attempts},
                                          {"counterparty_lists_failures", leg.counterparty_lists_failures}};
  }

  /// Says what became of the rows of the day's files, whichever day their items count on.
  void account_for(const RunLeg& leg, std::size_t side, DaySummary::LegCounts& counts) {
    std::map<std::string, std::map<std::string, MoneySum>> outcomes;
    for (const DayState& day : state_.days | std::views::values) {
      for (const auto& [of, sum] : day.totals) {
        if (of.row_day == summary_.day && of.side == side && of.leg == leg.name) outcomes[of.currency][of.kind] += sum;
      }
    }
    for (const auto& [of, sum] : state_.in_no_item(leg.name, side, day_)) {
      const bool has_failed = side == platform && of.second == Standing::failed && !leg.counterparty_lists_failures;
      if (leg.match == Match::payouts) {
        outcomes[of.first]["in_a_batch_of_another_day"] += sum;
        continue;
      }
      outcomes[of.first][has_failed ? "failed_attempt" : "matched"] += sum;
      if (side == platform) (has_failed ? counts.failed_attempts : counts["matched"]) += sum.rows;
    }
    std::map<std::string, MoneySum> in;
    for (const auto& [of, sum] : state_.taken(leg.name, side, day_)) in[of.currency] += sum;
    for (const auto& [currency, by_kind] : outcomes) {
      Json& proof = json_["proof"][leg.name][currency][side_names[side]];
      proof["in"] = to_json(in[currency]);
      for (const auto& [kind, sum] : by_kind) proof["outcomes"][kind] = to_json(sum);
      counts.money[side][currency] = by_kind;
    }
  }

  void count_decisions() {
    Database& database = book_.database();
    database.query("SELECT leg, kind, state, count(*) FROM breaks WHERE day = $1 GROUP BY state, leg, kind",
                   {summary_.day}, [&](const ResultRow& row) {
                     const std::string_view state = row.text(2);
                     const auto leg = std::ranges::find(summary_.legs, row.text(0), &DaySummary::LegCounts::name);
                     if (state == "open") summary_.open_breaks += row.integer(3);
                     if (leg == summary_.legs.end() || state == "cleared" || state == "superseded") return;
                     if (row.text(1) != corrected_in_vain) (*leg)[row.text(1)] -= row.integer(3);
                     const std::string_view decision = state == "matched" ? "matched_by_hand" : state;
                     (*leg)[state == "open" ? row.text(1) : decision] += row.integer(3);
                   });
    summary_.open_from_earlier_days =
        database.integer("SELECT count(*) FROM breaks WHERE day < $1 AND state = 'open'", {summary_.day}).value_or(0);
  }

  void count_breaks_as_open() {
    for (const auto& [day, items] : state_.days) {
      for (const auto& [of, count] : items.counts) {
        if (day <= summary_.day && std::ranges::contains(break_outcome_names, of.second))
          (day < summary_.day ? summary_.open_from_earlier_days : summary_.open_breaks) += count;
      }
    }
  }

  bool is_held_up_by(const std::string& source) const {
    const auto items = state_.days.find(summary_.day);
    return items != state_.days.end() &&
           std::ranges::any_of(items->second.totals | std::views::keys, [&](const ItemClass& of) {
             return of.kind == "missing_file" && state_.run.leg(of.leg).sources[1 - of.side] == source;
           });
  }

  void look_at_files() {
    const std::int64_t link = summary_.run > 0 ? state_.run.link : latest_link;
    const Instant as_of = summary_.run == last_seq(book_.database(), "runs") ? book_.now() : state_.run.as_of;
    const Spec spec = book_spec(book_.database(), link);
    const FileList files(book_.database(), link);
    const Deliveries deliveries(book_, spec, files, link);
    for (std::size_t source = 0; source < spec.sources.size(); ++source) {
      const std::string& name = spec.sources[source].name;
      const auto note = [&](Date day, Arrival arrival) {
        summary_.files.emplace_back(name, day, arrival, deliveries.due(source, day), deliveries.is_dormant(source));
      };
      const Arrival own = deliveries.arrival(source, summary_.day, as_of);
      if (own == Arrival::missing || own == Arrival::awaited || deliveries.is_dormant(source)) {
        note(summary_.day, own);
      } else if (is_held_up_by(name)) {
        for (const Date day : std::set{summary_.day - 1, deliveries.file_day(source, summary_.day),
                                       deliveries.file_day(source, summary_.day + 1)}) {
          if (deliveries.arrival(source, day, as_of) == Arrival::missing) note(day, Arrival::missing);
        }
      }
      json_["sources"][name] = {{"rows", 0}, {"files", Json::array()}};
    }
    for (const StoredFile* file : files.live()) {
      if (file->day != summary_.day || !json_["sources"].contains(file->source)) continue;
      Json& source = json_["sources"][file->source];
      source["rows"] = source["rows"].get<std::uint64_t>() + file->rows();
      source["files"].push_back(
          {{"id", file->id}, {"file", file->origin}, {"format", file->format}, {"rows", file->rows()}});
      summary_.rows += file->rows();
    }
    json_["missing_files"] = Json::array();
    for (const FileWait& wait : summary_.files) {
      json_["missing_files"].push_back(
          {{"source", wait.source},
           {"day", to_string(wait.day)},
           {"state", wait.is_dormant ? "optional" : name_among(wait.arrival, arrival_names)},
           {"due", to_string(wait.due)}});
    }
  }

  Book& book_;
  const RunState& state_;
  Period day_;
  DaySummary summary_;
  Json json_;
};

}  // namespace

std::string FileWait::describe() const {
  if (is_dormant) return fmt::format("{} is optional and has had no file, so it is not compared", source);
  return fmt::format("the file of {} for {} {} {}", source, to_string(day),
                     arrival == Arrival::missing ? "is missing; it was due at" : "has not come; it is due at",
                     to_string(due));
}

std::int64_t& DaySummary::LegCounts::operator[](std::string_view kind) {
  const auto found = std::ranges::find(counts, kind, &std::pair<std::string, std::int64_t>::first);
  return found != counts.end() ? found->second : counts.emplace_back(kind, 0).second;
}

bool DaySummary::lacks_files() const { return std::ranges::contains(files, false, &FileWait::is_dormant); }

DaySummary summarise(Book& book, const RunState& state, Date day, Decisions decisions) {
  return Summariser(book, state, day).run(decisions);
}

std::vector<DaySummary::LegCounts> count_outcomes(Book& book, const RunState& state, Date day) {
  return Summariser(book, state, day).count_only();
}

void write_results(Book& book, const RunState& state, const DaySummary& summary, Decisions decisions,
                   const Path& folder, const Budget& budget) {
  const std::vector<ListColumn>& columns = decisions == Decisions::counted ? break_columns() : item_columns();
  Sorter lines(by_bytes, budget.sorter_bytes, budget.spill_folder);
  std::string line;
  const auto add = [&](const TextRow& cells) {
    line.clear();
    append_csv_row(line, columns, std::vector<std::string_view>(cells.begin(), cells.end()));
    lines.add(SortRank::of_text(line), {line});
  };
  if (decisions == Decisions::counted) {
    const Date today = Date::in_utc(book.now());
    for_each_break(book.database(), "day = $1 AND state = 'open'", {summary.day},
                   [&](const Break& one) { add(break_row(one, today)); });
  } else if (const auto items = state.days.find(summary.day);
             items != state.days.end() && !items->second.file.empty()) {
    for_each_item(book.files().path(items->second.file), [&](const Item& item) {
      if (item.is_a_break()) add(item_row(item));
    });
  }
  lines.finish();

  make_folders(folder);
  const File lock = File::lock_folder(folder);
  const StagedFile breaks_csv(folder / "breaks.csv");
  const StagedFile summary_json(folder / "summary.json");
  File out = File::create(breaks_csv.staging_path());
  std::string text = fmt::format("{}\n", fmt::join(columns | std::views::transform(&ListColumn::name), ","));
  for (SortedItems sorted(lines); !sorted.empty(); sorted.pop()) {
    text += sorted.front().bytes;
    if (text.size() > (1U << 20)) out.append(std::exchange(text, {}));
  }
  out.append(text);
  File::create(summary_json.staging_path()).append(summary.json);
  StagedFile::publish({&breaks_csv, &summary_json});
}

}  // namespace clearday
