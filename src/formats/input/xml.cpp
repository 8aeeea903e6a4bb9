#include "formats/input/xml.h"

#include <expat.h>

#include "core/error.h"
#include "formats/row_block.h"

namespace clearday {
namespace {

constexpr int stretch_bytes = 64 << 10;

std::string_view local_name(std::string_view name) { return name.substr(name.rfind(':') + 1); }

}  // namespace

std::string_view XmlAttributes::operator[](std::string_view name) const {
  for (const char** pair = pairs_; *pair != nullptr; pair += 2) {
    if (local_name(pair[0]) == name) return pair[1];
  }
  return {};
}

template <class Work>
void XmlReader::guarded(void* self, Work work) {
  XmlReader& reader = *static_cast<XmlReader*>(self);
  if (reader.error_) return;
  try {
    work(reader);
  } catch (...) {
    reader.error_ = std::current_exception();
    XML_StopParser(reader.parser_.get(), XML_FALSE);
  }
}

XmlReader::XmlReader(Input input)
    : input_(std::move(input)), parser_(XML_ParserCreate(input_.decoded ? "UTF-8" : nullptr), XML_ParserFree) {
  if (!parser_) throw std::bad_alloc();
  XML_SetUserData(parser_.get(), this);
  XML_SetStartDoctypeDeclHandler(parser_.get(), [](void* self, const char*, const char*, const char*, int) {
    guarded(self, [](XmlReader& reader) {
      reader.refuse("it has a DOCTYPE, which this format never has; get the file again");
    });
  });
  XML_SetStartElementHandler(parser_.get(), [](void* self, const char* name, const char** attributes) {
    guarded(self, [&](XmlReader& reader) {
      if (reader.path_sizes_.size() == most_depth)
        reader.refuse(fmt::format("elements are nested over {} deep", most_depth));
      reader.path_sizes_.push_back(reader.path_.size());
      (reader.path_ += '/') += local_name(name);
      reader.text_.clear();
      reader.bytes_since_tag_ = 0;
      reader.on_start(reader.path().substr(reader.path_sizes_.back() + 1), XmlAttributes(attributes));
    });
  });
  XML_SetEndElementHandler(parser_.get(), [](void* self, const char*) {
    guarded(self, [](XmlReader& reader) {
      reader.on_end(reader.path().substr(reader.path_sizes_.back() + 1), reader.text_);
      reader.text_.clear();
      reader.path_.resize(reader.path_sizes_.back());
      reader.path_sizes_.pop_back();
    });
  });
  XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
    guarded(self, [&](XmlReader& reader) { reader.text_.append(text, static_cast<std::size_t>(size)); });
  });
}

XmlReader::~XmlReader() = default;

std::uint64_t XmlReader::line() const { return XML_GetCurrentLineNumber(parser_.get()); }

void XmlReader::refuse(std::string_view why) const {
  throw Error(Code::bad_file, "{}:{}: {}", input_.name, line(), why);
}

bool XmlReader::read_some() {
  if (ended_) return false;
  auto* buffer = static_cast<char*>(XML_GetBuffer(parser_.get(), stretch_bytes));
  if (buffer == nullptr) throw std::bad_alloc();
  const std::size_t size = input_.bytes->read({buffer, stretch_bytes});
  ended_ = size == 0;
  bytes_since_tag_ += size;
  if (bytes_since_tag_ > max_row_bytes) refuse(fmt::format("an element is longer than {} MiB", max_row_bytes >> 20));
  if (XML_ParseBuffer(parser_.get(), static_cast<int>(size), ended_ ? 1 : 0) == XML_STATUS_OK) return !ended_;

  if (error_) std::rethrow_exception(error_);
  const XML_Error error = XML_GetErrorCode(parser_.get());
  if (ended_) refuse("the XML ends too soon, so the file was cut short; get it again");
  const bool may_be_encoding = error == XML_ERROR_INVALID_TOKEN || error == XML_ERROR_UNKNOWN_ENCODING;
  refuse(fmt::format("the XML is damaged ({}); get the file again{}", XML_ErrorString(error),
                     may_be_encoding ? ", or set encoding (--encoding)" : ""));
}

void XmlReader::read_all() {
  while (read_some()) {
  }
}

}  // namespace clearday
