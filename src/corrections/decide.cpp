// What people decide about a correction once it is proposed.
#include "corrections/effect.h"
#include "corrections/execute.h"

namespace clearday {
namespace {

using enum CorrectionState;

[[noreturn]] void refuse_in_state(const Correction& correction, std::string_view verb) {
  throw Error(Code::conflict, "{} is {}, so it cannot be {}", excerpt(correction.id), correction.state_name(), verb);
}

void refuse_own(Database& database, const Correction& correction, const std::string& user) {
  // The chain also names whoever had verify propose it.
  if (provenance_of(database, "corrections", correction.number).actor == user)
    throw Error(Code::forbidden, "{} proposed {}, so someone else must approve it", user, excerpt(correction.id));
  if (correction.proposer() == by_verify && correction.type == "resettle" && correction.state() == proposed &&
      has_changed_inputs(database, correction, user))
    throw Error(Code::forbidden, "{} imported input that {} would act on, so someone else must approve it", user,
                excerpt(correction.id));
}

Correction stop(Book& book, std::string_view id, CorrectionState state, std::string_view note) {
  const bool is_own = state == withdrawn;
  Change change = book.change(fmt::format("corrections {} {}", is_own ? "withdraw" : "reject", excerpt(id, 200)),
                              is_own ? Role::operator_role : Role::approver);
  Correction correction = correction_named(change.database(), id);
  if (is_own && correction.proposer() != change.provenance().actor)
    throw Error(Code::forbidden, "only {} can withdraw {}; an approver can reject it", correction.proposer(),
                excerpt(id));
  if (correction.state() == state) return correction;
  if (correction.state() != proposed && !correction.is_under_way())
    refuse_in_state(correction, name_among(state, correction_state_names));
  add_event(change, correction, {.state = state, .note = std::string(note)});
  change.commit();
  return correction;
}

}  // namespace

Correction approve(Book& book, std::string_view id, Execution execution, Progress& progress) {
  const std::string user = book.user(Role::approver);
  Correction correction = correction_named(book.database(), id);
  refuse_own(book.database(), correction, user);
  if (correction.state() == proposed) {
    approve_and_execute(book, correction, Role::approver, execution, progress,
                        [](Change& change) { return change.provenance().actor; });
  } else if (execution == Execution::here && correction.is_under_way()) {
    execute_here(book, correction, progress);
  }
  if (correction.state() == rejected || correction.state() == withdrawn) refuse_in_state(correction, "approved");
  return correction;
}

Correction reject(Book& book, std::string_view id, std::string_view note) { return stop(book, id, rejected, note); }
Correction withdraw(Book& book, std::string_view id, std::string_view note) { return stop(book, id, withdrawn, note); }

Correction pause(Book& book, std::string_view id) {
  Change change = book.change("corrections pause " + excerpt(id, 200));
  Correction correction = correction_named(change.database(), id);
  if (!correction.is_under_way()) refuse_in_state(correction, "paused");
  if (correction.state() != paused) add_event(change, correction, {.state = paused});
  change.commit();
  return correction;
}

Correction resume(Book& book, std::string_view id, Execution execution, Progress& progress) {
  Change change = book.change("corrections resume " + excerpt(id, 200));
  Correction correction = correction_named(change.database(), id);
  if (correction.state() == done) return correction;
  const bool has_begun = !correction.posted_batches().empty();
  if (!correction.is_under_way() && (correction.state() != failed || !has_begun))
    refuse_in_state(correction, "resumed");
  if (const std::optional<Correction> undo = undo_in_hand(change.database(), correction))
    throw Error(Code::conflict, "{} is to be undone by {}; reject that first", excerpt(id), excerpt(undo->id));
  if (has_begun_to_be_undone(change.database(), correction))
    throw Error(Code::conflict, "{} is partly undone; propose to undo the rest", excerpt(id));
  if (correction.type == "undo" && correction.state() == failed)
    throw Error(Code::conflict, "{} has failed; propose a new undo, which takes the rest", excerpt(id));
  if (correction.state() == paused || correction.state() == failed)
    add_event(change, correction, {.state = running, .note = "resumed"});
  queue_execution(change, correction);
  change.commit();
  if (execution == Execution::here) execute_here(book, correction, progress);
  return correction;
}

std::string review(Book& book, Correction& correction) {
  if (correction.is_under_way()) {
    const std::optional<std::string> earlier = earlier_on_its_accounts(book.database(), correction);
    return earlier
               ? fmt::format("It waits for {}, which was approved earlier and shares an account.", excerpt(*earlier))
               : "";
  }
  if (correction.state() != proposed) return "";
  try {
    Forecast now = forecast(book, correction);
    if (now.digests != correction.digests) refuse_as_stale(correction);
    correction.preview = std::move(now.preview);
    return "";
  } catch (const Error& error) {
    if (!is_refusal(error.code())) throw;
    return fmt::format("It cannot be approved now: {}", error.what());
  }
}

}  // namespace clearday
