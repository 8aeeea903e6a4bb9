#include "server/sql_service.h"

#include "query/sql.h"
#include "server/log.h"
#include "server/routes.h"

namespace clearday::server {
namespace {

/// A client that stops reading holds its slot only until the query's time is up.
class SlottedQuery final : public OpenQuery {
 public:
  SlottedQuery(Slots::Held slot, std::unique_ptr<OpenQuery> query) : slot_(std::move(slot)), query_(std::move(query)) {}

  Error explained(const Error& error) const override { return query_->explained(error); }

 private:
  Slots::Held slot_;
  std::unique_ptr<OpenQuery> query_;
};

}  // namespace

flight::SqlService sql_service(Service& service) {
  const Role needed = route_named("sql").role.value_or(Role::admin);
  return {
      [&service, needed](std::string_view token) { service.user_with(token, needed); },
      [&service, needed](std::string_view token, const std::string& sql, OpenQuery::Rows rows, ArrowArrayStream& into) {
        const cli::Caller caller = service.caller(service.user_with(token, needed));
        const Duration time_limit = service.settings.query_time;
        Slots::Held slot = service.heavy.take(service.settings.wait, time_limit);
        if (rows == OpenQuery::Rows::all) log(Level::info, "flight_query", cli::Object().add("user", caller.user.name));
        Book book = cli::Invocation({}, &caller).open_book(Access::read);
        return std::make_unique<SlottedQuery>(
            std::move(slot), stream_sql(book, {sql, {}, time_limit, Service::heavy_memory_bytes()}, rows, into));
      }};
}

}  // namespace clearday::server
