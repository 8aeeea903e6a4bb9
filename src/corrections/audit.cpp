#include "corrections/corrections.h"

namespace clearday {

std::vector<ListColumn> audit_columns() {
  using enum ListColumn::Type;
  return {{"link", count}, {"time"},  {"user"},   {"action"}, {"table"}, {"rows", count}, {"subject"},
          {"type"},        {"state"}, {"reason"}, {"ticket"}, {"note"},  {"hash"}};
}

void for_each_audit_row(Book& book, const std::function<void(std::span<const std::string_view>)>& visit) {
  Database& database = book.database();
  const Transaction snapshot = book.snapshot();
  std::map<std::string, std::int64_t, std::less<>> linked_through;
  database.scan(
      "SELECT link, recorded, actor, action, table_name, last_seq, hash FROM chain ORDER BY link", {},
      [&](const ResultRow& link) {
        const std::int64_t last = link.integer(5);
        const std::int64_t after = std::exchange(linked_through[link.string(4)], last);
        const std::string number = std::to_string(link.integer(0));
        const std::string time = to_string(link.instant(1));
        const std::string rows = std::to_string(last - after);
        const RowVisitor add = [&](const ResultRow& detail) {
          visit(std::array<std::string_view, 13>{number, time, link.text(2), link.text(3), link.text(4), rows,
                                                 detail.text(0), detail.text(1), detail.text(2), detail.text(3),
                                                 detail.text(4), detail.text(5), link.text(6)});
        };
        if (link.text(4) == "correction_events") {
          database.query(
              "SELECT c.id, c.type, e.state, c.reason, c.ticket, CASE WHEN e.actor LIKE '(%' THEN 'by ' || e.actor "
              "ELSE e.note END "
              "FROM correction_events e JOIN corrections c ON c.seq = e.correction WHERE e.seq > $1 AND e.seq <= $2",
              {after, last}, add);
        } else if (link.text(4) == "users") {
          database.query(
              "SELECT name, role, CASE token_hash WHEN '' THEN 'revoked' ELSE 'active' END, '', '', '' FROM users "
              "WHERE seq > $1 AND seq <= $2",
              {after, last}, add);
        } else if (link.text(4) == "settings") {
          database.query("SELECT name, '', value, '', '', '' FROM settings WHERE seq > $1 AND seq <= $2 ORDER BY seq",
                         {after, last}, add);
        } else {
          add({std::array<Value, 6>{}});
        }
      });
}

}  // namespace clearday
