// Start here. The reports on reconciliation, as of the last run. None of them reads a record.
#pragma once

#include <optional>
#include <span>

#include "core/listing.h"
#include "daily/state.h"

namespace clearday {

struct ReportRequest {
  Book& book;
  const RunState& state;
  Period days;
  std::optional<std::string> leg;

  bool holds(Date day) const { return days.first <= day && day < days.end; }
  bool wants(std::string_view name) const { return !leg || *leg == name; }
};

struct Report {
  enum class Span : std::uint8_t { any_days, some_days, a_month };

  std::string_view name;
  std::string_view summary;
  Span span = Span::some_days;
  std::vector<ListColumn> columns;
  /// Inside a transaction.
  void (*run)(const ReportRequest&, const TextRowSink&) = nullptr;
};

std::span<const Report> all_reports();

Report ageing_report();
Report channels_report();
Report cut_over_report();
Report differences_report();
Report in_transit_report();
Report month_end_report();
Report payments_report();
Report platform_report();
Report providers_report();
Report remittance_report();

struct Remittance {
  std::string id;
  std::string leg;
  Date month;
  std::string currency;
  /// Above zero if it was remitted, and below if it was recovered.
  Decimal amount;
  std::string reference;
};

/// It is a note of what was settled, and posts nothing. False if the book has it already.
bool record_remittance(Book& book, const Remittance& remittance);

}  // namespace clearday
