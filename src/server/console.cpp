#include "server/console.h"

namespace clearday::server {
namespace {

constexpr std::string_view policy =
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; frame-ancestors 'none'; "
    "base-uri 'none'; form-action 'self'";

}  // namespace

Answer console_file(const Target& target) {
  static const Path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "console";
  Path path = folder;
  for (const std::string& part : target.parts) path /= part.starts_with('.') || part.contains('/') ? "none" : part;
  // The name of an asset changes with its content.
  const bool is_asset = !target.parts.empty() && target.parts.front() == "assets";
  std::error_code missing;
  if (!is_asset && !std::filesystem::is_regular_file(path, missing)) path = folder / "index.html";
  if (!std::filesystem::is_regular_file(path, missing))
    throw Error(
        Code::not_found, "{}",
        is_asset ? "the console has no such file; load its page again" : "the console is not built; run ./run build");
  return {.content_type = std::string(content_type_of(path.extension().string().erase(0, 1))),
          .headers = {{"Content-Security-Policy", std::string(policy)},
                      {"Cache-Control", is_asset ? "max-age=31536000, immutable" : "no-cache"}},
          .file = File::open_input(path)};
}

}  // namespace clearday::server
