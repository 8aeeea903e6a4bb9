// A statement as its holder gets it: one document, with a section for each of their accounts.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "statements/statements.h"
#include "store/settings.h"

namespace clearday {

inline constexpr Setting issuer_setting{
    "issuer", "", "The name at the head of each PDF statement", [](std::string_view text) -> Parsed<std::string> {
      return parse_storable(text, 200).transform([](auto kept) { return std::string(kept); });
    }};

struct Section {
  const Account* account = nullptr;
  Statement statement;
  /// The revision that this one replaces.
  std::optional<Statement> previous;

  const Terms& terms() const { return account->terms_on(statement.period.end - 1); }
};

struct Document {
  /// The owner, or the id of the one account.
  std::string holder;
  Period period;
  std::vector<Section> sections;
};

/// A part of a line, such as one position's swap.
struct LineItem {
  std::string id;
  std::string description;
  Money amount;
};

/// Gives the parts of an account's leg of an entry, if it has any.
using Itemiser = std::function<std::vector<LineItem>(const StoredEntry&, const Account&)>;

struct StatementLine {
  const StoredEntry& entry;
  Money amount;
  /// After this line.
  Money balance;
  /// Whether the previous revision lacked it.
  bool is_new = false;
  /// The account's on that day.
  Zone zone;
  std::vector<LineItem> items;
};

enum class DocumentFormat : std::uint8_t { csv, json, pdf, txt };
inline constexpr std::array<std::string_view, 4> document_format_names = {"csv", "json", "pdf", "txt"};

/// Reads one state of the book, for as long as it lives.
class Documents {
 public:
  Documents(Book& book, Itemiser itemise)
      : book_(book), snapshot_(book.snapshot()), accounts_(book), itemise_(std::move(itemise)) {}

  const Accounts& accounts() const { return accounts_; }

  /// These refuse with Code::not_found. With no revision, the latest.
  Document of_account(std::string_view id, const Period& period, std::optional<std::int64_t> revision);
  Document of_owner(std::string_view owner, const Period& period);

  /// One for each owner, and for each account that has none.
  std::vector<Document> all(const Period& period);

  /// A revision always gives the same document, whatever came later.
  void render(const Document& document, DocumentFormat format, const Sink& write);

  struct Exported {
    std::size_t written = 0;
    /// Owners with an account whose statement is still to come.
    std::size_t waiting = 0;
  };
  /// Writes each to a file named after its holder.
  Exported export_all(const Period& period, DocumentFormat format, const Path& folder);

  /// In the order of booked times, and then of ids.
  void for_each_line(const Section& section, const std::function<void(const StatementLine&)>& visit);
  Instant issued_at(const Section& section);
  /// The zone in which the section's first day was kept.
  Zone opening_zone(const Section& section) const;
  /// As it was set when the section was issued, or else as it was first set.
  std::string issuer(const Section& section);

  /// With none, a document has only its totals.
  bool has_lines = true;
  /// Any other account is as if it were not there.
  std::function<bool(const Account&)> may_show = [](const Account&) { return true; };

 private:
  std::vector<Section> sections(const AccountSet& wanted, const Period& period,
                                std::optional<std::int64_t> revision = {});

  /// Whether its period ends after all that have been issued.
  bool is_still_to_come(const Account& account, const Period& period, Instant issued_through) const;

  Book& book_;
  Transaction snapshot_;
  Accounts accounts_;
  Itemiser itemise_;
};

void render_csv(Documents& source, const Document& document, const Sink& write);
void render_json(Documents& source, const Document& document, const Sink& write);
void render_pdf(Documents& source, const Document& document, const Sink& write);
void render_text(Documents& source, const Document& document, const Sink& write);

/// Like -1,234.50.
std::string readable(const Currency& currency, Money amount);
/// Like 2026-03-08 17:00:00.
std::string wall_clock(Zone zone, Instant at);

}  // namespace clearday
