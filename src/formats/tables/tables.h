// The general formats, whose columns a spec gives meaning to.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/input/bytes.h"
#include "formats/input/zip.h"
#include "formats/table.h"

struct ArrowArrayStream;

namespace clearday {

std::unique_ptr<Table> open_csv(Input text, const TableRequest& request);
std::unique_ptr<Table> open_json_lines(Input text, const TableRequest& request);
std::unique_ptr<Table> open_parquet(Input input, const TableRequest& request);
/// Takes the stream over.
std::unique_ptr<Table> open_arrow(ArrowArrayStream& stream, const std::string& name, const TableRequest& request);

/// Cuts each line by bytes, and only then decodes it.
std::unique_ptr<Table> open_fixed_width(Input input, const TableRequest& request);

inline bool is_workbook(const ZipArchive& zip) { return zip.has("xl/workbook.xml"); }
std::unique_ptr<Table> open_workbook(const ZipArchive& zip, const TableRequest& request);

}  // namespace clearday
