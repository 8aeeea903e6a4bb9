// Both ends of a cluster's run over a spec's files. A task is a stretch of a file, or a file that cannot be cut.
#include "core/packed.h"
#include "formats/catalogue.h"
#include "reconcile/dealer.h"
#include "reconcile/matcher.h"
#include "reconcile/parcels.h"

namespace clearday {
namespace {

constexpr std::uint64_t most_task_bytes = std::uint64_t{128} << 20;
constexpr std::uint64_t least_task_bytes = std::uint64_t{256} << 10;

struct Task {
  std::uint32_t file = 0;
  std::size_t source = 0;
  /// As the user gave it, and as any machine finds it.
  std::string name;
  std::string path;
  std::uint64_t file_bytes = 0;
  /// With no first line, the whole file.
  FileStretch stretch;

  std::string packed() const {
    std::string out;
    for (const std::uint64_t number :
         {std::uint64_t{file}, source, file_bytes, stretch.start, stretch.end, stretch.first_line})
      pack_as_number(out, number);
    pack_text(out, name);
    return out += path;
  }

  static Task from(std::string_view bytes) {
    Task task{unpack_as<std::uint32_t>(bytes)};
    for (std::uint64_t* number :
         {&task.source, &task.file_bytes, &task.stretch.start, &task.stretch.end, &task.stretch.first_line})
      *number = unpack_as<std::uint64_t>(bytes);
    task.name = unpack_text(bytes);
    task.path = bytes;
    return task;
  }

  std::unique_ptr<RecordFile> open(const Spec& spec, const SourceRoutes& routes, Vocabulary& vocabulary) const {
    Input input = open_input(path);
    input.name = name;
    if (input.expected_size != file_bytes)
      throw Error(Code::bad_file, "{} must be a file that every machine has at {}, and that does not change", name,
                  path);
    const SourceLayout& layout = spec.sources[source].layout;
    return std::make_unique<RecordFile>(open_file(std::move(input), layout.read), layout, routes.request, vocabulary);
  }
};

/// Packs the breaks. All else is only counted.
class BreakPacker final : public VerdictSink {
 public:
  explicit BreakPacker(ResultWriter& writer) : writer_(writer) {}

  void add(unsigned /*worker*/, const Verdict& found) override {
    if (!is_break(found.outcome)) return;
    std::string& out = writer_.next();
    for (const std::uint64_t number : {found.leg, index_of(found.outcome), std::uint64_t{found.differences}})
      pack_as_number(out, number);
    for (const auto [record, rows] : std::views::zip(found.records, found.rows)) {
      pack_as_number(out, rows);
      pack_text(out, record ? record.bytes() : "");
    }
  }
  void finish(unsigned /*worker*/) override { writer_.flush(); }

  static void pass_on(std::string_view bytes, Relabeller& relabelled, VerdictSink& sink) {
    while (!bytes.empty()) {
      Verdict found{unpack_as<std::size_t>(bytes), unpack_as<Outcome>(bytes), unpack_as<Differences>(bytes)};
      Sides<OwnedRecord> records;
      for (const std::size_t side : {platform, counterparty}) {
        found.rows[side] = unpack_as<std::uint64_t>(bytes);
        const std::string_view record = unpack_text(bytes);
        if (!record.empty()) records[side] = OwnedRecord(relabelled(PackedRecord(record.begin())));
        found.records[side] = records[side].get();
      }
      sink.add(0, found);
    }
  }

 private:
  ResultWriter& writer_;
};

class FilesWorker final : public ClusterWorker {
 public:
  FilesWorker(Spec spec, std::string_view context, Budget budget)
      : spec_(std::move(spec)),
        budget_(std::move(budget)),
        shares_(unpack_as<std::size_t>(context)),
        routes_(routes_of(spec_, vocabulary_)),
        intake_{.facts = unpack_facts(context)} {
    fit_routes(spec_, intake_.facts, routes_);
  }

  std::string read(std::string_view packed, const SendParcel& send) override {
    const Task task = Task::from(packed);
    lay_out_unparted(intake_, spec_, routes_, budget_);
    Dealer dealer(intake_.partitions.front(), spec_, vocabulary_);
    BadRows bad_rows;
    FileRead read;
    std::optional<Error> refusal;
    try {
      const std::unique_ptr<RecordFile> file = task.open(spec_, routes_[task.source], vocabulary_);
      if (task.stretch.first_line > 0) file->keep_to(task.stretch);
      file->read(bad_rows, [&](const RecordBatch& batch) {
        read.rows += batch.size;
        read.last_line = batch.line[batch.size - 1];
        if (!bad_rows.any()) dealer.deal(batch, task.file, task.source, routes_[task.source]);
        return true;
      });
      if (spec_.sources[task.source].check_controls) file->check_controls();
    } catch (const Error& error) {
      // To try it again would not help.
      if (!is_refusal(error.code())) throw;
      refusal = error;
    }
    std::move(dealer).hand_over(intake_);
    send_parcels(intake_, {}, vocabulary_, shares_, send);

    std::string report;
    pack_vocabulary(report, vocabulary_);
    bad_rows.pack(report);
    pack_as_number(report, refusal ? refusal->code() : Code::internal);
    pack_text(report, refusal ? refusal->what() : "");
    for (const std::uint64_t number : {std::uint64_t{task.file}, read.rows, std::uint64_t{read.last_line}})
      pack_as_number(report, number);
    pack_as_number(report, intake_.facts[task.source].has_failed_rows);
    const SourceRead& sums = intake_.sources[task.source];
    for (const auto* totals : {&sums.all, &sums.on_no_leg, &sums.selected_by_no_leg}) pack_totals(report, *totals);
    for (const auto& [sides, payouts] : std::views::zip(intake_.leg_totals, intake_.payout_rows)) {
      for (const ByCurrency<Total>& totals : sides) pack_totals(report, totals);
      pack_text(report, pack_payouts(payouts, vocabulary_));
    }
    return report;
  }

  void take(std::string_view parcel) override {
    if (intake_.partitions.empty()) lay_out(intake_, spec_, routes_, budget_);
    std::vector<HeldRecord> none;
    take_parcel(parcel, intake_, none, vocabulary_);
  }

  void match(const Sink& result) override {
    if (intake_.partitions.empty()) return;
    intake_.partitions.front().seal();
    std::vector<LegRules> rules;
    for (const Leg& leg : spec_.legs) rules.push_back(rules_of(spec_, leg, intake_.facts));
    std::string vocabulary;
    pack_vocabulary(vocabulary, vocabulary_);
    std::string head = vocabulary;
    pack_outcomes(head, {});
    ResultWriter writer(head, result);
    BreakPacker packer(writer);
    std::vector<LegOutcomes> outcomes(spec_.legs.size());
    match_legs({spec_, intake_, vocabulary_, budget_, rules, packer}, every_leg(spec_), outcomes, [] {});
    pack_outcomes(vocabulary, outcomes);
    result(vocabulary);
  }

 private:
  Spec spec_;
  Budget budget_;
  std::size_t shares_;
  Vocabulary vocabulary_;
  std::vector<SourceRoutes> routes_;
  Intake intake_;
};

/// Opens each file, as a run on one machine does before it reads any.
ClusterJob plan_job(const Spec& spec, std::span<const SourceRoutes> routes, Vocabulary& vocabulary,
                    const Cluster& cluster, Intake& intake) {
  std::vector<std::string> tasks;
  intake.facts.resize(spec.sources.size());
  for (std::size_t source = 0; source < spec.sources.size(); ++source) {
    for (const Path& path : spec.sources[source].files) {
      Task task{static_cast<std::uint32_t>(intake.files.size()), source, path, std::filesystem::absolute(path),
                File::open_input(path).size().value_or(0)};
      const std::unique_ptr<RecordFile> file = task.open(spec, routes[source], vocabulary);
      intake.add_file(source, path, routes[source]).traits = file->traits();
      intake.facts[source].add(file->traits(), task.file_bytes);
      std::vector<FileStretch> stretches =
          file->cut(std::clamp(task.file_bytes / cluster.cores() / 2, least_task_bytes, most_task_bytes));
      if (stretches.empty()) stretches.emplace_back();
      for (const FileStretch& stretch : stretches) {
        task.stretch = stretch;
        tasks.push_back(task.packed());
      }
    }
  }
  return cluster.job_for(std::move(tasks), intake.facts);
}

}  // namespace

Intake take_in_on_cluster(const Spec& spec, Vocabulary& vocabulary, const Budget& budget,
                          const std::function<void(const Intake&)>& begin, VerdictSink& sink,
                          std::span<LegOutcomes> outcomes) {
  Intake intake;
  std::vector<SourceRoutes> routes = routes_of(spec, vocabulary);
  const ClusterJob job = plan_job(spec, routes, vocabulary, *budget.cluster, intake);
  fit_routes(spec, intake.facts, routes);
  lay_out_unparted(intake, spec, routes, budget);

  BadRows bad_rows;
  std::optional<Error> refusal;
  std::size_t reports = 0;
  budget.cluster->start(job, [&](std::string_view report) {
    ++reports;
    const Relabeller labels(report, vocabulary);
    bad_rows.add_packed(report);
    const auto code = unpack_as<Code>(report);
    if (const std::string_view why = unpack_text(report); !why.empty()) refusal = Error(code, "{}", why);
    const auto index = unpack_as<std::uint32_t>(report);
    FileRead& file = intake.files.at(index);
    file.rows += unpack_as<std::uint64_t>(report);
    file.last_line = std::max(file.last_line, unpack_as<std::uint32_t>(report));
    intake.facts[file.source].has_failed_rows |= unpack_as<bool>(report);
    SourceRead& sums = intake.sources[file.source];
    for (auto* totals : {&sums.all, &sums.on_no_leg, &sums.selected_by_no_leg}) labels.add_totals(report, *totals);
    for (auto [sides, payouts] : std::views::zip(intake.leg_totals, intake.payout_rows)) {
      for (ByCurrency<Total>& totals : sides) labels.add_totals(report, totals);
      payouts.take(unpack_payouts(unpack_text(report), index, vocabulary));
    }
  });
  ensure(reports == job.tasks.size(), "each task is reported once");
  bad_rows.refuse_if_any();
  if (refusal) throw Error(*refusal);
  intake.total_whole_sources(routes);

  begin(intake);
  budget.cluster->finish([&](std::string_view result) {
    Relabeller relabelled(result, vocabulary);
    relabelled.add_outcomes(result, outcomes);
    BreakPacker::pass_on(result, relabelled, sink);
  });
  return intake;
}

std::unique_ptr<ClusterWorker> worker_for_files(Spec spec, std::string_view context, const Budget& budget) {
  return std::make_unique<FilesWorker>(std::move(spec), context, budget);
}

}  // namespace clearday
