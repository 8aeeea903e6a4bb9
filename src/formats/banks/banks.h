// Bank statements. Each has a test on the start of a file, and a decoder.
#pragma once

#include <memory>
#include <string_view>

#include "formats/decoder.h"
#include "formats/input/bytes.h"

namespace clearday {

/// `message` is the start of the name of the element under the document's root.
bool is_camt(std::string_view head, std::string_view message);
std::unique_ptr<Decoder> open_camt(Input text, const DecodeRequest& request);

bool is_mt940(std::string_view head);
bool is_other_swift_message(std::string_view head);
std::unique_ptr<Decoder> open_mt940(Input text, const DecodeRequest& request);

bool is_bai2(std::string_view head);
std::unique_ptr<Decoder> open_bai2(Input text, const DecodeRequest& request);

}  // namespace clearday
