#include <curl/curl.h>
#include <openssl/evp.h>

#include <utility>

#include "core/text.h"
#include "net/module.h"

namespace clearday::net {
namespace {

constexpr std::size_t least_key_bytes = 24;
constexpr long timeout_s = 15;

const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }
unsigned char* bytes_in(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string signature(const std::string& key, std::string_view content) {
  std::array<unsigned char, 32> mac{};
  ensure(EVP_Q_mac(nullptr, "HMAC", nullptr, "SHA256", nullptr, key.data(), key.size(), bytes_of(content),
                   content.size(), mac.data(), mac.size(), nullptr) != nullptr,
         "OpenSSL has HMAC");
  std::string text(48, '\0');
  text.resize(static_cast<std::size_t>(EVP_EncodeBlock(bytes_in(text), mac.data(), mac.size())));
  return text;
}

}  // namespace

Webhook checked_webhook(const std::string& url, std::string_view secret) {
  // The address may hold a secret too, so no message has it.
  if (!url.starts_with("https://") && !url.starts_with("http://"))
    throw Error(Code::bad_usage, "the webhook's address must start with https:// or http://");
  secret = trimmed(secret);
  consume(secret, "whsec_");
  std::string key(secret.size(), '\0');
  const std::int64_t size = EVP_DecodeBlock(bytes_in(key), bytes_of(secret), static_cast<int>(secret.size())) -
                            std::ranges::count(secret, '=');
  if (std::cmp_less(size, least_key_bytes))
    throw Error(Code::bad_usage,
                "set CLEARDAY_WEBHOOK_SECRET to at least {} random bytes in base64, as openssl rand -base64 32 gives",
                least_key_bytes);
  key.resize(static_cast<std::size_t>(size));
  return {url, key};
}

void deliver_webhook(const Webhook& webhook, std::string_view id, Instant now, const std::string& body) {
  const std::int64_t timestamp = now.ns / second.ns;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(nullptr, curl_slist_free_all);
  for (const std::string& header :
       {std::string("Content-Type: application/json"), fmt::format("webhook-id: {}", id),
        fmt::format("webhook-timestamp: {}", timestamp),
        "webhook-signature: v1," + signature(webhook.key, fmt::format("{}.{}.{}", id, timestamp, body))})
    headers.reset(curl_slist_append(headers.release(), header.c_str()));
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(), curl_easy_cleanup);
  curl_easy_setopt(curl.get(), CURLOPT_URL, webhook.url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl.get(), CURLOPT_POSTFIELDS, body.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_USERAGENT, "Clearday");
  curl_easy_setopt(curl.get(), CURLOPT_TIMEOUT, timeout_s);
  curl_easy_setopt(curl.get(), CURLOPT_NOSIGNAL, 1L);
  const curl_write_callback ignore = [](char*, std::size_t size, std::size_t count, void*) { return size * count; };
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, ignore);
  if (const CURLcode result = curl_easy_perform(curl.get()); result != CURLE_OK)
    throw Error(Code::storage, "the webhook was not delivered: {}", curl_easy_strerror(result));
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status / 100 != 2) throw Error(Code::storage, "the webhook's receiver answered {}", status);
}

}  // namespace clearday::net
