#include "server/openapi.h"

#include "core/json.h"
#include "core/text.h"
#include "server/answers.h"
#include "server/routes.h"
#include "server/shapes.h"

namespace clearday::server {
namespace {

Json schema(std::string_view shape) { return Json::parse(schema_of(shape)); }
Json content(std::string_view type, const Json& schema) { return {{std::string(type), {{"schema", schema}}}}; }
Json json_answer(std::string_view description, std::string_view shape) {
  return {{"description", description}, {"content", content("application/json", schema(shape))}};
}

Json schema_for(const Parameter& parameter) {
  constexpr std::array<std::string_view, 3> types = {"text", "int", "bool"};
  const std::string_view type = name_among(parameter.type, types);
  return schema(parameter.is_repeated() ? fmt::format("[{}]", type) : type);
}

void add_parameters(const Route& route, Json& operation) {
  Json body = {{"type", "object"}, {"additionalProperties", false}};
  for (const Parameter& parameter : route.parameters) {
    const std::string description = in_terms_of(route, parameter.option.help);
    if (parameter.place != Parameter::Place::body) {
      operation["parameters"].push_back({{"name", parameter.name},
                                         {"in", parameter.place == Parameter::Place::path ? "path" : "query"},
                                         {"required", parameter.is_required()},
                                         {"description", description},
                                         {"schema", schema_for(parameter)}});
      continue;
    }
    Json& property = body["properties"][parameter.name] = schema_for(parameter);
    property["description"] = description;
    if (parameter.is_required()) body["required"].push_back(parameter.name);
  }
  if (!route.is_safe) operation["parameters"].push_back({{"$ref", "#/components/parameters/IdempotencyKey"}});
  if (!route.upload.empty()) {
    operation["requestBody"] = {
        {"required", true},
        {"content", content("application/octet-stream", {{"type", "string"}, {"format", "binary"}})}};
  } else if (route.kind == Route::Kind::posting) {
    operation["requestBody"] = {{"required", true}, {"content", content("application/json", schema(route.body_shape))}};
  } else if (body.contains("properties")) {
    operation["requestBody"] = {{"required", body.contains("required")},
                                {"content", content("application/json", body)}};
  }
}

Json success_of(const Route& route) {
  Json answer = {{"description", "Done"}, {"content", Json::object()}};
  const std::string shape = route.kind == Route::Kind::list
                                ? fmt::format("{{items: [{}], next_cursor: text or null, notes: [text]}}", route.shape)
                                : route.shape;
  std::vector<std::string> extensions = route.extensions;
  if (!shape.empty()) answer = json_answer("Done", shape);
  if (route.kind == Route::Kind::metrics) extensions = {"txt"};
  if (std::ranges::contains(route.parameters, "download", &Parameter::name)) extensions = {"csv", "xlsx"};
  for (const std::string& extension : extensions) {
    const std::string_view type = content_type_of(extension);
    if (extension != "json") answer["content"][std::string(type.substr(0, type.find(';')))] = Json::object();
  }
  return answer;
}

Json operation_of(const Route& route) {
  const std::string_view rest = std::string_view(route.path).substr(route.path.starts_with("/v1/") ? 4 : 0);
  Json operation = {
      {"operationId", route.name},
      {"summary", route.command.summary},
      {"description", route.role ? fmt::format("Needs the role {} or above.", name_among(*route.role, role_names))
                                 : "Needs no token."},
      {"tags", {rest.starts_with('/') ? "server" : rest.substr(0, rest.find('/'))}}};
  if (!route.role) operation["security"] = Json::array();
  add_parameters(route, operation);
  Json& responses = operation["responses"];
  responses["200"] = success_of(route);
  if (route.kind == Route::Kind::posting) responses["201"] = json_answer("Posted, and on disk", route.shape);
  if (route.is_long || route.kind == Route::Kind::job_result)
    responses["202"] = json_answer("Not done yet. Ask for `result` until it gives another status", "Accepted");
  if (route.kind == Route::Kind::readiness) responses["503"] = json_answer("Not ready", route.shape);
  responses["4XX"] = responses["5XX"] = Json{{"$ref", "#/components/responses/Problem"}};
  return operation;
}

Json components() {
  Json schemas = {{"Amount",
                   {{"type", "string"},
                    {"description", "An exact decimal, or empty where there is none"},
                    {"examples", {"-1234.50"}}}}};
  for (const auto& [name, shape] : named_shapes()) schemas[name] = schema(shape);
  const Json key = {
      {"name", "Idempotency-Key"},
      {"in", "header"},
      {"schema", {{"type", "string"}}},
      {"description", "Up to 255 characters. For a week, the same request with the same key gives the first answer"}};
  const Json problem = {{"description", "A refusal or a failure; `code` says which"},
                        {"content", content("application/problem+json", schema("Problem"))}};
  return {{"schemas", schemas},
          {"parameters", {{"IdempotencyKey", key}}},
          {"responses", {{"Problem", problem}}},
          {"securitySchemes", {{"token", {{"type", "http"}, {"scheme", "bearer"}}}}}};
}

}  // namespace

const std::string& openapi_text() {
  static const std::string text = [] {
    Json paths;
    for (const Route& route : all_routes()) paths[route.path][lower_case(route.method)] = operation_of(route);
    const Json info = {{"title", "Clearday"},
                       {"version", CLEARDAY_VERSION},
                       {"description", "Amounts are strings. Instants are RFC 3339."}};
    return to_text({{"openapi", "3.1.0"},
                    {"info", info},
                    {"security", Json::array({{{"token", Json::array()}}})},
                    {"paths", paths},
                    {"components", components()}},
                   1) +
           '\n';
  }();
  return text;
}

}  // namespace clearday::server
