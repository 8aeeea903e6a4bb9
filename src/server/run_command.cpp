#include "server/run_command.h"

#include <boost/algorithm/string/erase.hpp>

#include "cli/output.h"
#include "core/text.h"
#include "server/row_writers.h"

namespace clearday::server {
namespace {

/// What the command would say on standard error. Escaped, since a header holds only ASCII.
void add_note(Answer& answer, std::string_view note) {
  constexpr std::size_t most_notes = 20;
  std::string value;
  for (const char c : excerpt(note, 300))
    value +=
        c >= ' ' && c <= '~' && c != '%' ? std::string(1, c) : fmt::format("%{:02X}", static_cast<std::uint8_t>(c));
  if (answer.headers.size() < most_notes) answer.headers.emplace_back("Clearday-Note", value);
}

void run(const Route& route, const cli::Arguments& arguments, const cli::Caller& caller, Answer& answer,
         RowWriter* rows = nullptr) {
  cli::Capture::Targets targets{[&](std::string_view text) {
                                  route.kind == Route::Kind::document ? spool(answer, text) : void(answer.body += text);
                                },
                                [&](std::string_view note) {
                                  if (rows != nullptr) rows->notes.emplace_back(note);
                                  add_note(answer, note);
                                }};
  if (rows != nullptr) {
    targets.list = [&](const std::vector<ListColumn>& columns) -> TextRowSink {
      rows->start(columns);
      return [&](const TextRow& cells) { rows->add(cells); };
    };
  }
  const cli::Capture capture(targets);
  route.command.run(cli::Invocation(arguments, &caller));
}

void run_list(const Route& route, cli::Arguments& arguments, const cli::Caller& caller, Answer& answer) {
  const std::unique_ptr<RowWriter> rows = row_writer_for(route, arguments, answer);
  try {
    run(route, arguments, caller, answer, rows.get());
  } catch (const RowWriter::Full&) {  // NOLINT(bugprone-empty-catch): the rest is for the next page.
  }
  rows->finish();
}

void run_document(const Route& route, cli::Arguments& arguments, const cli::Caller& caller, Answer& answer) {
  std::string extension = route.extensions.front();
  if (route.extensions.size() > 1 && arguments.contains("--format")) {
    const std::vector<std::string_view> formats(route.extensions.begin(), route.extensions.end());
    extension = formats[parsed_or_refuse(parse_choice(arguments["--format"].front(), formats), "`format`",
                                         excerpt(arguments["--format"].front()))];
  }
  name_download(answer, route, extension);
  if (extension != "json") arguments.erase("--json");
  if (extension != "zip") {
    run(route, arguments, caller, answer);
    return;
  }
  const ScratchFolder scratch;
  arguments["--out"] = {scratch.path() / "all.zip"};
  run(route, arguments, caller, answer);
  answer.body.clear();
  answer.file = File::open_input(arguments["--out"].front());
}

}  // namespace

Answer run_command(const Route& route, cli::Arguments arguments, const cli::Caller& caller,
                   const ServerSettings& settings) {
  arguments["--json"] = {"true"};
  for (const std::string& flag : route.flags) arguments[flag] = {"true"};
  if (route.is_heavy) arguments["--memory"] = {std::to_string(Service::heavy_memory_bytes())};
  if (route.has_option("--timeout")) arguments["--timeout"] = {fmt::format("{}ns", settings.query_time.ns)};
  // A sender knows a file by its name, and not by where it lies here.
  const auto for_sender = [&](std::string text) {
    if (!route.upload.empty())
      boost::erase_all(text, Path(arguments.at(route.upload).front()).parent_path().string() + '/');
    return text;
  };
  Answer answer;
  try {
    if (route.kind == Route::Kind::object) run(route, arguments, caller, answer);
    if (route.kind == Route::Kind::list || route.kind == Route::Kind::table) run_list(route, arguments, caller, answer);
    if (route.kind == Route::Kind::document) run_document(route, arguments, caller, answer);
  } catch (const Error& error) {
    throw Error(error.code(), "{}", in_terms_of(route, for_sender(error.what())));
  }
  answer.body = for_sender(std::move(answer.body));
  return answer;
}

}  // namespace clearday::server
