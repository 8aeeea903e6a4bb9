// A list that may also go to a file: CSV, JSON or xlsx.
#pragma once

#include "cli/command.h"
#include "core/listing.h"

namespace clearday::cli {

Options list_file_options();

void print_or_save_list(const Invocation& given, const std::string& name,
                        const std::function<void(const ListStarter&)>& produce);

void print_or_save_list(const Invocation& given, const std::string& name, const std::vector<ListColumn>& columns,
                        const std::function<void(const TextRowSink&)>& produce);

}  // namespace clearday::cli
