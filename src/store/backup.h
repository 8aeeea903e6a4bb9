// Copies of a book. A backup is itself a book on SQLite, whichever store it came from.
#pragma once

#include <cstdint>
#include <string>

#include "store/book.h"

namespace clearday {

struct BookCopy {
  std::uint64_t rows = 0;
  std::uint64_t files = 0;
  std::string chain_head;
};

/// Copies one state of the book, while others go on writing to it. The target must hold no book, or this very state.
/// It holds one only once all is copied, and each file has been checked against its checksum.
/// Its files go to `files_uri`, or else into its folder.
BookCopy copy_book(const BookAddress& source, const BookAddress& target, const std::string& files_uri = {});

}  // namespace clearday
