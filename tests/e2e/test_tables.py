"""The general formats, as their own libraries write them, and the spec that inspect proposes."""

import csv
import io
import re
from datetime import UTC, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from bench import samples

HEADER = ["txn_id", "amount", "currency", "status", "time"]
NOON = datetime(2026, 3, 9, 12, 0, 1, 250000)


def workbook(*sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.active.append(["Notes", "on", "this file"])
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    change(book)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def parquet(**columns):
    data = io.BytesIO()
    pq.write_table(pa.table(columns), data)
    return data.getvalue()


def first(found, *names):
    return tuple(found["first_rows"][0][name] for name in names)


@pytest.mark.parametrize("from_1904", [False, True])
def test_xlsx_gives_what_the_sheet_shows(clearday, from_1904):
    def change(book):
        book.worksheets[1]["B4"].number_format = "00000"
        if from_1904:
            book.epoch = CALENDAR_MAC_1904

    data = workbook(
        [["Settlements"], [], [None, *HEADER], [None, 42, 0.1 + 0.2, "EUR", "success", NOON, None, "a note"]],
        change=change,
    )
    found = clearday.inspect(data, "--zone", "Europe/Berlin")
    assert first(found, "line", "key", "amount", "time") == (4, "00042", "0.3", "2026-03-09T11:00:01.250Z")


def test_xlsx_refuses_an_id_that_became_a_number(clearday):
    assert "is damaged" in clearday.inspect(
        workbook([HEADER, [4200000263201902167700134212, 1, "EUR", "success", NOON]]), status=2
    )


def test_two_sheets_that_fit_are_a_question(clearday):
    data = workbook([HEADER], [HEADER, ["a", 1, "EUR", "success", NOON]])
    assert "--sheet" in clearday.inspect(data, status=2)
    assert clearday.inspect(data, "--sheet", "sheet2")["rows"] == 1


def test_parquet_types(clearday):
    columns = {
        "txn_id": pa.array([7], pa.uint8()),
        "amount": pa.array([Decimal("-0.000000000000000001")], pa.decimal128(38, 18)),
        "fee": pa.array([None], pa.decimal128(9, 2)),
        "currency": pa.array(["EUR"]).dictionary_encode(),
        "status": pa.array(["success"], pa.large_string()),
        "time": pa.array([NOON.replace(tzinfo=UTC)], pa.timestamp("ns", "Asia/Tokyo")),
        "score": [0.5],
        "tags": [["a"]],
    }
    found = clearday.inspect(parquet(**columns))
    assert first(found, "key", "amount", "fee", "time") == (
        "7",
        "-0.000000000000000001",
        "",
        "2026-03-09T12:00:01.250Z",
    )
    assert "floating point" in clearday.inspect(parquet(**columns | {"amount": [0.1]}), status=2)
    naive = parquet(**columns | {"time": [NOON]})
    assert "no offset" in clearday.reconcile(platform=naive, provider=naive, status=2).err
    assert "Parquet file cannot be used" in clearday.inspect(naive[:-20], status=2)


def test_json_numbers_keep_their_digits(clearday):
    spec = clearday.write("spec.toml", '[sources.a]\ncolumns = { amount = "money.value", currency = "money.code" }')
    line = '{"txn_id": 12345678901234567890123, "money": {"value": %s, "code": "EUR"}, "x": [1], "status": "ok", "time": "2026-03-09T12:00:00Z"}\n'
    found = clearday.inspect(line % "0.10000000000000000001" + "\n" + line % "1.5e-7", "--spec", spec)
    assert first(found, "key") == ("12345678901234567890123",)
    assert found["totals"]["EUR"]["credits"] == "0.10000015000000000001"
    assert "file:2: the line is not one whole JSON object" in clearday.inspect(
        line % 1 + (line % 1)[:-9], "--spec", spec, status=2
    )


def test_fixed_width_is_cut_by_bytes_before_it_is_decoded(clearday):
    spec = """
    [sources.a]
    encoding = "GBK"
    currency = "CNY"
    implied_decimals = 2
    skip = "T"
    fields = { txn_id = [2, 6], amount = [8, 6] }
    columns = { status = false, time = false }
    """
    options = ("--spec", clearday.write("spec.toml", spec))
    assert first(clearday.inspect("D订单 1001250\nT000001\n".encode("gbk"), *options), "key", "amount") == (
        "订单 1",
        "12.50",
    )
    assert "cut short" in clearday.inspect("Dorder10012", *options, status=2)

    payments = samples.payments(3000)
    clearday.reconcile(
        "--spec",
        clearday.write("spec.toml", samples.FIXED_SPEC),
        platform=samples.csv(payments),
        provider=samples.fixed(payments),
        status=0,
    )
    assert clearday.counts() == {"matched": 3000}


def test_imports_read_the_general_formats(book):
    book.load("accounts", workbook([["ID", "Currency", "Timezone"], ["a", "EUR", "UTC"], ["b", "EUR", "UTC"]]))
    transfer = {
        "id": ["t1"],
        "from": ["a"],
        "to": ["b"],
        "amount": [Decimal("1.25")],
        "currency": ["EUR"],
        "time": [NOON],
    }
    book.load("transfers", parquet(**transfer), "--zone", "UTC")
    book.load("transfers", '{"id":"t2","from":"a","to":"b","amount":2,"currency":"EUR","time":"2026-03-09T12:00:00Z"}')
    assert book("balances").rows[1]["balance"] == "3.25"
    assert "is a mt940 file" in book.load("transfers", samples.mt940([]), status=2).err


UNKNOWN = """\
Abrechnung März
Beleg;Notiz;Zahlbetrag;Whg;Ergebnis;Wann
A1;x;1.200,50;EUR;OK;28/03/2026 10:00
A2;y;-3,00;EUR;OK;03/04/2026 10:00
"""


def test_the_proposed_spec_works_once_its_choices_are_made(clearday):
    found = clearday.inspect(UNKNOWN, name="unknown.csv")
    assert found["totals"] == {"EUR": {"credits": "1200.50", "debits": "3.00"}}
    spec = re.sub("# zone", "zone", found["proposed_spec"]) + 'statuses = { success = "OK" }'
    platform = (
        ",".join(HEADER) + "\nA1,1200.5,EUR,success,2026-03-28T09:00:00Z\nA2,-3,EUR,success,2026-04-03T08:00:00Z\n"
    )
    clearday.reconcile("--spec", clearday.write("spec.toml", spec), platform=platform, status=0)


def test_a_proposal_leaves_an_ambiguous_date_to_the_user(clearday):
    found = clearday.inspect(UNKNOWN.replace("28/03", "02/03"))
    assert '# time_format = "%d/%m/%Y"  # Choose: the dates also fit "%m/%d/%Y".' in found["proposed_spec"]
    assert first(found, "time") == ("",)


def test_a_field_that_comes_late_is_not_dropped(clearday):
    lines = (
        samples.json_lines(samples.payments(1001))
        .replace(b"}", b', "kind": "refund"}')
        .replace(b', "kind": "refund"', b"", 1000)
    )
    assert 'file:1001: "kind" is in none of the first 1000' in clearday.inspect(lines, status=2)


@pytest.mark.parametrize("name", ["stripe", "adyen"])
def test_a_report_as_a_workbook_keeps_its_format(clearday, name):
    text = samples.WRITERS[name](samples.payments(5)).decode()
    assert clearday.inspect(workbook(list(csv.reader(text.splitlines())))) == clearday.inspect(text)


def test_debits_of_both_signs_are_a_question(clearday):
    text = "txn_id,credit,debit,currency\na,,50.00,EUR\nb,,-50.00,EUR\n"
    assert "debits_are_negative" in clearday.inspect(text, status=2)
    spec = clearday.write(
        "spec.toml", "[sources.a]\ndebits_are_negative = false\ncolumns = { status = false, time = false }"
    )
    assert clearday.inspect(text, "--spec", spec)["totals"] == {"EUR": {"credits": "50.00", "debits": "50.00"}}
