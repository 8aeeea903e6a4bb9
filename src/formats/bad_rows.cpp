#include "formats/bad_rows.h"

#include "core/error.h"
#include "core/packed.h"
#include "core/text.h"

namespace clearday {

void BadRows::add(const std::string& file, std::uint32_t line, std::string problem) {
  const std::scoped_lock lock(mutex_);
  if (pass_on_) {
    pass_on_(line, problem);
    return;
  }
  ++count_;
  first_[{file, line}] = std::move(problem);
  if (first_.size() > most_shown) first_.erase(std::prev(first_.end()));
}

void BadRows::pack(std::string& out) const {
  pack_as_number(out, count_ - first_.size());
  pack_as_number(out, first_.size());
  for (const auto& [place, problem] : first_) {
    pack_text(out, place.first);
    pack_as_number(out, place.second);
    pack_text(out, problem);
  }
}

void BadRows::add_packed(std::string_view& bytes) {
  count_ += unpack_as<std::uint64_t>(bytes);
  for (std::int64_t left = unpack(bytes); left > 0; --left) {
    const std::string file(unpack_text(bytes));
    const auto line = unpack_as<std::uint32_t>(bytes);
    add(file, line, std::string(unpack_text(bytes)));
  }
}

void BadRows::refuse_if_any() const {
  const std::scoped_lock lock(mutex_);
  if (count_ == 0) return;
  std::string lines;
  for (const auto& [place, problem] : first_) lines += fmt::format("\n{}:{}: {}", place.first, place.second, problem);
  if (count_ > first_.size()) lines += fmt::format("\n... and {}", counted(count_ - first_.size(), "more bad row"));
  throw Error(Code::bad_rows, "{}, so nothing was changed{}", counted(count_, "bad row"), lines);
}

}  // namespace clearday
