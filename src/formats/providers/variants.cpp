#include "formats/providers/movement_decoder.h"
#include "formats/providers/providers.h"

namespace clearday {
namespace {

std::string alipay_title(std::string_view head) {
  return head.starts_with('#') ? chinese_text(head.substr(0, head.find('\n'))) : "";
}

bool is_alipay_summary(std::string_view head) { return alipay_title(head).starts_with("#支付宝业务汇总查询"); }

}  // namespace

bool is_companion(std::string_view name, std::string_view head) {
  name.remove_prefix(name.rfind('/') + 1);
  return is_alipay_summary(head) ||
         ((name.starts_with("INN") || name.starts_with("RD")) && !name.contains("ZM_") && !is_unionpay_file(head));
}

std::optional<std::string_view> unsupported_provider_variant(std::string_view head) {
  if (is_alipay_summary(head))
    return "Alipay's summary, which has no rows; use the 业务明细 file beside it, or the whole zip";
  if (alipay_title(head).starts_with("#支付宝账务"))
    return "Alipay's account ledger (账务明细), which is not supported; download the bill with bill_type=trade";
  if (head.starts_with("微信支付账单明细"))
    return "a WeChat user's own export, which is not supported; download the merchant's trade bill";
  if (is_paypal_report(head) && has_columns(head, {"Transactional Status"})) {
    return "PayPal's transaction detail report (TRR), which is not supported; use the settlement report (STL)";
  }
  // ZME shares ZM's first eight fields.
  if (has_blanks_at(head, {3, 15, 27, 34, 45, 65, 78, 83, 86, 89, 96, 107, 112, 125}) && is_digit(head[66]) &&
      !is_unionpay_file(head)) {
    return "UnionPay's dispute file (ZME), which is not supported; use the ZM file";
  }
  return std::nullopt;
}

}  // namespace clearday
