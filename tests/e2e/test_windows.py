"""Windows over whole files, against Python's integers, fractions and zoneinfo."""

import math
import random
import subprocess
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from decimal import Decimal, localcontext
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest
from conftest import stamp

from bench import samples

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def window(clearday, content, *args, status=0):
    result = clearday("window", clearday.write("events.csv", content), "--time", "t", *args, status=status)
    return result.rows if status == 0 else result.err


def ns_of(text):
    whole, _, fraction = text.removesuffix("Z").partition(".")
    return (datetime.fromisoformat(whole + "Z") - EPOCH) // timedelta(seconds=1) * 10**9 + int(fraction.ljust(9, "0"))


@pytest.mark.parametrize(
    ("unit", "times", "windows"),
    [
        ("ms", "4999.4 4999.999 5000.0 5000.001 9999.999 10000.0 24999.999 25000.0", [0, 0, 1, 1, 1, 2, 4, 5]),
        ("ns", "24999999999 24999999999.999 25000000000 25000000000.001", [4, 4, 5, 5]),
        ("s", "-7 -5 -5.000000000001 -0.000000000001 0", [-2, -1, -2, -1, 0]),
    ],
)
def test_times_at_the_edges(clearday, unit, times, windows):
    rows = "t,n\n" + "".join(f"{time},{n}\n" for n, time in enumerate(times.split()))
    found = window(clearday, rows, "--size", "5s", "--unit", unit, "--key", "n")
    assert [ns_of(row["start"]) // (5 * 10**9) for row in sorted(found, key=lambda row: row["key"])] == windows


@pytest.mark.parametrize(
    ("time", "options", "start"),
    [
        ("1638842483690000000", "--unit ns --size 1ms", "2021-12-07T02:01:23.690Z"),
        ("1746126536.001001001", "--unit s --size 1ns", "2025-05-01T19:08:56.001001001Z"),
        ("2023-02-28 23:59:59.9999999999999", "--period month --zone UTC", "2023-02-01T00:00:00Z"),
        ("2026-03-08T12:10:00Z", "--size 1h --offset 30m", "2026-03-08T11:30:00Z"),
        ("2026-03-08T12:10:00Z", "--size 1d --offset=-8h", "2026-03-07T16:00:00Z"),
        ("1900-01-01T00:00:01Z", "--size 7s --origin 2200-01-01T00:00:00Z", "1899-12-31T23:59:58Z"),
        ("2023-11-05T01:40:00-07:00", "--period hour --zone US/Pacific", "2023-11-05T08:00:00Z"),
        ("2023-11-05T01:40:00-08:00", "--period hour --zone US/Pacific", "2023-11-05T09:00:00Z"),
        ("2024-04-07T02:15:00+11:00", "--period hour --zone Australia/Sydney", "2024-04-06T15:00:00Z"),
        ("2024-04-07 03:10", "--period hour --zone Australia/Lord_Howe", "2024-04-06T16:30:00Z"),
        ("2017-10-15T12:00:00Z", "--period day --zone America/Sao_Paulo", "2017-10-15T03:00:00Z"),
        ("2006-10-29T03:00:00Z", "--period day --zone America/St_Johns", "2006-10-29T02:30:00Z"),
        ("2005-10-09 21:00", "--period week --zone America/Santiago", "2005-10-03T04:00:00Z"),
        ("2023-03-26T14:56:00Z", "--period day --zone Europe/Paris --cutoff 06:00", "2023-03-26T04:00:00Z"),
        ("2020-10-25T12:00:00Z", "--period month --zone Europe/Amsterdam", "2020-09-30T22:00:00Z"),
    ],
)
def test_published_cases(clearday, time, options, start):
    assert [row["start"] for row in window(clearday, f"t\n{time}\n", *options.split())] == [start]


@pytest.mark.parametrize("zone", ["Australia/Lord_Howe", "Pacific/Chatham", "Antarctica/Troll", "America/St_Johns"])
def test_local_hours_tile_a_year(clearday, zone):
    def hour_of(time):
        return time.astimezone(ZoneInfo(zone)).replace(minute=0, tzinfo=None)

    times = [datetime(2024, 1, 1, tzinfo=UTC) + timedelta(minutes=15 * step) for step in range(366 * 96)]
    starts = [
        stamp(time)
        for time in times
        if time.astimezone(ZoneInfo(zone)).minute == 0 or hour_of(time) > hour_of(time - timedelta(seconds=1))
    ]
    found = window(clearday, "t\n" + "\n".join(map(stamp, times)), "--period", "hour", "--zone", zone)
    assert [row["start"] for row in found if row["start"] >= starts[0]] == starts
    assert [row["end"] for row in found[:-1]] == [row["start"] for row in found[1:]]


def aggregated(rows):
    groups = defaultdict(list)
    for start, key, amount in rows:
        groups[start, key].append(Decimal(amount))
    with localcontext(prec=60):
        return [(*group, len(found), sum(found), min(found), max(found)) for group, found in sorted(groups.items())]


def parsed(rows):
    return [
        (ns_of(row["start"]), row["key"], int(row["count"]), *(Decimal(row[name]) for name in ("sum", "min", "max")))
        for row in rows
    ]


@pytest.mark.parametrize("seed", range(4))
def test_any_rows_in_any_order_on_any_threads(clearday, seed):
    chance = random.Random(seed)
    size, origin = chance.choice([1, 7, 10**6, 5 * 10**9]), chance.randrange(10**10)
    keys = [
        "",
        "a",
        "8 bytes!",
        "8 bytes!+",
        "商户",
        *(f"a long key that is number {n}" for n in range(chance.choice([3, 3000]))),
    ]
    amounts = [
        lambda: f"{chance.randint(-9999, 9999) / Decimal(100):.2f}",
        lambda: f"{Decimal(chance.randint(0, 999)).scaleb(-chance.randint(0, 20)):f}",
        lambda: str(chance.choice([9 * 10**18, -(10**12)]) if seed == 0 else 7),
    ]
    rows = [
        (
            Fraction(chance.randint(-40_000 * size, 40_000 * size), 1000),
            chance.choice(keys),
            chance.choices(amounts, [90, 9 if seed else 0, 1])[0](),
        )
        for _ in range(30_000)
    ]
    if seed % 2:
        rows.sort()
    text = "t,k,v\n" + "".join(
        f"{Decimal(time.numerator) / time.denominator:f},{key},{amount}\n" for time, key, amount in rows
    )
    options = ["--unit", "ns", "--size", f"{size}ns", "--offset", f"{origin}ns", "--key", "k", "--sum", "v"]
    found = window(clearday, text, *options)
    assert parsed(found) == aggregated(
        (math.floor((time - origin) / size) * size + origin, key, amount) for time, key, amount in rows
    )
    assert (
        window(clearday, text, *options, "--threads", "1")
        == window(clearday, text, *options, "--threads", "5")
        == found
    )
    assert clearday("window", "events.csv", "--time", "t", *options, "--json").json == [
        row | {"count": int(row["count"])} for row in found
    ]


def test_each_keys_own_days_are_those_of_its_statements(book):
    chance = random.Random(1)
    zones = [
        "America/Havana",
        "Asia/Kathmandu",
        "America/Argentina/Buenos_Aires",
        "Pacific/Kiritimati",
        "Australia/Lord_Howe",
    ]
    book.load(
        "accounts",
        "id,currency,timezone\nbank,USD,UTC\n" + "".join(f"m{n},USD,{zone}\n" for n, zone in enumerate(zones)),
    )
    rows = [
        (datetime(2026, 3, 6, tzinfo=UTC) + timedelta(minutes=15 * chance.randrange(400)), chance.randrange(5))
        for _ in range(2000)
    ]
    book.load(
        "transfers",
        "id,from,to,amount,currency,time,zone\n"
        + "".join(f"t{i},bank,m{n},{i + 1}.00,USD,{stamp(time)},{zones[n]}\n" for i, (time, n) in enumerate(rows)),
    )
    command = ["window", "transfers.csv", "--time", "time", "--period", "day", "--key", "to", "--sum", "amount"]
    found = book(*command, "--zone-column", "zone").rows
    assert book(*command, "--zones", "accounts.csv").rows == found
    by_date = defaultdict(int)
    for time, n in rows:
        by_date[n, time.astimezone(ZoneInfo(zones[n])).date()] += 1
    assert sorted(int(row["count"]) for row in found) == sorted(by_date.values())
    book("statements", "run", "--day", "2026-03-08")
    statements = {
        (row["account"], row["start"], row["end"], row["credits"], row["count"])
        for row in book.statements("2026-03-08").values()
        if row["account"] != "bank"
    }
    assert statements <= {(row["key"], row["start"], row["end"], row["sum"], row["count"]) for row in found}


def test_standard_input_other_formats_and_keys_of_several_parts(clearday):
    process = clearday.start(
        "window", "--time", "t", "--size", "1m", "--key", "a", "--key", "b", "--sum", "v", stdin=subprocess.PIPE
    )
    out, _ = process.communicate(b'{"t": "2026-03-08T12:00:59.9Z", "a": "=x|", "b": "y", "v": 0.10}\n' * 3)
    assert out.decode().splitlines()[1] == "2026-03-08T12:00:00Z,2026-03-08T12:01:00Z,'=x\\||y,3,0.30,0.10,0.10"
    payments = samples.payments(200)
    clearday.write("report.csv", samples.stripe(payments))
    [month] = clearday(
        "window",
        "report.csv",
        "--time",
        "time",
        "--period",
        "month",
        "--zone",
        "UTC",
        "--key",
        "currency",
        "--sum",
        "amount",
    ).rows
    assert (month["key"], month["count"], month["sum"]) == (
        "CNY",
        "200",
        samples.money(sum(one.cents for one in payments)),
    )


@pytest.mark.parametrize(
    ("time", "options", "message"),
    [
        ("1772928000", "--size 5s", "in s 2026-03-08T00:00:00Z, in ms 1970-01-21T12:28:48Z"),
        ("1701010112", "--size 5s --zone UTC", "no unit"),
        ("20260308120000", "--size 5s --zone UTC", "no unit"),
        ("2026-03-08 12:00:00", "--size 5s", "has no offset"),
        ("1772928000000", "--size 5s --unit s", "outside the years"),
        ("2261-12-31T00:00:00Z", "--size 36500d", "smaller size"),
        ("2026-03-08T12:00:00Z", "--size 0s", "from 1ns"),
        ("2026-03-08T12:00:00Z", "--period day", "needs a zone"),
        ("2026-03-08T12:00:00Z", "--period day --zone-column z", "did you mean Europe/Berlin"),
        ("2026-03-08T12:00:00Z", "--size 5s --sum z", "is not a number"),
        ("2026-03-08T12:00:00Z", "--size 5s --delay 1s", "goes with --live"),
        ("2026-03-08T12:00:00Z", "--size 5s --out events.csv", "named twice"),
        ("2026-03-08T12:00:00Z", "--size 5s --memory 1K", "more memory"),
    ],
)
def test_refusals(clearday, time, options, message):
    assert message in window(clearday, f"t,z\n{time},Europe/Berlim\n", *options.split(), status=2)
