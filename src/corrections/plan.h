// Working out one batch of a correction. The preview and the execution run the same code, and only the sink differs.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "corrections/record.h"
#include "ledger/ledger.h"
#include "ledger/lineage.h"

namespace clearday {

/// As `--at`: each posting is booked where the entry that it answers is.
inline constexpr std::string_view at_original = "original";

/// Starts the ids of a correction's entries. Its number and theirs follow.
inline constexpr std::string_view correction_entry_prefix = "clearday:correction:";

class Plan {
 public:
  /// `is_dated` is false for one that is to be dated at execution.
  using Sink = std::function<void(Entry&&, Instant booked, bool is_dated)>;

  /// `change` is null for a preview.
  Plan(Book& book, Accounts& accounts, Change* change, const Correction& correction, std::size_t batch, Sink sink);

  Book& book;
  Database& database;
  Accounts& accounts;
  Change* const change;
  const Correction& correction;
  const std::size_t batch;
  /// The number that its first entry will have.
  const std::int64_t first_entry;
  /// What CorrectionType::prepare gave.
  std::optional<std::int64_t> prepared;

  /// One that the type requires.
  const std::string& value(std::string_view parameter) const {
    return correction.parameters.at(std::string(parameter));
  }

  /// Where no `--at` was given.
  void date_as_original() { as_original_ = !at_; }

  void refuse_if_future(Instant at) const;

  /// A new entry of the book's own.
  void add(Entry entry);
  /// A user's entry, which keeps its id and time.
  void add_as_given(Entry entry);
  void reverse(const StoredEntry& live);
  /// A new version, after reversing `last` if that is still in effect. As an original, it is booked at `place`.
  void supersede(const StoredEntry& last, Entry version, Instant place);

  /// What it does besides posting. Approval is bound to the text.
  void effect(std::string text);
  /// The same, with nothing shown.
  void bind(std::string_view text);
  /// For the preview only.
  void remark(std::string text) { effects_.push_back(std::move(text)); }
  const std::vector<std::string>& effects() const { return effects_; }

  /// An effect that follows from the plan itself. A preview never makes it.
  void once_posted(std::function<void(Change&)> work) { afterwards_.push_back(std::move(work)); }
  const std::vector<std::function<void(Change&)>>& afterwards() const { return afterwards_; }

  /// Once it is complete.
  std::string digest();

 private:
  void emit(Entry entry, bool is_dated);

  Sink sink_;
  PostingRules rules_;
  Instant now_;
  std::optional<Instant> at_;
  bool as_original_ = false;
  std::int64_t count_ = 0;
  std::string id_prefix_;
  std::vector<std::string> effects_;
  std::vector<std::function<void(Change&)>> afterwards_;
  std::string bytes_;
  Digest digest_;
};

/// The entry's version that is in effect. Refuses one that is reversed, or the book's own.
StoredEntry live_version(Database& database, std::string_view id);

/// Passes entries numbered from `first` to `last`, each with the last of its line.
using EntryAndLastVisitor = std::function<void(const StoredEntry& entry, const StoredEntry& last)>;
void for_each_with_last(Database& database, std::int64_t first, std::int64_t last, const EntryAndLastVisitor& visit);

}  // namespace clearday
