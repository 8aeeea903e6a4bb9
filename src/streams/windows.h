// A topic's windows, as rows of the book. A late event revises its window, however late it is.
#pragma once

#include "streams/topics.h"
#include "windows/aggregate.h"

namespace clearday {

/// Those that start in `starts`, in the order of start, key and end. Inside a transaction.
void for_each_window(Database& database, const Topic& topic, Interval starts,
                     const std::function<void(Interval window, std::string_view key, const Aggregate&)>& visit);

}  // namespace clearday
