#include "windows/live.h"

#include <fmt/ranges.h>

#include <chrono>

#include "core/packed.h"
#include "formats/csv_writer.h"
#include "windows/checkpoint.h"
#include "windows/open_windows.h"

namespace clearday {
namespace {

using Steady = std::chrono::steady_clock;

constexpr Duration silence_worth_naming = second;

std::string settings_of(const EventSpec& spec, const LiveRequest& request) {
  const WatermarkRules& rules = request.watermark;
  // The folder may be moved, with all three files in it.
  const auto beside_checkpoint = [&](const std::optional<Path>& path) {
    const Path folder = std::filesystem::absolute(request.checkpoint.value_or(".")).parent_path();
    return path ? std::filesystem::proximate(std::filesystem::absolute(*path), folder).string() : "";
  };
  return fmt::format("{} {} {} {} {} {} {} {} {} {} {} {}", beside_checkpoint(request.out),
                     beside_checkpoint(request.aside), spec.windowing.describe(),
                     spec.read.time.zone ? spec.read.time.zone->name() : "",
                     std::array{spec.time, spec.sum, spec.zone_column, spec.source, spec.arrival, spec.heartbeat},
                     spec.key, rules.delay.ns, rules.idle_after.value_or(Duration{-1}).ns, rules.most_skew.ns,
                     rules.sources, request.lateness.ns, std::to_underlying(request.format));
}

class LiveRun {
 public:
  LiveRun(const EventSpec& spec, const LiveRequest& request)
      : spec_(spec),
        request_(request),
        writer_(request.format, !spec.sum.empty()),
        watermark_(request.watermark),
        windows_(request.lateness, [this](auto... result) { emit(result...); }),
        results_(request.out, request.print),
        aside_(request.aside, request.print_aside) {}

  LiveCounts run() {
    if (request_.checkpoint) resumed_ = read_checkpoint(*request_.checkpoint, settings_of(spec_, request_));
    if (resumed_) restore(resumed_->state);
    EventFile file(open_live_input(request_.input, request_.follows, [this](Duration span) { waited(span); }), spec_);
    is_open_ = true;
    if (!resumed_) start(0, 0);
    if (resumed_ && resumed_->position == InputPosition()) resume();
    BadRows bad_rows([this](std::uint32_t line, std::string_view problem) { take_bad(line, problem); });
    try {
      file.read(bad_rows, [&](EventBatch& batch) {
        windows_.expect(batch);
        for (std::size_t row = 0; row < batch.size; ++row) take(batch, row);
        if (++batches_ % 64 == 0) keep_up();
        return true;
      });
    } catch (const Error& error) {
      // The windows that had closed are right.
      if (is_refusal(error.code())) flush(false);
      throw;
    }
    file.check_controls();
    if (resumed_ || bad_seen_ < counts_.bad) refuse_other_input();
    // The last windows are not in it, so a run on a longer input can take them up again.
    save();
    windows_.close_all();
    flush(true);
    return counts_;
  }

 private:
  void start(std::uint64_t results_size, std::uint64_t aside_size) {
    results_.start_at(results_size);
    aside_.start_at(aside_size);
    if (results_size == 0 && request_.format == WindowFormat::csv) results_.text += WindowWriter::csv_header(true);
  }

  std::array<std::uint64_t*, 7> all_counts() {
    return {&counts_.rows, &counts_.results, &counts_.revisions, &counts_.too_late,
            &counts_.bad,  &counts_.ahead,   &last_bad_line_};
  }

  [[noreturn]] void refuse_other_input() const {
    throw Error(Code::conflict,
                "the input does not begin with the rows that {} has seen; give it the same input from its start, or "
                "remove it to start over",
                request_.checkpoint.value_or("").string());
  }

  void restore(std::string_view state) {
    for (std::uint64_t* count : all_counts()) *count = unpack_as<std::uint64_t>(state);
    watermark_.unpack(state);
    windows_.unpack(state);
  }

  /// The outputs are touched only once the input has shown itself to be the same.
  void resume() {
    const Checkpoint checkpoint = std::exchange(resumed_, {}).value_or(Checkpoint());
    if (position_ != checkpoint.position) refuse_other_input();
    start(checkpoint.results_size, checkpoint.aside_size);
  }

  void save() {
    last_saved_ = Steady::now();
    if (!request_.checkpoint || resumed_ || (position_ == saved_.first && watermark_.value() == saved_.second)) return;
    saved_ = {position_, watermark_.value()};
    flush(true);
    Checkpoint checkpoint{position_, results_.size(), aside_.size()};
    for (const std::uint64_t* count : all_counts()) pack_as_number(checkpoint.state, *count);
    watermark_.pack(checkpoint.state);
    windows_.pack(checkpoint.state);
    write_checkpoint(*request_.checkpoint, settings_of(spec_, request_), checkpoint);
  }

  void flush(bool durably) {
    results_.flush(durably);
    aside_.flush(durably);
  }

  void keep_up() {
    if (resumed_) return;
    flush(false);
    if (Steady::now() - last_saved_ >= std::chrono::nanoseconds(request_.checkpoint_every.ns)) save();
  }

  void waited(Duration span) {
    if (resumed_ || !is_open_) return;
    if (spec_.arrival.empty()) watermark_.waited(span);
    windows_.close_through(watermark_.value());
    keep_up();
    silence_ = silence_ + span;
    if (silence_ < silence_worth_naming) return;
    silence_ = {};
    std::vector<std::string> slowest = watermark_.slowest();
    if (!slowest.empty() && slowest != named_) request_.waiting_for(slowest);
    named_ = std::move(slowest);
  }

  void take(EventBatch& batch, std::size_t row) {
    if (request_.checkpoint) position_.add(batch, row);
    if (resumed_) [[unlikely]] {
      if (position_.rows == resumed_->position.rows) resume();
      return;
    }
    if (batch.heartbeat[row].empty()) {
      ++counts_.rows;
      if (!windows_.add(batch, row)) {
        ++counts_.too_late;
        set_aside({std::to_string(batch.line[row]), "too late", to_string(batch.time[row]), std::string(batch.key[row]),
                   spec_.sum.empty() ? "" : to_string(batch.amount[row]), std::string(batch.source[row]),
                   to_string(batch.window_of(row).start), to_string(watermark_.value())});
      }
    }
    if (!watermark_.see(batch.source[row], batch.time[row],
                        spec_.arrival.empty() ? std::nullopt : std::optional(batch.arrival[row])))
      ++counts_.ahead;
    windows_.close_through(watermark_.value());
  }

  /// Bad rows are reported a block behind the good ones, so they are counted apart.
  void take_bad(std::uint32_t line, std::string_view problem) {
    ++bad_seen_;
    if (bad_seen_ == counts_.bad && line != last_bad_line_) refuse_other_input();
    if (bad_seen_ <= counts_.bad) return;
    ++counts_.bad;
    last_bad_line_ = line;
    set_aside({std::to_string(line), std::string(problem), "", "", "", "", "", ""});
  }

  void set_aside(const TextRow& cells) {
    using enum ListColumn::Type;
    static const std::vector<ListColumn> columns = {{"line", count},    {"reason"}, {"time"},  {"key"},
                                                    {"amount", amount}, {"source"}, {"start"}, {"watermark"}};
    if (counts_.too_late + counts_.bad == 1) aside_.text += "line,reason,time,key,amount,source,start,watermark\n";
    append_csv_row(aside_.text, columns, std::vector<std::string_view>(cells.begin(), cells.end()));
  }

  void emit(Interval window, std::string_view key, const Aggregate& aggregate, std::uint32_t revision) {
    ++(revision == 1 ? counts_.results : counts_.revisions);
    writer_.append(results_.text, window, key, aggregate, revision);
    if (request_.format == WindowFormat::json) results_.text += '\n';
    if (results_.text.size() > (1U << 18)) results_.flush(false);
  }

  const EventSpec& spec_;
  const LiveRequest& request_;
  WindowWriter writer_;
  Watermark watermark_;
  OpenWindows windows_;
  LiveOutput results_;
  LiveOutput aside_;
  LiveCounts counts_;

  bool is_open_ = false;
  std::uint64_t batches_ = 0;
  Duration silence_;
  std::vector<std::string> named_;

  InputPosition position_;
  std::uint64_t bad_seen_ = 0;
  std::uint64_t last_bad_line_ = 0;

  /// Until the input has been read again as far as it had got.
  std::optional<Checkpoint> resumed_;
  std::pair<InputPosition, Instant> saved_{{}, no_time};
  Steady::time_point last_saved_ = Steady::now();
};

}  // namespace

LiveCounts run_live(const EventSpec& spec, const LiveRequest& request) { return LiveRun(spec, request).run(); }

}  // namespace clearday
