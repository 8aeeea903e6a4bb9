// An undo gives each entry that the correction touched the version that it had before, with new entries.
#include "corrections/type.h"

namespace clearday {
namespace {

std::string subject_for(std::string_view original_id) { return fmt::format("correction {}", original_id); }

Correction original_of(Database& database, const Correction& undo) {
  return correction_named(database, undo.parameters.at("correction"));
}

/// An undo that stopped part of the way leaves the rest to the next.
std::size_t batches_taken_back(Database& database, const Correction& undo) {
  return static_cast<std::size_t>(
      database
          .integer("SELECT count(*) FROM corrections c JOIN correction_events e ON e.correction = c.seq "
                   "WHERE c.subject = $1 AND c.seq <> $2 AND e.first_entry IS NOT NULL",
                   {undo.subject, undo.number})
          .value_or(0));
}

std::size_t count_batches(Database& database, const Correction& undo) {
  return std::max(1UZ, original_of(database, undo).posted_batches().size() - batches_taken_back(database, undo));
}

std::pair<std::int64_t, std::int64_t> entries_of_batch(const Plan& plan) {
  std::pair<std::int64_t, std::int64_t> entries(1, 0);
  plan.database.query(
      "SELECT first_entry, last_entry FROM correction_events WHERE first_entry IS NOT NULL AND correction = "
      "(SELECT seq FROM corrections WHERE id = $1) ORDER BY seq LIMIT 1 OFFSET $2",
      {plan.value("correction"), batches_taken_back(plan.database, plan.correction) + plan.batch},
      [&](const ResultRow& row) { entries = {row.integer(0), row.integer(1)}; });
  return entries;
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
  Instant reversed_at;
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
    plan.supersede(touch.last, static_cast<const Entry&>(version), touch.reversed_at);
  }
  touches.clear();
}

void plan_first_batch(Plan& plan) {
  const Correction original = original_of(plan.database, plan.correction);
  refuse_unless_undoable(plan.database, plan.correction, original);
  // Dated at execution, the undo of a change of date would change nothing.
  if (original.parameter("to-time")) plan.date_as_original();
  if (original.digests.size() > 1)
    plan.effect(fmt::format("Takes back the {} of its {} that are in effect",
                            count_batches(plan.database, plan.correction),
                            counted(original.digests.size(), "batch", "batches")));
  if (const auto plan_effects = correction_type(original.type).plan_undo) plan_effects(plan, original);
}

void plan(Plan& plan) {
  if (plan.batch == 0) plan_first_batch(plan);
  const auto [first, last] = entries_of_batch(plan);
  if (const auto rate = plan.correction.parameter("rate");
      rate && plan.batch == 0 && 2 * std::stoll(*rate) <= last - first)
    throw Error(Code::bad_usage,
                "an undo posts the batches of its original, of {} entries, so --rate must be near that or more",
                grouped(static_cast<std::uint64_t>(last + 1 - first)));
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
      touches.emplace_back(entry.is_reversal() ? entry.follows : std::nullopt, entry.booked, latest);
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
    if (undo.state() == CorrectionState::proposed || undo.is_under_way()) found = std::move(undo);
  });
  return found;
}

bool has_begun_to_be_undone(Database& database, const Correction& original) {
  return batches_taken_back(database, {.subject = subject_for(original.id)}) > 0;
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
          .batches = count_batches,
          .instead_of_undo = "propose the correction again, under a new id"};
}

}  // namespace clearday
