#include "close/swap_links.h"
#include "swap/night.h"

namespace clearday {
namespace {

class SwapItems {
 public:
  explicit SwapItems(Book& book) : book_(book) {}

  std::vector<LineItem> of(const StoredEntry& entry, const Account& account) {
    if (entry.kind != "swap" || !entry.id.starts_with(own_entry_prefix) || account.is_house() || account.is_control)
      return {};
    const std::vector<NightSettlement> found =
        settlements_where(book_.database(), "first_entry <= $1 AND last_entry >= $1", {entry.seq});
    if (found.empty()) return {};
    const NightSettlement& settlement = found.front();

    std::map<std::string, LineItem> items;
    const auto add = [&](const Line& line, Money amount) {
      LineItem& item = items[std::string(line.id)];
      item = {std::string(line.id), describe(line, settlement), item.amount + amount};
    };
    if (settlement.is_correction) {
      for_each_line(settlement.replaced_run, account, [&](const Line& line) { add(line, -line.price.amount); });
      for_each_line(settlement.run, account, [&](const Line& line) { add(line, line.price.amount); });
    } else {
      for_each_line(settlement.run, account, [&](const Line& line) {
        if (line.cutoff == entry.time + nanosecond) add(line, line.posted);
      });
    }
    std::vector<LineItem> result;
    for (auto& [id, item] : items) {
      if (item.amount != Money{}) result.push_back(std::move(item));
    }
    return result;
  }

 private:
  static std::string describe(const Line& line, const NightSettlement& settlement) {
    if (settlement.is_correction) return fmt::format("{}, difference for {}", line.symbol, to_string(settlement.night));
    if (line.posted != line.price.amount)
      return fmt::format("{}, with the accrued swap of lots that were closed", line.symbol);
    if (line.lots.units == 0) return fmt::format("{}, until it was closed", line.symbol);
    return fmt::format("{} {} {}, {}", line.symbol, line.lots.units < 0 ? "short" : "long", stored(abs(line.lots)),
                       counted(static_cast<std::uint64_t>(line.price.days), "day"));
  }

  void for_each_line(std::optional<std::int64_t> run, const Account& account, const LineVisitor& visit) {
    if (!run) return;
    const auto [files, is_new] = files_.try_emplace(*run);
    for (const Shard& shard : is_new ? shards_of(book_.database(), *run) : std::vector<Shard>()) {
      if (!shard.file.empty()) files->second.emplace_back(book_.files().path(shard.file));
    }
    for (LineFile& file : files->second) file.for_account(account.number, visit);
  }

  Book& book_;
  std::map<std::int64_t, std::vector<LineFile>> files_;
};

}  // namespace

Itemiser swap_itemiser(Book& book) {
  return [items = std::make_shared<SwapItems>(book)](const StoredEntry& entry, const Account& account) {
    return items->of(entry, account);
  };
}

}  // namespace clearday
