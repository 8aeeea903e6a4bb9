#include "close/close.h"

namespace clearday {

bool DayClose::needs_attention() const {
  return !waiting_for.empty() || (reconciliation && reconciliation->breaks() > 0) ||
         (swap && swap->differences.count > 0);
}

Path reconciliation_folder(const Book& book, Date day) { return book.home() / "reconciliation" / to_string(day); }

DayClose close_day(Book& book, Date day, const std::optional<Spec>& files, const Budget& budget, Progress& progress) {
  book.refuse_before_start(day);
  DayClose result;
  if (files) result.reconciliation = reconcile(*files, reconciliation_folder(book, day), budget, progress);

  if (has_positions(book)) {
    progress.begin("Charging swap", 0);
    try {
      result.swap = run_swap(book, day);
    } catch (const Error& error) {
      if (error.code() != Code::not_due && error.code() != Code::missing_input) throw;
      // Statements issued now would only have to be revised.
      result.waiting_for = {error.what(), "the statements wait for the swap"};
      return result;
    }
  }

  progress.begin("Issuing statements", 0);
  result.statements = run_statements(book, day);
  if (result.statements->waiting > 0) result.waiting_for.push_back(result.statements->why_waiting());
  return result;
}

}  // namespace clearday
