"""What holds for every format: the same records, in any container, with its controls checked."""

import gzip
import subprocess
from compression import zstd
from decimal import Decimal

import pytest

from bench import samples

PAYMENTS = samples.payments(3000)
RECOGNISED = [name for name in samples.WRITERS if name != "fixed"]
WITH_CONTROLS = ["wechat", "wechat-fundflow", "alipay", "adyen", "paypal", "camt.053", "mt940", "bai2"]
CONTAINERS = {
    "plain": bytes,
    "gzip": gzip.compress,
    "zstd": zstd.compress,
    "zip": lambda data: samples.zipped({"__MACOSX/x": b"", f"folder/{samples.FILE_NAME}": data}),
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("name", RECOGNISED)
def test_every_format_gives_the_same_records(clearday, name, container):
    file = clearday.write(samples.FILE_NAME, CONTAINERS[container](samples.WRITERS[name](PAYMENTS)))
    clearday.reconcile("--provider", file, "--threads", "3", platform=samples.csv(PAYMENTS), status=0)
    assert clearday.counts() == {"matched": len(PAYMENTS)}
    assert clearday.summary["sources"]["provider"]["files"][0]["format"] == name


@pytest.mark.parametrize("name", RECOGNISED)
def test_inspect_gives_the_totals(clearday, name):
    credits, debits = samples.credits_and_debits(p.cents for p in PAYMENTS)
    payout = sum(p.cents - p.fee_cents for p in PAYMENTS) if name == "adyen" else 0
    for options in ([], ["--format", name]):
        found = clearday.inspect(samples.WRITERS[name](PAYMENTS), *options)
        assert (found["format"], found["rows"]) == (name, len(PAYMENTS) + bool(payout))
        assert found["controls"] == ("ok" if name in [*WITH_CONTROLS, "stripe"] else "none")
        assert {side: Decimal(total) * 100 for side, total in found["totals"]["CNY"].items()} == {
            "credits": credits,
            "debits": debits + payout,
        }
        assert [(row["key"], Decimal(row["amount"]) * 100) for row in found["first_rows"]] == [
            (p.id, p.cents) for p in PAYMENTS[:5]
        ]


@pytest.mark.parametrize("name", WITH_CONTROLS)
def test_a_lost_row_fails_the_controls(clearday, name):
    lines = samples.WRITERS[name](PAYMENTS).splitlines(keepends=True)
    at = next(i for i, line in enumerate(lines) if PAYMENTS[7].id.encode() in line) - (name == "mt940")
    altered = b"".join(lines[:at] + lines[at + 1 :])
    found = clearday.inspect(altered, status=1)
    assert (found["controls"], found["rows"]) == ("failed", len(PAYMENTS) - (name != "adyen"))
    failure = found["failed_controls"][0]
    assert abs(Decimal(failure["stated"]) - Decimal(failure["computed"])) in (
        1,
        PAYMENTS[7].cents,
        Decimal(PAYMENTS[7].cents) / 100,
        Decimal(PAYMENTS[7].cents - PAYMENTS[7].fee_cents) / 100,
    )
    error = clearday.reconcile(platform=samples.csv(PAYMENTS), provider=altered, status=2).err
    assert f"stated {failure['stated']}, computed {failure['computed']}" in error

    clearday.reconcile(
        "--spec",
        clearday.write("spec.toml", "[sources.provider]\ncheck_controls = false"),
        platform=samples.csv(PAYMENTS),
        provider=altered,
    )
    assert clearday.counts()["only_platform"] >= 1


@pytest.mark.parametrize("name", [*WITH_CONTROLS, "xlsx"])
def test_a_file_cut_anywhere_in_its_rows_is_refused(clearday, name):
    whole = samples.WRITERS[name](PAYMENTS[:40])
    between_rows = whole.rfind(b"\n", 0, len(whole) // 2) + 1
    for size in (between_rows, len(whole) // 2, len(whole) * 2 // 3):
        clearday.reconcile(platform=samples.csv([]), provider=whole[:size], status=2)


def test_a_pipe_is_read_as_a_file_is(clearday):
    for content in (samples.xlsx(PAYMENTS), gzip.compress(samples.wechat(PAYMENTS))):
        process = clearday.start("inspect", "/dev/stdin", stdin=subprocess.PIPE)
        assert b"Rows: 3,000" in process.communicate(content)[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<!DOCTYPE html><html><title>502 Bad Gateway</title></html>", "is a web page"),
        ("<xml><return_code>FAIL</return_code><return_msg>No Bill Exist</return_msg></xml>", "has no bill"),
        ("<xml><return_code>FAIL</return_code><return_msg>NO BILL EXIST</return_msg></xml>", "has no bill"),
        ('{"code":"NO_STATEMENT_EXIST","message":"..."}', "has no bill"),
        ("<xml><return_code>FAIL</return_code><return_msg>sign error</return_msg></xml>", "the download failed"),
        ('{\n  "error": {\n    "message": "Invalid API Key"\n  }\n}', "the download failed"),
        (
            '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:pain.001.001.03"/>',
            "pain.001 message, which is not supported",
        ),
        (":20:A\n:25:1\n:28C:1\n:34F:EUR0,\n:61:260309C1,NTRFX\n", "MT942"),
        ("#支付宝业务汇总查询\n".encode("gbk"), "Alipay's summary"),
        ("#支付宝账务明细查询\n".encode("gbk"), "account ledger"),
        (samples.paypal([]).replace(b'"Store ID"', b'"Transactional Status"'), "TRR"),
        (" ".join("0" * width for width in (3, 11, 11, 6, 10, 19, 12, 4, 2, 2, 6, 10, 4, 12, 13)), "ZME"),
        ('[{"amount": 1}]', "JSON array"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "xls"),
        ("%PDF-1.7", "PDF"),
        ("Error 503, Service Unavailable", "no format that is known"),
        ('{"error":{"message":"Invalid amount","param":"amount"}}', "the download failed"),
        ("Service Unavailable", "no format that is known"),
    ],
)
def test_what_is_not_data_is_named(clearday, content, message):
    assert message in clearday.inspect(content, status=2)
    clearday.reconcile(platform=samples.csv([]), provider=content, status=2)


@pytest.mark.parametrize("name", [name for name in RECOGNISED if name != "csv"])
def test_a_wrong_format_name_never_gives_zero_rows(clearday, name):
    assert clearday.inspect(samples.csv(PAYMENTS[:3]), "--format", name, status=2)


def test_a_zip_of_several_tables_needs_its_member_named(clearday):
    archive = samples.zipped({"monday.csv": samples.csv(PAYMENTS[:1]), "tuesday.csv": samples.csv(PAYMENTS[:2])})
    assert "--member" in clearday.inspect(archive, status=2)
    assert clearday.inspect(archive, "--member", "tuesday")["rows"] == 2
    assert "--member" in clearday.inspect(
        samples.zipped({"a": samples.stripe([]), "b": gzip.compress(samples.stripe([]))}), status=2
    )


@pytest.mark.parametrize("separator", [";", "\t"])
@pytest.mark.parametrize("name", ["wechat", "wechat-fundflow", "stripe", "paypal"])
def test_a_report_saved_with_another_separator(clearday, name, separator):
    text = samples.WRITERS[name](PAYMENTS[:5]).decode("utf-8-sig")
    assert clearday.inspect(text.replace(",", separator).encode("utf-16")) == clearday.inspect(text)


def test_a_damaged_zip_is_refused(clearday):
    archive = bytearray(samples.zipped({"a.csv": samples.csv(PAYMENTS[:3])}))
    for checksum_at in (14, archive.rfind(b"PK\x01\x02") + 16):
        archive[checksum_at] ^= 1
    assert "damaged" in clearday.inspect(bytes(archive), status=2)


LIMITS = {
    "packed more than 3 times": lambda: gzip.compress(
        gzip.compress(samples.zipped({"a": gzip.compress(samples.csv([]))}))
    ),
    "more than its size allows": lambda: zstd.compress(samples.csv([]) + (b" " * 999 + b"\n") * 300_000),
    "longer than 16 MiB": lambda: samples.json_lines(PAYMENTS) + b"x" * (17 << 20),
    "objects are nested over 64": lambda: b'{"a":' * 100 + b"1" + b"}" * 100,
    "elements are nested over 64": lambda: samples.camt_document("<a>" * 100),
    "element is longer than 16 MiB": lambda: samples.camt_document("x" * (17 << 20)),
    "DOCTYPE": lambda: samples.camt_document("&e;").replace(b"?>", b'?><!DOCTYPE a [<!ENTITY e SYSTEM "file">]>'),
}


@pytest.mark.parametrize("message", LIMITS)
def test_limits(clearday, message):
    assert message in clearday.inspect(LIMITS[message](), status=2)
