#include "store/digest.h"

#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <sys/random.h>

#include <array>
#include <vector>

#include "core/error.h"

namespace clearday {

Digest::Digest() : state_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  static const EVP_MD* const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  ensure(EVP_DigestInit_ex2(state_.get(), sha256, nullptr) == 1, "OpenSSL has SHA-256");
}

void Digest::add(std::string_view bytes) { EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size()); }

std::string Digest::hex() && {
  std::array<unsigned char, 32> hash{};
  EVP_DigestFinal_ex(state_.get(), hash.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(hash, ""));
}

std::string random_hex(std::size_t bytes) {
  std::vector<unsigned char> random(bytes);
  ensure(getrandom(random.data(), bytes, 0) == std::ssize(random), "the system gives random bytes");
  return fmt::format("{:02x}", fmt::join(random, ""));
}

std::string digest_of(std::string_view bytes) {
  Digest digest;
  digest.add(bytes);
  return std::move(digest).hex();
}

std::string digest_of_file(const Path& path) {
  Digest digest;
  File::open_input(path).read_all([&](std::string_view bytes) { digest.add(bytes); });
  return std::move(digest).hex();
}

}  // namespace clearday
