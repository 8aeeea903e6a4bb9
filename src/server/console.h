#pragma once

#include "server/answers.h"
#include "server/router.h"

namespace clearday::server {

/// A file of the folder `console` beside the program. Any other address is a view of the console, and gets its page.
Answer console_file(const Target& target);

}  // namespace clearday::server
