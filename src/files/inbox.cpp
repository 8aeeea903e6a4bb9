// A watched folder: INBOX/SOURCE/FILE, with the day in the file's name or in that of a folder between.
#include <chrono>

#include "core/time_text.h"
#include "files/files.h"

namespace clearday {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 7> unfinished_suffixes = {".tmp",      ".temp",       ".part",      ".partial",
                                                                 ".filepart", ".crdownload", ".reason.txt"};
constexpr std::array<std::string_view, 2> own_folders = {"taken", "rejected"};

struct Candidate {
  Path path;
  /// Null if no source has the name of its folder.
  const Source* source;
  /// Empty once it is complete.
  std::string waits_for;
};

std::string why_not_ready(const fs::directory_entry& entry, const Source* source, Duration quiet) {
  if (source == nullptr) return "it is not in the folder of one of the book's sources";
  if (const std::string& suffix = source->delivery.ready_suffix; !suffix.empty())
    return fs::exists(Path(entry.path()).concat(suffix)) ? "" : fmt::format("its {} file has not come", suffix);
  std::error_code gone;
  // The age of a file is a matter for the file system's clock, whatever the book takes as the present.
  if (fs::file_time_type::clock::now() - entry.last_write_time(gone) < std::chrono::nanoseconds(quiet.ns))
    return "it changed a moment ago";
  try {
    return File::open_input(entry.path()).has_a_writer() ? "a process has it open for writing" : "";
  } catch (const Error& error) {
    return error.what();
  }
}

std::vector<Candidate> candidates_in(Database& database, const Spec& spec, const Path& inbox) {
  const Duration quiet = inbox_quiet_setting.duration(database);
  std::vector<Candidate> candidates;
  std::error_code failure;
  for (auto entry = fs::recursive_directory_iterator(inbox, failure); entry != fs::recursive_directory_iterator();
       entry.increment(failure)) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || (entry.depth() == 1 && std::ranges::contains(own_folders, name))) {
      entry.disable_recursion_pending();
      continue;
    }
    const auto found =
        std::ranges::find(spec.sources, entry->path().lexically_relative(inbox).begin()->string(), &Source::name);
    const Source* source = found != spec.sources.end() && entry.depth() > 0 ? &*found : nullptr;
    const auto ends_with = [&](std::string_view suffix) {
      return !suffix.empty() && lower_case(name).ends_with(lower_case(suffix));
    };
    // A link could lead to any file of the worker's machine.
    if (entry->is_symlink(failure) || !entry->is_regular_file(failure) ||
        std::ranges::any_of(unfinished_suffixes, ends_with))
      continue;
    if (source == nullptr || !ends_with(source->delivery.ready_suffix))
      candidates.emplace_back(entry->path(), source, why_not_ready(*entry, source, quiet));
  }
  std::ranges::sort(candidates, {}, [](const Candidate& one) {
    return std::pair(one.path.filename().string().contains(".replaces-"), one.path);
  });
  return candidates;
}

/// Like 2026-03-08 or 20260308. A folder's outranks the file's.
Date day_in(const Path& relative) {
  for (const Path& part : relative) {
    const std::string name = part;
    std::set<Date> days;
    for (std::size_t at = 0; at < name.size(); ++at) {
      if (!is_digit(name[at]) || (at > 0 && is_digit(name[at - 1]))) continue;
      std::string digits = name.substr(at, 10);
      if (digits.size() == 10 && !is_digit(digits[4]) && digits[4] == digits[7]) digits.erase(7, 1).erase(4, 1);
      if (digits.size() < 8 || !digits.starts_with("20") || !all_digits(digits.substr(0, 8))) continue;
      if (const auto day = Date::of(
              {std::stoi(digits.substr(0, 4)), std::stoi(digits.substr(4, 2)), std::stoi(digits.substr(6, 2))}))
        days.insert(*day);
    }
    if (days.size() == 1) return *days.begin();
    if (days.size() > 1) break;
  }
  throw Error(Code::bad_file, "its name does not hold exactly one day; put it in a folder named like 2026-03-08");
}

/// What follows `mark` in the name, up to the next point.
std::string marked(const std::string& name, std::string_view mark) {
  const std::size_t at = name.find(mark);
  return at == std::string::npos ? "" : name.substr(at + mark.size(), name.find('.', at + 1) - at - mark.size());
}

FileRequest request_for(const Candidate& candidate, const Path& relative) {
  const std::string name = as_valid_utf8(relative.filename().string());
  FileRequest request{candidate.path, candidate.source->name, day_in(relative), marked(name, ".part-")};
  if (const std::string id = marked(name, ".replaces-"); !id.empty()) {
    request.replaces = parsed_or_refuse(parse_integer(id, 1, std::numeric_limits<std::int64_t>::max()),
                                        "the file to replace", excerpt(id));
  } else if (request.part.empty() && candidate.source->delivery.has_several_files) {
    request.part = name;
  }
  return request;
}

/// Never over another file.
Path move_away(const Candidate& candidate, const Path& to) {
  make_folders(to.parent_path());
  Path free = to;
  for (int copy = 2; fs::exists(free); ++copy) free = Path(to).concat(fmt::format(".{}", copy));
  fs::rename(candidate.path, free);
  if (const std::string& suffix = candidate.source->delivery.ready_suffix; !suffix.empty())
    fs::remove(Path(candidate.path).concat(suffix));
  return free;
}

InboxResult take(Book& book, const Candidate& candidate, const Path& folder, unsigned workers, Progress& progress) {
  const Path relative = candidate.path.lexically_relative(folder);
  try {
    const FileAdded added = add_file(book, request_for(candidate, relative), workers, progress);
    move_away(candidate, folder / "taken" / relative);
    return {candidate.path, added.is_new ? "added" : "unchanged", fmt::format("file {}", added.file.id)};
  } catch (const Error& error) {
    if (error.code() == Code::not_due) return {candidate.path, "waiting", error.what()};
    if (!is_refusal(error.code()) || error.code() == Code::no_book) throw;
    write_whole(move_away(candidate, folder / "rejected" / relative).concat(".reason.txt"),
                [&](const Sink& write) { write(fmt::format("{}\n", error.what())); });
    return {candidate.path, "rejected", error.what()};
  }
}

}  // namespace

Parsed<std::string> parse_folder_setting(std::string_view text) {
  if (text.empty()) return "";
  if (!fs::is_directory(text)) return std::unexpected("is not a folder");
  const std::string path = fs::canonical(text);
  return parse_storable(path).transform([](std::string_view kept) { return std::string(kept); });
}

bool has_ready_files(Database& database, const Path& inbox) {
  const Spec spec = book_spec(database);
  return std::ranges::contains(candidates_in(database, spec, inbox), "", &Candidate::waits_for);
}

std::vector<InboxResult> take_inbox(Book& book, const Path& inbox, unsigned workers, Progress& progress) {
  book.user(Role::operator_role);
  if (!fs::is_directory(inbox)) throw Error(Code::bad_usage, "the inbox {} is not a folder", inbox.string());
  const File lock = File::lock_folder(inbox);
  const Spec spec = book_spec(book.database());
  std::vector<InboxResult> results;
  for (const Candidate& candidate : candidates_in(book.database(), spec, inbox)) {
    results.push_back(candidate.waits_for.empty()
                          ? take(book, candidate, inbox / candidate.source->name, workers, progress)
                          : InboxResult{candidate.path, "waiting", candidate.waits_for});
  }
  return results;
}

}  // namespace clearday
