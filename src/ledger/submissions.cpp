#include "ledger/submissions.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <ranges>

#include "formats/tables/built_table.h"

namespace clearday {
namespace {

constexpr std::size_t most_problems_shown = 20;

/// Where a row came from. Its line is its position among these, from 1.
struct Origin {
  std::size_t submission = 0;
  const Submission::Row* row = nullptr;
  /// Its entry's position in the submission, from 1.
  std::size_t item = 0;
};

class SubmittedTable final : public BuiltTable {
 public:
  SubmittedTable(std::span<const Origin> origins, EntryFile kind, Instant now)
      : BuiltTable("request"), origins_(origins), is_of_transfers_(kind == EntryFile::transfers), now_(to_string(now)) {
    std::vector<std::string> header = {"id", "amount", "time", "kind", "reference", "description"};
    header.append_range(is_of_transfers_ ? std::vector<std::string>{"from", "to", "currency"}
                                         : std::vector<std::string>{"account"});
    RowBlock none;
    none.clear();
    start(std::move(header), {}, std::move(none));
  }

 private:
  bool add_rows(RowBlock& block) override {
    if (added_ == origins_.size()) return false;
    const Submission::Row& row = *origins_[added_].row;
    for (const std::string_view cell :
         {row.id, row.amount, row.time.empty() ? now_ : row.time, row.kind, row.reference, row.description})
      block.add_cell(cell);
    block.add_cell(is_of_transfers_ ? row.from : row.account);
    if (is_of_transfers_) {
      block.add_cell(row.to);
      block.add_cell(row.currency);
    }
    block.end_row(++added_);
    return true;
  }

  std::span<const Origin> origins_;
  bool is_of_transfers_;
  std::string now_;
  std::size_t added_ = 0;
};

/// A submission on its way into the ledger.
struct Draft {
  struct Place {
    std::size_t item = 0;
    bool has_time = false;
  };

  Submission& submission;
  std::vector<Entry> entries;
  std::vector<Place> places;
  /// By item.
  std::map<std::size_t, std::string> problems;

  bool refuse_for_problems(Code code) {
    if (problems.empty()) return false;
    std::string lines;
    for (const auto& [item, problem] : problems | std::views::take(most_problems_shown))
      lines += fmt::format("\nitems:{}: {}", item, problem);
    submission.refusal = Error(code, "{}, so nothing was posted{}", counted(problems.size(), "bad item"), lines);
    return true;
  }
};

/// Holds each submission against the balances that those before it leave, since the ledger sees only their net effect.
class FloorGuard {
 public:
  FloorGuard(Change& change, const Accounts& accounts, PostingRules& rules, std::span<const Draft> drafts)
      : accounts_(accounts), rules_(rules), now_(change.now()) {
    AccountSet floored(accounts);
    for (const Draft& draft : drafts) {
      for_each_leg(draft.entries, [&](const Account& account, const Entry&, Money amount) {
        if (amount < Money{} && accounts.terms_at(account, now_).floor) floored.add(account.number);
      });
    }
    if (floored.empty()) return;
    const ByAccount<Money> in_all = balances(change.database(), accounts, floored);
    const ByAccount<Money> so_far = balances(change.database(), accounts, floored, {now_ + nanosecond});
    for (const AccountNumber number : floored.numbers()) standings_[number] = {in_all[number], so_far[number]};
  }

  /// Refuses, or else counts them.
  void admit(std::span<const Entry> entries) {
    if (standings_.empty()) return;
    std::map<AccountNumber, std::array<Int128, 2>> nets;
    for_each_leg(entries, [&](const Account& account, const Entry& entry, Money amount) {
      if (!standings_.contains(account.number)) return;
      nets[account.number][0] += amount.minor_units;
      if (rules_.booking_time(entry) <= now_) nets[account.number][1] += amount.minor_units;
    });
    std::map<AccountNumber, Standing> after;
    for (const std::size_t view : {0UZ, 1UZ}) {
      Findings too_low;
      for (const auto& [number, net] : nets) {
        const Money before = standings_[number][view];
        after[number][view] = Money::from_wide(before.minor_units + net[view]);
        rules_.check_floor(accounts_[number], before, after[number][view], Floors::held, now_, too_low);
      }
      refuse_if_too_low(too_low, Floors::held);
    }
    for (const auto& [number, standing] : after) standings_[number] = standing;
  }

 private:
  /// With all entries, and without those that are booked in the future.
  using Standing = std::array<Money, 2>;

  template <class Visit>
  void for_each_leg(std::span<const Entry> entries, Visit visit) const {
    for (const Entry& entry : entries) {
      for (const EntryLeg& leg : entry.legs) {
        for (const Account* account = &accounts_[leg.account]; account != nullptr; account = account->control)
          visit(*account, entry, leg.amount);
      }
    }
  }

  const Accounts& accounts_;
  PostingRules& rules_;
  Instant now_;
  boost::unordered_flat_map<AccountNumber, Standing> standings_;
};

class GroupPoster {
 public:
  GroupPoster(Change& change, const Accounts& accounts, LedgerScratch& scratch,
              std::span<Submission* const> submissions)
      : change_(change), accounts_(accounts), ledger_(change, accounts, Floors::held, &scratch) {
    for (Submission* submission : submissions) {
      submission->added = submission->unchanged = 0;
      submission->refusal.reset();
      drafts_.emplace_back(*submission);
    }
  }

  void run(const Path& spill_folder) {
    for (const EntryFile kind : {EntryFile::transfers, EntryFile::entries}) read(kind, spill_folder);
    look_for_ids();
    FloorGuard floors(change_, accounts_, ledger_.rules(), drafts_);
    std::vector<Entry> admitted;
    for (Draft& draft : drafts_) {
      if (draft.refuse_for_problems(Code::bad_rows)) continue;
      take_out_repeats(draft);
      if (draft.refuse_for_problems(Code::conflict)) continue;
      try {
        floors.admit(draft.entries);
      } catch (const Error& error) {
        draft.submission.refusal = error;
        continue;
      }
      draft.submission.added = draft.entries.size();
      admitted.append_range(draft.entries | std::views::as_rvalue);
    }
    ledger_.post_new(admitted);
    ledger_.finish();
  }

 private:
  void read(EntryFile kind, const Path& spill_folder) {
    std::vector<Origin> origins;
    for (std::size_t index = 0; index < drafts_.size(); ++index) {
      if (drafts_[index].submission.kind != kind) continue;
      std::size_t item = 0;
      for (const Submission::Row& row : drafts_[index].submission.rows) {
        if (item == 0 || row.id != origins.back().row->id) ++item;
        origins.emplace_back(index, &row, item);
      }
    }
    if (origins.empty()) return;
    const auto rows = [&](const TableRequest&) {
      return std::make_unique<SubmittedTable>(origins, kind, change_.now());
    };
    InputTable table({.rows = rows}, {}, columns_of(kind), [&](std::uint32_t line, std::string_view problem) {
      const Origin& origin = origins.at(line - 1);
      drafts_[origin.submission].problems.try_emplace(origin.item, problem);
    });
    const EntrySource fill = read_entry_file(kind, table, accounts_, ledger_.rules(), spill_folder);
    EntryBatch batch;
    for (fill(batch); batch.size > 0; fill(batch)) {
      for (std::size_t i = 0; i < batch.size; ++i) {
        const Origin& origin = origins.at(batch.lines[i] - 1);
        drafts_[origin.submission].entries.push_back(std::move(batch.entries[i]));
        drafts_[origin.submission].places.emplace_back(origin.item, !origin.row->time.empty());
      }
      batch.size = 0;
    }
  }

  void look_for_ids() {
    std::vector<Value> ids;
    for (const Draft& draft : drafts_) ids.append_range(draft.entries | std::views::transform(&Entry::id));
    change_.database().query_among("SELECT id, time FROM entries WHERE id", {}, ids,
                                   [&](const ResultRow& row) { known_times_.emplace(row.text(0), row.instant(1)); });
  }

  /// Leaves the entries that are new. The others are counted, or are problems.
  void take_out_repeats(Draft& draft) {
    if (known_times_.empty()) return;
    std::vector<Entry> fresh;
    std::vector<Entry> repeats;
    std::vector<std::size_t> items;
    for (auto [entry, place] : std::views::zip(draft.entries, draft.places)) {
      const auto known = known_times_.find(entry.id);
      if (known == known_times_.end()) {
        fresh.push_back(std::move(entry));
        continue;
      }
      if (!place.has_time) entry.time = known->second;
      repeats.push_back(std::move(entry));
      items.push_back(place.item);
    }
    draft.entries = std::move(fresh);
    draft.submission.unchanged = repeats.size();
    const std::vector<Appended> outcomes = ledger_.post(repeats);
    for (const auto [entry, item, outcome] : std::views::zip(repeats, items, outcomes)) {
      if (!outcome.conflict.empty())
        draft.problems[item] = describe_conflict(draft.submission.kind, entry, outcome, accounts_, "use a new id");
    }
  }

  Change& change_;
  const Accounts& accounts_;
  LedgerWriter ledger_;
  std::vector<Draft> drafts_;
  boost::unordered_flat_map<std::string, Instant> known_times_;
};

}  // namespace

void SubmissionWriter::post(Change& change, std::span<Submission* const> submissions) {
  GroupPoster(change, accounts_, scratch_, submissions).run(book_.home());
}

}  // namespace clearday
