// The two ends of a run on a cluster, for clearday/spark.py.
#include "binding.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/reconcile_options.h"
#include "daily/cluster_book.h"

namespace clearday::python {
namespace {

constexpr std::uint64_t usual_task_memory_bytes = std::uint64_t{1} << 30;

nb::bytes as_bytes(std::string_view text) { return nb::bytes(text.data(), text.size()); }

/// Any object's bytes, where they lie.
class Borrowed {
 public:
  explicit Borrowed(nb::handle object) {
    if (PyObject_GetBuffer(object.ptr(), &buffer_, PyBUF_SIMPLE) != 0) throw nb::python_error();
  }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() { PyBuffer_Release(&buffer_); }

  std::string_view bytes() const {
    return {static_cast<const char*>(buffer_.buf), static_cast<std::size_t>(buffer_.len)};
  }

 private:
  Py_buffer buffer_{};
};

class PythonCluster final : public Cluster {
 public:
  explicit PythonCluster(nb::object cluster) : cluster_(std::move(cluster)) {}

  unsigned cores() const override { return nb::cast<unsigned>(cluster_.attr("cores")()); }

  void start(const ClusterJob& job, const Sink& take_report) override {
    nb::list tasks;
    for (const std::string& task : job.tasks) tasks.append(as_bytes(task));
    for (const nb::handle report : cluster_.attr("start")(as_bytes(job.context), tasks, job.shares))
      take_report(Borrowed(report).bytes());
  }

  void finish(const Sink& take_result) override {
    for (const nb::handle result : cluster_.attr("finish")()) take_result(Borrowed(result).bytes());
  }

 private:
  nb::object cluster_;
};

/// As the program's `reconcile`, with its output and its exit status.
int run_reconcile(cli::Arguments arguments, nb::object runner) {
  PythonCluster cluster(std::move(runner));
  cli::Invocation given(std::move(arguments));
  given.cluster = &cluster;
  cli::Status status = cli::Status::done;
  try {
    status = cli::reconcile_command().run(given);
    cli::flush_output();
  } catch (const Error& error) {
    cli::print_error(error, given.json());
    status = is_refusal(error.code()) ? cli::Status::refused : cli::Status::failed;
  }
  return std::to_underlying(status);
}

/// Each one's name, the name of its value, its help, and whether it may be repeated.
nb::list reconcile_options() {
  nb::list options;
  for (const cli::Option& option : cli::reconcile_command().options)
    options.append(
        nb::make_tuple(option.name, option.value_name, option.help, option.use == cli::Option::Use::repeated));
  return options;
}

struct Worker {
  Worker(cli::Arguments arguments, nb::handle context) {
    const cli::Invocation given(std::move(arguments));
    const Budget budget = Budget::within(given.has("--memory") ? cli::memory_from(given) : usual_task_memory_bytes, 1,
                                         given.text("--temp-dir").value_or(std::filesystem::temp_directory_path()));
    worker = given.has("--day") ? worker_for_book(given.open_book(Access::read), Borrowed(context).bytes(), budget)
                                : worker_for_files(completed(cli::spec_from(given)), Borrowed(context).bytes(), budget);
  }

  std::unique_ptr<ClusterWorker> worker;
};

}  // namespace

void bind_cluster(nb::module_& module) {
  module.def("run_reconcile", run_reconcile);
  module.def("reconcile_options", reconcile_options);
  nb::class_<Worker>(module, "Worker")
      .def(nb::init<cli::Arguments, nb::handle>())
      .def("read",
           [](Worker& self, nb::handle task) {
             nb::list parcels;
             const std::string report =
                 self.worker->read(Borrowed(task).bytes(),
                                   [&](std::size_t, std::string_view parcel) { parcels.append(as_bytes(parcel)); });
             return nb::make_tuple(as_bytes(report), parcels);
           })
      .def("take", [](Worker& self, nb::handle parcel) { self.worker->take(Borrowed(parcel).bytes()); })
      .def("match", [](Worker& self) {
        nb::list results;
        self.worker->match([&](std::string_view result) { results.append(as_bytes(result)); });
        return results;
      });
}

}  // namespace clearday::python
