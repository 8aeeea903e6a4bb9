#pragma once

#include "server/slots.h"
#include "store/book.h"

namespace clearday::server {

/// A few open connections, for the server's own short questions.
class BookPool {
 public:
  BookPool(BookAddress address, Access access, Clock clock, Duration patience)
      : address_(std::move(address)), access_(access), clock_(std::move(clock)), patience_(patience) {}

  void use(const std::function<void(Book&)>& work);

 private:
  BookAddress address_;
  Access access_;
  Clock clock_;
  Duration patience_;
  Slots slots_{4};
  std::mutex mutex_;
  std::vector<std::unique_ptr<Book>> idle_;
};

}  // namespace clearday::server
