"""Reconciles each day's files in a Clearday book, and closes the month on its last day.

Airflow's workers need `clearday` on PATH, and these in their environment:

| Variable | Meaning |
|---|---|
| `CLEARDAY_HOME` | The book, with `CLEARDAY_DB` and `CLEARDAY_TOKEN` where it needs them |
| `CLEARDAY_INCOMING` | Where files like `provider-2026-03-31.csv` come. Senders rename each into place once it is whole |
| `CLEARDAY_REPORTS` | Where a folder for each day and month goes |

A run's logical date is the day that it works on. Any command can be run again with the result of one clean run,
so any task can be retried or cleared. Locking the month is left to whoever reads its report.
"""

import calendar
import json
import os
import subprocess
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from airflow.sdk import CronDataIntervalTimetable, chain, dag, task
from airflow.sdk.exceptions import AirflowFailException

SOURCES = ("platform", "channel", "provider")
DAILY_REPORTS = ("channels", "providers", "differences")
POKE_INTERVAL_S = float(os.environ.get("CLEARDAY_POKE_INTERVAL_S", "300"))
PATIENCE_S = timedelta(days=2).total_seconds()


def clearday(*args: str | Path) -> str:
    result = subprocess.run(["clearday", *args], capture_output=True, text=True, check=False)
    print(result.stdout, result.stderr, sep="")
    match result.returncode:
        case 0 | 1:  # 1 is done too. Breaks are work for people, not a failure.
            return result.stdout
        case 2:  # It would be refused again, so Airflow is not to retry.
            raise AirflowFailException(result.stderr)
        case status:
            raise RuntimeError(f"clearday failed with status {status}: {result.stderr}")


def incoming(source: str, day: str) -> Path:
    return Path(os.environ["CLEARDAY_INCOMING"], f"{source}-{day}.csv")


def reports(period: str) -> Path:
    return Path(os.environ["CLEARDAY_REPORTS"], period)


@task.sensor(mode="reschedule", poke_interval=POKE_INTERVAL_S, timeout=PATIENCE_S)
def wait_for_files(day: str) -> bool:
    return all(incoming(source, day).exists() for source in SOURCES)


@task
def add_files(day: str) -> None:
    for source in SOURCES:
        clearday("files", "add", incoming(source, day), "--source", source, "--day", day)


@task
def reconcile(day: str) -> None:
    clearday("reconcile", "--day", day, "--out", reports(day))


@task
def write_reports(day: str) -> None:
    for name in DAILY_REPORTS:
        clearday("reports", name, "--day", day, "--out", reports(day) / f"{name}.csv")


@task.short_circuit
def is_month_end(day: str) -> bool:
    when = date.fromisoformat(day)
    return when.day == calendar.monthrange(when.year, when.month)[1]


@task.sensor(mode="reschedule", poke_interval=POKE_INTERVAL_S, timeout=PATIENCE_S)
def close(day: str) -> bool:
    """It may wait for a zone's midnight or for swap rates. Open breaks also give status 1, so that cannot tell."""
    return not json.loads(clearday("close", "--day", day, "--json"))["waiting_for"]


@task
def write_month_end(month: str) -> None:
    clearday("reports", "month-end", "--month", month, "--out", reports(month) / "month-end.csv")
    clearday("statements", "export", "--month", month, "--out", reports(month) / "statements")


@dag(
    dag_id="clearday",
    doc_md=__doc__,
    # Unlike "@daily", this starts a day's run once that day has ended.
    schedule=CronDataIntervalTimetable("0 0 * * *", timezone="UTC"),
    start_date=datetime(2026, 1, 1, tzinfo=UTC),
    catchup=False,
    default_args={"retries": 3},
)
def daily() -> None:
    day, month = "{{ ds }}", "{{ ds[:7] }}"
    chain(
        wait_for_files(day),
        add_files(day),
        reconcile(day),
        write_reports(day),
        is_month_end(day),
        close(day),
        write_month_end(month),
    )


daily()
