// Payment providers' reports. Each has a test on the start of a file, and a decoder.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "formats/decoder.h"
#include "formats/input/bytes.h"

namespace clearday {

bool is_wechat_trade_bill(std::string_view head);
std::unique_ptr<Decoder> open_wechat_trade_bill(Input text, const DecodeRequest& request);

bool is_wechat_fund_flow(std::string_view head);
std::unique_ptr<Decoder> open_wechat_fund_flow(Input text, const DecodeRequest& request);

bool is_alipay_bill(std::string_view head);
std::unique_ptr<Decoder> open_alipay_bill(Input input, const DecodeRequest& request);

bool is_unionpay_file(std::string_view head);
std::unique_ptr<Decoder> open_unionpay_file(Input input, const DecodeRequest& request);

bool is_stripe_report(std::string_view head);
std::unique_ptr<Decoder> open_stripe_report(Input text, const DecodeRequest& request);

bool is_adyen_report(std::string_view head);
std::unique_ptr<Decoder> open_adyen_report(Input text, const DecodeRequest& request);

bool is_paypal_report(std::string_view head);
std::unique_ptr<Decoder> open_paypal_report(Input text, const DecodeRequest& request);

/// Whether a member of a zip is one that Alipay or UnionPay packs beside its details.
bool is_companion(std::string_view name, std::string_view head);

/// What a file is if it is another of these providers' reports, and which to get instead.
std::optional<std::string_view> unsupported_provider_variant(std::string_view head);

}  // namespace clearday
