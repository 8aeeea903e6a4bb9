#include "store/digest.h"

#include <fmt/ranges.h>
#include <sodium.h>

#include <array>
#include <vector>

#include "core/error.h"

namespace clearday {

Digest::Digest() : state_(std::make_unique<crypto_generichash_state>()) {
  ensure(sodium_init() >= 0, "libsodium starts");
  crypto_generichash_init(state_.get(), nullptr, 0, crypto_generichash_BYTES);
}

Digest::Digest(Digest&&) noexcept = default;
Digest& Digest::operator=(Digest&&) noexcept = default;
Digest::~Digest() = default;

void Digest::add(std::string_view bytes) {
  crypto_generichash_update(state_.get(), reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

std::string Digest::hex() && {
  std::array<unsigned char, crypto_generichash_BYTES> hash{};
  crypto_generichash_final(state_.get(), hash.data(), hash.size());
  return fmt::format("{:02x}", fmt::join(hash, ""));
}

std::string random_hex(std::size_t bytes) {
  ensure(sodium_init() >= 0, "libsodium starts");
  std::vector<unsigned char> random(bytes);
  randombytes_buf(random.data(), random.size());
  return fmt::format("{:02x}", fmt::join(random, ""));
}

std::string digest_of(std::string_view bytes) {
  Digest digest;
  digest.add(bytes);
  return std::move(digest).hex();
}

std::string digest_of_file(const Path& path) {
  File file = File::open_input(path);
  Digest digest;
  std::vector<char> buffer(std::size_t{1} << 20);
  while (const std::size_t size = file.read_some(buffer)) digest.add({buffer.data(), size});
  return std::move(digest).hex();
}

}  // namespace clearday
