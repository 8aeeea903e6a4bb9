#include "objects/objects.h"

#include "core/plugin.h"
#include "core/text.h"

namespace clearday {

bool is_uri(std::string_view text) {
  const std::size_t end = text.find("://");
  return end != std::string_view::npos && !text.substr(0, end).contains('/');
}

std::unique_ptr<ObjectFolder> open_object_folder(const std::string& uri) {
  if (!is_uri(uri)) throw Error(Code::bad_usage, "\"{}\" is not a URI like s3://bucket/folder", excerpt(uri));
  const std::string_view rest = std::string_view(uri).substr(uri.find("://") + 3);
  const std::string_view before_options = rest.substr(0, rest.find('?'));
  const std::size_t at = before_options.find('@');
  if ((at != std::string_view::npos && before_options.substr(0, at).contains(':')) ||
      std::ranges::any_of(std::array{"secret", "sig="},
                          [&](const char* word) { return rest.substr(before_options.size()).contains(word); }))
    throw Error(Code::bad_usage,
                "the URI holds a secret; leave it out, and give keys in the environment, such as AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY");
  static const auto* const module = static_cast<const ObjectsModule*>(load_plugin("objects"));
  return module->open(uri);
}

std::string object_address(std::string_view uri, std::string_view name) {
  uri = uri.substr(0, uri.find('?'));
  return fmt::format("{}{}{}", uri, uri.ends_with('/') ? "" : "/", name);
}

}  // namespace clearday
