#include "query/reports.h"

namespace clearday {

std::span<const Report> all_reports() {
  static const std::array reports = {channels_report(),    providers_report(),  platform_report(), payments_report(),
                                     differences_report(), in_transit_report(), ageing_report(),   month_end_report(),
                                     cut_over_report(),    remittance_report()};
  return reports;
}

}  // namespace clearday
