// An undo gives each entry that the correction touched the version that it had before, with new entries.
#include "corrections/type.h"

namespace clearday {
namespace {

std::string subject_for(std::string_view original_id) { return fmt::format("correction {}", original_id); }

Correction original_of(Database& database, const Correction& undo) {
  return correction_named(database, undo.parameters.at("correction"));
}

void refuse_unless_undoable(Database& database, const Correction& undo, const Correction& original) {
  const std::string id = excerpt(original.id);
  if (const std::string_view instead = correction_type(original.type).instead_of_undo; !instead.empty())
    throw Error(Code::bad_usage, "{} cannot be undone: {}", id, instead);
  if (original.state() == CorrectionState::undone) throw Error(Code::stale, "{} is already undone", id);
  if (original.posted_batches().empty())
    throw Error(Code::stale, "{} is {} and has changed nothing, so there is nothing to undo", id,
                original.state_name());
  if (const std::optional<Correction> other = undo_in_hand(database, original); other && other->number != undo.number)
    throw Error(Code::stale, "{} already has the undo {}, which is {}", id, excerpt(other->id), other->state_name());
  if (original.subject.empty()) return;
  // By when they were carried out, which need not be the order in which they were proposed.
  const auto done_at = [&](const Correction& one) {
    return database.integer("SELECT max(seq) FROM correction_events WHERE correction = $1 AND state = 'done'",
                            {one.number});
  };
  for_each_correction(database, "subject = $1", {original.subject}, [&](const Correction& other) {
    if (other.state() == CorrectionState::done && done_at(other) > done_at(original))
      throw Error(Code::stale, "only the latest correction of {} can be undone; undo {} first", original.subject,
                  excerpt(other.id));
  });
}

/// What the correction did to one entry's line.
struct Touch {
  /// The version that it reversed, if it did.
  std::optional<std::int64_t> earlier;
  StoredEntry last;
};

void take_back(Plan& plan, std::vector<Touch>& touches) {
  std::vector<Value> keys;
  for (const Touch& touch : touches) {
    if (touch.earlier) keys.emplace_back(touch.earlier);
  }
  std::map<std::int64_t, StoredEntry> versions;
  for_each_entry_with(plan.database, "seq", keys,
                      [&](const StoredEntry& entry) { versions.emplace(entry.seq, entry); });
  for (const Touch& touch : touches) {
    if (!touch.earlier) {
      plan.reverse(touch.last);
      continue;
    }
    const StoredEntry& version = versions.at(*touch.earlier);
    plan.supersede(touch.last, static_cast<const Entry&>(version), version.booked);
  }
  touches.clear();
}

void plan(Plan& plan) {
  const Correction original = original_of(plan.database, plan.correction);
  if (plan.batch == 0) refuse_unless_undoable(plan.database, plan.correction, original);
  // Dated at execution, the undo of a change of date would change nothing.
  if (original.parameter("to-time")) plan.date_as_original();
  const auto batches = original.posted_batches();
  if (plan.batch == 0 && original.digests.size() > 1)
    plan.effect(fmt::format("Takes back the {} of its {} that were posted", batches.size(),
                            counted(original.digests.size(), "batch", "batches")));
  if (const auto plan_effects = correction_type(original.type).plan_undo) plan_effects(plan, original);

  const auto [first, last] = batches.at(plan.batch);
  std::vector<Touch> touches;
  // A reversal and its new version are neighbours, and only the second says what the correction left.
  const auto finish_touch = [&](const StoredEntry& left) {
    const StoredEntry& now = touches.back().last;
    if (left.is_reversal() ? !now.is_reversal() : now.is_reversal() || !same_content(left, now))
      throw Error(Code::stale, "{} has been corrected since, by {}; undo that first", excerpt(left.id),
                  excerpt(now.id));
    if (touches.size() >= 16'384) take_back(plan, touches);
  };
  std::optional<StoredEntry> before;
  for_each_with_last(plan.database, first, last, [&](const StoredEntry& entry, const StoredEntry& latest) {
    if (!before || entry.follows != before->seq) {
      if (before) finish_touch(*before);
      touches.emplace_back(entry.is_reversal() ? entry.follows : std::nullopt, latest);
    }
    before = entry;
  });
  if (before) finish_touch(*before);
  take_back(plan, touches);
}

void apply(Plan& plan, Change& change) {
  if (plan.batch + 1 < plan.correction.digests.size()) return;
  Correction original = original_of(plan.database, plan.correction);
  if (const auto apply_effects = correction_type(original.type).apply_undo) apply_effects(plan, change, original);
  add_event(change, original, {.state = CorrectionState::undone, .note = "by " + plan.correction.id});
}

}  // namespace

std::optional<Correction> undo_in_hand(Database& database, const Correction& original) {
  std::optional<Correction> found;
  for_each_correction(database, "subject = $1", {subject_for(original.id)}, [&](Correction& undo) {
    if (undo.state() == CorrectionState::proposed || undo.is_under_way() || !undo.posted_batches().empty())
      found = std::move(undo);
  });
  return found;
}

CorrectionType undo_type() {
  return {.name = "undo",
          .summary = "Propose to take a correction back, leaving all that happened since",
          .example = "fees-1",
          .parameters = parameter::with_posting(
              {{"correction", "ID", "The correction to undo", parameter::as_text}, parameter::rate}),
          .plan = plan,
          .apply = apply,
          .subject = [](const Correction& undo) { return subject_for(undo.parameters.at("correction")); },
          .batches =
              [](Database& database, const Correction& undo) {
                return std::max(1UZ, original_of(database, undo).posted_batches().size());
              },
          .instead_of_undo = "propose the correction again, under a new id"};
}

}  // namespace clearday
