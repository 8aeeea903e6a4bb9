#include "daily/item_file.h"

namespace clearday {
namespace {

constexpr std::size_t bytes_per_group = std::size_t{1} << 20;

std::vector<ParquetColumn> file_columns() { return {{"identity"}, {"packed", ParquetColumn::Type::bytes}}; }

void read_groups(const Path& path, const std::function<bool(std::int64_t first, std::int64_t last)>& is_wanted,
                 const PackedItemVisitor& visit) {
  const auto file = parquet_module().open_columns(path);
  std::vector<ParquetColumn> columns = file_columns();
  for (std::size_t group = 0; group < file->groups(); ++group) {
    if (!std::apply(is_wanted, file->range_of_first_column(group))) continue;
    file->read(group, columns);
    for (std::size_t row = 0; row < columns[0].integers.size(); ++row)
      visit(columns[0].integers[row], columns[1].text(row));
  }
}

}  // namespace

ItemFileWriter::ItemFileWriter(Sink sink)
    : columns_(file_columns()), file_(parquet_module().write_columns(std::move(sink))) {}

void ItemFileWriter::add(std::int64_t identity, std::string_view packed) {
  columns_[0].integers.push_back(identity);
  columns_[1].add_text(packed);
  if (columns_[1].bytes.size() >= bytes_per_group) flush();
}

void ItemFileWriter::flush() {
  if (!columns_[0].integers.empty()) file_->write(columns_);
  for (ParquetColumn& column : columns_) column.clear();
}

void ItemFileWriter::finish() {
  flush();
  file_->finish();
}

void for_each_packed_item(const Path& path, const PackedItemVisitor& visit) {
  read_groups(path, [](std::int64_t, std::int64_t) { return true; }, visit);
}

void for_each_item(const Path& path, const ItemVisitor& visit) {
  Item item;
  for_each_packed_item(path, [&](std::int64_t, std::string_view packed) {
    unpack_item(packed, item);
    visit(item);
  });
}

void for_each_item_with(const Path& path, std::span<const std::int64_t> identities, const ItemVisitor& visit) {
  const auto holds_any = [&](std::int64_t first, std::int64_t last) {
    return std::ranges::any_of(identities,
                               [&](std::int64_t identity) { return first <= identity && identity <= last; });
  };
  Item item;
  read_groups(path, holds_any, [&](std::int64_t identity, std::string_view packed) {
    if (!std::ranges::contains(identities, identity)) return;
    unpack_item(packed, item);
    visit(item);
  });
}

}  // namespace clearday
