// Binds the commands to CLI11, and turns errors and signals into exit statuses.
#include <CLI/CLI.hpp>
#include <deque>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "core/zone.h"
#include "parquet/sql_session.h"
#include "server/serve.h"

namespace clearday::cli {
namespace {

void add_option(CLI::App& app, const Option& option) {
  if (option.use == Option::Use::flag) {
    app.add_flag(option.name, option.help)->disable_flag_override();
    return;
  }
  CLI::Option* added = app.add_option(option.name, option.help)->type_name(option.value_name);
  if (option.use == Option::Use::required) added->required();
  if (option.use == Option::Use::repeated) added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (option.use == Option::Use::repeated && added->get_positional()) added->expected(1, -1)->allow_extra_args();
}

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version",
                          [] { return fmt::format("clearday {} (tzdata {})", CLEARDAY_VERSION, tzdata_version()); });
    app_.require_subcommand(1);
    // These may also come before the command's name.
    for (const Option& option : book_options() + json_option()) add_option(app_, option);
    for (const Command& command : commands_) {
      CLI::App* parent = &app_;
      std::string name = command.name;
      for (std::size_t space = name.find(' '); space != std::string::npos; space = name.find(' ')) {
        parent = &group(*parent, name.substr(0, space));
        name.erase(0, space + 1);
        const std::string member = name.substr(0, name.find(' '));
        if (parent->get_subcommand_no_throw(member) == nullptr && parent->get_footer().empty())
          parent->description(parent->get_description() + (parent->get_description().empty() ? "" : ", ") + member);
      }
      CLI::App* app = parent->add_subcommand(name, command.summary);
      app->footer(fmt::format("Example: clearday {} {}", command.name, command.example));
      for (const Option& option : command.options + json_option()) add_option(*app, option);
      bound_.emplace_back(app, &command);
    }
  }

  Status run(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return Status::done;
    } catch (const CLI::ParseError& error) {
      if (argc == 1) throw Error(Code::bad_usage, "name a command\n\n{}", app_.help());
      const std::vector<std::string> unknown = app_.remaining(true);
      throw Error(Code::bad_usage, "{}; see --help",
                  unknown.empty() ? error.what() : fmt::format("\"{}\" is not known here", unknown.front()));
    }
    // A command may also be a group, and comes before its members.
    const auto [app, command] =
        *std::ranges::find_last_if(bound_, [](const auto& bound) { return bound.first->parsed(); }).begin();
    Arguments given;
    for (const CLI::App* level : {&app_, app->get_parent(), app}) {
      for (const CLI::Option* option : level->get_options()) {
        if (option->count() > 0) given[option->get_name()] = option->results();
      }
    }
    return command->run(Invocation(std::move(given)));
  }

 private:
  static Options json_option() { return {{"--json", "", "Print JSON", Option::Use::flag}}; }

  static CLI::App& group(CLI::App& parent, const std::string& name) {
    CLI::App* found = parent.get_subcommand_no_throw(name);
    return found != nullptr ? *found : *parent.add_subcommand(name)->require_subcommand(1);
  }

  CLI::App app_{"Clearday closes the day: reconciliation, overnight swap and statements, on one ledger.", "clearday"};
  std::vector<Command> commands_ = server::with_server_commands(all_commands());
  std::vector<std::pair<CLI::App*, const Command*>> bound_;
};

Status run(std::span<const char* const> arguments) {
  const bool json = std::ranges::contains(arguments, std::string_view("--json"));
  try {
    if (arguments.size() == 3 && arguments[1] == sql_engine_argument) {
      parquet_module().serve_sql(std::stoull(arguments[2]));
      return Status::done;
    }
    // S3's client would otherwise ask the cloud's metadata address for keys. There is no other thread yet.
    setenv("AWS_EC2_METADATA_DISABLED", "true", 0);  // NOLINT(concurrency-mt-unsafe)
    clean_up_on_signals();
    if (const std::string folder = environment("CLEARDAY_TZDATA"); !folder.empty()) use_tzdata_in(folder);
    const Status status = Parser().run(static_cast<int>(arguments.size()), arguments.data());
    flush_output();
    return status;
  } catch (const Error& error) {
    print_error(error, json);
    return is_refusal(error.code()) ? Status::refused : Status::failed;
  } catch (const std::bad_alloc&) {
    print_error(Error(Code::storage, "the machine ran out of memory"), json);
  } catch (const std::exception& error) {
    print_error(Error(Code::internal, "{}", error.what()), json);
  }
  return Status::failed;
}

}  // namespace
}  // namespace clearday::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if an error cannot be printed.
  return static_cast<int>(clearday::cli::run({argv, static_cast<std::size_t>(argc)}));
}
