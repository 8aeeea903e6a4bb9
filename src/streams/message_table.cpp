// Messages as a table, so that they are read by the rules of a file.
#include <boost/unordered/unordered_flat_map.hpp>

#include "core/packed.h"
#include "formats/tables/built_table.h"
#include "streams/messages.h"

namespace clearday {
namespace {

constexpr std::size_t unwanted = ~std::size_t{0};

template <class Visit>
void for_each_field(std::string_view row, Visit visit) {
  while (!row.empty()) {
    const std::string_view name = unpack_text(row);
    visit(name, unpack_text(row));
  }
}

class MessageTable final : public BuiltTable {
 public:
  MessageTable(const MessageRows& rows, const TableRequest& request) : BuiltTable("the message"), rows_(rows) {
    std::set<std::string_view> given;
    for (const std::string_view row : rows.rows)
      for_each_field(row, [&](std::string_view name, std::string_view) { given.insert(name); });
    const auto folded = given | std::views::transform(folded_name) | std::ranges::to<std::set>();
    std::vector<std::string> header;
    const auto add = [&](const std::string& column, bool is_needed) {
      const std::string field = folded_name(rows.columns.contains(column) ? rows.columns.at(column) : column);
      if (std::ranges::contains(header, folded_name(column), folded_name)) return;
      if (!is_needed && !rows.has_every_column && !folded.contains(field)) return;
      header.push_back(column);
      fields_.push_back(position_or_add(wanted_, field));
    };
    for (const std::string& column : request.needed) add(column, true);
    for (const std::string& column : request.optional) add(column, false);
    for (const std::string_view name : given) {
      const auto found = std::ranges::find(wanted_, folded_name(name));
      positions_[name] = found != wanted_.end() ? static_cast<std::size_t>(found - wanted_.begin()) : unwanted;
    }
    header.emplace_back();
    // With no sample, how one message is read does not depend on those that came with it.
    RowBlock none;
    none.clear();
    start(std::move(header), {}, std::move(none));
  }

 private:
  bool add_rows(RowBlock& block) override {
    if (added_ == rows_.rows.size()) return false;
    values_.assign(wanted_.size(), {});
    std::string_view repeated;
    for_each_field(rows_.rows[added_++], [&](std::string_view name, std::string_view value) {
      const std::size_t position = positions_.at(name);
      if (position != unwanted && !value.empty() && !std::exchange(values_[position], value).empty()) repeated = name;
    });
    if (!repeated.empty()) {
      rows_.pass_on(added_, fmt::format("\"{}\" is given twice; keep one", excerpt(repeated)));
      return true;
    }
    for (const std::size_t field : fields_) block.add_cell(values_[field]);
    // A row with no field at all is to be refused, and not passed over as a blank line is.
    block.add_cell("-");
    block.end_row(added_);
    return true;
  }

  const MessageRows& rows_;
  /// The messages' names that are wanted, folded, and each column's position among them.
  std::vector<std::string> wanted_;
  std::vector<std::size_t> fields_;
  boost::unordered_flat_map<std::string_view, std::size_t> positions_;
  std::vector<std::string_view> values_;
  std::uint32_t added_ = 0;
};

}  // namespace

std::string MessageRows::shape_of(std::string_view row) {
  std::string shape;
  for_each_field(row, [&](std::string_view name, std::string_view) { pack_text(shape, name); });
  return shape;
}

TableMaker MessageRows::table() const {
  return [this](const TableRequest& request) { return std::make_unique<MessageTable>(*this, request); };
}

}  // namespace clearday
