"""Reports, month end, trace and SQL."""

import csv
import json

import openpyxl
import pytest
from conftest import ROOT, TRANSFERS
from daily_files import D1, D2, HEADER, LATER, TWO_SOURCES, add, add_day, apply, break_of, row, run, sql

MARCH, APRIL, MAY_FIRST = "2026-03-31", "2026-04-01", "2026-05-01T00:00:00Z"


def with_fee(rows, fee="1.00"):
    return rows.replace("\n", f",{fee},PO-0331\n")


@pytest.fixture
def month(book):
    """The provider has 100 + 21 + 7 - 5 in March, and the platform 100 + 20 + 30 + 40 + 5."""
    book.load("accounts", "id,currency,timezone,type\nclearing,USD,UTC,asset\nshop,USD,UTC,liability\n")
    book.load("transfers", TRANSFERS + f"T1,clearing,shop,100,USD,{MARCH}T12:00:00Z\n")
    apply(book, TWO_SOURCES + 'accounts = "clearing"\nnegative_is_refund = true\n[sources.bank]\n')
    header = HEADER.replace("\n", ",fee,batch\n")
    ours = (
        row(1, "100.00", MARCH)
        + row(2, "20.00", MARCH)
        + row(3, "30.00", MARCH, "23:59:59")
        + row(4, "40.00", MARCH)
        + row(6, "5.00", MARCH)
    )
    add(book, "platform", MARCH, ours + row(7, "9.00", MARCH, status="failed"))
    add(
        book,
        "provider",
        MARCH,
        with_fee(row(1, "100.00", MARCH) + row(2, "21.00", MARCH) + row(5, "7.00", MARCH) + row(6, "-5.00", MARCH)),
        header=header,
    )
    add(book, "platform", APRIL, "")
    add(book, "provider", APRIL, row(3, "30.00", APRIL, "00:00:02").replace("\n", ",1.00,\n"), header=header)
    add(book, "bank", MARCH, f"118.50,USD,{MARCH},PO-0331\n", header="amount,currency,time,reference\n")
    run(book, MARCH, MAY_FIRST)
    return book


def bridge(book, month, section):
    return {
        one["line"]: one["amount"]
        for one in book("reports", "month-end", "--month", month).rows
        if one["section"] == section
    }


def test_the_month_end_bridge_leaves_nothing_unexplained(month):
    assert bridge(month, "2026-03", "leg provider") == {
        "platform_total": "195.00",
        "cut_over_to_other_months": "-30.00",
        "amount_mismatch": "1.00",
        "only_platform": "-40.00",
        "only_counterparty": "7.00",
        "type_mismatch": "-10.00",
        "unexplained": "0.00",
        "counterparty_total": "123.00",
    }
    assert bridge(month, "2026-04", "leg provider") == {
        "platform_total": "0.00",
        "cut_over_from_other_months": "30.00",
        "unexplained": "0.00",
        "counterparty_total": "30.00",
    }
    assert bridge(month, "2026-03", "leg bank") == {
        "platform_total": "119.00",
        "amount_mismatch": "-0.50",
        "unexplained": "0.00",
        "counterparty_total": "118.50",
    }
    assert bridge(month, "2026-03", "provider provider") == {
        "payment_rows": "128.00",
        "refund_rows": "-5.00",
        "fees": "-4.00",
        "net_due": "119.00",
        "paid_to_bank": "-118.50",
        "left_at_provider": "0.50",
        "ledger_opening": "0.00",
        "ledger_entries transfer": "100.00",
        "ledger_closing": "100.00",
        "not_in_the_ledger": "-99.50",
    }
    assert [one["key"] for one in month("reports", "cut-over", "--month", "2026-04").rows] == ["T3"]


def test_what_is_not_remitted_or_recovered_is_carried_forward(month):
    def line(name):
        [found] = month("reports", "remittance", "--month", name, "--leg", "provider").rows
        return [found[column] for column in ("brought_forward", "arising", "corrected", "recovered", "to_recover")]

    assert line("2026-03") == ["0.00", "-42.00", "0.00", "0.00", "42.00"]
    record = [
        "remittances",
        "record",
        "--id",
        "r1",
        "--leg",
        "provider",
        "--month",
        "2026-03",
        "--currency",
        "USD",
        "--recovered",
    ]
    month(*record, "40")
    month(*record, "40.00")
    assert "another amount" in month(*record, "41", status=2).err
    month.add_users()
    month.correct("gain", "write-off", "--breaks", break_of(month, "T2")["id"])
    assert line("2026-03") == ["0.00", "-42.00", "-1.00", "40.00", "3.00"]
    assert line("2026-04") == ["-3.00", "0.00", "0.00", "0.00", "3.00"]
    assert month.balances()["clearing"] == -101


def test_the_summaries(month):
    [provider] = month("reports", "providers", "--month", "2026-03").rows
    assert list(provider.values()) == [
        "provider",
        "USD",
        "5",
        "195.00",
        "4",
        "123.00",
        "-72.00",
        "-5.00",
        "4.00",
        "2",
        "0",
        "0",
        "5",
        "58.00",
    ]
    [platform] = month("reports", "platform", "--from", MARCH, "--to", APRIL).rows
    assert [platform[name] for name in ("payments", "paid", "failed")] == ["5", "195.00", "1"]
    payments = month("reports", "payments", "--day", APRIL).rows
    assert [(one["source"], one["net"]) for one in payments] == [("provider", "29.00")]
    ageing = month("reports", "ageing", "--now", "2026-04-08T00:00:00Z", "--leg", "provider").rows
    assert [(one["age_days"], one["breaks"], one["at_risk"]) for one in ageing] == [("8 to 30", "5", "58.00")]
    assert sorted(one["difference"] for one in month("reports", "differences", "--day", MARCH).rows) == [
        "-0.50",
        "-40.00",
        "-5.00",
        "-5.00",
        "1.00",
        "7.00",
    ]


def test_a_report_is_the_same_as_csv_json_and_xlsx_and_text_stays_text(clearday):
    clearday("init", "--sandbox")
    key = "=1+1<&_x0041_\x01"
    add_day(clearday, D1, platform=row(1).replace("T1", key, 1) + row(2, "12345678901234567.89"), provider="")
    run(clearday)
    for form in ("csv", "json", "xlsx"):
        clearday("reports", "differences", "--day", D1, "--out", f"report.{form}")
    with (clearday.folder / "report.csv").open(newline="") as file:
        assert {(one["key"], one["difference"]) for one in csv.DictReader(file)} == {
            ("'" + key, "-10.00"),
            ("T2", "-12345678901234567.89"),
        }
    assert {one["key"] for one in json.loads((clearday.folder / "report.json").read_text())} == {key, "T2"}
    header, *rows = openpyxl.load_workbook(clearday.folder / "report.xlsx").active
    at = [cell.value for cell in header].index("difference")
    cells = {
        openpyxl.utils.escape.unescape(one[2].value): (one[2].data_type, one[at].value, one[at].number_format)
        for one in rows
    }
    assert cells[key] == ("s", -10, "#,##0.00")
    assert cells["T2"][1] == "-12345678901234567.89"


def test_trace_follows_a_payment_to_its_statement(month):
    month("statements", "run", "--day", MARCH)
    trace = month("trace", "T1", "--json").json
    assert [one["source"] for one in trace["records"]] == ["platform", "provider"]
    assert {one["leg"]: one["outcome"] for one in trace["outcomes"]} == {
        "provider": "matched",
        "bank": "amount_mismatch",
    }
    assert [(one["account"], one["period"]) for one in trace["statements"]] == [("clearing", MARCH), ("shop", MARCH)]
    assert month("trace", "T7", "--json").json["outcomes"][0]["outcome"] == "failed_attempt"
    assert "no live record" in month("trace", "T99", status=2).err


def test_trace_has_no_outcome_for_rows_that_a_leg_leaves_out(book):
    apply(
        book,
        TWO_SOURCES
        + '[legs.provider]\nkey = "txn_id"\nwhere = { currency = "USD" }\ncounterparty_where = { currency = "USD" }\n',
    )
    add_day(book, D1, platform=row(1) + row(2, currency="EUR"), provider=row(1) + row(2, "99.00", currency="EUR"))
    run(book)
    outcomes = [[one["outcome"] for one in book("trace", key, "--json").json["outcomes"]] for key in ("T1", "T2")]
    assert outcomes == [["matched"], []]


def test_intervals_and_lists_are_printed_plainly(book):
    assert sql(book, "SELECT INTERVAL '1 day 90.5 seconds', [1.50, 2.25]") == [("P0M1DT90.5S", "[1.50, 2.25]")]


def test_a_kept_column_is_text_whatever_its_name(book):
    apply(book, '[sources.platform]\nkeep = ["ship_day"]\n[sources.provider]\n')
    add(book, "platform", D1, "Monday," + row(1), header="ship_day," + HEADER)
    assert sql(book, "SELECT ship_day FROM records WHERE ship_day LIKE 'Mon%'") == [("Monday",)]


def test_the_views_join(month):
    month("statements", "run", "--day", MARCH)
    query = """SELECT m.key, r.fee, e.amount, s.closing FROM matches m
               JOIN records r ON (r.file, r.line) = (m.counterparty_file, m.counterparty_line)
               JOIN entries e ON e.id = m.key AND e.account = 'shop' JOIN statements s ON (s.account, s.day) = (e.account, e.day)"""
    assert sql(month, query) == [("T1", "1.00", "100.00", "100.00")]
    assert sql(month, "SELECT key, counterparty_day FROM matches WHERE leg = 'provider' ORDER BY 1") == [
        ("T1", MARCH),
        ("T3", APRIL),
    ]
    assert month(
        "sql", "SELECT count(*) AS n, sum(difference) AS total, NULL::INT AS none FROM breaks", "--json"
    ).json == [{"n": 6, "total": "-42.50", "none": None}]
    assert len(sql(month, "SHOW TABLES")) == 8


def test_swap_lines_are_a_view(book):
    for kind in ("accounts", "instruments", "positions", "rates"):
        book("import", kind, ROOT / f"examples/book/{kind}.csv")
    book("swap", "run", "--day", "2026-03-11")
    charges = [
        (one["position"], one["days"], one["amount"]) for one in book("swap", "charges", "--day", "2026-03-11").rows
    ]
    assert sql(book, "SELECT position, days, amount FROM swap_lines WHERE day = '2026-03-11'") == charges != []


@pytest.mark.parametrize(
    "where",
    [
        f"day = '{D2}' AND source = 'platform'",
        f"day > '{D1}' AND source IN ('platform', 'x')",
        f"day IN ('{D2}', '2020-01-01') AND source LIKE 'pl%'",
    ],
)
def test_a_query_reads_only_its_days_and_sources(clearday, where):
    clearday("init")
    add_day(clearday, D1, platform=row(1))
    add_day(clearday, D2, platform=row(2, day=D2), provider=row(3, day=D2))
    for path in (clearday.folder / "book/records").rglob("*.parquet"):
        if f"source=platform/day={D2}" not in str(path):
            path.write_bytes(b"damaged")
    assert sql(clearday, f"SELECT txn_id FROM records WHERE {where}") == [("T2",)]
    clearday("sql", f"SELECT txn_id FROM records WHERE {where} OR txn_id = 'T1'", status=2)


@pytest.mark.parametrize(
    "query",
    [
        "FROM read_text('note.txt')",
        "FROM 'platform.csv'",
        "FROM read_blob('book/book.sqlite')",
        "FROM glob('*')",
        "COPY (SELECT 1) TO 'written.csv'",
        "SELECT 1; COPY (SELECT 1) TO 'written.csv'",
        "CREATE TABLE t AS SELECT 1",
        "ATTACH 'written.csv'",
        "LOAD fts",
        "SET enable_external_access = true",
        "EXPLAIN ANALYZE COPY (SELECT 1) TO 'written.csv'",
    ],
)
def test_sql_reads_only_the_views_and_writes_nothing(clearday, query):
    clearday("init")
    add(clearday, "platform", D1, row(1))
    clearday.write("note.txt", "private")
    assert clearday("sql", query, status=2).out == ""
    assert not (clearday.folder / "written.csv").exists()


def test_sql_has_limits_of_time_and_memory(clearday):
    clearday("init", "--sandbox")
    assert (
        "out of time"
        in clearday("sql", "SELECT sum(range % 7) FROM range(1000000000000)", "--timeout", "1s", status=2).err
    )
    assert (
        "more memory"
        in clearday(
            "sql", "SELECT len(list(range)) FROM range(100000000)", "--memory", "64M", "--now", LATER, status=2
        ).err
    )
