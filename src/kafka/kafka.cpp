#include "kafka/kafka.h"

#include "core/plugin.h"
#include "core/text.h"
#include "formats/input/lines.h"

namespace clearday::kafka {

std::map<std::string, std::string> read_properties(const Path& path) {
  std::map<std::string, std::string> properties;
  LineReader lines(as_text(open_input(path), ""));
  while (const std::optional<std::string_view> line = lines.next()) {
    const std::string_view text = trimmed(*line);
    if (text.empty() || text.starts_with('#')) continue;
    const std::size_t equals = text.find('=');
    // The line is not shown, as it may hold a password.
    if (equals == std::string_view::npos)
      throw Error(Code::bad_file, "{}:{}: the line is not like name=value", path.string(), lines.number());
    properties[lower_case(trimmed(text.substr(0, equals)))] = trimmed(text.substr(equals + 1));
  }
  if (properties["bootstrap.servers"].empty())
    throw Error(Code::bad_file, "{} names no broker; add a line like bootstrap.servers=127.0.0.1:9092", path.string());
  return properties;
}

const KafkaModule& kafka_module() {
  static const auto* const loaded = static_cast<const KafkaModule*>(load_plugin("kafka"));
  return *loaded;
}

}  // namespace clearday::kafka
