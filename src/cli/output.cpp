#include "cli/output.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <ranges>
#include <system_error>

#include "core/json.h"
#include "core/text.h"
#include "formats/csv_writer.h"

namespace clearday::cli {
namespace {

thread_local const Capture::Targets* capture = nullptr;

[[noreturn]] void fail_to_print() {
  throw Error(Code::storage, "cannot write to standard output: {}", std::generic_category().message(errno));
}

/// The columns that text takes on a terminal, as fmt reckons them when it pads.
std::size_t display_width(std::string_view text) {
  const std::size_t field = 2 * text.size();
  return field - (fmt::formatted_size("{:{}}", text, field) - text.size());
}

}  // namespace

Capture::Capture(Targets targets) : targets_(std::move(targets)) { capture = &targets_; }
Capture::~Capture() { capture = nullptr; }
bool Capture::is_on() { return capture != nullptr; }

void print(std::string_view text) {
  if (capture != nullptr) {
    capture->text(text);
    return;
  }
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) fail_to_print();
}

void flush_output() {
  if (std::fflush(stdout) != 0) fail_to_print();
}

bool is_terminal() { return capture == nullptr && isatty(STDOUT_FILENO) != 0; }

void print_note(std::string_view text) {
  if (capture != nullptr) {
    capture->notes(text);
    return;
  }
  std::fputs(fmt::format("clearday: {}\n", text).c_str(), stderr);
}

void print_error(const Error& error, bool json) {
  const std::string text = json ? Object().add("error", name_of(error.code())).add("message", error.what()).text()
                                : fmt::format("clearday: {}", error.what());
  std::fputs((text + '\n').c_str(), stderr);
}

List::Style List::style_for(bool json) {
  if (capture != nullptr && capture->list) return Style::captured;
  if (json) return Style::json;
  return is_terminal() ? Style::table : Style::csv;
}

List::List(std::vector<ListColumn> columns, Style style, Sink write)
    : columns_(std::move(columns)), style_(style), write_(std::move(write)) {
  if (style_ == Style::captured) captured_ = capture->list(columns_);
  if (style_ == Style::table || style_ == Style::csv)
    add_row(std::ranges::to<std::vector<std::string_view>>(columns_ | std::views::transform(&ListColumn::name)));
}

void List::add_row(std::span<const std::string_view> cells) {
  ensure(cells.size() == columns_.size(), "a row has a cell for each column");
  if (style_ == Style::captured) {
    captured_({cells.begin(), cells.end()});
  } else if (style_ == Style::table) {
    for (const std::string_view cell : cells) table_cells_.push_back(excerpt(cell, 200));
  } else if (style_ == Style::json) {
    Object object;
    for (const auto [column, cell] : std::views::zip(columns_, cells)) {
      column.type == ListColumn::Type::count ? object.add_json(column.name, cell.empty() ? "null" : cell)
                                             : object.add(column.name, cell);
    }
    write_((rows_ == 0 ? "[\n" : ",\n") + object.text());
  } else {
    line_.clear();
    // The header's cells are all text, and a query may name them.
    rows_ == 0 ? append_csv_row(line_, std::vector<ListColumn>(columns_.size()), cells)
               : append_csv_row(line_, columns_, cells);
    write_(line_);
  }
  ++rows_;
}

void List::finish(std::string_view indent) {
  if (style_ == Style::json) write_(rows_ == 0 ? "[]\n" : "\n]\n");
  if (style_ == Style::table) print_table(indent);
}

void List::print_table(std::string_view indent) const {
  std::vector<std::size_t> widths(columns_.size());
  for (std::size_t i = 0; i < table_cells_.size(); ++i) {
    widths[i % widths.size()] = std::max(widths[i % widths.size()], display_width(table_cells_[i]));
  }
  for (const auto row : table_cells_ | std::views::chunk(columns_.size())) {
    std::string line(indent);
    for (const auto [column, width, cell] : std::views::zip(columns_, widths, row)) {
      line += column.type == ListColumn::Type::text ? fmt::format("{:<{}}  ", cell, width)
                                                    : fmt::format("{:>{}}  ", cell, width);
    }
    write_(line.erase(line.find_last_not_of(' ') + 1) + '\n');
  }
}

Object& Object::add(std::string_view name, std::string_view text) { return add_json(name, to_text(text)); }

Object& Object::add(std::string_view name, const std::vector<std::string>& texts) {
  return add_json(name, to_text(texts));
}

Object& Object::add_json(std::string_view name, std::string_view json) {
  members_ += fmt::format("{}{}: {}", members_.empty() ? "" : ", ", to_text(name), trimmed(json));
  return *this;
}

Record& Record::add(std::string_view name, std::string_view text) {
  object_.add(name, text);
  if (!text.empty()) lines_ += fmt::format("{:13} {}\n", name, excerpt(text, 2000));
  return *this;
}

Record& Record::add(std::string_view name, std::uint64_t count) {
  object_.add(name, count);
  lines_ += fmt::format("{:13} {}\n", name, count);
  return *this;
}

Record& Record::add_group(std::string_view name, const std::map<std::string, std::string, std::less<>>& fields) {
  Object group;
  for (const auto& [field, text] : fields) {
    group.add(field, text);
    lines_ += fmt::format("{:13} {}\n", field, excerpt(text, 2000));
  }
  object_.add(name, group);
  return *this;
}

List& Record::list(std::string_view name, std::vector<ListColumn> columns) {
  NamedList& named = lists_.emplace_back(std::string(name));
  return named.list.emplace(std::move(columns), json_ ? List::Style::json : List::Style::table,
                            [&named](std::string_view piece) { named.text += piece; });
}

void Record::finish() {
  for (NamedList& named : lists_) {
    if (!named.list) continue;
    const bool is_empty = named.list->empty();
    named.list->finish("  ");
    if (json_) object_.add_json(named.name, named.text);
    if (!is_empty) lines_ += fmt::format("{}\n{}", named.name, named.text);
  }
  print(json_ ? object_.text() + '\n' : lines_);
}

void print_result(bool json, const Object& object, std::string_view sentence) {
  print(json ? object.text() : sentence);
  print("\n");
}

}  // namespace clearday::cli
