#pragma once

#include "server/committer.h"

namespace clearday::server {

inline constexpr std::size_t most_batch_items = 10'000;

/// For the routes that post transfers and entries.
Answer post_entries(Committer& committer, const Route& route, const User& user, net::HttpRequest& request);

}  // namespace clearday::server
