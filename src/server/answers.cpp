#include "server/answers.h"

#include <ranges>

#include "core/json.h"
#include "core/number_text.h"
#include "core/text.h"

namespace clearday::server {
namespace {

constexpr std::size_t most_bytes_in_memory = std::size_t{1} << 20;

int status_of(Code code) {
  switch (code) {
    using enum Code;
    case bad_usage: return 400;
    case unauthenticated: return 401;
    case forbidden: return 403;
    case not_found: return 404;
    case timeout: return 408;
    case conflict:
    case locked:
    case stale:
    case missing_input:
    case not_due: return 409;
    case too_large: return 413;
    case bad_spec:
    case bad_file:
    case bad_rows:
    case controls_failed:
    case over_limit:
    case overflow:
    case below_floor: return 422;
    case busy: return 429;
    case no_book:
    case storage:
    case lease_lost: return 503;
    case internal: break;
  }
  return 500;
}

/// From lines like `provider.csv:1042: amount ...`.
Json bad_lines_in(std::string_view message) {
  Json rows = Json::array();
  for (const auto part : std::views::split(message, '\n')) {
    const std::string_view line(part);
    const std::size_t end = line.find(": ");
    const std::size_t start = line.substr(0, end).rfind(':');
    if (end == std::string_view::npos || start == std::string_view::npos) continue;
    if (const auto number =
            parse_integer(line.substr(start + 1, end - start - 1), 1, std::numeric_limits<std::int64_t>::max()))
      rows.push_back({{"line", *number}, {"problem", line.substr(end + 2)}});
  }
  return rows;
}

}  // namespace

Answer problem(const Error& error) { return problem(error, status_of(error.code())); }

Answer problem(const Error& error, int status) {
  const std::string_view code = name_of(error.code());
  std::string title(code);
  std::ranges::replace(title, '_', ' ');
  Json body = {{"type", fmt::format("urn:clearday:problem:{}", code)},
               {"title", title},
               {"status", status},
               {"code", code},
               {"detail", error.what()}};
  if (Json rows = bad_lines_in(error.what()); !rows.empty() && is_refusal(error.code())) body["rows"] = std::move(rows);
  Answer answer{status, "application/problem+json", to_text(body) + '\n'};
  if (status == 401) answer.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (status == 429 || status == 503) answer.headers.emplace_back("Retry-After", "1");
  return answer;
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {Code::storage, "the machine ran out of memory"};
  } catch (const std::filesystem::filesystem_error& error) {
    return {Code::storage, "{}", error.what()};
  } catch (const std::exception& error) {
    return {Code::internal, "{}", error.what()};
  }
}

std::string in_terms_of(const Route& route, std::string text) {
  for (std::size_t at = text.find("--"); at != std::string::npos; at = text.find("--", at + 1)) {
    const std::string option = text.substr(at, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", at) - at);
    const std::string_view meant = option == "--after" ? own::cursor : option;
    const auto found = std::ranges::find(route.parameters, meant, [](const Parameter& one) { return one.option.name; });
    if (found != route.parameters.end()) text.replace(at, option.size(), '`' + found->name + '`');
  }
  return text;
}

std::string_view content_type_of(std::string_view extension) {
  static const std::map<std::string_view, std::string_view> types = {
      {"css", "text/css; charset=utf-8"},
      {"csv", "text/csv; charset=utf-8"},
      {"html", "text/html; charset=utf-8"},
      {"journal", "text/plain; charset=utf-8"},
      {"js", "text/javascript; charset=utf-8"},
      {"json", "application/json"},
      {"pdf", "application/pdf"},
      {"png", "image/png"},
      {"svg", "image/svg+xml"},
      {"txt", "text/plain; charset=utf-8"},
      {"woff2", "font/woff2"},
      {"xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
      {"zip", "application/zip"}};
  const auto found = types.find(extension);
  return found != types.end() ? found->second : "application/octet-stream";
}

void spool(Answer& answer, std::string_view text) {
  answer.body += text;
  if (answer.body.size() < most_bytes_in_memory) return;
  if (!answer.file) answer.file = File::scratch(std::filesystem::temp_directory_path());
  answer.file->append(answer.body);
  answer.body.clear();
}

}  // namespace clearday::server
