// A result as columns and rows of text, which a front prints in any of its forms.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clearday {

struct ListColumn {
  enum class Type : std::uint8_t {
    text,
    /// A string in JSON.
    amount,
    count,
  };

  std::string name;
  Type type = Type::text;
};

using TextRow = std::vector<std::string>;
using TextRowSink = std::function<void(const TextRow&)>;

/// Takes the columns, and gives the sink for the rows.
using ListStarter = std::function<TextRowSink(const std::vector<ListColumn>&)>;

}  // namespace clearday
