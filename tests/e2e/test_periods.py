"""Day bounds against Python's zoneinfo, and against published reports of other systems' faults."""

import subprocess
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

import pytest
from conftest import PROGRAM

DAY = 86400
END = int(datetime(2038, 1, 1, tzinfo=UTC).timestamp())


def offset(zone, instant):
    return int(datetime.fromtimestamp(instant, zone).utcoffset().total_seconds())


def transitions(zone):
    """Each instant from 1970 to 2037 at which the offset changes. No zone has two within three days."""
    step = 3 * DAY
    before = offset(zone, 0)
    for high in range(step, END, step):
        if (after := offset(zone, high)) == before:
            continue
        low = high - step
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if offset(zone, middle) == before else (low, middle)
        yield high, before, after
        before = after


def first_instant_at_or_past(wall, change, before, after):
    """From the definition: the clock runs at one offset until the change, and at another from it."""
    return wall - before if wall - before < change else max(change, wall - after)


def test_every_transition_of_every_zone():
    questions, expected = [], []
    for name in sorted(available_timezones()):
        for change, before, after in transitions(ZoneInfo(name)):
            inside_the_change = (change + (before + after) // 2) % DAY
            for cutoff in {0, 17 * 3600, inside_the_change}:
                middle = (change + before - cutoff) // DAY
                for day in (middle - 1, middle, middle + 1):
                    start, end = (
                        first_instant_at_or_past(d * DAY + cutoff, change, before, after) for d in (day, day + 1)
                    )
                    holders = (day, day) if start < end else (day + 1, day - 1)
                    questions.append(f"{name} {day} {cutoff}")
                    expected.append(f"{start * 10**9} {end * 10**9} {holders[0]} {holders[1]}")
    assert len(questions) > 200_000
    driver = PROGRAM.with_name("day_bounds")
    answers = subprocess.run([driver], input="\n".join(questions), capture_output=True, text=True, check=True)
    wrong = [case for case in zip(questions, expected, answers.stdout.splitlines(), strict=True) if case[1] != case[2]]
    assert wrong[:5] == []


@pytest.mark.parametrize(
    ("unit", "day", "zone", "cutoff", "start", "end"),
    [
        ("day", "2017-10-15", "America/Sao_Paulo", "00:00", "2017-10-15T03:00", "2017-10-16T02:00"),
        ("day", "2018-11-04", "America/Havana", "00:00", "2018-11-04T04:00", "2018-11-05T05:00"),
        ("day", "2018-08-12", "America/Santiago", "00:00", "2018-08-12T04:00", "2018-08-13T03:00"),
        ("week", "2005-10-09", "America/Santiago", "00:00", "2005-10-03T04:00", "2005-10-10T03:00"),
        ("day", "2024-03-31", "Atlantic/Azores", "00:00", "2024-03-31T01:00", "2024-04-01T00:00"),
        ("day", "2011-12-30", "Pacific/Apia", "00:00", "2011-12-30T10:00", "2011-12-30T10:00"),
        ("day", "2011-12-31", "Pacific/Apia", "00:00", "2011-12-30T10:00", "2011-12-31T10:00"),
        ("day", "2006-10-29", "America/St_Johns", "00:00", "2006-10-29T02:30", "2006-10-30T03:30"),
        ("month", "2023-04-17", "Europe/Berlin", "00:00", "2023-03-31T22:00", "2023-04-30T22:00"),
        ("day", "2023-03-26", "Europe/Paris", "06:00", "2023-03-26T04:00", "2023-03-27T04:00"),
        ("month", "2020-10-25", "Europe/Amsterdam", "00:00", "2020-09-30T22:00", "2020-10-31T23:00"),
        ("day", "2018-08-09", "Europe/Copenhagen", "00:00", "2018-08-08T22:00", "2018-08-09T22:00"),
        ("day", "2024-04-07", "Australia/Lord_Howe", "00:00", "2024-04-06T13:00", "2024-04-07T13:30"),
        ("day", "2024-04-07", "Australia/Lord_Howe", "03:00", "2024-04-06T16:30", "2024-04-07T16:30"),
        ("day", "2023-11-05", "US/Pacific", "01:00", "2023-11-05T08:00", "2023-11-06T09:00"),
        ("day", "2024-04-07", "Australia/Sydney", "02:00", "2024-04-06T15:00", "2024-04-07T16:00"),
        ("day", "2027-01-15", "America/Vancouver", "00:00", "2027-01-15T07:00", "2027-01-16T07:00"),
    ],
)
def test_reported_cases(clearday, unit, day, zone, cutoff, start, end):
    result = clearday("period", unit, day, "--zone", zone, "--cutoff", cutoff, "--json")
    assert result.json == {"start": f"{start}:00Z", "end": f"{end}:00Z"}


@pytest.mark.parametrize("day", [date(1969, 12, 31), date(2024, 2, 29), date(2026, 3, 1), date(2026, 12, 31)])
def test_weeks_and_months(clearday, day):
    monday = day - timedelta(days=day.weekday())
    first = day.replace(day=1)
    for unit, bounds in {
        "week": (monday, monday + timedelta(days=7)),
        "month": (first, (first + timedelta(days=31)).replace(day=1)),
    }.items():
        [row] = clearday("period", unit, day, "--zone", "UTC").rows
        assert (row["start"], row["end"]) == tuple(f"{bound}T00:00:00Z" for bound in bounds)


@pytest.mark.parametrize(
    ("zone", "hint"),
    [
        ("Europe/Berln", "Europe/Berlin"),
        ("Shanghai", "Asia/Shanghai"),
        ("+08:00", "is an offset"),
        ("../../etc/passwd", "not an IANA"),
    ],
)
def test_unknown_zones_are_refused_with_a_hint(clearday, zone, hint):
    assert hint in clearday("period", "day", "2026-03-08", "--zone", zone, status=2).err
