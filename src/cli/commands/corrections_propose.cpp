#include "cli/commands.h"
#include "cli/correction_report.h"
#include "cli/progress_line.h"
#include "corrections/corrections.h"
#include "corrections/type.h"

namespace clearday::cli {
namespace {

/// An undo names its correction without an option.
std::string option_name(const CorrectionParameter& parameter) {
  return fmt::format("{}{}", parameter.name == "correction" ? "" : "--", parameter.name);
}

Status run(const CorrectionType& type, const Invocation& given) {
  Request request{
      given.value("--id"), std::string(type.name), {}, given.value("--reason"), given.text("--ticket").value_or("")};
  for (const CorrectionParameter& parameter : type.parameters) {
    if (given.has(option_name(parameter)))
      request.parameters.emplace(parameter.name, given.value(option_name(parameter)));
  }
  if (given.has("--file")) request.file = given.value("--file");
  request.file_options = given.read_options();
  Book book = given.open_book(Access::write);
  const Correction correction = with_progress([&](Progress& progress) { return propose(book, request, progress); });
  print_correction(given, correction, Shown::preview);
  return status_for(correction.state() == CorrectionState::failed);
}

Command command_for(const CorrectionType& type) {
  using enum Option::Use;
  Options options = {{"--id", "ID", "Your name for this correction", required},
                     {"--reason", "TEXT", "Why; statements show it too", required},
                     {"--ticket", "TEXT", "Its number in your tracker"}};
  for (const CorrectionParameter& parameter : type.parameters) {
    constexpr std::array uses = {required, optional, flag};
    options.emplace_back(option_name(parameter), std::string(parameter.value_name), std::string(parameter.help),
                         uses[std::to_underlying(parameter.use)]);
  }
  if (type.read_file != nullptr)
    options =
        options + Options{{"--file", "FILE", "A CSV, xlsx, JSON Lines or Parquet file", required}} + file_options();
  return {fmt::format("corrections {}{}", type.name == "undo" ? "" : "propose ", type.name), std::string(type.summary),
          fmt::format("{} --id fix-1 --reason \"Charged twice\"", type.example), options + book_options(),
          [&type](const Invocation& given) { return run(type, given); }};
}

}  // namespace

std::vector<Command> corrections_propose_commands() {
  std::vector<Command> commands;
  for (const CorrectionType& type : correction_types()) commands.push_back(command_for(type));
  return commands;
}

}  // namespace clearday::cli
