// Items and breaks as rows of text, the same wherever they are shown.
#pragma once

#include "daily/breaks.h"

namespace clearday {

const std::vector<ListColumn>& item_columns();
TextRow item_row(const Item& item);

/// Those of an item, and then the break's own.
const std::vector<ListColumn>& break_columns();
TextRow break_row(const Break& one, Date today);

}  // namespace clearday
