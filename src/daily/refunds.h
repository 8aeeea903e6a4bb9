// Refunds that the book has approved: instructions that go out once, and are settled when a later file shows them.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "daily/breaks.h"
#include "files/deliveries.h"
#include "files/lookup.h"

namespace clearday {

struct Refund {
  std::int64_t id = 0;
  std::int64_t correction = 0;
  std::int64_t break_id = 0;
  /// The provider that took the payment, and its key there.
  std::string source;
  std::string payment;
  std::string currency;
  /// Above zero.
  Decimal amount;
  /// The payment's key on each leg, under which the refund may come back.
  std::set<std::pair<std::string, std::string>> keys;
  /// The times of the payment's earlier refunds of this amount, none of which is this one.
  std::multiset<Instant> earlier;

  bool is_undone = false;
  /// The export that it went out in.
  std::optional<std::string> batch;

  std::string_view state(bool is_settled) const;
};

std::vector<Refund> read_refunds(Database& database, std::int64_t link = latest_link);
void record_refund(Change& change, const Refund& refund);
void record_undone(Change& change, const Refund& refund);

/// By refund, the provider's file and line in which the last run found it.
std::map<std::int64_t, std::pair<std::int64_t, std::int64_t>> settled_refunds(Database& database,
                                                                              std::span<const Refund> refunds);

const std::vector<ListColumn>& refund_columns();
/// `refunds` are in the order of their ids.
std::vector<TextRow> refund_rows(Database& database, std::span<const Refund> refunds);

struct RefundExport {
  std::vector<Refund> refunds;
  /// Why each of those that the files no longer bear out was left out.
  std::vector<std::string> held_back;
};

/// Puts the refunds that have not gone out into this batch, unless the batch was made before.
RefundExport export_refunds(Book& book, const std::string& batch);

/// Tells which of a payment's rows in one source are the book's own refunds. Each comes back once.
class ReturnFinder {
 public:
  struct Row {
    std::int64_t file = 0;
    Kind type = Kind::refund;
    std::string_view currency;
    Decimal amount;
    Standing standing = Standing::paid;
    Instant time;
  };

  explicit ReturnFinder(std::vector<const Refund*> refunds) : waiting_(std::move(refunds)) {}

  /// Null if it is none of them. Rows come in the order of their files.
  const Refund* take(const Row& row);

 private:
  struct Seen {
    std::int64_t first_file = 0;
    std::size_t rows = 0;
  };

  std::vector<const Refund*> waiting_;
  std::map<std::pair<Instant, Decimal>, Seen> seen_;
};

/// Works out refunds for some breaks. Inside a transaction.
class RefundPlanner {
 public:
  RefundPlanner(Book& book, std::span<const Break> breaks);

  /// Refuses one that would take the payment's refunds past it, those planned before included.
  const Refund& plan(const Break& one, const Decimal& amount);
  /// Whether the live files still show a payment that covers this approved refund and all its others.
  bool still_covers(const Break& one, const Refund& refund) const;

 private:
  using Records = std::vector<const FoundRecord*>;

  /// Empty unless it is a provider's.
  std::string_view key_at_provider(const FoundRecord& record) const;
  const FoundRecord& payment_of(const Break& one, const Records& related) const;
  Decimal paid_for(const Refund& refund, const Records& rows) const;
  Decimal refunded_so_far(const Refund& refund, const Records& rows) const;

  Book& book_;
  Spec spec_;
  FileList files_;
  Deliveries deliveries_;
  RelatedRecords records_;
  /// By source and payment.
  std::multimap<std::pair<std::string, std::string>, Refund> refunds_;
};

}  // namespace clearday
