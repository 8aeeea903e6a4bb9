// Starts DuckDB's process, and reads its answers.
#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/type_traits.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "parquet/module.h"
#include "parquet/module_cells.h"
#include "parquet/module_channel.h"

namespace clearday {
namespace {

ListColumn column_of(const arrow::Field& field) {
  const arrow::Type::type id = field.type()->id();
  if (arrow::is_integer(id)) return {field.name(), ListColumn::Type::count};
  return {field.name(),
          arrow::is_decimal(id) || arrow::is_floating(id) ? ListColumn::Type::amount : ListColumn::Type::text};
}

void pass_rows(const arrow::RecordBatch& batch, const SqlSession::Result& result) {
  const arrow::ArrayVector& arrays = batch.columns();
  std::vector<std::string> cells(arrays.size());
  for (std::int64_t row = 0; row < batch.num_rows(); ++row) {
    for (std::size_t column = 0; column < cells.size(); ++column) {
      std::string& cell = cells[column];
      cell.clear();
      append_cell(cell, *arrays[column], row);
      // The views' times are in UTC, and DuckDB has no type with both nanoseconds and a zone.
      if (arrays[column]->type_id() == arrow::Type::TIMESTAMP && !cell.empty() && is_digit(cell.back())) cell += 'Z';
    }
    result.row(cells);
  }
}

class Engine {
 public:
  explicit Engine(std::uint64_t most_memory_bytes) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_to_start(errno);
    descriptor_ = ends[0];
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
    for (const int output : {STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_addopen(&files, output, "/dev/null", O_WRONLY, 0);
    std::array<std::string, 3> words = {"clearday", std::string(sql_engine_argument),
                                        std::to_string(most_memory_bytes)};
    const std::array<char*, 4> arguments = {words[0].data(), words[1].data(), words[2].data()};
    const int failure = posix_spawn(&process_, "/proc/self/exe", &files, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    if (failure == 0) return;
    close(descriptor_);
    fail_to_start(failure);
  }
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  ~Engine() {
    end();
    waitpid(process_, nullptr, 0);
    close(descriptor_);
  }

  std::shared_ptr<Channel> channel() const { return std::make_shared<Channel>(descriptor_); }
  void end() const { kill(process_, SIGKILL); }

  /// The next text, which is empty if all is well.
  std::string verdict() const {
    return channel()->read_text().or_else([&] { return std::optional(why_it_ended()); }).value_or("");
  }

  std::string why_it_ended() const {
    end();
    // It is left to be collected, so that its number stays its own.
    siginfo_t ending{};
    waitid(P_PID, static_cast<id_t>(process_), &ending, WEXITED | WNOWAIT);
    return ending.si_code == CLD_EXITED && ending.si_status == out_of_memory_status
               ? "Out of Memory"
               : "DuckDB crashed on this query; ask in another way";
  }

 private:
  [[noreturn]] static void fail_to_start(int number) {
    throw Error(Code::storage, "cannot start a process for SQL: {}", std::generic_category().message(number));
  }

  int descriptor_ = -1;
  pid_t process_ = 0;
};

/// It ends well only if the engine says so.
class AnswerReader final : public arrow::RecordBatchReader {
 public:
  AnswerReader(const Engine& engine, const std::string& sql) : engine_(engine) {
    engine.channel()->write_text(sql);
    if (const std::string error = engine.verdict(); !error.empty()) throw Error(Code::bad_usage, "{}", error);
    auto opened = arrow::ipc::RecordBatchStreamReader::Open(engine.channel());
    if (!opened.ok()) throw Error(Code::bad_usage, "{}", engine.why_it_ended());
    batches_ = *opened;
  }

  std::shared_ptr<arrow::Schema> schema() const override { return batches_->schema(); }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    batch->reset();
    if (ending_) return *ending_;
    const bool is_read = batches_->ReadNext(batch).ok();
    if (is_read && *batch) return arrow::Status::OK();
    const std::string error = is_read ? engine_.verdict() : engine_.why_it_ended();
    return ending_.emplace(error.empty() ? arrow::Status::OK() : arrow::Status::Invalid(error));
  }

 private:
  const Engine& engine_;
  std::shared_ptr<arrow::RecordBatchReader> batches_;
  std::optional<arrow::Status> ending_;
};

class Session final : public SqlSession {
 public:
  explicit Session(std::uint64_t most_memory_bytes) : engine_(most_memory_bytes) {}

  void stream(const std::string& sql, ArrowArrayStream& into) override {
    const arrow::Status status = arrow::ExportRecordBatchReader(std::make_shared<AnswerReader>(engine_, sql), &into);
    if (!status.ok()) throw Error(Code::bad_usage, "{}", status.message());
  }

  void run(const std::string& sql, const Result& result) override {
    const auto batches = std::make_unique<AnswerReader>(engine_, sql);
    std::vector<ListColumn> columns;
    for (const auto& field : batches->schema()->fields()) columns.push_back(column_of(*field));
    if (result.columns) result.columns(columns);
    for (const auto& batch : *batches) {
      if (!batch.ok()) throw Error(Code::bad_usage, "{}", batch.status().message());
      if (result.row) pass_rows(**batch, result);
    }
  }

  void start_over() override { engine_.channel()->write_text(""); }
  void cancel() override { engine_.end(); }

 private:
  Engine engine_;
};

}  // namespace

std::unique_ptr<SqlSession> make_sql_session(std::uint64_t most_memory_bytes) {
  return std::make_unique<Session>(most_memory_bytes);
}

}  // namespace clearday
