// What the live files hold: for each source and day, and for the platform over all the days.
#include "files/file_list.h"
#include "query/reports.h"

namespace clearday {
namespace {

struct Payments {
  MoneySum payments;
  MoneySum refunds;
  MoneySum others;
  std::int64_t pending = 0;
  std::int64_t failed = 0;

  void add(const MoneyClass& of, const MoneySum& sum) {
    if (of.standing != Standing::paid) {
      (of.standing == Standing::failed ? failed : pending) += sum.rows;
    } else if (of.type == Kind::payment || of.type == Kind::refund) {
      (of.type == Kind::payment ? payments : refunds) += sum;
    } else if (of.type != Kind::payout) {
      others += sum;
    }
  }

  TextRow cells() const {
    const Decimal fees = payments.fee + refunds.fee + others.fee;
    const Decimal net = payments.amount + refunds.amount + others.amount - fees;
    const auto text = [&](const Decimal& amount) { return to_string(Decimal{0, net.scale} + amount); };
    return {std::to_string(payments.rows),
            text(payments.amount),
            std::to_string(refunds.rows),
            text(refunds.amount),
            text(others.amount),
            text(fees),
            text(net),
            std::to_string(pending),
            std::to_string(failed)};
  }
};

template <bool IsOfThePlatform>
void run(const ReportRequest& request, const TextRowSink& add) {
  const Spec spec = book_spec(request.book.database());
  const FileList files(request.book.database());
  std::map<TextRow, Payments> lines;
  for (const StoredFile* file : files.live()) {
    const std::size_t source = spec.source_index(file->source);
    if (!request.holds(file->day) || source == spec.sources.size() ||
        (IsOfThePlatform && spec.sources[source].role != SourceRole::platform))
      continue;
    if (request.leg && !std::ranges::contains(request.state.run.leg(*request.leg).sources, file->source)) continue;
    for (const auto& [of, sum] : file->totals)
      lines[IsOfThePlatform ? TextRow{file->source, of.currency}
                            : TextRow{to_string(file->day), file->source, of.currency}]
          .add(of, sum);
  }
  for (const auto& [names, line] : lines) {
    TextRow row = names;
    row.append_range(line.cells());
    add(row);
  }
}

std::vector<ListColumn> after(std::vector<ListColumn> columns) {
  using enum ListColumn::Type;
  columns.append_range(std::vector<ListColumn>{{"payments", count},
                                               {"paid", amount},
                                               {"refunds", count},
                                               {"refunded", amount},
                                               {"other", amount},
                                               {"fees", amount},
                                               {"net", amount},
                                               {"pending", count},
                                               {"failed", count}});
  return columns;
}

}  // namespace

Report platform_report() {
  return {"platform", "The platform's own totals", Report::Span::some_days, after({{"source"}, {"currency"}}),
          run<true>};
}
Report payments_report() {
  return {"payments", "Each day's payments, refunds and fees, by source", Report::Span::some_days,
          after({{"day"}, {"source"}, {"currency"}}), run<false>};
}

}  // namespace clearday
