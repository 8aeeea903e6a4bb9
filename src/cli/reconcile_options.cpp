#include "cli/reconcile_options.h"

#include "core/machine.h"

namespace clearday::cli {

Options reconcile_options() {
  using enum Option::Use;
  return Options{
             {"--platform", "FILE", "The platform's own records; repeat it for several files", repeated},
             {"--channel", "FILE", "The sales channel's records, joined on order_id", repeated},
             {"--provider", "FILE", "The payment provider's records, joined on txn_id", repeated},
             {"--bank", "FILE", "A bank statement, held against the provider's payouts", repeated},
             {"--spec", "FILE", "A TOML file of sources and legs"},
             {"--source", "NAME=FILE", "A file for one of the spec's sources, in place of those it lists", repeated}} +
         budget_options() + file_options();
}

Options budget_options() {
  return {{"--memory", "SIZE", "The most memory to use, like 4G (default: half of what there is)"},
          {"--threads", "N", "The most threads to use (default: one for each core)"},
          {"--temp-dir", "DIR",
           "Where to spill what does not fit in memory (default: beside the results, or in the book)"}};
}

Spec spec_from(const Invocation& given) {
  const ReadOptions defaults = given.read_options();
  Spec spec = given.has("--spec") ? read_spec(given.value("--spec"), defaults) : Spec{};
  std::map<std::string, std::vector<Path>> files;
  for (const std::string name : {"platform", "channel", "provider", "bank"}) {
    for (const std::string& file : given.all("--" + name)) files[name].emplace_back(file);
  }
  for (const std::string& assignment : given.all("--source")) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) throw Error(Code::bad_usage, "--source \"{}\" is not NAME=FILE", assignment);
    files[assignment.substr(0, equals)].emplace_back(assignment.substr(equals + 1));
  }
  for (auto& [name, paths] : files) {
    const std::size_t index = spec.source_index(name);
    if (index == spec.sources.size()) spec.sources.push_back({.name = name, .layout = {.read = defaults}});
    spec.sources[index].files = std::move(paths);
  }
  return spec;
}

unsigned threads_from(const Invocation& given) {
  const auto threads = given.parsed("--threads", [](std::string_view text) { return parse_integer(text, 1, 1024); });
  return threads ? static_cast<unsigned>(*threads) : usable_cores();
}

std::uint64_t memory_from(const Invocation& given) {
  return given.parsed("--memory", parse_byte_size).value_or(usable_memory_bytes() / 2);
}

Budget budget_from(const Invocation& given, const Path& folder) {
  Path spill_folder = std::filesystem::absolute(folder);
  while (!std::filesystem::exists(spill_folder)) spill_folder = spill_folder.parent_path();
  if (given.has("--temp-dir")) spill_folder = given.value("--temp-dir");
  if (!std::filesystem::is_directory(spill_folder))
    throw Error(Code::bad_usage, "{} is not a folder", spill_folder.string());

  Budget budget = Budget::within(memory_from(given), threads_from(given), spill_folder);
  budget.cluster = given.cluster;
  return budget;
}

}  // namespace clearday::cli
