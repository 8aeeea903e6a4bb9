#include <unicode/ucnv.h>

#include <array>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "formats/input/bytes.h"

namespace clearday {
namespace {

using Converter = std::unique_ptr<UConverter, decltype(&ucnv_close)>;

Converter open_converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  Converter converter(ucnv_open(encoding.c_str(), &status), ucnv_close);
  ucnv_setToUCallBack(converter.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status) != 0) {
    throw Error(Code::bad_usage, "encoding \"{}\" is not known; use a name such as windows-1252, GB18030 or Shift_JIS",
                excerpt(encoding));
  }
  return converter;
}

class Transcoder final : public Bytes {
 public:
  Transcoder(Input encoded, std::string encoding)
      : encoded_(std::move(encoded)), encoding_(std::move(encoding)), from_(open_converter(encoding_)) {}

 private:
  std::size_t pull(std::span<char> into) override {
    char* out = into.data();
    while (out == into.data() && !finished_) {
      if (next_ == end_) end_ = (next_ = buffer_.data()) + encoded_.bytes->read(buffer_);
      const bool last = next_ == end_;
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(to_.get(), from_.get(), &out, into.data() + into.size(), &next_, end_, pivot_.data(), &pivot_next_,
                     &pivot_end_, pivot_.data() + pivot_.size(), 0, static_cast<UBool>(last), &status);
      line_ += static_cast<std::uint64_t>(std::count(into.data(), out, '\n'));
      if (status == U_BUFFER_OVERFLOW_ERROR) break;
      if (U_FAILURE(status) != 0) {
        throw Error(Code::bad_file, "{}:{}: the text is not valid {}; set encoding (--encoding) to the file's own",
                    encoded_.name, line_, encoding_);
      }
      finished_ = last;
    }
    return static_cast<std::size_t>(out - into.data());
  }

  Input encoded_;
  std::string encoding_;
  Converter from_;
  Converter to_ = open_converter("UTF-8");
  std::vector<char> buffer_ = std::vector<char>(std::size_t{64} << 10);
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  std::array<UChar, 4096> pivot_{};
  UChar* pivot_next_ = pivot_.data();
  UChar* pivot_end_ = pivot_.data();
  std::uint64_t line_ = 1;
  bool finished_ = false;
};

}  // namespace

Input as_text(Input input, const std::string& encoding) {
  if (input.decoded) return input;
  const std::string_view head = input.bytes->peek(4);
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark_size = 0;
  const char* marked =
      ucnv_detectUnicodeSignature(head.data(), static_cast<std::int32_t>(head.size()), &mark_size, &status);
  input.bytes->skip(static_cast<std::size_t>(mark_size));
  const std::string actual = marked != nullptr ? marked : encoding;
  if (!actual.empty() && ucnv_compareNames(actual.c_str(), "UTF-8") != 0)
    input = std::move(input).through<Transcoder>(actual);
  input.decoded = !actual.empty();
  return input;
}

CellDecoder::CellDecoder(const std::string& encoding) : converter_(open_converter(encoding)) {}

std::optional<std::string> CellDecoder::operator()(std::string_view bytes) const {
  std::string text(4 * bytes.size(), '\0');
  UErrorCode status = U_ZERO_ERROR;
  const std::int32_t size =
      ucnv_toAlgorithmic(UCNV_UTF8, converter_.get(), text.data(), static_cast<std::int32_t>(text.size()),
                         bytes.begin(), static_cast<std::int32_t>(bytes.size()), &status);
  if (U_FAILURE(status) != 0) return std::nullopt;
  text.resize(static_cast<std::size_t>(size));
  return text;
}

}  // namespace clearday
