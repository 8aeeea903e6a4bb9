"""Each fault is planted by a small system written here, and the audit must name it."""

import math
import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest
from conftest import stamp

SECOND = 10**9
SIZE = 5 * SECOND
BASE = 1_772_928_000 * SECOND
OPTIONS = ["--time", "t", "--unit", "ns", "--key", "k", "--sum", "v"]


def raw_rows(base=BASE, seconds=200):
    """In about the order of time, with some on and just before the edges."""
    chance = random.Random(7)
    times = [base + chance.randrange(seconds * SECOND) for _ in range(600)]
    times += [
        base + edge * SIZE - before
        for edge in range(1, 30)
        for before in (0, 1, 100, 400, 300_000, 700_000)
        if chance.random() < 0.4
    ]
    times.sort(key=lambda time: time + chance.choices([0, 2 * SECOND, 9 * SECOND], [90, 5, 5])[0])
    return [(time, chance.choice("ab"), Decimal(chance.randint(100, 999_999)) / 100) for time in times]


def audit(clearday, rows, placed, *args, status=1, edit=None):
    """`placed` has the start and the row for each time that the other system counted one."""
    windows = defaultdict(list)
    for start, (_, key, amount) in placed:
        windows[start, key].append(amount)
    lines = [[start, key, len(amounts), sum(amounts)] for (start, key), amounts in windows.items()]
    if edit:
        edit(lines)
    clearday.write("raw.csv", "t,k,v\n" + "".join(f"{time},{key},{amount}\n" for time, key, amount in rows))
    clearday.write(
        "theirs.csv", "window_start,k,count,sum\n" + "".join(",".join(map(str, line)) + "\n" for line in lines)
    )
    return clearday(
        "window", "audit", "raw.csv", "theirs.csv", *OPTIONS, *(args or ["--size", "5s"]), "--json", status=status
    ).json


def floor(time, size=SIZE):
    return time // size * size


@pytest.mark.parametrize(
    ("cause", "detail", "place"),
    [
        ("rounding", "nearest 1ms", lambda time: floor(floor(time + 500_000, 10**6))),
        ("rounding", "nearest 1us", lambda time: floor(floor(time + 500, 1000))),
        ("rounding", "nearest 1s", lambda time: floor(floor(time + SECOND // 2, SECOND))),
        ("rounding", "up to a whole 1ms", lambda time: floor(-floor(-time, 10**6))),
        ("truncation", "whole 1m", lambda time: floor(time, 60 * SECOND)),
        ("double", "double", lambda time: floor(int(float(time)))),
        ("double", "seconds", lambda time: floor(math.floor(Fraction(time / SECOND) * SECOND))),
        ("closed_intervals", "end and not", lambda time: floor(time - 1)),
        ("shifted_origin", "2s after", lambda time: floor(time - 2 * SECOND) + 2 * SECOND),
        ("shifted_origin", "by their end", lambda time: floor(time) + SIZE),
        ("wrong_zone", "330m earlier", lambda time: floor(time - 19_800 * SECOND)),
    ],
)
def test_a_cause_that_moves_rows_is_named_with_those_rows(clearday, cause, detail, place):
    rows = raw_rows()
    found = audit(clearday, rows, [(place(row[0]), row) for row in rows])
    assert (found["cause"], detail in found["detail"]) == (cause, True), found["detail"]
    assert [fault["line"] for fault in found["faults"]] == [
        line for line, row in enumerate(rows, 2) if place(row[0]) != floor(row[0])
    ]


def test_both_ends_closed(clearday):
    rows = raw_rows()
    found = audit(clearday, rows, [(start, row) for row in rows for start in {floor(row[0]), floor(row[0] - 1)}])
    assert (found["cause"], len(found["faults"])) == ("closed_intervals", sum(row[0] % SIZE == 0 for row in rows))


def test_division_towards_zero_before_1970(clearday):
    rows = raw_rows(-100 * SECOND)
    found = audit(clearday, rows, [(math.trunc(Fraction(row[0], SIZE)) * SIZE, row) for row in rows])
    assert (found["cause"], "towards zero" in found["detail"]) == ("truncation", True)


@pytest.mark.parametrize("label", ["instant", "date"])
@pytest.mark.parametrize("zone", [UTC, ZoneInfo("Europe/London"), timezone(timedelta(hours=-5))])
def test_days_in_the_wrong_zone(clearday, zone, label):
    def place(time):
        midnight = datetime.fromtimestamp(time // SECOND, zone).replace(hour=0, minute=0, second=0)
        return stamp(midnight) if label == "instant" else midnight.date()

    rows = raw_rows(BASE - 3 * 86_400 * SECOND, 30 * 86_400)
    found = audit(
        clearday, rows, [(place(row[0]), row) for row in rows], "--period", "day", "--zone", "America/New_York"
    )
    assert found["cause"] == "wrong_zone"


@pytest.mark.parametrize("due", [lambda time: floor(time) + SIZE, lambda time: time])
def test_dropped_late_rows(clearday, due):
    rows, seen, dropped = raw_rows(), 0, []
    for line, (time, _, _) in enumerate(rows, 2):
        if seen - 3 * SECOND >= due(time):
            dropped.append(line)
        seen = max(seen, time)
    found = audit(clearday, rows, [(floor(row[0]), row) for line, row in enumerate(rows, 2) if line not in dropped])
    assert (found["cause"], [fault["line"] for fault in found["faults"]]) == ("dropped_late_rows", dropped)


@pytest.mark.parametrize("again", [slice(100, 160), slice(None, None, 13), slice(None)])
def test_rows_counted_twice(clearday, again):
    rows = raw_rows()
    found = audit(clearday, rows, [(floor(row[0]), row) for row in rows + rows[again]])
    assert (found["cause"], [fault["line"] for fault in found["faults"]]) == (
        "duplicates",
        list(range(2, len(rows) + 2))[again],
    )


def test_repeats_counted_once(clearday):
    rows = raw_rows()
    found = audit(clearday, rows + rows[-3:], [(floor(row[0]), row) for row in rows])
    assert (found["cause"], len(found["faults"])) == ("duplicates", 3)


def test_sums_added_up_as_doubles(clearday):
    rows = raw_rows()
    found = audit(clearday, rows, [(floor(time), (time, key, float(amount))) for time, key, amount in rows])
    assert (found["cause"], found["detail"]) == ("double", "the sums were added up as doubles")


def raise_a_sum(lines):
    lines[3][3] += Decimal("0.01")


def add_a_stranger(lines):
    lines[3][2:] = lines[3][2] + 1, lines[3][3] + Decimal("12.34")


@pytest.mark.parametrize("edit", [raise_a_sum, add_a_stranger, lambda lines: lines.pop(5)])
@pytest.mark.parametrize("place", [floor, lambda time: floor(time + 500_000)])
def test_it_says_unexplained_when_no_cause_fits(clearday, edit, place):
    rows = raw_rows()
    found = audit(clearday, rows, [(place(row[0]), row) for row in rows], edit=edit)
    assert (found["cause"], found["differing"] > 0) == ("unexplained", True)


def test_results_that_are_right_and_a_range_of_them(clearday):
    rows = raw_rows()
    assert audit(clearday, rows, [(floor(row[0]), row) for row in rows], status=0)["cause"] == ""
    early = [(floor(row[0]), row) for row in rows if row[0] < BASE + 60 * SECOND]
    assert audit(clearday, rows, early, "--size", "5s", "--to", "2026-03-08T00:01:00Z", status=0)["windows"] == 24


def test_trace(clearday):
    clearday.write("events.csv", "id,t\na,1\nb,4999.9996\nc,x\n")
    command = ["window", "trace", "events.csv", "--time", "t", "--unit", "ms", "--size", "5s"]
    found = clearday(*command, "--where", "id=b", "--json").json
    assert found == clearday(*command, "--line", 3, "--json").json
    assert [found[name] for name in ("row", "instant", "end", "after_start", "before_end")] == [
        "b,4999.9996",
        "1970-01-01T00:00:04.999999600Z",
        "1970-01-01T00:00:05Z",
        "4.9999996s",
        "400ns",
    ]
    assert found["moved_by"] == "rounding to 1us, rounding to 1ms, rounding to 1s"
    assert "is not a number" in clearday(*command, "--line", 4, status=2).err


@pytest.mark.parametrize("arrival", [[], ["--arrival", "at"]])
def test_profile(clearday, arrival):
    rows = [(1_000_000 + 10 * n, "abc"[n % 3]) for n in range(3000)]
    times = [at + (2000 if source == "c" else 0) - (750 if n % 150 == 60 else 0) for n, (at, source) in enumerate(rows)]
    times[300] -= 3000
    clearday.write(
        "events.csv",
        "t,at,source\n"
        + "".join(f"{time}.000000,{at},{source}\n" for time, (at, source) in zip(times, rows, strict=True)),
    )
    options = ["events.csv", "--time", "t", "--unit", "ms", "--source-column", "source"]
    found = clearday("window", "profile", *options, *arrival, "--json").json
    lateness = sorted(max(times[: n + 1]) - time for n, time in enumerate(times))
    assert [found[f"lateness_{name}"] for name in ("p50", "p99", "max")] == [
        f"{Decimal(lateness[at]) / 1000}s" for at in (1499, 2969, 2999)
    ]
    assert (found["precision"], found["decimals"], found["delay"]) == ("10ms", 6, "5s")
    # With no arrivals, a row is held against the middle of the two rows of `a` about it.
    assert [source["skew"] for source in found["sources"]] == (
        ["0s", "0s", "2s"] if arrival else ["0s", "-5ms", "2.005s"]
    )
    clearday("window", *options, "--live", "--size", "100ms", "--delay", found["delay"])
    clearday("window", *options, "--live", "--size", "100ms", "--delay", "1s", status=1)


def test_profile_sees_a_pass_through_a_double(clearday):
    for change, warns in ((int, False), (lambda time: int(float(time)), True)):
        clearday.write("events.csv", "t\n" + "".join(f"{change(time)}\n" for time, _, _ in raw_rows()))
        assert (
            bool(clearday("window", "profile", "events.csv", "--time", "t", "--unit", "ns", "--json").json["warning"])
            == warns
        )


def test_the_probe_gives_the_same_windows_in_each_of_its_spellings(clearday):
    rows = clearday("window", "probe", "--size", "5s", "--before-1970").rows
    assert {row["precision"] for row in rows} == {"ms", "us", "ns"}
    clearday("window", "probe", "--size", "5s", "--before-1970", "--out", "probe.csv")
    for row in rows:
        start = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=int(row["epoch_ns"]) // SIZE * 5)
        assert (row["expected_start"], Decimal(row["epoch_ms"]) * 10**6) == (stamp(start), int(row["epoch_ns"]))
    for column in (["time"], ["epoch_ms", "--unit", "ms"], ["epoch_us", "--unit", "us"]):
        found = clearday("window", "probe.csv", "--size", "5s", "--key", "id", "--time", *column).rows
        assert {row["key"]: row["start"] for row in found} == {row["id"]: row["expected_start"] for row in rows}
    days = clearday("window", "probe", "--period", "day", "--zone", "America/New_York").rows
    assert ("2026-03-08T05:00:00Z", "2026-03-09T04:00:00Z") in {
        (row["expected_start"], row["expected_end"]) for row in days
    }


def test_an_audit_agrees_with_our_own_results_in_any_order(clearday):
    raw = clearday.write("raw.csv", "t,k,v\n1,+44,1\n2,-5,1\n15,=x,1\n3,+44,2\n")
    options = ["--time", "t", "--unit", "s", "--size", "10s", "--key", "k", "--sum", "v"]
    header, *lines = clearday("window", raw, *options, "--live", "--lateness", "1m").out.splitlines(keepends=True)
    results = clearday.write("results.csv", header + "".join(reversed(lines)))
    assert clearday("window", "audit", raw, results, *options, "--json").json["differing"] == 0


def test_the_advised_delay_allows_for_a_sources_first_row(clearday):
    raw = clearday.write("raw.csv", "t,s\n1003,b\n1022,a\n27,b\n30,a\n")
    options = ["--time", "t", "--unit", "s", "--source-column", "s"]
    delay = clearday("window", "profile", raw, *options, "--json").json["delay"]
    live = [*options, "--size", "10s", "--live", "--source", "a", "--source", "b", "--delay", delay]
    assert "0 too late" in clearday("window", raw, *live, "--out", "out.csv").out
