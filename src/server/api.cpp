#include "server/api.h"

#include <fmt/ranges.h>

#include <ranges>

#include "core/text.h"
#include "server/arguments.h"
#include "server/console.h"
#include "server/log.h"
#include "server/openapi.h"
#include "server/postings.h"
#include "server/run_command.h"

namespace clearday::server {
namespace {

Answer wrong_method(std::span<const Route* const> routes) {
  const std::string allowed = fmt::format("{}", fmt::join(routes | std::views::transform(&Route::method), ", "));
  Answer answer = problem(Error(Code::bad_usage, "this address takes {}", allowed), 405);
  answer.headers.emplace_back("Allow", allowed);
  return answer;
}

std::string text_of(const cli::Arguments& arguments) {
  cli::Object object;
  for (const auto& [option, values] : arguments) object.add(option, values);
  return object.text();
}

}  // namespace

Answer Api::answer(net::HttpRequest& request) {
  Visit visit;
  try {
    Answer answer = dispatch(request, visit);
    return finished(std::move(answer), visit);
  } catch (const net::Disconnected&) {
    throw;
  } catch (const std::exception&) {
    return failed(current_error(), visit);
  }
}

Answer Api::refuse(const Error& error) { return failed(error, {}); }

Answer Api::dispatch(net::HttpRequest& request, Visit& visit) {
  const Target target(request.target());
  const std::span<const Route* const> routes = router_.routes_at(target);
  if (routes.empty()) {
    if (request.method() != "GET" || (!target.parts.empty() && target.parts.front() == "v1"))
      throw Error(Code::not_found, "there is no such route; /openapi.json lists them");
    visit.route = "console";
    return console_file(target);
  }
  const auto found = std::ranges::find(routes, request.method(), &Route::method);
  if (found == routes.end()) return wrong_method(routes);
  const Route& route = **found;
  visit.route = route.name;
  visit.user = user_of(route, request);
  switch (route.kind) {
    using enum Route::Kind;
    case posting:
      if (!target.query.empty()) throw Error(Code::bad_usage, "this route takes nothing in its query");
      return post_entries(committer_, route, visit.user, request);
    case health: return {.body = "{\"status\": \"up\"}\n"};
    case readiness: return server::readiness(service_);
    case metrics: return metrics_of(service_, counts_, committer_, background_);
    case description: return {.body = openapi_text()};
    case job_result:
      return jobs_.result(cli::Invocation(arguments_of(route, target, request)).number("job"), visit.user);
    default: return answer_command(route, arguments_of(route, target, request), visit.user, request);
  }
}

User Api::user_of(const Route& route, const net::HttpRequest& request) {
  if (!route.role) return {.role = Role::merchant};
  std::string_view token = request.header("Authorization").value_or("");
  if (!consume(token, "Bearer ")) token = "";
  if (route.kind == Route::Kind::posting) return service_.recent_user_with(token, *route.role);
  if (route.kind == Route::Kind::metrics) return service_.last_known_user_with(token, *route.role);
  return service_.user_with(token, *route.role);
}

Answer Api::answer_command(const Route& route, cli::Arguments arguments, const User& user, net::HttpRequest& request) {
  std::unique_ptr<Upload> upload;
  if (!route.upload.empty()) {
    const auto name = arguments.find(own::filename);
    upload = std::make_unique<Upload>(service_, request, name != arguments.end() ? name->second.front() : "upload");
  }
  const std::optional<RequestKey> key =
      RequestKey::of(request, user, route, [&] { return text_of(arguments) + (upload ? upload->digest() : ""); });
  if (upload) arguments[route.upload] = {upload->path()};
  if (route.is_long) return jobs_.submit(route, arguments, user, key, upload.get());

  const ServerSettings& settings = service_.settings;
  const auto act = [&] {
    // A write may wait for the book's lock, and must not keep readers out meanwhile.
    Slots& slots = route.is_safe ? service_.commands : service_.writes;
    const Slots::Held slot = (route.is_heavy ? service_.heavy : slots).take(settings.wait);
    return run_command(route, arguments, service_.caller(user), settings);
  };
  return key ? once(service_, *key, route, act) : act();
}

Answer Api::failed(const Error& error, const Visit& visit) {
  cli::Object details = cli::Object().add("code", name_of(error.code()));
  if (is_refusal(error.code()) && error.code() != Code::no_book) return finished(problem(error), visit, details);
  details.add("message", error.what());
  // A failure's message may name the server's files, or anyone's account.
  const bool may_know = visit.user.role > Role::merchant || error.code() == Code::busy;
  return finished(problem(may_know ? error : Error(error.code(), "the server failed, and its log says why; try again")),
                  visit, details);
}

Answer Api::finished(Answer answer, const Visit& visit, cli::Object details) {
  const Duration time{std::chrono::nanoseconds(std::chrono::steady_clock::now() - visit.start).count()};
  counts_.count(visit.route, answer.status, time);
  // The route stands for the address, which may hold anything that someone typed.
  log(answer.status >= 500 ? Level::error : Level::info, "request",
      details.add("route", visit.route)
          .add("status", static_cast<std::uint64_t>(answer.status))
          .add("user", visit.user.name)
          .add("duration_us", static_cast<std::uint64_t>(time.ns / 1000)));
  answer.headers.emplace_back("X-Content-Type-Options", "nosniff");
  if (visit.route != "console") answer.headers.emplace_back("Cache-Control", "no-store");
  return answer;
}

}  // namespace clearday::server
