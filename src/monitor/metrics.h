// Metrics in Prometheus's text format. It is written here because its client library would make a double of each
// amount.
#pragma once

#include <initializer_list>
#include <map>
#include <string>

#include "core/decimal.h"
#include "store/book.h"

namespace clearday {

class Metrics {
 public:
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  /// The samples that follow are of this metric.
  Metrics& gauge(std::string_view name, std::string_view help) { return family(name, "gauge", help); }
  Metrics& counter(std::string_view name, std::string_view help) { return family(name, "counter", help); }
  Metrics& histogram(std::string_view name, std::string_view help) { return family(name, "histogram", help); }

  /// `suffix` is for a histogram's parts.
  void add(Labels labels, const Decimal& value, std::string_view suffix = "");
  void add(Labels labels, std::integral auto count, std::string_view suffix = "") {
    add(labels, Decimal{count}, suffix);
  }
  /// In seconds.
  void add(Labels labels, Duration time, std::string_view suffix = "") {
    add(labels, normalized({time.ns, 9}), suffix);
  }

  const std::string& text() const { return text_; }

 private:
  Metrics& family(std::string_view name, std::string_view type, std::string_view help);

  std::string text_;
  std::string name_;
};

/// Inside a transaction.
void add_book_metrics(Book& book, Metrics& metrics);

}  // namespace clearday
