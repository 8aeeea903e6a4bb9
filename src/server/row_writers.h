// A command's list as an answer: a page, a table, or a file.
#pragma once

#include <memory>

#include "core/listing.h"
#include "server/answers.h"

namespace clearday::server {

class RowWriter {
 public:
  /// Thrown through the command, to stop it.
  struct Full : std::exception {};

  virtual ~RowWriter() = default;

  virtual void start(const std::vector<ListColumn>& columns) = 0;
  virtual void add(const TextRow& cells) = 0;
  virtual void finish() = 0;

  /// What the command has said besides.
  std::vector<std::string> notes;
};

/// It may add to the arguments, for a command that can page by itself.
std::unique_ptr<RowWriter> row_writer_for(const Route& route, cli::Arguments& arguments, Answer& answer);

/// Marks the answer as a file to save.
void name_download(Answer& answer, const Route& route, std::string_view extension);

}  // namespace clearday::server
