#include "cli/commands.h"

namespace clearday::cli {

std::vector<Command> all_commands() {
  const std::initializer_list<std::vector<Command>> groups = {
      {demo_command(), reconcile_command(), inspect_command(), period_command(), window_command(),
       window_audit_command()},
      window_diagnose_commands(),
      {init_command()},
      import_commands(),
      sources_commands(),
      files_add_commands(),
      files_change_commands(),
      files_list_commands(),
      {runs_list_command()},
      breaks_list_commands(),
      breaks_decide_commands(),
      refunds_commands(),
      reports_commands(),
      {remittances_record_command(), trace_command(), sql_command()},
      {imports_list_command(), accounts_list_command(), accounts_change_command(), balances_command(),
       ledger_show_command(), ledger_reverse_command(), ledger_trial_balance_command(), ledger_export_command(),
       periods_lock_command(), periods_list_command(), statements_run_command()},
      statements_list_commands(),
      {statements_show_command(), statements_export_command(), swap_run_command(), swap_runs_command(),
       swap_charges_command(), swap_explain_command(), swap_accrued_command(), swap_confirm_command(), close_command(),
       status_command()},
      corrections_propose_commands(),
      corrections_decide_commands(),
      {corrections_list_command(), corrections_show_command()},
      users_commands(),
      topics_commands(),
      dead_letters_commands(),
      {audit_export_command(), verify_command(), worker_command(), jobs_list_command(), jobs_show_command(),
       jobs_retry_command(), jobs_schedule_command(), settings_list_command(), settings_set_command(), backup_command(),
       restore_command()}};
  std::vector<Command> commands;
  for (const std::vector<Command>& group : groups) commands.append_range(group);
  return commands;
}

}  // namespace clearday::cli
