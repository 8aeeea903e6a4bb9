// A day's items as Parquet, packed, in the order of their identities.
#pragma once

#include <functional>
#include <memory>

#include "daily/items.h"
#include "parquet/parquet.h"

namespace clearday {

class ItemFileWriter {
 public:
  explicit ItemFileWriter(Sink sink);

  void add(std::int64_t identity, std::string_view packed);
  /// Writes what it holds, as it also does by itself.
  void flush();
  /// After at least one `add`.
  void finish();

 private:
  std::vector<ParquetColumn> columns_;
  std::unique_ptr<ParquetColumnWriter> file_;
};

using ItemVisitor = std::function<void(const Item&)>;
using PackedItemVisitor = std::function<void(std::int64_t identity, std::string_view packed)>;

void for_each_packed_item(const Path& path, const PackedItemVisitor& visit);
void for_each_item(const Path& path, const ItemVisitor& visit);
void for_each_item_with(const Path& path, std::span<const std::int64_t> identities, const ItemVisitor& visit);

}  // namespace clearday
