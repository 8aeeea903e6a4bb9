#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/file.h"

struct evp_md_ctx_st;  // NOLINT(readability-identifier-naming): OpenSSL's.

namespace clearday {

/// SHA-256.
class Digest {
 public:
  Digest();

  void add(std::string_view bytes);
  std::string hex() &&;

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> state_;
};

std::string digest_of(std::string_view bytes);
std::string digest_of_file(const Path& path);

/// From the system's generator, as hexadecimal digits.
std::string random_hex(std::size_t bytes);

}  // namespace clearday
