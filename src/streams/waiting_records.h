// The rows of topic_records.
#pragma once

#include "streams/feeds.h"

namespace clearday {

struct WaitingRecord {
  /// Without its key and value.
  kafka::Message message;
  /// Of the row that it changes. Empty for one that only adds.
  std::string identity;
  /// RowChange::fields. Empty for a deletion.
  std::string_view fields;
  bool is_tombstone = false;

  /// This is a stored format.
  void pack(std::string& out) const;
  static WaitingRecord unpack(std::string_view& bytes);
};

/// Reads the rows by the source's layout, and passes on the bad ones. The batches hold those too.
FormatTraits read_records(const SourcePlan& plan, const MessageRows& rows, Vocabulary& vocabulary,
                          const std::function<void(const RecordBatch&)>& visit);

}  // namespace clearday
