#include "close/settings.h"

#include <ranges>

#include "close/schedule.h"
#include "files/files.h"
#include "statements/document.h"
#include "swap/night.h"

namespace clearday {

std::span<const Setting* const> user_settings() {
  static constexpr std::array settings = {
      &issuer_setting,       &grace_setting,        &complete_by_setting, &rate_jump_setting, &shard_size_setting,
      &daily_verify_setting, &job_attempts_setting, &job_backoff_setting, &inbox_setting,     &inbox_quiet_setting,
      &swap_window_setting,  &break_surge_setting,  &cache_size_setting};
  return settings;
}

std::pair<std::string_view, std::string> change_setting(Book& book, std::string_view name, std::string_view value) {
  const auto names = user_settings() | std::views::transform(&Setting::name) | std::ranges::to<std::vector>();
  const Setting& setting = *user_settings()[parsed_or_refuse(parse_choice(name, names), "the setting", excerpt(name))];
  std::string stored = parsed_or_refuse(setting.parse(value), setting.name, excerpt(value));
  Change change = book.change(fmt::format("settings set {}", setting.name), Role::admin);
  write_setting(change, setting.name, stored);
  change.commit();
  return {setting.name, std::move(stored)};
}

}  // namespace clearday
