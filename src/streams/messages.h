// What a message says: a row of named texts, whether it came as plain JSON or as a Debezium change event.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/bad_rows.h"
#include "formats/input/bytes.h"
#include "formats/input/json_fields.h"
#include "streams/connect_types.h"

namespace clearday {

struct RowChange {
  enum class Is : std::uint8_t {
    /// Plain JSON.
    row,
    // Debezium's.
    insert,
    update,
    deletion,
    /// A message with no value, which follows a deletion.
    tombstone,
  };

  Is is = Is::row;
  /// Each name and its text, packed.
  std::string fields;
};

/// For one thread.
class MessageDecoder {
 public:
  /// A failure continues the sentence "the message ...".
  Parsed<RowChange> decode(std::string_view value);
  /// The same for any way of writing one key, with or without its schema.
  std::string identity(std::string_view topic, std::string_view key);

 private:
  Parsed<MessageFields> flatten(std::string_view text);
  /// Those of the text that was flattened last.
  Parsed<const ConnectTypes*> types_in_schema();

  JsonFields json_;
  std::string text_;
  std::string flat_;
  /// By the schema's JSON.
  std::map<std::string, ConnectTypes, std::less<>> schemas_;
};

struct MessageRows {
  /// RowChange::fields. A row's line is its position, from 1.
  std::vector<std::string_view> rows;
  /// From a column's name to the messages' name for it.
  std::map<std::string, std::string> columns;
  /// Otherwise an optional column is there only if some row has it.
  bool has_every_column = false;
  /// Told of each row that is left out.
  BadRows::PassOn pass_on;

  /// The names of a row's fields, as one text.
  static std::string shape_of(std::string_view row);

  /// It must outlive the tables.
  TableMaker table() const;
};

}  // namespace clearday
