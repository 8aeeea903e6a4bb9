#include "server/book_pool.h"

namespace clearday::server {

void BookPool::use(const std::function<void(Book&)>& work) {
  const Slots::Held slot = slots_.take(patience_);
  std::unique_lock lock(mutex_);
  std::unique_ptr<Book> book;
  if (!idle_.empty()) {
    book = std::move(idle_.back());
    idle_.pop_back();
  }
  lock.unlock();
  try {
    // The database may have been restarted since.
    if (book) book->database().integer("SELECT 1");
  } catch (const Error&) {
    book.reset();
  }
  if (!book) book = std::make_unique<Book>(address_, access_, clock_);
  const auto give_back = [&](Book* used) {
    lock.lock();
    idle_.emplace_back(used);
  };
  const std::unique_ptr<Book, decltype(give_back)> lent(book.release(), give_back);
  work(*lent);
}

}  // namespace clearday::server
