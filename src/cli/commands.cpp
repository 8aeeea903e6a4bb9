#include "cli/commands.h"

namespace clearday::cli {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  for (const auto make : {demo_command, reconcile_command, inspect_command, period_command, init_command})
    commands.push_back(make());
  commands.append_range(import_commands());
  for (const auto make : {accounts_list_command,
                          accounts_change_command,
                          balances_command,
                          ledger_show_command,
                          ledger_reverse_command,
                          ledger_trial_balance_command,
                          ledger_export_command,
                          periods_lock_command,
                          periods_list_command,
                          statements_run_command,
                          statements_list_command,
                          statements_show_command,
                          statements_export_command,
                          swap_run_command,
                          swap_charges_command,
                          close_command,
                          verify_command,
                          worker_command,
                          jobs_list_command,
                          jobs_show_command,
                          jobs_retry_command,
                          jobs_schedule_command,
                          jobs_add_command,
                          settings_list_command,
                          settings_set_command,
                          backup_command,
                          restore_command})
    commands.push_back(make());
  return commands;
}

}  // namespace clearday::cli
