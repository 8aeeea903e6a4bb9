// Every command. Each is in the file of its name in commands/.
#pragma once

#include <vector>

#include "cli/command.h"

namespace clearday::cli {

Command accounts_change_command();
Command accounts_list_command();
Command audit_export_command();
Command backup_command();
Command balances_command();
Command close_command();
Command corrections_list_command();
Command corrections_show_command();
Command demo_command();
Command imports_list_command();
Command init_command();
Command inspect_command();

Command jobs_list_command();
Command jobs_retry_command();
Command jobs_schedule_command();
Command jobs_show_command();
Command ledger_export_command();
Command ledger_reverse_command();
Command ledger_show_command();
Command ledger_trial_balance_command();
Command period_command();
Command periods_list_command();
Command periods_lock_command();
Command reconcile_command();
Command remittances_record_command();
Command restore_command();
Command runs_list_command();
Command settings_list_command();
Command settings_set_command();
Command statements_export_command();

Command statements_run_command();
Command statements_show_command();
Command status_command();
Command swap_accrued_command();
Command swap_charges_command();
Command swap_confirm_command();
Command swap_explain_command();
Command swap_run_command();
Command swap_runs_command();
Command sql_command();
Command trace_command();
Command verify_command();
Command window_audit_command();
Command window_command();
Command worker_command();
std::vector<Command> topics_commands();
std::vector<Command> dead_letters_commands();
std::vector<Command> breaks_decide_commands();
std::vector<Command> breaks_list_commands();
std::vector<Command> corrections_decide_commands();
std::vector<Command> corrections_propose_commands();
std::vector<Command> files_add_commands();
std::vector<Command> files_change_commands();
std::vector<Command> files_list_commands();
std::vector<Command> import_commands();
std::vector<Command> refunds_commands();
std::vector<Command> reports_commands();
std::vector<Command> sources_commands();
std::vector<Command> statements_list_commands();
std::vector<Command> users_commands();
std::vector<Command> window_diagnose_commands();

/// In the order of the help.
std::vector<Command> all_commands();

}  // namespace clearday::cli
