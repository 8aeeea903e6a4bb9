#include "formats/xlsx_writer.h"

#include <map>
#include <memory>

#include "core/text.h"
#include "formats/zip_writer.h"

namespace clearday {
namespace {

constexpr std::size_t rows_per_sheet = 1'048'576;
constexpr std::size_t most_cell_bytes = 32'000;
constexpr std::ptrdiff_t most_digits = 15;
constexpr std::size_t most_decimals = 15;
/// Styles: the plain one, the header's, and then one for each count of decimals from 1.
constexpr std::size_t header_style = 1;

constexpr std::string_view prolog = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)";
constexpr std::string_view schemas = "http://schemas.openxmlformats.org";

void append_text(std::string& xml, std::string_view text, std::size_t style = 0) {
  xml += fmt::format(R"(<c t="inlineStr" s="{}"><is><t xml:space="preserve">)", style);
  const std::string valid = as_valid_utf8(text.substr(0, most_cell_bytes));
  for (std::size_t at = 0; at < valid.size(); ++at) {
    const char c = valid[at];
    const std::string_view rest = std::string_view(valid).substr(at);
    if (c == '&' || c == '<' || c == '>' || c == '\r') {
      xml += fmt::format("&#{};", static_cast<int>(c));
    } else if ((static_cast<std::uint8_t>(c) < 0x20 && c != '\n' && c != '\t') ||
               (rest.starts_with("_x") && rest.size() > 6 && rest[6] == '_')) {
      xml += fmt::format("_x{:04X}_", static_cast<int>(c));
    } else if (rest.starts_with("\xEF\xBF\xBE") || rest.starts_with("\xEF\xBF\xBF")) {
      xml += "\xEF\xBF\xBD";
      at += 2;
    } else {
      xml += c;
    }
  }
  xml += "</t></is></c>";
}

std::string styles() {
  std::string formats;
  std::string cells;
  for (std::size_t decimals = 1; decimals <= most_decimals; ++decimals) {
    formats +=
        fmt::format(R"(<numFmt numFmtId="{}" formatCode="#,##0.{}"/>)", 200 + decimals, std::string(decimals, '0'));
    cells += fmt::format(R"(<xf numFmtId="{}" applyNumberFormat="1"/>)", 200 + decimals);
  }
  return fmt::format(
      R"({}<styleSheet xmlns="{}/spreadsheetml/2006/main"><numFmts>{}</numFmts><fonts><font/><font><b/></font></fonts>)"
      R"(<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>)"
      R"(<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf numFmtId="1"/><xf fontId="1" applyFont="1"/>{}</cellXfs>)"
      R"(<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>)",
      prolog, schemas, formats, cells);
}

/// By name, all but the sheets.
std::map<std::string, std::string> frame_for(const std::string& name, std::size_t count) {
  const auto type_of = [](std::string_view part, std::string_view type) {
    return fmt::format(
        R"(<Override PartName="/xl/{}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"/>)",
        part, type);
  };
  const auto link_to = [](std::size_t id, std::string_view type, std::string_view target) {
    return fmt::format(R"(<Relationship Id="rId{}" Type="{}/officeDocument/2006/relationships/{}" Target="{}"/>)", id,
                       schemas, type, target);
  };
  const auto links_file = [](std::string_view links) {
    return fmt::format(R"({}<Relationships xmlns="{}/package/2006/relationships">{}</Relationships>)", prolog, schemas,
                       links);
  };
  std::string types = type_of("workbook.xml", "sheet.main") + type_of("styles.xml", "styles");
  std::string links = link_to(count + 1, "styles", "styles.xml");
  std::string sheets;
  for (std::size_t sheet = 1; sheet <= count; ++sheet) {
    const std::string part = fmt::format("worksheets/sheet{}.xml", sheet);
    types += type_of(part, "worksheet");
    links += link_to(sheet, "worksheet", part);
    sheets += fmt::format(R"(<sheet name="{0}{1}" sheetId="{2}" r:id="rId{2}"/>)", name,
                          sheet > 1 ? fmt::format(" {}", sheet) : "", sheet);
  }
  return {
      {"[Content_Types].xml",
       fmt::format(R"({}<Types xmlns="{}/package/2006/content-types"><Default Extension="rels" )"
                   R"(ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{}</Types>)",
                   prolog, schemas, types)},
      {"_rels/.rels", links_file(link_to(1, "officeDocument", "xl/workbook.xml"))},
      {"xl/_rels/workbook.xml.rels", links_file(links)},
      {"xl/styles.xml", styles()},
      {"xl/workbook.xml",
       fmt::format(
           R"({0}<workbook xmlns="{1}/spreadsheetml/2006/main" xmlns:r="{1}/officeDocument/2006/relationships"><sheets>{2}</sheets></workbook>)",
           prolog, schemas, sheets)}};
}

}  // namespace

XlsxWriter::XlsxWriter(const Path& path, std::string sheet_name, std::vector<ListColumn> columns)
    : path_(std::filesystem::absolute(path)), sheet_name_(std::move(sheet_name)), columns_(std::move(columns)) {
  make_folders(path_.parent_path());
  start_sheet();
}

void XlsxWriter::start_sheet() {
  sheets_.push_back(File::scratch(path_.parent_path()));
  xml_ = fmt::format(
      R"({}<worksheet xmlns="{}/spreadsheetml/2006/main"><sheetViews><sheetView workbookViewId="0">)"
      R"(<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>)"
      R"(<cols><col min="1" max="{}" width="22" customWidth="1"/></cols><sheetData><row>)",
      prolog, schemas, columns_.size());
  for (const ListColumn& column : columns_) append_text(xml_, column.name, header_style);
  xml_ += "</row>";
  rows_ = 1;
}

void XlsxWriter::end_sheet() { sheets_.back().append(std::exchange(xml_, {}) + "</sheetData></worksheet>"); }

void XlsxWriter::add(const TextRow& cells) {
  if (rows_ == rows_per_sheet) {
    end_sheet();
    start_sheet();
  }
  ++rows_;
  xml_ += "<row>";
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string& cell = cells[i];
    const std::size_t decimals = cell.contains('.') ? cell.size() - cell.find('.') - 1 : 0;
    if (cell.empty()) {
      xml_ += "<c/>";
    } else if (columns_[i].type == ListColumn::Type::text || std::ranges::count_if(cell, is_digit) > most_digits ||
               std::ranges::any_of(cell, is_letter)) {
      append_text(xml_, cell);
    } else {
      xml_ += fmt::format(R"(<c s="{}"><v>{}</v></c>)", decimals == 0 ? 0 : header_style + decimals, cell);
    }
  }
  xml_ += "</row>";
  if (xml_.size() > (1U << 20)) sheets_.back().append(std::exchange(xml_, {}));
}

void XlsxWriter::finish() {
  end_sheet();
  const std::map<std::string, std::string> frame = frame_for(sheet_name_, sheets_.size());
  ZipWriter archive(path_);
  for (const auto& [name, xml] : frame) archive.add_bytes(name, xml);
  for (std::size_t sheet = 0; sheet < sheets_.size(); ++sheet)
    archive.add_file(fmt::format("xl/worksheets/sheet{}.xml", sheet + 1), sheets_[sheet].path_while_open());
  archive.finish();
}

}  // namespace clearday
