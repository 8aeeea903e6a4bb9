// A type of correction. Each is one file in types/, and one line in `correction_types`.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "corrections/plan.h"
#include "formats/read_options.h"

namespace clearday {

struct CorrectionParameter {
  enum class Use : std::uint8_t { required, optional, flag };

  std::string_view name;
  std::string_view value_name;
  std::string_view help;
  /// Gives the one spelling in which it is stored and compared.
  Parsed<std::string> (*parse)(std::string_view text);
  Use use = Use::required;
};

struct CorrectionType {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  std::vector<CorrectionParameter> parameters;

  /// Gives the plan its entries and effects. Refuses if the correction cannot be made as the book stands.
  void (*plan)(Plan&) = nullptr;
  /// Makes the effects, once the entries are posted.
  void (*apply)(Plan&, Change&) = nullptr;
  /// Work that comes before the transaction, and changes no money.
  std::int64_t (*prepare)(Book&, const Correction&) = nullptr;
  std::string (*subject)(const Correction&) = nullptr;

  /// In the change that records the proposal.
  void (*on_proposal)(Change&, const Correction&) = nullptr;

  /// For a type that takes a file: reads it into `Correction::rows`.
  void (*read_file)(Book&, Correction&, const Path&, const ReadOptions&) = nullptr;
  /// With none, it has one batch.
  std::size_t (*batches)(Database&, const Correction&) = nullptr;

  /// An undo takes the entries back by itself. These two are for the effects.
  void (*plan_undo)(Plan&, const Correction& original) = nullptr;
  void (*apply_undo)(Plan&, Change&, const Correction& original) = nullptr;
  /// If it cannot be undone, what to do instead.
  std::string_view instead_of_undo;
};

std::span<const CorrectionType> correction_types();
/// Refuses an unknown name.
const CorrectionType& correction_type(std::string_view name);

CorrectionType adjust_type();
CorrectionType bulk_type();
CorrectionType move_type();
CorrectionType policy_type();
CorrectionType rebuild_type();
CorrectionType refund_type();
CorrectionType reopen_type();
CorrectionType replace_import_type();
CorrectionType resettle_type();
CorrectionType reverse_import_type();
CorrectionType reverse_night_type();
CorrectionType reverse_type();
CorrectionType undo_type();
CorrectionType write_off_type();

namespace parameter {

Parsed<std::string> as_text(std::string_view text);
Parsed<std::string> as_instant(std::string_view text);
Parsed<std::string> as_date(std::string_view text);
Parsed<std::string> as_count(std::string_view text);
Parsed<std::string> as_flag(std::string_view text);

/// `own`, and then those that every correction which posts has.
std::vector<CorrectionParameter> with_posting(std::vector<CorrectionParameter> own);

inline constexpr CorrectionParameter rate{"rate", "N", "The most entries to post in a second", as_count,
                                          CorrectionParameter::Use::optional};

}  // namespace parameter

/// Against the currency's adjustments account.
Entry adjustment(Plan& plan, const Account& account, Money amount);

/// The undo that is proposed or under way, if the correction has one.
std::optional<Correction> undo_in_hand(Database& database, const Correction& original);
bool has_begun_to_be_undone(Database& database, const Correction& original);

/// Whether the user has imported any input of swap since the night of a resettlement was priced.
bool has_changed_inputs(Database& database, const Correction& resettlement, std::string_view user);

/// Whether the book's policy lets it pass with no second person. `gross` is what it moves, by currency.
bool is_approved_by_policy(Database& database, const Correction& correction,
                           const std::map<std::string, Decimal>& gross);

}  // namespace clearday
