"""The routes that run commands. The command line, which has oracles of its own, says what they must give."""

import csv
import io
import json
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pypdf
import pytest
from conftest import ACCOUNTS, FIRST, TRANSFERS, wait_for
from daily_files import D1, HEADER, LATER, TWO_SOURCES, add_day, apply, row, run
from serving import OPERATIONS, demo_book, holding_the_lock, serving

DAY = "2026-04-24"
NOW = ("--now", LATER)


@pytest.fixture
def api(ledger):
    ledger.add_users()
    with serving(ledger, "--no-worker", *NOW) as running:
        yield running


def read_everything(api, now):
    for path, command, query in [
        ("accounts", "accounts list", {"search": "N"}),
        ("accounts/hudson-jazz/statements", "statements history hudson-jazz", {}),
        ("balances", "balances", {"at": f"{DAY}T12:00:00Z"}),
        ("trial-balance", "ledger trial-balance", {}),
        ("statements", "statements list", {"day": DAY}),
        ("swap/charges", "swap charges", {"day": DAY}),
        ("breaks", "breaks list", {"sort": "largest"}),
        ("files/due", "files due", {"day": DAY}),
        ("audit", "audit export", {}),
        ("spec/versions", "sources history", {}),
        ("swap/accrued", "swap accrued", {}),
        ("files/rejected", "files rejected", {}),
        ("jobs/schedule", "jobs schedule", {}),
        ("swap/runs", "swap runs", {}),
        *(
            (name, f"{name} list", {})
            for name in (
                "periods",
                "imports",
                "sources",
                "files",
                "runs",
                "refunds",
                "corrections",
                "jobs",
                "users",
                "settings",
            )
        ),
        *(
            (path[4:], f"reports {path.rpartition('/')[2]}", {"month": "2026-04"})
            for _, path, _ in OPERATIONS
            if "/reports/" in path
        ),
    ]:
        options = [word for name, value in query.items() for word in (f"--{name}", value)]
        expected = api.book(*command.split(), *options, *now, "--json", status=None).json
        assert api.items(f"/v1/{path}", limit=7, **query) == expected, path
    for path, command in [
        ("breaks/1", "breaks show 1"),
        ("breaks/count", "breaks count"),
        ("spec", "sources show"),
        ("files/paths", "files paths"),
        ("jobs/1", "jobs show 1"),
        ("corrections/fee", "corrections show fee"),
        ("entries/api-1", "ledger show api-1"),
        ("me", "users me"),
    ]:
        assert api.get(f"/v1/{path}").json == api.book(*command.split(), *now, "--json").json
    key = api.get("/v1/breaks/1")["key"]
    assert api.get("/v1/trace", key=key).json == api.book("trace", key, *now, "--json").json
    assert (
        api.get("/v1/swap/charges/h1", day=DAY).json == api.book("swap", "explain", "h1", "--day", DAY, "--json").json
    )
    assert api.get("/v1/journal").body.decode() == api.book("ledger", "export").out
    assert api.get("/v1/status", day=DAY)["state"] == "closed"


def work_on_breaks(api):
    ids = {
        kind: [one["id"] for one in api.items("/v1/breaks", kind=kind, leg="provider")]
        for kind in ("time_mismatch", "amount_mismatch", "only_platform", "only_counterparty")
    }
    assert api.post("/v1/breaks/assign", ids=ids["time_mismatch"], person="Ann")["changed"] == 3
    assert api.post("/v1/breaks/note", assignee="Ann", note="Asked")["changed"] == 3
    assert api.post("/v1/breaks/explain", assignee="Ann", note="Their clock")["changed"] == 3
    assert api.post("/v1/breaks/reopen", ids=ids["time_mismatch"][:1])["changed"] == 1
    assert api.get("/v1/breaks/count", state="explained")["count"] == 2
    api.book.tamper(f"UPDATE breaks SET is_flagged = 1 WHERE id = {ids['time_mismatch'][0]}")
    counts = [
        api.get("/v1/breaks/count", assignee="Ann", state="all", flagged=flag)["count"] for flag in ("true", "false")
    ]
    assert counts == [1, 2]
    api.book.tamper("UPDATE breaks SET is_flagged = 0")
    pair = [ids["only_platform"][0], ids["only_counterparty"][0]]
    assert api.post("/v1/breaks/match", ids=pair, allow_difference=True)["changed"] == 2
    assert api.post("/v1/breaks/unmatch", ids=pair)["changed"] == 2
    return ids["amount_mismatch"]


def correct(api):
    def propose(kind, name, **fields):
        assert api.post(f"/v1/proposals/{kind}", id=name, reason="Wrong", **fields)["state"] == "proposed"

    before = api.items("/v1/balances", account="hudson-jazz")
    propose("adjust", "fee", account="hudson-jazz", amount="-1.25")
    assert api.post("/v1/corrections/fee/approve", status=403)["code"] == "forbidden"
    assert api.post("/v1/corrections/fee/approve", user="abe")["state"] == "done"
    assert api.items("/v1/balances", account="hudson-jazz") != before
    api.post("/v1/corrections/fee/undo", id="unfee", reason="It was right")
    api.post("/v1/corrections/unfee/approve", user="abe")
    assert api.items("/v1/balances", account="hudson-jazz") == before
    propose("reverse", "back", entry="api-1")
    assert api.post("/v1/corrections/back/reject", user="abe")["state"] == "rejected"
    propose("move", "later", entry="api-1", to_time="2026-04-30T00:00:00Z")
    assert api.post("/v1/corrections/later/withdraw")["state"] == "withdrawn"
    api.upload("/v1/proposals/bulk", "account,amount\nhudson-jazz,1\n", id="many", reason="Fees")
    api.post("/v1/corrections/many/approve", user="abe", queue=True)
    assert api.post("/v1/corrections/many/pause")["state"] == "paused"
    assert api.post("/v1/corrections/many/resume")["state"] == "done"
    propose("reverse-night", "night", day=DAY)
    propose("write-off", "off", breaks=str(work_on_breaks(api)[0]))


def test_every_route_gives_what_its_command_does_in_the_shape_that_is_described(store):
    now = demo_book(store)
    files = store.folder / "files"
    with serving(store, "--no-worker", *now) as api:
        for kind in ("accounts", "transfers", "instruments", "positions", "rates", "fx"):
            assert api.upload(f"/v1/imports/{kind}", (files / f"{kind}.csv").read_bytes())["added"] == 0
        api.upload("/v1/imports/accounts", "id,currency,timezone\ntill,USD,UTC\n")
        legs = [{"account": "till", "amount": "-2"}, {"account": "hudson-jazz", "amount": "2"}]
        transfer = {"from": "till", "to": "hudson-jazz", "amount": "1", "currency": "USD"}
        api.post("/v1/entries", id="api-1", legs=legs, status=201)
        api.post("/v1/entry-batches", items=[{"id": "api-2", "legs": legs}], status=201)
        api.post("/v1/transfers", id="api-3", **transfer, status=201)
        api.post("/v1/transfer-batches", items=[{"id": "api-4"} | transfer], status=201)
        assert api.post("/v1/accounts/till/changes", **{"from": "2026-06-01"}, name="Till")["changed"]
        correct(api)

        assert not api.upload("/v1/spec", (files / "sources.toml").read_bytes(), user="root")["changed"]
        provider = (files / "provider.csv").read_bytes()
        assert api.upload("/v1/files/preview", provider, source="provider")["rows"] == 803
        stored = api.upload("/v1/files", provider, source="provider", day=DAY)
        header, first, second = provider.splitlines(keepends=True)[:3]
        changed = api.upload(f"/v1/files/{stored['id']}/update", header + first.replace(b"success", b"failed"))
        key = dict(zip(header.decode().split(","), second.decode().split(","), strict=True))["txn_id"]
        shorter = api.upload(f"/v1/files/{changed['id']}/delete", f"txn_id\n{key}\n")
        assert shorter["rows"] == 802
        extra = api.upload("/v1/files", header + first, source="provider", day=DAY, part="late")
        assert not api.post(f"/v1/files/{extra['id']}/withdraw")["already_withdrawn"]
        assert api.post("/v1/files/reread")["files"] == 0
        assert api.post("/v1/runs", day=DAY)["run"] == 2
        assert api.post("/v1/close", day=DAY)["waiting_for"] == []
        assert api.post("/v1/statements/runs", day=DAY)["unchanged"] > 0
        assert api.post("/v1/swap/runs", day=DAY)["already_settled"]
        assert api.post("/v1/swap/confirmations", day=DAY)["confirmed"] == []
        theirs = api.get("/v1/swap/charges", day=DAY, download="csv").body
        assert api.upload("/v1/swap/comparisons", theirs, day=DAY)["comparison"]["legs"]["swap"]["matched"] == 4
        assert api.post("/v1/refunds/exports", id="first")["items"] == []
        assert api.post("/v1/remittances", id="r", leg="provider", month="2026-04", currency="USD", remitted="1")[
            "added"
        ]
        assert api.post("/v1/sql", query="SELECT 1.10 AS x, count(*) FROM files")["rows"][0][0] == "1.10"
        windows = api(
            "POST", "/v1/windows", provider, query={"time": "time", "size": "1h", "sum": "amount", "key": "currency"}
        )
        expected = store(
            "window", "files/provider.csv", "--time", "time", "--size", "1h", "--sum", "amount", "--key", "currency"
        ).rows
        assert windows["rows"] == [list(one.values()) for one in expected]
        api.post("/v1/settings/issuer", value="Tickets", user="root")
        api.post("/v1/users", name="new", role="viewer", user="root")
        assert api.get("/v1/me", user=api.post("/v1/users/new/renew", user="root")["token"])["name"] == "new"
        api.post("/v1/users/new/revoke", user="root")
        assert not api.post("/v1/periods/2026-03/lock")["already_locked"]
        backup = api.post("/v1/backups", user="root")
        assert api.post("/v1/verifications")["chain_head"] == backup["chain_head"]
        assert (
            store("verify", "--home", backup["folder"], "--db", "", "--json").json["chain_head"] == backup["chain_head"]
        )

        document = {"account": "hudson-jazz", "day": DAY}
        closing = api.get("/v1/statements/document", **document)["accounts"][0]["closing"]
        pdf = pypdf.PdfReader(io.BytesIO(api.get("/v1/statements/document", **document, format="pdf").body))
        assert closing in pdf.pages[0].extract_text().replace(",", "")
        with zipfile.ZipFile(io.BytesIO(api.get("/v1/statements/archive", day=DAY, format="csv").body)) as archive:
            assert api.get("/v1/statements/document", **document, format="csv").body in map(
                archive.read, archive.namelist()
            )
        read_everything(api, now)
        untried = {
            operation["operationId"] for _, path, operation in OPERATIONS if path.startswith("/v1/")
        } - api.succeeded
    # These differ from one above only in their kind of file or correction, or have tests of their own.
    elsewhere = ("import_", "corrections_propose_", "topics_", "dead_letters_")
    assert {name for name in untried if not name.startswith(elsewhere)} == {
        "files_inbox",
        "jobs_result",
        "jobs_retry",
    }
    assert list((store.folder / "book/uploads").iterdir()) == []


def test_every_command_on_a_book_has_a_route(clearday):
    def commands(*group):
        text = clearday(*group, "--help").out
        members = re.findall(r"^  ([a-z][a-z-]*) ", text.partition("SUBCOMMANDS:")[2], re.MULTILINE)
        if "--home" in text and "Example:" in text:
            yield "_".join(group).replace("-", "_")
        for member in members:
            yield from commands(*group, member)

    # `ledger reverse` is for a book with no users, which cannot be served.
    assert set(commands()) - {operation["operationId"] for _, _, operation in OPERATIONS} == {
        "init",
        "restore",
        "serve",
        "worker",
        "ledger_reverse",
    }


def test_a_bad_file_is_refused_by_its_senders_name_and_line(api):
    bad = TRANSFERS + FIRST + "t2,bank,ann,1;2,USD,2026-03-08T12:00:00Z\n"
    refusal = api.upload("/v1/imports/transfers", bad, filename="../三月.csv", status=422)
    assert (refusal["code"], [one["line"] for one in refusal["rows"]]) == ("bad_rows", [3])
    assert "三月.csv:3: " in refusal["detail"]
    assert "uploads" not in refusal["detail"]
    api.upload("/v1/files", HEADER + row(1), source="platform", day=D1, filename="day.csv")
    assert api.items("/v1/files")[0]["origin"] == "day.csv"


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "words"),
    [
        ("GET", "/v1/balances?home=/", None, 400, "`home` is not known"),
        ("GET", "/v1/breaks?out=x.csv", None, 400, "`out` is not known"),
        ("GET", "/v1/breaks?limit=10001", None, 400, "`limit`"),
        ("GET", "/v1/breaks?day=2026-03-01&from=2026-03-01", None, 400, "either `day`, or `from` and `to`"),
        ("GET", "/v1/entries/a%00", None, 400, "UTF-8"),
        ("GET", "/v1/nothing", None, 404, "/openapi.json"),
        ("DELETE", "/v1/accounts", None, 405, "takes GET"),
        (
            "POST",
            "/v1/proposals/adjust",
            {"id": "a", "reason": "b", "account": "ann", "amount": 0.1},
            400,
            "amounts are strings",
        ),
        ("POST", "/v1/breaks/explain", {"ids": [], "state": "open", "note": "All"}, 400, "at least one"),
        (
            "POST",
            "/v1/sql?download=csv",
            {"query": "SELECT if(range < 300000, 1, error('very late')) FROM range(400000)"},
            400,
            "late",
        ),
        ("POST", "/v1/close", "[" * 100_000, 400, "not a JSON object"),
        ("POST", "/v1/settings/Inbox", {"value": "elsewhere"}, 403, "on the command line"),
        ("POST", "/v1/sql", {"query": "FROM read_text('book/book.id')"}, 400, "Permission"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_told_why(clearday, method, path, body, status, words):
    clearday("init")
    clearday.add_users()
    with serving(clearday) as api:
        assert words in api(method, path, body, user="root", status=status)["detail"]


def test_pages_neither_skip_nor_repeat_while_rows_are_added(api):
    first = api.get("/v1/accounts", limit=2)
    api.book.load("accounts", "id,currency,timezone\naaa,USD,UTC\nzed,USD,UTC\n")
    rest = api.get("/v1/accounts", cursor=first["next_cursor"])
    assert [one["id"] for one in first["items"] + rest["items"]] == ["ann", "bank", "yen", "zed"]
    assert rest["next_cursor"] is None
    first = api.get("/v1/trial-balance", limit=2)
    api.book.load("transfers", TRANSFERS + "t2,bank,aaa,1,USD,2026-03-08T12:00:00Z\n")
    rest = api.items("/v1/trial-balance")
    assert [one["account"] for one in first["items"]] == [one["account"] for one in rest if one["account"] != "aaa"][:2]
    after = rest[[one["account"] for one in rest].index(first["items"][1]["account"]) + 1 :]
    assert api.get("/v1/trial-balance", cursor=first["next_cursor"])["items"] == after


def test_breaks_are_paged_in_each_order_and_downloaded_whole(api):
    apply(api.book, TWO_SOURCES)
    sizes = {f"T{n}": 1 + n * 7 % 13 for n in range(9000)}
    add_day(api.book, D1, platform="".join(row(key[1:], size) for key, size in sizes.items()), provider="")
    run(api.book)
    oldest = api.items("/v1/breaks", limit=4000)
    assert {one["key"] for one in oldest} == set(sizes)
    largest = sorted(oldest, key=lambda one: -sizes[one["key"]])
    for order, expected in [("newest", oldest[::-1]), ("largest", largest), ("smallest", largest[::-1])]:
        page = api.get("/v1/breaks", sort=order, limit=700)
        assert (
            page["items"] + api.get("/v1/breaks", sort=order, limit=300, cursor=page["next_cursor"])["items"]
            == expected[:1000]
        )
    whole = api.get("/v1/breaks", download="csv").body
    assert len(whole) > 2**20
    assert whole.decode() == api.book("breaks", "list", *NOW).out
    sheet = openpyxl.load_workbook(io.BytesIO(api.get("/v1/balances", download="xlsx").body)).active
    assert [cells[0] for cells in sheet.values] == ["account", "ann", "bank", "yen"]
    table = api("POST", "/v1/sql", {"query": "FROM breaks"}, query={"limit": 5})
    assert (len(table["rows"]), table["truncated"]) == (5, True)
    rows = api("POST", "/v1/sql", {"query": "SELECT '=1+1' AS x"}, query={"download": "csv"}).body.decode()
    assert list(csv.reader(io.StringIO(rows))) == [["x"], ["'=1+1"]]


def test_a_key_gives_the_first_answer_and_acts_once(api):
    change = {"from": "2026-04-01", "name": "Annie"}
    with ThreadPoolExecutor(6) as pool:
        answers = list(
            pool.map(lambda _: api.post("/v1/accounts/ann/changes", key="k", status=None, **change), range(6))
        )
    assert {answer.body for answer in answers if answer.status != 429} == {b'{"changed": true}\n'}
    assert api.post("/v1/accounts/ann/changes", key="k", **change)["changed"]
    assert not api.post("/v1/accounts/ann/changes", key="k", user="abe", **change)["changed"]
    assert api.post("/v1/accounts/bank/changes", key="k", status=409, **change)["code"] == "conflict"

    api.post("/v1/accounts/new/changes", key="early", status=404, **change)
    content = ACCOUNTS + "new,New,USD,UTC\n"
    assert [api.upload("/v1/imports/accounts", content, key="file")["added"] for _ in range(2)] == [1, 1]
    api.upload("/v1/imports/accounts", ACCOUNTS, key="file", status=409)
    assert len(api.items("/v1/jobs")) == 1
    assert api.post("/v1/accounts/new/changes", key="early", **change)["changed"]

    token = api.post("/v1/users", name="eve", role="viewer", user="root", key="secret")["token"]
    assert (
        "only once" in api.post("/v1/users", name="eve", role="viewer", user="root", key="secret", status=409)["detail"]
    )
    assert token not in json.dumps(api.book.sql("SELECT body FROM requests")[0])


def test_a_long_request_is_a_job_that_outlives_its_server(ledger):
    ledger.add_users()
    lines = "account,amount\n" + "ann,1\n" * 20_000
    ledger.propose("slow", "bulk", "--file", ledger.write("bulk.csv", lines), "--rate", "8000")
    with serving(ledger, "--no-worker", "--wait", "100ms") as api:
        accepted = api.post("/v1/corrections/slow/approve", user="abe", key="k", status=202)
        assert api.get(accepted["result"], user="olga", status=404)["code"] == "not_found"
        wait_for(lambda: ledger.state_of("slow")["state"] == "running")
    # The killed server's lease is as good as over.
    ledger.tamper("UPDATE jobs SET due = 0 WHERE kind = 'request'")
    ledger.as_user("root")("settings", "set", "job_backoff", "10ms")
    with serving(ledger, "--no-worker") as api:
        assert api.post("/v1/corrections/slow/approve", user="abe", key="k")["state"] == "done"
        assert api.get(accepted["result"], user="abe")["state"] == "done"
    assert ledger.balances()["ann"] == 20_010


def test_while_an_import_holds_the_book_writes_get_429_and_reads_go_on(ledger):
    ledger.add_users()
    transfer = {"id": "t2", "from": "bank", "to": "ann", "amount": "1", "currency": "USD"}
    with serving(ledger, "--no-worker", "--wait", "300ms") as api:
        with holding_the_lock(ledger):
            for path, fields in [
                ("transfers", transfer),
                ("close", {"day": D1}),
                ("accounts/ann/changes", {"from": "2027-01-01", "name": "A"}),
            ]:
                refusal = api.post(f"/v1/{path}", status=429, **fields)
                assert (refusal["code"], refusal.headers["Retry-After"]) == ("busy", "1")
            assert api.items("/v1/balances", account="ann")[0]["balance"] == "10.00"
        api.post("/v1/transfers", status=201, **transfer)
