// XML as a stream of elements, so that memory does not grow with the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/input/bytes.h"

struct XML_ParserStruct;  // NOLINT(readability-identifier-naming): Expat's.

namespace clearday {

class XmlAttributes {
 public:
  explicit XmlAttributes(const char** pairs) : pairs_(pairs) {}

  /// By its name without any prefix. Empty if there is none.
  std::string_view operator[](std::string_view name) const;

 private:
  const char** pairs_;
};

/// Names come without their prefixes. A document type is refused, so no entity is ever loaded or expanded.
class XmlReader {
 public:
  static constexpr std::size_t most_depth = 64;

  XmlReader(const XmlReader&) = delete;
  XmlReader& operator=(const XmlReader&) = delete;
  virtual ~XmlReader();

  /// Parses the next stretch. False once the document has ended.
  bool read_some();
  void read_all();

 protected:
  explicit XmlReader(Input input);

  /// The names from the root down to the present element, each after a slash.
  std::string_view path() const { return path_; }
  std::uint64_t line() const;
  [[noreturn]] void refuse(std::string_view why) const;

 private:
  virtual void on_start(std::string_view /*name*/, const XmlAttributes& /*attributes*/) {}
  /// `text` is what came since the last tag.
  virtual void on_end(std::string_view /*name*/, std::string_view /*text*/) {}

  /// Exceptions must not pass through Expat, which is C.
  template <class Work>
  static void guarded(void* self, Work work);

  Input input_;
  std::shared_ptr<XML_ParserStruct> parser_;
  std::string path_;
  std::vector<std::size_t> path_sizes_;
  std::string text_;
  std::size_t bytes_since_tag_ = 0;
  bool ended_ = false;
  std::exception_ptr error_;
};

}  // namespace clearday
