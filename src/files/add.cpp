#include <fmt/ranges.h>

#include "core/machine.h"
#include "files/deliveries.h"
#include "files/files.h"
#include "files/original.h"

namespace clearday {
namespace {

/// A small file stays one piece.
constexpr std::uint64_t least_bytes_per_worker = std::uint64_t{8} << 20;

/// Tells a file that is plainly of another day from one with some rows that are late or early.
class DateCheck {
 public:
  explicit DateCheck(Interval accepted) : accepted_(accepted) {}

  void add(const RecordBatch& batch) {
    for (const Instant time : std::span(batch.time).first(batch.size)) {
      if (time == no_time) continue;
      ++timed_;
      inside_ += accepted_.holds(time) ? 1U : 0U;
      seen_ = {std::min(seen_.start, time), std::max(seen_.end, time)};
    }
  }

  void operator+=(const DateCheck& other) {
    timed_ += other.timed_;
    inside_ += other.inside_;
    seen_ = {std::min(seen_.start, other.seen_.start), std::max(seen_.end, other.seen_.end)};
  }

  void refuse_if_of_another_day(const FileRequest& request, const LocalDays& days) const {
    if (10 * inside_ >= timed_) return;
    throw Error(Code::bad_file,
                "{} is not the file of {}: {} of its {} fall on that day in {}, and its times run from {} to {}; "
                "correct --day or the source's zone, or give --any-dates",
                request.path.string(), to_string(request.day), grouped(inside_), counted(timed_, "row"),
                days.zone.name(), to_string(seen_.start), to_string(seen_.end));
  }

 private:
  Interval accepted_;
  std::uint64_t timed_ = 0;
  std::uint64_t inside_ = 0;
  Interval seen_{{std::numeric_limits<std::int64_t>::max()}, no_time};
};

bool share_a_day(const StoredFile& a, const StoredFile& b) { return a.source == b.source && a.day == b.day; }

void refuse_if_place_is_taken(const FileList& files, const StoredFile& file) {
  for (const StoredFile* other : files.live()) {
    if (!share_a_day(*other, file) || other->id == file.replaces) continue;
    if (other->part != file.part && (!file.part.empty() || file.replaces || !other->open_on.empty())) continue;
    throw Error(Code::conflict,
                "{} already has file {} for {}{}, with other bytes; give --replaces {} if this is a new version of it, "
                "or a new --part NAME if it adds to it",
                file.source, other->id, to_string(file.day),
                other->part.empty() ? "" : " as part " + excerpt(other->part), other->id);
  }
}

/// The file that makes adding this one needless, if there is one. Refuses one that has no place.
const StoredFile* same_or_refuse(const FileList& files, const StoredFile& file) {
  const auto has_same_bytes = [&](const StoredFile& other) {
    return share_a_day(other, file) && other.making == StoredFile::Making::added && other.checksum == file.checksum &&
           other.open_on == file.open_on;
  };
  const auto is_same = [&](const StoredFile& other) {
    return has_same_bytes(other) && other.reading == file.reading && other.settings == file.settings &&
           other.shape.covers(file.shape);
  };
  if (file.replaces) {
    const StoredFile& old = files[*file.replaces];
    if (old.replaced_by && is_same(files[*old.replaced_by])) return &files[*old.replaced_by];
    if (old.replaced_by)
      throw Error(Code::stale, "file {} was already replaced by file {}; replace that one", old.id, *old.replaced_by);
    if (old.is_live() && is_same(old)) return &old;
  }
  const StoredFile* same = nullptr;
  for (const StoredFile& other : files.all()) {
    if (!has_same_bytes(other) || other.id == file.replaces || (file.replaces && !other.is_live())) continue;
    if (same == nullptr || !same->is_live()) same = &other;
  }
  if (same != nullptr && file.replaces)
    throw Error(Code::conflict, "file {} has these bytes already, so they would count twice; withdraw file {} instead",
                same->id, *file.replaces);
  if (same != nullptr && same->is_live() && !file.settings.empty() && same->settings != file.settings)
    throw Error(Code::conflict,
                "file {0} has these bytes, read with other options; give --replaces {0} to read them anew", same->id);
  if (same != nullptr) return same;

  refuse_if_place_is_taken(files, file);
  return nullptr;
}

StoredFile draft_of(const FileRequest& request, const SourcePlan& plan, const FileList& files) {
  if (plan.source.role == SourceRole::ledger)
    throw Error(Code::bad_usage, "source {} is the ledger, and takes no files; import its entries", request.source);
  StoredFile file{.source = request.source,
                  .day = request.day,
                  .part = request.part,
                  .replaces = request.replaces,
                  .open_on = request.open_on,
                  .shape = plan.shape,
                  .reading = plan.reading,
                  .settings = request.settings};
  if (!request.replaces) return file;
  const StoredFile& old = files[*request.replaces];
  if (!share_a_day(old, file))
    throw Error(Code::bad_usage, "file {} is that of {} for {}; a new version has the same source and day", old.id,
                old.source, to_string(old.day));
  if (!request.part.empty() && request.part != old.part)
    throw Error(Code::bad_usage, "a new version keeps the part of the old one; leave --part out");
  if (!request.open_on.empty() && request.open_on != old.open_on)
    throw Error(Code::bad_usage, "a new version keeps the leg of the old one; withdraw file {}, and add this one anew",
                old.id);
  file.part = old.part;
  file.open_on = old.open_on;
  return file;
}

class FileAdder {
 public:
  FileAdder(Book& book, const FileRequest& request)
      : book_(book),
        request_(request),
        spec_(book_spec(book.database())),
        source_(source_named(spec_, request.source)),
        plan_(spec_, source_),
        files_(book.database()),
        target_(book, draft_of(request, plan_, files_)),
        original_(target_, request.path, request.keeps_original) {}

  FileAdded run(unsigned workers, Progress& progress) {
    StoredFile& file = target_.file;
    if (!request_.origin.empty()) file.origin = request_.origin;
    if (file.open_on.empty()) {
      book_.refuse_before_start(file.day);
    } else if (!std::ranges::contains(spec_.sources_of(leg_named(spec_, file.open_on)), source_)) {
      throw Error(Code::bad_usage, "source {} is not on leg {}", file.source, file.open_on);
    }
    // Only a file of the same size can have the same bytes. Otherwise the checksum is worked out beside the reading.
    if (std::ranges::any_of(files_.all(), [&](const StoredFile& other) {
          return share_a_day(other, file) && other.bytes == file.bytes;
        }))
      original_.take();
    if (const StoredFile* same = same_or_refuse(files_, file)) return {*same};

    try {
      store(workers, progress);
    } catch (const Error& error) {
      original_.refuse_if_changed();
      if (is_refusal(error.code()))
        set_aside(book_, request_, request_.keeps_original ? original_.readable() : Path(), error.what());
      throw;
    }
    original_.refuse_if_changed();

    target_.staging.upload();
    Change change = book_.change(fmt::format("files add {} {}", file.source, to_string(file.day)));
    const FileList now(change.database());
    if (const StoredFile* same = same_or_refuse(now, file)) return {*same};
    target_.record(change);
    change.commit();
    return {file, true};
  }

 private:
  DateCheck date_check(const LocalDays& days) const {
    const Deliveries deliveries(book_, spec_, files_);
    const Interval covered = deliveries.covered_by(source_, request_.day);
    const Duration shift{days.start_of(request_.day).ns - deliveries.days(source_).start_of(request_.day).ns};
    const Duration margin = std::max(hour, target_.file.traits.time_tolerance.value_or(hour));
    return DateCheck({covered.start + shift - margin, covered.end + shift + margin});
  }

  void store(unsigned workers, Progress& progress) {
    StoredFile& file = target_.file;
    const SourceLayout layout = layout_for(plan_.source, file);
    progress.begin("Storing", file.bytes);
    RecordFile records(open_file(original_.open(&progress.done), layout.read), layout, plan_.request,
                       target_.vocabulary);
    file.traits = records.traits();
    file.format = std::exchange(file.traits.format, {});

    LocalDays days = plan_.source.days();
    days.zone = layout.read.time.zone.value_or(days.zone);
    const DateCheck unused = date_check(days);
    DateCheck dates = unused;
    BadRows bad_rows;
    const auto readers =
        static_cast<unsigned>(std::clamp<std::uint64_t>(file.bytes / least_bytes_per_worker, 1, workers));
    run_workers(readers + 1, [&](unsigned worker, const std::stop_token& stop) {
      if (worker == readers) {
        original_.take();
        return;
      }
      PieceWriter writer(target_);
      DateCheck own = unused;
      records.read(bad_rows, [&](const RecordBatch& batch) {
        own.add(batch);
        if (!bad_rows.any()) writer.add(batch, rows_in(batch));
        return !stop.stop_requested();
      });
      if (!bad_rows.any()) writer.finish();
      const std::scoped_lock lock(target_.mutex);
      dates += own;
    });
    bad_rows.refuse_if_any();
    if (plan_.source.check_controls) records.check_controls();
    if (request_.checks_dates && plan_.source.delivery.check_dates && file.open_on.empty())
      dates.refuse_if_of_another_day(request_, days);
  }

  Book& book_;
  const FileRequest& request_;
  Spec spec_;
  std::size_t source_;
  SourcePlan plan_;
  FileList files_;
  NewFile target_;
  Original original_;
};

}  // namespace

FileAdded add_file(Book& book, const FileRequest& request, unsigned workers, Progress& progress) {
  book.user(Role::operator_role);
  if (!std::filesystem::is_fifo(request.path)) File::open_input(request.path);
  return FileAdder(book, request).run(workers, progress);
}

std::vector<StoredFile> reread_files(Book& book, unsigned workers, Progress& progress) {
  const FileList files(book.database());
  std::vector<StoredFile> versions;
  std::vector<std::int64_t> beyond_reach;
  for (const StoredFile* file : files.to_reread(book_spec(book.database()))) {
    if (file->original.empty() || file->making != StoredFile::Making::added) {
      beyond_reach.push_back(file->id);
      continue;
    }
    const Path path = book.files().path(file->original);
    if (digest_of_file(path) != file->checksum)
      throw Error(Code::storage, "the original of file {} was edited; run clearday verify", file->id);
    const FileRequest request{.path = path,
                              .source = file->source,
                              .day = file->day,
                              .replaces = file->id,
                              .checks_dates = false,
                              .settings = file->settings,
                              .origin = file->origin};
    versions.push_back(add_file(book, request, workers, progress).file);
  }
  if (!beyond_reach.empty())
    throw Error(Code::missing_input,
                "read {} again. These have no original, or were amended, so add each again with --replaces: {}",
                counted(versions.size(), "file"), fmt::join(beyond_reach, ", "));
  return versions;
}

}  // namespace clearday
