#include <set>

#include "cli/commands.h"
#include "cli/output.h"
#include "close/swap_links.h"
#include "core/machine.h"
#include "formats/zip_writer.h"
#include "objects/objects.h"

namespace clearday::cli {
namespace {

Documents::Exported export_as_zip(Documents& documents, const Period& period, DocumentFormat format, const Path& path) {
  const Path parent = std::filesystem::absolute(path).parent_path();
  make_folders(parent);
  const ScratchFolder scratch(parent);
  const Documents::Exported exported = documents.export_all(period, format, scratch.path());
  ZipWriter zip(path);
  for (const Path& file : std::set<Path>(std::filesystem::directory_iterator(scratch.path()), {}))
    zip.add_file(file.filename(), file);
  if (exported.written == 0) throw Error(Code::not_due, "every document waits for a statement that is not issued yet");
  zip.finish();
  return exported;
}

Documents::Exported export_here(Documents& documents, const Period& period, DocumentFormat format, const Path& path) {
  return lower_case(path.string()).ends_with(".zip") ? export_as_zip(documents, period, format, path)
                                                     : documents.export_all(period, format, path);
}

Documents::Exported export_to_uri(Documents& documents, const Period& period, DocumentFormat format, std::string uri) {
  // Uploads mostly wait.
  constexpr unsigned senders = 16;
  const ScratchFolder scratch;
  Path out = scratch.path();
  if (const std::string address = uri.substr(0, uri.find('?')); lower_case(address).ends_with(".zip")) {
    out /= Path(address).filename();
    uri.erase(address.rfind('/'), address.size() - address.rfind('/'));
  }
  const std::unique_ptr<ObjectFolder> target = open_object_folder(uri);
  const Documents::Exported exported = export_here(documents, period, format, out);
  const std::vector<Path> files(std::filesystem::directory_iterator(scratch.path()), {});
  std::atomic<std::size_t> next = 0;
  run_workers(senders, [&](unsigned /*worker*/, const std::stop_token& stop) {
    for (std::size_t file = next++; file < files.size() && !stop.stop_requested(); file = next++)
      target->put(files[file].filename(), files[file]);
  });
  return exported;
}

Status run(const Invocation& given) {
  const DocumentFormat format =
      given
          .parsed("--format",
                  [](std::string_view text) { return parse_enum<DocumentFormat>(text, document_format_names); })
          .value_or(DocumentFormat::pdf);
  const Period period = given.period();
  Book book = given.open_book(Access::read);
  const std::string& folder = given.value("--out");
  Documents documents(book, swap_itemiser(book));
  documents.has_lines = !given.has("--no-lines");
  const auto [written, waiting] = is_uri(folder) ? export_to_uri(documents, period, format, folder)
                                                 : export_here(documents, period, format, folder);
  print_result(given.json(), Object().add("documents", written).add("waiting", waiting).add("folder", folder),
               fmt::format("Wrote {} to {}{}", counted(written, "document"), folder,
                           waiting > 0 ? fmt::format("\nWaiting: {} with an account whose statement is not issued yet",
                                                     counted(waiting, "owner"))
                                       : ""));
  if (waiting > 0 && given.caller() != nullptr)
    print_note(fmt::format("left out, as they wait for a statement: {}", counted(waiting, "owner")));
  return status_for(waiting > 0);
}

}  // namespace

Command statements_export_command() {
  return {"statements export", "Write a period's statements, one document for each owner",
          "--month 2026-03 --out statements",
          Options{{"--out", "DIR",
                   "The folder to write them to, or a .zip file; either may be a URI like s3://bucket/statements",
                   Option::Use::required},
                  {"--no-lines", "", "Only the totals", Option::Use::flag},
                  {"--format", "NAME", "pdf (the default), csv, json or txt"}} +
              period_options(),
          run};
}

}  // namespace clearday::cli
