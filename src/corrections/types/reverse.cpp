#include "corrections/type.h"

namespace clearday {

CorrectionType reverse_type() {
  return {.name = "reverse",
          .summary = "Post the opposite of an entry",
          .example = "--entry t1",
          .parameters = parameter::with_posting({{"entry", "ID", "The entry", parameter::as_text}}),
          .plan = [](Plan& plan) { plan.reverse(live_version(plan.database, plan.value("entry"))); }};
}

}  // namespace clearday
