#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/file.h"

struct crypto_generichash_blake2b_state;  // NOLINT(readability-identifier-naming): libsodium's.

namespace clearday {

/// BLAKE2b-256.
class Digest {
 public:
  Digest();
  Digest(Digest&&) noexcept;
  Digest& operator=(Digest&&) noexcept;
  ~Digest();

  void add(std::string_view bytes);
  std::string hex() &&;

 private:
  std::unique_ptr<crypto_generichash_blake2b_state> state_;
};

std::string digest_of(std::string_view bytes);
std::string digest_of_file(const Path& path);

/// From the system's generator, as hexadecimal digits.
std::string random_hex(std::size_t bytes);

}  // namespace clearday
