#include "server/row_writers.h"

#include <fmt/ranges.h>

#include <ranges>

#include "cli/output.h"
#include "core/json.h"
#include "core/number_text.h"
#include "formats/xlsx_writer.h"
#include "store/digest.h"

namespace clearday::server {
namespace {

constexpr std::int64_t no_limit = std::numeric_limits<std::int64_t>::max();

/// A place in a list that cannot page by itself: after the first row with this key, from this row on. So rows
/// that are added before it do not come twice.
struct Cursor {
  std::int64_t row = 0;
  std::string mark;

  static std::string mark_of(std::string_view key) { return digest_of(key).substr(0, 16); }
  static Parsed<Cursor> parse(std::string_view text) {
    const std::size_t dash = text.find('-');
    const auto row = parse_integer(text.substr(0, dash), 1, no_limit);
    if (!row || dash == std::string_view::npos) return std::unexpected("is not a next_cursor of this list");
    return Cursor{*row, std::string(text.substr(dash + 1))};
  }
};

class PageWriter final : public RowWriter {
 public:
  PageWriter(Sink write, std::int64_t limit, bool pages_itself, std::optional<Cursor> after)
      : write_(std::move(write)), limit_(limit), pages_itself_(pages_itself), after_(std::move(after)) {}

  void start(const std::vector<ListColumn>& columns) override {
    write_("{\"items\": ");
    list_.emplace(columns, cli::List::Style::json, write_);
    const bool has_id = std::ranges::contains(columns, "id", &ListColumn::name);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const bool is_key = pages_itself_ ? i == 0 : columns[i].type == ListColumn::Type::text;
      if (has_id ? columns[i].name == "id" : is_key) key_columns_.push_back(i);
    }
  }

  void add(const TextRow& cells) override {
    if (after_) {
      if (++row_ >= after_->row && Cursor::mark_of(key_of(cells)) == after_->mark) after_.reset();
      return;
    }
    if (limit_-- == 0) {
      next_ = pages_itself_ ? last_ : fmt::format("{}-{}", row_, Cursor::mark_of(last_));
      throw Full();
    }
    ++row_;
    last_ = key_of(cells);
    if (list_) list_->add_texts(cells);
  }

  void finish() override {
    if (after_) throw Error(Code::stale, "the list has changed since that cursor; start again with none");
    if (list_) list_->finish();
    write_(fmt::format(", \"next_cursor\": {}, \"notes\": {}}}\n", to_text(next_), to_text(notes)));
  }

 private:
  std::string key_of(const TextRow& cells) const {
    return fmt::format("{}",
                       fmt::join(key_columns_ | std::views::transform([&](std::size_t i) { return cells[i]; }), "\n"));
  }

  Sink write_;
  std::int64_t limit_;
  bool pages_itself_;
  std::optional<Cursor> after_;
  std::optional<cli::List> list_;
  std::vector<std::size_t> key_columns_;
  std::int64_t row_ = 0;
  std::string last_;
  Json next_;
};

class TableWriter final : public RowWriter {
 public:
  TableWriter(Sink write, std::int64_t limit) : write_(std::move(write)), limit_(limit) {}

  void start(const std::vector<ListColumn>& columns) override {
    constexpr std::array<std::string_view, 3> types = {"text", "amount", "count"};
    Json described = Json::array();
    for (const ListColumn& column : columns)
      described.push_back({{"name", column.name}, {"type", name_among(column.type, types)}});
    write_(fmt::format(R"({{"columns": {}, "rows": [)", to_text(described)));
  }

  void add(const TextRow& cells) override {
    if (++rows_ > limit_) throw Full();
    write_((rows_ == 1 ? "\n" : ",\n") + to_text(cells));
  }

  void finish() override { write_(fmt::format("], \"truncated\": {}}}\n", rows_ > limit_)); }

 private:
  Sink write_;
  std::int64_t limit_;
  std::int64_t rows_ = 0;
};

class CsvWriter final : public RowWriter {
 public:
  explicit CsvWriter(Sink write) : write_(std::move(write)) {}

  void start(const std::vector<ListColumn>& columns) override {
    list_ = std::make_unique<cli::List>(columns, cli::List::Style::csv, write_);
  }
  void add(const TextRow& cells) override { list_->add_texts(cells); }
  void finish() override {}

 private:
  Sink write_;
  std::unique_ptr<cli::List> list_;
};

class WorkbookWriter final : public RowWriter {
 public:
  explicit WorkbookWriter(Answer& answer) : answer_(answer) {}

  void start(const std::vector<ListColumn>& columns) override {
    workbook_ = std::make_unique<XlsxWriter>(path_, "Clearday", columns);
  }
  void add(const TextRow& cells) override { workbook_->add(cells); }
  void finish() override {
    workbook_->finish();
    answer_.file = File::open_input(path_);
  }

 private:
  Answer& answer_;
  ScratchFolder scratch_;
  Path path_ = scratch_.path() / "list.xlsx";
  std::unique_ptr<XlsxWriter> workbook_;
};

}  // namespace

void name_download(Answer& answer, const Route& route, std::string_view extension) {
  answer.content_type = content_type_of(extension);
  answer.headers.emplace_back("Content-Disposition",
                              fmt::format("attachment; filename=\"{}.{}\"", route.name, extension));
}

std::unique_ptr<RowWriter> row_writer_for(const Route& route, cli::Arguments& arguments, Answer& answer) {
  // The answer to a write is kept, so it stays in memory.
  if (!route.is_safe)
    return std::make_unique<PageWriter>([&](std::string_view text) { answer.body += text; }, no_limit, false,
                                        std::nullopt);
  const cli::Invocation given(arguments);
  const Sink write = [&](std::string_view text) { spool(answer, text); };
  if (given.has(own::download)) {
    constexpr std::array<std::string_view, 2> kinds = {"csv", "xlsx"};
    const std::string_view kind = kinds[parsed_or_refuse(parse_choice(given.value(own::download), kinds), "`download`",
                                                         excerpt(given.value(own::download)))];
    if (given.has(own::limit) || given.has(own::cursor))
      throw Error(Code::bad_usage, "a download has all the rows, so it takes no `limit` or `cursor`");
    name_download(answer, route, kind);
    if (kind == "csv") return std::make_unique<CsvWriter>(write);
    return std::make_unique<WorkbookWriter>(answer);
  }
  std::int64_t limit = route.kind == Route::Kind::table ? usual_table_rows : usual_page_rows;
  if (given.has(own::limit))
    limit = parsed_or_refuse(parse_integer(given.value(own::limit), 1, most_page_rows), "`limit`",
                             excerpt(given.value(own::limit)));
  if (route.kind == Route::Kind::table) return std::make_unique<TableWriter>(write, limit);
  if (route.has_option("--after")) {
    arguments["--limit"] = {std::to_string(limit + 1)};
    arguments["--after"] = given.all(own::cursor);
    return std::make_unique<PageWriter>(write, limit, true, std::nullopt);
  }
  std::optional<Cursor> after;
  if (given.has(own::cursor))
    after = parsed_or_refuse(Cursor::parse(given.value(own::cursor)), "`cursor`", excerpt(given.value(own::cursor)));
  return std::make_unique<PageWriter>(write, limit, false, after);
}

}  // namespace clearday::server
