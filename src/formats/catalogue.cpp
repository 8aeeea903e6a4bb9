#include "formats/catalogue.h"

#include <fmt/ranges.h>

#include <ranges>

#include "formats/banks/banks.h"
#include "formats/input/decompress.h"
#include "formats/providers/providers.h"
#include "formats/tables/tables.h"

namespace clearday {
namespace {

constexpr std::size_t head_bytes = std::size_t{16} << 10;
constexpr int most_containers = 3;

// The first that recognises a file reads it.
constexpr std::array formats = {
    Format{"parquet", [](std::string_view head) { return head.starts_with("PAR1"); }, open_parquet, nullptr, true},
    Format{"unionpay", is_unionpay_file, nullptr, open_unionpay_file, true},
    Format{"alipay", is_alipay_bill, nullptr, open_alipay_bill, true},
    Format{"camt.052", [](std::string_view head) { return is_camt(head, "BkToCstmrAcctRpt"); }, nullptr, open_camt},
    Format{"camt.053", [](std::string_view head) { return is_camt(head, "BkToCstmrStmt"); }, nullptr, open_camt},
    Format{"camt.054", [](std::string_view head) { return is_camt(head, "BkToCstmrDbtCdtNtfctn"); }, nullptr,
           open_camt},
    Format{"mt940", is_mt940, nullptr, open_mt940},
    Format{"bai2", is_bai2, nullptr, open_bai2},
    Format{"jsonl", [](std::string_view head) { return trimmed(head).starts_with('{'); }, open_json_lines},
    Format{"wechat", is_wechat_trade_bill, nullptr, open_wechat_trade_bill},
    Format{"wechat-fundflow", is_wechat_fund_flow, nullptr, open_wechat_fund_flow},
    Format{"paypal", is_paypal_report, nullptr, open_paypal_report},
    Format{"adyen", is_adyen_report, nullptr, open_adyen_report},
    Format{"stripe", is_stripe_report, nullptr, open_stripe_report},
    Format{"csv", [](std::string_view) { return true; }, open_csv},
    Format{"fixed", nullptr, open_fixed_width, nullptr, true},
    Format{"xlsx"},
};

constexpr Format rows_in_memory{"table", nullptr, [](Input input, const TableRequest& request) {
                                  return input.rows(request);
                                }};  // NOLINT(performance-unnecessary-value-param)

const Format& named(std::string_view name) { return *std::ranges::find(formats, name, &Format::name); }

const Format* recognised(std::string_view head, bool as_bytes) {
  const auto* found = std::ranges::find_if(formats, [&](const Format& format) {
    return format.recognises != nullptr && (format.reads_bytes || !as_bytes) && format.recognises(head);
  });
  return found != formats.end() ? found : nullptr;
}

/// The one that was named, the only one, or the details among the other files that Alipay and UnionPay pack with them.
Input chosen_member(const ZipArchive& zip, const std::string& name) {
  if (zip.has(name)) return zip.open(name);
  std::vector<ZipArchive::Member> members = zip.members();
  if (!name.empty()) {
    std::erase_if(members, [&](const ZipArchive::Member& member) { return !member.name.contains(name); });
  } else if (members.size() > 1) {
    std::erase_if(members, [&](const ZipArchive::Member& member) {
      const Input input = zip.open(member);
      return is_companion(member.name, input.bytes->peek(head_bytes));
    });
  }
  if (members.size() == 1) return zip.open(members.front());
  const auto names = zip.members() | std::views::take(20) |
                     std::views::transform([](const ZipArchive::Member& member) { return excerpt(member.name); });
  throw Error(Code::bad_file, "{} holds {}; name the one to read with member (--member). It has: {}", zip.name(),
              counted(zip.members().size(), "file"), fmt::join(names, ", "));
}

void unpack(OpenedFile& file, const ReadOptions& options) {
  const std::optional<std::uint64_t> size_on_disk = file.input.expected_size;
  for (int depth = 0;; ++depth) {
    const std::string_view magic = file.input.bytes->peek(4);
    const bool is_zip = ZipArchive::starts(magic);
    if (!is_zip && !is_compressed(magic)) return;
    if (depth == most_containers)
      throw Error(Code::over_limit, "{} is packed more than {} times over; unpack it first", file.input.name,
                  most_containers);
    file.is_serial = true;
    if (!is_zip) {
      file.input = guard_expansion(decompressed(std::move(file.input)), size_on_disk);
      continue;
    }
    const ZipArchive zip(std::move(file.input));
    if (is_workbook(zip)) {
      file.input = {.name = zip.name(), .expected_size = size_on_disk};
      file.workbook = zip;
      return;
    }
    file.input = guard_expansion(chosen_member(zip, options.member), size_on_disk);
    if (!size_on_disk) file.input.expected_size.reset();
  }
}

/// Stripe's and Adyen's reports are plain tables, so they also work as workbooks.
const Format& format_of_workbook(const ZipArchive& zip, const Format* declared, const ReadOptions& options) {
  const Format* format = declared;
  if (format == nullptr) {
    const TableRequest telling_names{
        options, {"reporting_category", "Psp Reference", "Transaction Event Code", "微信订单号", "资金流水单号"}};
    format = recognised(fmt::format("Header,{}", fmt::join(open_workbook(zip, telling_names)->header(), ",")), false);
  }
  if (format->name == "stripe" || format->name == "adyen") return *format;
  if (format->name == "xlsx" || (declared == nullptr && format->open_decoder == nullptr)) return named("xlsx");
  throw Error(Code::bad_file,
              "{} is an xlsx workbook, and {} is read only as it was downloaded; use that file, or set format "
              "(--format) to xlsx",
              zip.name(), format->name);
}

}  // namespace

Parsed<std::string> parse_format_name(std::string_view text) {
  const auto names = std::ranges::to<std::vector>(formats | std::views::transform(&Format::name));
  std::string spelling = lower_case(text);
  if (spelling == "tsv") spelling = "csv";
  if (spelling == "camt") spelling = "camt.053";
  if (spelling.starts_with("camt0")) spelling.insert(4, ".");
  return parse_choice(spelling, names).transform([&](std::size_t index) { return std::string(names[index]); });
}

OpenedFile open_file(Input input, const ReadOptions& options) {
  if (input.rows) return {&rows_in_memory, std::move(input)};
  OpenedFile file{.input = std::move(input)};
  file.is_serial = !file.input.expected_size;
  unpack(file, options);
  if (!options.format.empty()) file.format = &named(options.format);
  if (!options.fields.empty() && file.format == nullptr) file.format = &named("fixed");
  if (file.workbook) {
    file.format = &format_of_workbook(*file.workbook, file.format, options);
    return file;
  }
  if (file.format == &named("xlsx"))
    throw Error(Code::bad_file, "{} is not an xlsx workbook; correct its format (--format)", file.input.name);

  if (file.format == nullptr) file.format = recognised(file.input.bytes->peek(head_bytes), true);
  if (file.format == nullptr || !file.format->reads_bytes)
    file.input = as_text(std::move(file.input), options.encoding);
  const std::string_view head = file.input.bytes->peek(head_bytes);
  if (const std::optional<std::string> why = why_not_data(head))
    throw Error(Code::bad_file, "{} {}", file.input.name, *why);
  if (file.format == nullptr) file.format = recognised(head, false);
  return file;
}

std::unique_ptr<Table> OpenedFile::into_table(const TableRequest& request) && {
  if (workbook) return open_workbook(*workbook, request);
  if (format->open_table == nullptr) {
    throw Error(Code::bad_file, "{} is a {} file; this needs a table with the columns {}", input.name, format->name,
                fmt::join(request.needed, ", "));
  }
  return format->open_table(std::move(input), request);
}

}  // namespace clearday
