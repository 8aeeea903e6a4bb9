#include "server/postings.h"

#include <fmt/ranges.h>

#include <boost/unordered/unordered_flat_set.hpp>
#include <ranges>

#include "core/text.h"
#include "server/json_body.h"

namespace clearday::server {
namespace {

using Row = Submission::Row;
using simdjson::SUCCESS;

struct Field {
  std::string_view name;
  std::string_view Row::* cell;
  bool is_required = false;
};

constexpr std::array<Field, 9> transfer_fields = {{{"from", &Row::from, true},
                                                   {"to", &Row::to, true},
                                                   {"amount", &Row::amount, true},
                                                   {"currency", &Row::currency, true},
                                                   {"id", &Row::id},
                                                   {"time", &Row::time},
                                                   {"kind", &Row::kind},
                                                   {"reference", &Row::reference},
                                                   {"description", &Row::description}}};
constexpr std::span<const Field> entry_fields = std::span(transfer_fields).subspan(4);
constexpr std::array<Field, 2> leg_fields = {{{"account", &Row::account, true}, {"amount", &Row::amount, true}}};

/// A program is held to one spelling, so that 1,000 and 1.000 are never guessed at.
bool is_plain_decimal(std::string_view text) {
  consume(text, "-");
  const std::size_t point = text.find('.');
  const auto is_number = [](std::string_view digits) { return !digits.empty() && all_digits(digits); };
  return is_number(text.substr(0, point)) && (point == std::string_view::npos || is_number(text.substr(point + 1)));
}

class ItemReader {
 public:
  explicit ItemReader(Submission& submission) : submission_(submission) {}

  void read_batch(simdjson::dom::object body) {
    simdjson::dom::array items;
    if (body.size() != 1 || body["items"].get(items) != SUCCESS)
      throw Error(Code::bad_usage, "the body must be an object with one field, the array `items`");
    if (items.size() > most_batch_items)
      throw Error(Code::too_large, "a batch has at most {} items", grouped(most_batch_items));
    boost::unordered_flat_set<std::string_view> ids(items.size());
    submission_.rows.reserve(items.size());
    for (const simdjson::dom::element item : items) {
      ++item_;
      if (!ids.insert(read_item(object_in(item), "")).second) refuse("its id is that of an earlier item");
    }
  }

  /// Gives its id.
  std::string_view read_item(simdjson::dom::object fields, std::string_view usual_id) {
    const bool is_transfer = submission_.kind == EntryFile::transfers;
    Row row;
    read_fields(fields, is_transfer ? transfer_fields : entry_fields, row, is_transfer ? "" : "legs");
    row.id = trimmed(row.id.empty() ? usual_id : row.id);
    if (row.id.empty())
      refuse(item_ == 0 ? "give an `id` or an Idempotency-Key, so that it is posted only once" : "`id` is required");
    if (is_transfer) {
      add(row);
      return row.id;
    }
    simdjson::dom::array legs;
    if (fields["legs"].get(legs) != SUCCESS || legs.size() < 2) refuse("`legs` must be an array of at least two");
    for (const simdjson::dom::element leg : legs) {
      Row one = row;
      read_fields(object_in(leg), leg_fields, one, "");
      add(one);
    }
    return row.id;
  }

 private:
  [[noreturn]] void refuse(std::string_view why) const {
    if (item_ == 0) throw Error(Code::bad_usage, "{}", why);
    throw Error(Code::bad_usage, "an item is not well formed, so nothing was posted\nitems:{}: {}", item_, why);
  }

  simdjson::dom::object object_in(simdjson::dom::element element) const {
    simdjson::dom::object object;
    if (element.get(object) != SUCCESS) refuse("each item and each leg must be an object");
    return object;
  }

  void read_fields(simdjson::dom::object object, std::span<const Field> fields, Row& row,
                   std::string_view also_known) const {
    bool has_other = false;
    for (const auto [name, value] : object) {
      if (name == also_known && !name.empty() && !std::exchange(has_other, true)) continue;
      const auto field = std::ranges::find(fields, name, &Field::name);
      if (field == fields.end())
        refuse(fmt::format("`{}` is not one of: {}", excerpt(name),
                           fmt::join(fields | std::views::transform(&Field::name), ", ")));
      if ((row.*field->cell).data() != nullptr) refuse(fmt::format("`{}` is given twice", name));
      if (value.get(row.*field->cell) != SUCCESS) refuse(fmt::format("`{}` must be a string", name));
    }
    for (const Field& field : fields) {
      if (field.is_required && (row.*field.cell).empty()) refuse(fmt::format("`{}` is required", field.name));
    }
  }

  void add(const Row& row) {
    if (!is_plain_decimal(row.amount)) refuse(fmt::format("`amount` \"{}\" is not like 1234.50", excerpt(row.amount)));
    submission_.rows.push_back(row);
  }

  Submission& submission_;
  std::size_t item_ = 0;
};

}  // namespace

Answer post_entries(Committer& committer, const Route& route, const User& user, net::HttpRequest& request) {
  const JsonBody body(request);
  PostRequest posting{{route.body_shape.contains("NewTransfer") ? EntryFile::transfers : EntryFile::entries},
                      user,
                      RequestKey::of(request, user, route, [&] { return simdjson::minify(body.fields()); })};
  const std::string id_of_key =
      posting.key ? fmt::format("{}/{}", user.name, request.header("Idempotency-Key").value_or("")) : "";
  ItemReader reader(posting.submission);
  if (route.body_shape.contains("items")) {
    reader.read_batch(body.fields());
  } else {
    posting.id = reader.read_item(body.fields(), id_of_key);
  }
  return committer.post(posting);
}

}  // namespace clearday::server
