"""What is particular to each bank format, with the faults that other parsers shipped."""

import pytest

from bench.samples import bai2_file, camt_balance, camt_document, camt_entry, money, mt940_statement


def columns(found, *names):
    return [tuple(row[name] for name in names) for row in found["first_rows"]]


def test_mt940_rc_subtracts_and_rd_adds(clearday):
    marks = ["RC1,", "RD20,", "CR300,", "DR4000,"]
    found = clearday.inspect(mt940_statement(-368100, *(f":61:260309{mark}NTRFNONREF" for mark in marks)))
    assert (found["controls"], columns(found, "amount")) == ("ok", [("-1",), ("20",), ("300",), ("-4000",)])


@pytest.mark.parametrize(
    ("dates", "booked"),
    [
        ("2512310105", "2026-01-05"),
        ("2601021231", "2025-12-31"),
        ("260230", "2026-02-28"),
        ("260309    ", "2026-03-09"),
    ],
)
def test_mt940_dates(clearday, dates, booked):
    assert columns(clearday.inspect(mt940_statement(100, f":61:{dates}C1,NTRFA")), "time") == [(f"{booked}T00:00:00Z",)]


def test_mt940_text_may_be_long_wrapped_and_in_any_encoding(clearday):
    body = [":61:260309C1,NTRFNONREF", "x" * 200, ":86:166?20EREF+INV-2026-03-09T16", ":26:37-?2100123MREF+Köln"]
    found = clearday.inspect(mt940_statement(100, *body).replace("ö".encode(), b"\x94"))
    assert (found["controls"], columns(found, "key")) == ("ok", [("INV-2026-03-09T16:26:37-00123",)])


def test_equal_entries_are_both_real(clearday):
    found = clearday.inspect(mt940_statement(200, *[":61:260309C1,NTRFNONREF"] * 2))
    assert (found["rows"], found["totals"]["CNY"]["credits"]) == (2, "2")


def test_mt940_pages_must_follow_on(clearday):
    first = mt940_statement(100, ":61:260309C1,NTRFA").replace(b":62F:", b":62M:")
    second = mt940_statement(100).replace(b":60F:C260308CNY0,", b":60M:C260308CNY1,")
    assert clearday.inspect(b"{1:F01}{2:O940}{4:" + first + second)["controls"] == "ok"
    assert "page before" in clearday.inspect(second, status=1)["failed_controls"][0]["what"]
    clearday.inspect(mt940_statement(0) + b":20:NEXT\n:25:1\n", status=1)
    assert clearday.inspect(first, status=1)["failed_controls"][0]["what"] == "final balance (:62F:)"
    assert (
        "brought forward"
        in clearday.inspect(first + first.replace(b":60F:", b":60M:") + second, status=1)["failed_controls"][0]["what"]
    )


def details(*parts):
    template = '<TxDtls><Refs><EndToEndId>{}</EndToEndId></Refs><AmtDtls><TxAmt><Amt Ccy="CNY">{}</Amt></TxAmt></AmtDtls></TxDtls>'
    return "<NtryDtls>" + "".join(template.format(name, money(cents)) for name, cents in parts) + "</NtryDtls>"


def test_a_camt_batch_is_split_only_if_it_adds_up_and_counts_once(clearday):
    found = clearday.inspect(
        camt_document(
            camt_entry(-600, details(("a", 350), ("b", 250))) + camt_entry(700, details(("c", 350), ("d", 250)))
        )
    )
    assert (found["rows"], columns(found, "key", "amount")) == (2, [("a", "-3.50"), ("b", "-2.50"), ("", "7.00")])


def test_a_camt_entry_keeps_its_amount_and_shows_the_rest_as_a_charge(clearday):
    found = clearday.inspect(camt_document(camt_entry(-152600, details(("a", 150000)))))
    assert columns(found, "amount", "fee") == [("-1526.00", "26.00")]


def test_a_camt_reversal_keeps_its_direction_and_the_balance_exposes_a_bank_that_differs(clearday):
    entry = camt_entry(-600, "<RvslInd>true</RvslInd>")
    assert (
        clearday.inspect(camt_document(camt_balance("OPBD", 0) + camt_balance("CLBD", -600) + entry))["controls"]
        == "ok"
    )
    clearday.inspect(camt_document(camt_balance("OPBD", 0) + camt_balance("CLBD", 600) + entry), status=1)


def test_prcd_opens_and_only_clbd_closes_and_pending_entries_do_not_count(clearday):
    balances = camt_balance("CLBD", 300) + camt_balance("PRCD", 100) + camt_balance("CLAV", 999)
    found = clearday.inspect(camt_document(balances + camt_entry(200) + camt_entry(50).replace("BOOK", "PDNG")))
    assert (found["controls"], found["rows"]) == ("ok", 1)
    assert "1 entry" in found["notes"][0]


@pytest.mark.parametrize("number", ["052", "053", "054"])
def test_every_camt_entry_is_read_even_where_statements_share_an_id(clearday, number):
    timed = camt_entry(200, booked="<DtTm>2025-03-09T10:15:00.123456789+01:00</DtTm>")
    found = clearday.inspect(camt_document(camt_entry(100) + camt_entry(100), timed, number=number))
    assert (found["format"], found["rows"]) == (f"camt.{number}", 3)
    assert found["first_rows"][2]["time"] == "2025-03-09T09:15:00.123456789Z"


def test_a_camt_entry_must_be_in_the_currency_of_its_balances(clearday):
    clearday.inspect(
        camt_document(camt_balance("OPBD", 0) + camt_balance("CLBD", 1) + camt_entry(1).replace("CNY", "USD")), status=1
    )


def test_a_camt_summary_is_checked(clearday):
    summary = "<TxsSummry><TtlDbtNtries><NbOfNtries>2</NbOfNtries><Sum>-1.00</Sum></TtlDbtNtries></TxsSummry>"
    [failure] = clearday.inspect(camt_document(summary + camt_entry(-100)), status=1)["failed_controls"]
    assert (failure["stated"], failure["computed"]) == ("2", "1")


def test_a_bai2_continuation_is_the_next_field(clearday):
    found = clearday.inspect(
        bai2_file(700, "03,1,CNY,010,100,,,015/", "88,350,,V,260309,/", "16,165,250,D,2,0,100,1,150,B1,C1,/")
    )
    assert (found["controls"], found["notes"], columns(found, "key", "amount")) == ("ok", [], [("C1", "2.50")])


def test_a_slash_in_bai2_text_ends_nothing(clearday):
    found = clearday.inspect(
        bai2_file(
            300,
            "03,1,JPY/",
            "16,495,100,S,1,2,3,B/1,C/1,a/ 16,195,5,b",
            "88,/more",
            "16,890,0,,,,hello",
            "16,195,200,,,D/",
        )
    )
    assert (found["controls"], columns(found, "key", "amount")) == ("ok", [("C/1", "-100"), ("D", "200")])


def test_bai2_records_may_share_a_line(clearday):
    assert clearday.inspect(bai2_file(0, "03,1,CNY/").replace(b"\r\n", b" "))["controls"] == "ok"


def test_a_bai2_deletion_is_not_read_as_movements(clearday):
    assert "a deletion" in clearday.inspect(bai2_file(0, "03,1/").replace(b"BANK,1,", b"BANK,2,"), status=2)
