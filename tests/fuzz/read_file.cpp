// libFuzzer target: any bytes, read as the format in CLEARDAY_FUZZ_FORMAT, give records or a refusal.
// With no format, it is told by content. For xlsx the bytes are the workbook's parts, separated by form feeds.
#include <zip.h>

#include <cstdlib>
#include <ranges>

#include "formats/catalogue.h"
#include "formats/records.h"
#include "inspect/proposal.h"

namespace clearday {
namespace {

class MemoryBytes final : public Bytes {
 public:
  explicit MemoryBytes(std::string_view bytes) : rest_(bytes) {}

 private:
  std::size_t pull(std::span<char> into) override {
    const std::size_t size = rest_.copy(into.data(), into.size());
    rest_.remove_prefix(size);
    return size;
  }

  std::string_view rest_;
};

/// Random changes to a zip would only ever fail its checksums.
std::string zipped_workbook(std::string_view parts) {
  constexpr std::array names = {"xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/sheet.xml", "xl/styles.xml",
                                "xl/sharedStrings.xml"};
  zip_source_t* memory = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_source_keep(memory);
  zip_t* archive = zip_open_from_source(memory, ZIP_TRUNCATE, nullptr);
  for (const auto [name, part] : std::views::zip(names, std::views::split(parts, '\f'))) {
    const zip_int64_t index = zip_file_add(archive, name, zip_source_buffer(archive, part.data(), part.size(), 0), 0);
    zip_set_file_compression(archive, static_cast<zip_uint64_t>(index), ZIP_CM_STORE, 0);
  }
  zip_close(archive);
  std::string bytes(parts.size() + 4096, '\0');
  bytes.resize(
      zip_source_open(memory) == 0 ? static_cast<std::size_t>(zip_source_read(memory, bytes.data(), bytes.size())) : 0);
  zip_source_free(memory);
  return bytes;
}

void read(std::string_view bytes, const std::string& format) {
  SourceLayout layout{.read = {.format = format}, .fallback_zone = Zone::named("America/Havana")};
  if (format == "fixed")
    layout.read.fields = {
        {"txn_id", 0, 16}, {"amount", 16, 12}, {"currency", 40, 3}, {"status", 43, 8}, {"time", 51, 20}};
  const auto open = [&] {
    return open_file({"INN26030988ZM", std::make_unique<MemoryBytes>(bytes), bytes.size()}, layout.read);
  };
  if (format.empty()) propose_spec(*open().into_table({layout.read, {"amount"}, {}, true}), layout, "file");

  Vocabulary vocabulary;
  RecordFile file(open(), layout, {{"txn_id", "batch"}, {"batch"}, true}, vocabulary);
  BadRows bad_rows;
  file.read(bad_rows, [](const RecordBatch& batch) {
    // Packing a record reads past its key.
    std::array<char, 48> copy{};
    for (const std::string_view key : std::span(batch.texts[0]).first(batch.size))
      std::copy_n(key.begin(), copy.size(), copy.begin());
    asm volatile("" : : "r"(copy.data()) : "memory");
    return true;
  });
  file.check_controls();
}

}  // namespace
}  // namespace clearday

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {  // NOLINT(readability-identifier-naming)
  const char* named = std::getenv("CLEARDAY_FUZZ_FORMAT");                   // NOLINT(concurrency-mt-unsafe)
  const std::string format = named != nullptr ? named : "";
  try {
    clearday::read(format == "xlsx" ? clearday::zipped_workbook({data, size}) : std::string(data, size), format);
  } catch (const clearday::Error& error) {
    // Parquet is Arrow's to parse, and its module is not built here.
    if (!is_refusal(error.code()) && !std::string_view(error.what()).contains("Parquet support")) throw;
  }
  return 0;
}
