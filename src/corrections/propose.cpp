#include <fmt/ranges.h>

#include "corrections/effect.h"
#include "corrections/execute.h"

namespace clearday {
namespace {

/// With each parameter in its stored spelling, and any file read.
Correction drafted(Book& book, const Request& request) {
  const CorrectionType& type = correction_type(request.type);
  Correction draft{
      .id = request.id, .type = std::string(type.name), .reason = request.reason, .ticket = request.ticket};
  parsed_or_refuse(parameter::as_text(request.reason), "--reason", excerpt(request.reason));
  for (const CorrectionParameter& parameter : type.parameters) {
    const auto given = request.parameters.find(parameter.name);
    if (given != request.parameters.end()) {
      draft.parameters.emplace(parameter.name,
                               parsed_or_refuse(parameter.parse(given->second), fmt::format("--{}", parameter.name),
                                                excerpt(given->second)));
    } else if (parameter.use == CorrectionParameter::Use::required) {
      throw Error(Code::bad_usage, "{} needs --{}", type.name, parameter.name);
    }
  }
  if (type.subject != nullptr) draft.subject = type.subject(draft);
  if (type.read_file == nullptr) return draft;

  if (!request.file) throw Error(Code::bad_usage, "{} needs --file", type.name);
  const Transaction snapshot = book.snapshot();
  type.read_file(book, draft, *request.file, request.file_options);
  Digest content;
  for (const std::string& batch : draft.rows) content.add(batch);
  draft.parameters["file"] = std::move(content).hex();
  return draft;
}

void refuse_if_different(const Correction& stored, const Correction& draft) {
  const auto refuse = [&](std::string_view field) {
    throw Error(Code::conflict, "correction {} was proposed with another {}; use a new id", excerpt(stored.id), field);
  };
  if (stored.type != draft.type) refuse("type");
  for (const Correction* one : {&stored, &draft}) {
    for (const auto& [name, value] : one->parameters) {
      if (stored.parameter(name) != draft.parameter(name)) refuse(name);
    }
  }
  if (stored.reason != draft.reason) refuse("reason");
  if (stored.ticket != draft.ticket) refuse("ticket");
}

void refuse_without_users(Book& book) {
  if (book.user(Role::operator_role).empty())
    throw Error(Code::forbidden,
                "a correction takes two people, and the book has no users; add them with clearday users add");
}

/// False if the book has one with its id, which `draft` then becomes.
bool record(Book& book, Correction& draft, Forecast effect, std::string_view proposer) {
  Change change = book.change(fmt::format("corrections propose {} {}", draft.type, excerpt(draft.id, 200)));
  if (std::optional<Correction> stored = find_correction(change.database(), draft.id)) {
    refuse_if_different(*stored, draft);
    draft = *std::move(stored);
    return false;
  }
  if (draft.type == "undo") {
    const Correction original = correction_named(change.database(), draft.parameters.at("correction"));
    if (undo_in_hand(change.database(), original) ||
        correction_type(draft.type).batches(change.database(), draft) != effect.digests.size())
      throw Error(Code::stale, "{} has changed meanwhile; propose this again", excerpt(original.id));
  }
  draft.preview = std::move(effect.preview);
  draft.digests = std::move(effect.digests);
  draft.accounts = std::move(effect.accounts);
  record_correction(change, draft);
  add_event(change, draft, {.actor = std::string(proposer)});
  if (const auto note = correction_type(draft.type).on_proposal) note(change, draft);
  change.commit();
  return true;
}

/// So that the undo covers exactly what was posted.
void stop_what_is_undone(Book& book, const Correction& undo) {
  const Correction original = correction_named(book.database(), undo.parameters.at("correction"));
  if (!original.is_under_way()) return;
  // A proposal that is refused must stop nothing.
  forecast(book, undo);
  pause(book, original.id);
}

}  // namespace

Correction propose(Book& book, const Request& request, Progress& progress) {
  refuse_without_users(book);
  parsed_or_refuse(parameter::as_text(request.id), "--id", excerpt(request.id));
  progress.begin("Working out the effect", 0);
  Correction correction = drafted(book, request);
  std::optional<Correction> stored = find_correction(book.database(), request.id);
  std::optional<std::map<std::string, Decimal>> gross;
  if (stored) {
    refuse_if_different(*stored, correction);
    correction = *std::move(stored);
  } else {
    if (correction.type == "undo") stop_what_is_undone(book, correction);
    Forecast effect = forecast(book, correction);
    gross = effect.gross;
    record(book, correction, std::move(effect), request.proposer);
  }

  // A first look needs no amounts.
  if (correction.state() == CorrectionState::proposed && is_approved_by_policy(book.database(), correction, {})) {
    const std::map<std::string, Decimal> moved = gross ? *gross : forecast(book, correction).gross;
    if (is_approved_by_policy(book.database(), correction, moved)) {
      approve_and_execute(book, correction, Role::operator_role, Execution::here, progress, [&](Change& change) {
        return is_approved_by_policy(change.database(), correction, moved) ? std::optional(std::string(by_policy))
                                                                           : std::nullopt;
      });
    }
  } else if (const CorrectionEvent* approval = correction.first_event(CorrectionState::approved);
             approval != nullptr && approval->actor == by_policy) {
    execute_here(book, correction, progress);
  }
  return correction;
}

std::optional<std::string> propose_once(Book& book, Request request) {
  refuse_without_users(book);
  // The approver sees any balance that this takes below zero.
  request.parameters["allow-negative"] = "yes";
  Correction correction = drafted(book, request);
  std::optional<Forecast> effect;
  try {
    effect = forecast(book, correction);
  } catch (const Error& error) {
    if (!is_refusal(error.code())) throw;
    return std::nullopt;
  }

  // The same fault is a new finding only after a fix for it was carried out.
  std::size_t carried_out = 0;
  bool is_in_hand = false;
  for_each_correction(book.database(), "type = $1 AND subject = $2", {correction.type, correction.subject},
                      [&](const Correction& other) {
                        if (other.digests != effect->digests) return;
                        carried_out += other.state() == CorrectionState::done ? 1U : 0U;
                        is_in_hand = is_in_hand || other.state() == CorrectionState::proposed || other.is_under_way();
                      });
  if (is_in_hand) return std::nullopt;
  correction.id = fmt::format("verify-{}-{}", correction.type,
                              digest_of(fmt::format("{} {}", effect->digests, carried_out)).substr(0, 8));
  return record(book, correction, *std::move(effect), by_verify) ? std::optional(correction.id) : std::nullopt;
}

}  // namespace clearday
