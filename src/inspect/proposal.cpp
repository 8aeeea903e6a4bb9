#include "inspect/proposal.h"

#include <fmt/ranges.h>

#include <ranges>

#include "core/money.h"

namespace clearday {
namespace {

/// Each field, and then other names for it, the likeliest first.
constexpr std::array<std::string_view, 10> synonyms = {
    "amount|gross|gross amount|total|value|sum|betrag|montant|importe|valor|金额|交易金额|订单金额",
    "credit|credit amount|paid in|money in|haben",
    "debit|debit amount|paid out|money out|soll",
    "fee|fees|fee amount|commission|charge|gebühr|frais|手续费",
    "currency|ccy|currency code|cur|währung|devise|moneda|币种",
    "status|state|result|outcome|ergebnis|statut|estado|状态|交易状态",
    "time|date|timestamp|datetime|created|created at|paid at|transaction date|booking "
    "date|datum|zeit|gebucht|fecha|时间|交易时间",
    "txn_id|transaction id|payment id|reference|ref|id|referenz|référence|交易号|流水号",
    "order_id|order number|order no|order|invoice|auftrag|bestellnummer|订单号|商户订单号",
    "batch|payout id|payout|settlement id|batch id"};

std::vector<std::string> names_of(std::string_view entry) {
  return std::ranges::to<std::vector<std::string>>(std::views::split(entry, '|'));
}

std::string toml_text(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : as_valid_utf8(text)) {
    const bool is_control = (c >= '\0' && c < ' ') || c == '\x7f';
    quoted += is_control ? fmt::format("\\u{:04x}", static_cast<int>(c))
                         : (c == '"' || c == '\\' ? "\\" : "") + std::string(1, c);
  }
  return quoted + '"';
}

class Proposer {
 public:
  Proposer(const Table& table, const SourceLayout& given) : table_(table), result_{.layout = given} {}

  Proposal run(const std::string& file_name) && {
    for (const bool by_part_of_name : {false, true}) {
      for (const std::string_view entry : synonyms) choose_by_name(names_of(entry), by_part_of_name);
    }
    if (chosen_.contains("amount") || !chosen_.contains("credit") || !chosen_.contains("debit")) {
      chosen_.erase("credit");
      chosen_.erase("debit");
      choose_by_content("amount");
    }
    for (const std::string field : {"currency", "time"}) choose_by_content(field);
    if (!chosen_.contains("order_id")) choose_by_content("txn_id");

    const auto has = [&](std::string_view name) { return table_.find(name).has_value(); };
    result_.is_needed =
        !(has("txn_id") || has("order_id")) || !has("amount") || !has("currency") || !has("status") || !has("time");
    if (!result_.is_needed) return std::move(result_);
    result_.toml = fmt::format("[sources.provider]\nfiles = {}\n", toml_text(file_name));
    propose_columns();
    propose_decimal_mark();
    propose_times();
    propose_statuses();
    return std::move(result_);
  }

 private:
  std::vector<std::string_view> cells(Column column) const {
    std::vector<std::string_view> result;
    const RowBlock& sample = table_.sample();
    for (const Row row : sample.rows()) {
      if (table_.fits(sample, row) && !sample.cell(row, column).empty()) result.push_back(sample.cell(row, column));
    }
    return result;
  }

  std::vector<std::string_view> cells(const std::string& field) const {
    return chosen_.contains(field) ? cells(chosen_.at(field)) : std::vector<std::string_view>();
  }

  bool suits(const std::string& field, std::string_view cell) const {
    if (field == "amount" || field == "credit" || field == "debit" || field == "fee") {
      return parse_decimal(cell, {'.', NumberStyle::Basis::declared}) ||
             parse_decimal(cell, {',', NumberStyle::Basis::declared});
    }
    if (field == "currency") return currencies_.contains(upper_case(cell));
    if (field != "time") return true;
    return std::ranges::any_of(std::array{"", "%d/%m/%Y", "%d-%m-%Y"}, [&](const char* format) {
      return parse_instant(cell, {format, Zone::named("UTC")}).has_value();
    });
  }

  bool is_free(Column column) const {
    return !std::ranges::contains(std::views::values(chosen_), column) && !table_.header()[column].empty();
  }

  void choose_by_name(const std::vector<std::string>& names, bool by_part_of_name) {
    const std::string& field = names.front();
    for (const std::string& name : names) {
      for (Column column = 0; column < table_.header().size() && !chosen_.contains(field); ++column) {
        const std::string folded = folded_name(table_.header()[column]);
        const auto suitable = [&](std::string_view cell) { return suits(field, cell); };
        const bool fits = by_part_of_name ? name.size() > 3 && folded.contains(folded_name(name)) &&
                                                std::ranges::all_of(cells(column), suitable)
                                          : folded == folded_name(name);
        if (fits && is_free(column)) chosen_[field] = column;
      }
    }
  }

  void choose_by_content(const std::string& field) {
    for (Column column = 0; column < table_.header().size() && !chosen_.contains(field); ++column) {
      const std::vector<std::string_view> values = cells(column);
      if (values.empty() || !is_free(column) ||
          !std::ranges::all_of(values, [&](std::string_view cell) { return suits(field, cell); }))
        continue;
      if (field == "amount" && std::ranges::all_of(values, all_digits)) continue;
      if (field == "txn_id" && std::ranges::to<std::set>(values).size() < values.size()) continue;
      chosen_[field] = column;
    }
  }

  void leave_open(std::string_view line) {
    result_.toml += fmt::format("# {}\n", line);
    result_.is_complete = false;
  }

  void propose_columns() {
    std::vector<std::string> entries;
    for (const auto& [field, column] : chosen_) {
      result_.layout.columns[field] = table_.header()[column];
      entries.push_back(fmt::format("{} = {}", field, toml_text(table_.header()[column])));
    }
    for (const std::string field : {"currency", "status", "time"}) {
      if (chosen_.contains(field)) continue;
      result_.layout.omitted.insert(field);
      entries.push_back(field + " = false");
    }
    result_.toml += fmt::format("columns = {{ {} }}\n", fmt::join(entries, ", "));
    if (!chosen_.contains("amount") && !chosen_.contains("credit"))
      leave_open("No column looks like the amount. Add it to the columns.");
    if (!chosen_.contains("currency")) result_.toml += "# currency = \"EUR\"  # It has no column for this.\n";
    const ReadOptions& given = result_.layout.read;
    for (const auto& [name, value] : {std::pair{"encoding", given.encoding}, std::pair{"sheet", given.sheet},
                                      std::pair{"member", given.member}, std::pair{"time_format", given.time.format},
                                      std::pair{"zone", given.time.zone ? given.time.zone->name() : ""}}) {
      if (!value.empty()) result_.toml += fmt::format("{} = {}\n", name, toml_text(value));
    }
  }

  void propose_decimal_mark() {
    std::vector<std::string_view> amounts;
    for (const std::string field : {"amount", "credit", "debit"}) amounts.append_range(cells(field));
    const std::optional<char> mark =
        result_.layout.read.decimal_mark.or_else([&] { return observed_decimal_mark(amounts); });
    result_.layout.read.decimal_mark = mark;
    if (mark) result_.toml += fmt::format("decimal_mark = \"{}\"\n", *mark);
  }

  void propose_times() {
    TimeStyle& style = result_.layout.read.time;
    const std::vector<std::string_view> times = cells("time");
    const auto reads_all = [&](const std::string& format) {
      return std::ranges::all_of(
          times, [&](std::string_view cell) { return parse_instant(cell, {format, Zone::named("UTC")}).has_value(); });
    };
    // A later row may be ambiguous where these are not.
    if (style.format.empty() && !times.empty()) {
      auto fitting = std::ranges::to<std::vector<std::string>>(
          std::array{"%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"} | std::views::filter(reads_all));
      if (fitting.size() == 1) result_.toml += fmt::format("time_format = \"{}\"\n", style.format = fitting.front());
      if (fitting.size() > 1 || (fitting.empty() && !reads_all(""))) {
        result_.toml += fmt::format("# time_format = \"{}\"  # Choose: {}\n", fitting.empty() ? "epoch_s" : fitting[0],
                                    fitting.empty() ? "the times are in no spelling that is known."
                                                    : fmt::format("the dates also fit \"{}\".", fitting[1]));
        result_.layout.omitted.insert("time");
      }
    }
    const bool lacks_offsets = !times.empty() && !style.zone && !parse_instant(times.front(), style);
    if (lacks_offsets) result_.toml += "# zone = \"Europe/Berlin\"  # Choose: the times have no offset.\n";
  }

  void propose_statuses() {
    std::set<std::string> words;
    for (const std::string_view cell : cells("status")) {
      if (words.size() < 10 && lower_case(cell) != "success" && lower_case(cell) != "failed")
        words.insert(toml_text(cell));
    }
    if (!words.empty())
      result_.toml +=
          fmt::format("# statuses = {{ success = [...], failed = [...] }}  # It has {}.\n", fmt::join(words, ", "));
  }

  const Table& table_;
  Proposal result_;
  std::map<std::string, int> currencies_ = iso_4217_scales();
  std::map<std::string, Column> chosen_;
};

}  // namespace

std::vector<std::string> common_column_names() {
  std::vector<std::string> names;
  for (const std::string_view entry : synonyms) names.append_range(names_of(entry));
  return names;
}

Proposal propose_spec(const Table& table, const SourceLayout& given, const std::string& file_name) {
  return Proposer(table, given).run(file_name);
}

}  // namespace clearday
