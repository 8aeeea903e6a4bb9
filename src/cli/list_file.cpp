#include "cli/list_file.h"

#include "cli/output.h"
#include "formats/xlsx_writer.h"

namespace clearday::cli {

Options list_file_options() { return {{"--out", "FILE", "Write it to a .csv, .json or .xlsx file"}}; }

void print_or_save_list(const Invocation& given, const std::string& name,
                        const std::function<void(const ListStarter&)>& produce) {
  List::Style style = List::style_for(given.json());
  const std::string extension = given.has("--out") ? lower_case(Path(given.value("--out")).extension().string()) : "";
  if (extension == ".xlsx") {
    std::optional<XlsxWriter> workbook;
    produce([&](const std::vector<ListColumn>& columns) -> TextRowSink {
      return
          [&sheet = workbook.emplace(given.value("--out"), name, columns)](const TextRow& cells) { sheet.add(cells); };
    });
    if (workbook) workbook->finish();
    print_saved(given);
    return;
  }
  if (given.has("--out")) {
    if (extension != ".csv" && extension != ".json")
      throw Error(Code::bad_usage, "--out must end in .csv, .json or .xlsx");
    style = extension == ".csv" ? List::Style::csv : List::Style::json;
  }
  print_or_save(given, [&](const Sink& write) {
    std::optional<List> list;
    produce([&](const std::vector<ListColumn>& columns) -> TextRowSink {
      return [&rows = list.emplace(columns, style, write)](const TextRow& cells) { rows.add_texts(cells); };
    });
    if (list) list->finish();
  });
}

void print_or_save_list(const Invocation& given, const std::string& name, const std::vector<ListColumn>& columns,
                        const std::function<void(const TextRowSink&)>& produce) {
  print_or_save_list(given, name, [&](const ListStarter& start) { produce(start(columns)); });
}

}  // namespace clearday::cli
