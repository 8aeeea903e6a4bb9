// Rejected files lie in the book's folder and not in its database, since a refusal changes nothing in the book.
#include "files/files.h"
#include "formats/input/bytes.h"

namespace clearday {
namespace {

constexpr std::string_view reason_suffix = ".reason.txt";

}  // namespace

void set_aside(const Book& book, const FileRequest& request, const Path& bytes, std::string_view reason) {
  const Path folder = book.home() / "rejected" / request.source / to_string(request.day);
  make_folders(folder);
  const File lock = File::lock_folder(folder);
  // The same file for the same reason is there once.
  const std::string mark =
      digest_of(bytes.empty() ? std::string(reason) : digest_of_file(bytes).append(reason)).substr(0, 8);
  const Path copy = folder / fmt::format("{}-{}", mark, request.path.filename().string().substr(0, 200));
  std::error_code failure;
  if (!bytes.empty())
    std::filesystem::copy_file(bytes, copy, std::filesystem::copy_options::overwrite_existing, failure);
  if (failure) throw Error(Code::storage, "{}\nIt could not be set aside either: {}", reason, failure.message());
  write_whole(Path(copy).concat(reason_suffix),
              [&](const Sink& write) { write(book.without_upload_folders(fmt::format("{}\n", reason))); });
}

std::vector<RejectedFile> rejected_files(const Book& book) {
  std::vector<RejectedFile> files;
  std::error_code none_yet;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(book.home() / "rejected", none_yet)) {
    const std::string path = entry.path().string();
    if (!path.ends_with(reason_suffix)) continue;
    const Path day = entry.path().parent_path();
    files.emplace_back(day.parent_path().filename(), day.filename(), path.substr(0, path.size() - reason_suffix.size()),
                       std::string(trimmed(open_input(path).bytes->peek(std::size_t{1} << 16))));
  }
  std::ranges::sort(files, {}, [](const RejectedFile& file) { return std::tie(file.day, file.path); });
  return files;
}

}  // namespace clearday
