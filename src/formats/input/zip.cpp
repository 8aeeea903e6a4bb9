#include "formats/input/zip.h"

#include <unistd.h>
#include <zip.h>

#include "core/text.h"
#include "formats/input/decompress.h"

namespace clearday {
namespace {

class MemberBytes final : public Bytes {
 public:
  MemberBytes(std::shared_ptr<zip> archive, std::uint64_t index, std::string name)
      : archive_(std::move(archive)),
        member_(zip_fopen_index(archive_.get(), index, 0), zip_fclose),
        name_(std::move(name)) {
    if (!member_)
      throw Error(Code::bad_file, "{} cannot be unpacked ({}); unpack it first", name_, zip_strerror(archive_.get()));
  }

 private:
  std::size_t pull(std::span<char> into) override {
    const zip_int64_t size = zip_fread(member_.get(), into.data(), into.size());
    if (size < 0)
      throw Error(Code::bad_file, "{}: the compressed data is damaged ({}); get the file again", name_,
                  zip_file_strerror(member_.get()));
    return static_cast<std::size_t>(size);
  }

  std::shared_ptr<zip> archive_;
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member_;
  std::string name_;
};

bool is_clutter(std::string_view name) {
  return name.ends_with('/') || name.starts_with("__MACOSX/") || name.ends_with(".DS_Store");
}

}  // namespace

ZipArchive::ZipArchive(Input input) : name_(input.name) {
  const File file = std::move(input).into_file();
  size_ = file.size().value_or(0);
  const int descriptor = file.duplicate();
  int error = 0;
  zip* archive = zip_fdopen(descriptor, 0, &error);
  if (archive == nullptr) {
    close(descriptor);
    throw Error(Code::bad_file, "{}: the zip is damaged or cut short; get the file again", name_);
  }
  archive_.reset(archive, zip_discard);
  const auto count = static_cast<std::uint64_t>(zip_get_num_entries(archive, 0));
  if (count > most_members)
    throw Error(Code::over_limit, "{} has more than {} members; unpack it first", name_, grouped(most_members));
  for (std::uint64_t index = 0; index < count; ++index) {
    const char* member = zip_get_name(archive, index, ZIP_FL_ENC_RAW);
    if (member != nullptr && !is_clutter(member)) members_.emplace_back(as_valid_utf8(member), index);
  }
}

bool ZipArchive::has(std::string_view name) const { return std::ranges::contains(members_, name, &Member::name); }

Input ZipArchive::open(std::string_view name) const {
  const auto found = std::ranges::find(members_, name, &Member::name);
  if (found == members_.end()) throw Error(Code::bad_file, "{} has no member \"{}\"", name_, excerpt(name));
  return open(*found);
}

Input ZipArchive::open(const Member& member) const {
  const std::string name = fmt::format("{}/{}", name_, excerpt(member.name, 200));
  zip_stat_t facts{};
  zip_stat_index(archive_.get(), member.index, 0, &facts);
  return guard_expansion(
      {name, std::make_unique<MemberBytes>(archive_, member.index, name), std::min(facts.size, size_ * 1000)}, size_);
}

}  // namespace clearday
