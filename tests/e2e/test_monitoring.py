"""Status, readiness, metrics, alert rules and webhooks."""

import base64
import json
import re
import shutil
import subprocess
import threading
from collections import Counter
from contextlib import closing, contextmanager
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from conftest import ACCOUNTS, ROOT, wait_for
from daily_files import D1, D2, TWO_SOURCES, add_day, apply, row, run
from serving import demo_book, serving
from standardwebhooks import Webhook

from tools.postgres import Server

RULES = ROOT / "deploy/alerts.yml"
SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()


def samples(api):
    lines = api.get("/metrics").body.decode().splitlines()
    return {name: Decimal(value) for name, _, value in (line.rpartition(" ") for line in lines if line[0] != "#")}


def test_status_says_what_a_day_waits_for(book):
    def status(now):
        return book("status", "--day", D1, "--now", now, "--json", status=None).json

    def waits(now):
        return [(wait["what"], wait["subject"]) for wait in status(now)["waiting_for"]]

    evening, later = f"{D1}T20:00:00Z", "2026-03-25T00:00:00Z"
    book.load("accounts", ACCOUNTS)
    apply(book, TWO_SOURCES)
    add_day(book, D1, platform=row(1) + row(2, "0.10") + row(3, "7", currency="JPY"))
    zones = [("statements", "Asia/Tokyo"), ("day_end", "UTC"), ("day_end", "America/New_York")]
    assert waits(evening) == [("file", "provider"), ("reconciliation", ""), *zones]
    add_day(book, D1, provider=row(1) + row(2, "0.305"))
    book("close", "--day", D1, "--now", later, status=1)
    closed = status(later)
    assert (closed["state"], closed["open_breaks"]) == ("closed", 2)
    assert closed["trend"] == [{"day": D1, "matched": 1, "broken": 2}]
    assert {risk["currency"]: risk["amount"] for risk in closed["at_risk"]} == {"JPY": "7", "USD": "0.205"}


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not installed")
def test_metrics_and_rules_pass_promtool_and_have_the_books_figures(store):
    now = demo_book(store)
    store.propose("fee", "adjust", "--account", "hudson-jazz", "--amount", "1", *now)
    summary = store("reconcile", "--day", "2026-04-24", *now, "--json", status=1).json
    with serving(store, *now) as api:
        api.get("/v1/me", user="", status=401)
        wait_for(lambda: samples(api).get('clearday_jobs{kind="reconcile",state="done"}') == 1)
        text, found = api.get("/metrics").body, samples(api)
    subprocess.run(["promtool", "check", "metrics"], input=text, check=True)
    subprocess.run(["promtool", "check", "rules", "--lint-fatal", RULES], check=True)
    for name in set(re.findall(r"clearday_\w+", RULES.read_text())):
        assert any(sample.partition("{")[0] == name for sample in found), name
    for leg, counts in summary["legs"].items():
        for kind, count in counts.items():
            assert found[f'clearday_outcomes{{leg="{leg}",kind="{kind}"}}'] == count
    assert (
        sum(value for name, value in found.items() if name.startswith("clearday_open_breaks{"))
        == summary["open_breaks"]
    )
    assert (
        found['clearday_source_rows{source="provider"}']
        == len((store.folder / "files/provider.csv").read_text().splitlines()) - 1
    )
    assert found['clearday_source_lateness_seconds{source="provider"}'] // 86_400 == 5
    assert (
        found["clearday_approvals_waiting"] == found['clearday_http_requests_total{route="users_me",status="401"}'] == 1
    )
    assert (found['clearday_swap_shards{state="priced"}'], found["clearday_swap_running_seconds"]) == (1, 0)


def test_the_scheduler_runs_and_its_lag_shows_until_it_has(store):
    store("init", "--sandbox", "--start", D1)
    store.load("accounts", ACCOUNTS)
    store.add_users()
    now = ("--now", f"{D2}T06:00:00Z")
    with serving(store, "--no-worker", *now) as api:
        # Tokyo's day ended at 15:00 UTC.
        assert samples(api)["clearday_statement_lag_seconds"] // 3600 == 15
    with serving(store, *now) as api:
        wait_for(lambda: len(api.items("/v1/statements", day=D1)) == 3)
        assert samples(api)["clearday_statement_lag_seconds"] == 0


def test_it_outlives_its_database_and_says_so_meanwhile(clearday):
    transfer = {"from": "bank", "to": "ann", "amount": "1", "currency": "USD"}
    with closing(Server()) as database:
        clearday.move_to(database)
        clearday("init")
        clearday.load("accounts", ACCOUNTS)
        clearday.add_users()
        with serving(clearday) as api:
            api.post("/v1/transfers", id="a", status=201, **transfer)
            assert samples(api)['clearday_component_up{component="database"}'] == 1
            database.stop()
            assert api.get("/readyz", user="", status=503)["components"] == {"database": False, "folder": True}
            assert samples(api)['clearday_component_up{component="database"}'] == 0
            api.get("/healthz", user="")
            assert api.post("/v1/transfers", id="b", status=503, **transfer)["code"] == "storage"
            database.start()
            assert api.get("/readyz", user="")["status"] == "ready"
            api.post("/v1/transfers", id="b", status=201, **transfer)
            assert api.post("/v1/verifications")["entries"] == 2


@contextmanager
def receiver():
    """It turns each webhook away once. Gives its address, and those that it has taken."""
    tries, taken = Counter(), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            event = Webhook(SECRET).verify(self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers))
            tries[self.headers["webhook-id"]] += 1
            is_taken = tries[self.headers["webhook-id"]] > 1
            if is_taken:
                taken.append((event["type"], event["data"]["subject"]))
            self.send_response(204 if is_taken else 503)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/hook", taken
        finally:
            server.shutdown()


def test_each_alert_is_sent_once_signed_and_again_until_it_is_taken(ledger):
    now = ("--now", "2026-03-11T01:00:00Z")
    ledger("settings", "set", "job_backoff", "20ms")
    apply(ledger, TWO_SOURCES)
    add_day(ledger, D1, platform="".join(row(n) for n in range(100)), provider="".join(row(n, "9") for n in range(100)))
    add_day(ledger, D2, platform=row(100, day=D2))
    run(ledger, D1, now[1])
    ledger.add_users()
    ledger.propose("fee", "adjust", "--account", "ann", "--amount", "1")
    ledger.tamper(
        "INSERT INTO jobs VALUES (1, NULL, 'statements', NULL, '', 'dead', NULL, 8, 8, 'the disk is full', 0)"
    )
    ledger.tamper("UPDATE balances SET balance = balance + 1")
    ledger.env["CLEARDAY_WEBHOOK_SECRET"] = SECRET
    expected = [
        ("approval.waiting", "fee"),
        ("breaks.surge", D1),
        ("file.missing", "provider"),
        ("job.failed", "1"),
        ("verify.failed", "1"),
    ]
    with receiver() as (url, taken):
        for _ in range(2):
            with serving(ledger, "--no-worker", "--webhook", url, *now) as api:
                if not taken:
                    assert not api.post("/v1/verifications")["ok"]
                wait_for(lambda: len(taken) >= len(expected))
                assert api.stop() == 0
        assert sorted(taken) == expected
        assert url not in json.dumps(api.log)
    with serving(ledger, "--no-worker") as api:
        assert api.post("/v1/jobs/1/retry")["state"] == "queued"


def test_a_swap_run_that_has_stalled_is_an_alert_after_30_percent_of_its_window(store):
    def alerts(now):
        return [
            alert["subject"]
            for alert in store("status", "--now", now, "--json", status=None).json["alerts"]
            if alert["type"] == "swap.slow"
        ]

    demo_book(store)
    assert alerts("2026-05-01T00:19:00Z") == []
    store.tamper("DELETE FROM swap_settlements")
    assert alerts("2026-05-01T00:17:00Z") == []
    assert alerts("2026-05-01T00:19:00Z") == ["2026-04-24"]
    store.env["CLEARDAY_WEBHOOK_SECRET"] = SECRET
    now = ("--now", "2026-05-01T00:19:00Z")
    store.as_user("root")("settings", "set", "job_backoff", "20ms", *now)
    with receiver() as (url, taken), serving(store, "--no-worker", "--webhook", url, *now):
        wait_for(lambda: ("swap.slow", "2026-04-24") in taken)
