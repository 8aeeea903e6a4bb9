"""Windows as a watermark passes them. Times are seconds, and windows are of 10."""

import csv
import random
import signal
import subprocess
import time
from collections import Counter
from contextlib import contextmanager

import pytest
from conftest import wait_for

OPTIONS = ["--live", "--time", "t", "--unit", "s", "--size", "10s"]
SOURCES = ["--source-column", "source", "--source", "A", "--source", "B", "--heartbeat", "beat"]
HEADER = "t,source,beat\n"


def rows_in(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file)) if path.exists() else []


def brief(rows):
    return [
        (int(row["start"][14:16]) * 60 + int(row["start"][17:19]), int(row["count"]), int(row["revision"]))
        for row in rows
    ]


def live(clearday, times, *args, status=0):
    name = clearday.write("events.csv", "t\n" + "".join(f"{one}\n" for one in times))
    counts = clearday("window", name, *OPTIONS, "--out", "out.csv", "--json", *args, status=status).json
    clearday("window", name, *OPTIONS, "--out", "out.csv", *args, status=status)
    return brief(rows_in(clearday.folder / "out.csv")), counts


class Stream:
    def __init__(self, clearday, *args):
        self.out = clearday.folder / "out.csv"
        self.process = clearday.start("window", *OPTIONS, "--out", "out.csv", *args, stdin=subprocess.PIPE, bufsize=0)

    def send(self, text):
        self.process.stdin.write(text.encode())

    @property
    def results(self):
        return brief(rows_in(self.out)) if self.out.exists() else []


@contextmanager
def stream(clearday, *args):
    running = Stream(clearday, *args)
    with running.process:
        yield running
        running.process.stdin.close()
        running.summary = running.process.stdout.read().decode()


def test_disorder_revisions_and_the_side_output(clearday):
    results, counts = live(clearday, [1, 2, 14, 9, 15, 8, 24, 7, 25, 6], "--delay", "5s", "--lateness", "10s", status=1)
    assert results == [(0, 3, 1), (0, 4, 2), (0, 5, 3), (10, 2, 1), (20, 2, 1)]
    assert (counts["rows"], counts["revisions"], counts["too_late"]) == (10, 2, 1)
    [late] = rows_in(clearday.folder / "out.late.csv")
    assert (late["line"], late["reason"], late["watermark"]) == ("11", "too late", "1970-01-01T00:00:20Z")


def test_a_bad_row_is_set_aside_and_the_run_goes_on(clearday):
    results, counts = live(clearday, [1, "soon", 2], status=1)
    assert (results, counts["bad"]) == ([(0, 2, 1)], 1)
    assert 't "soon" is not a number' in rows_in(clearday.folder / "out.late.csv")[0]["reason"]


@pytest.mark.parametrize("ahead", [7200, 86_400])
@pytest.mark.parametrize("place", [0, 1, 5])
def test_one_far_future_row_makes_no_other_late(clearday, ahead, place):
    times = list(range(0, 33, 3))
    times.insert(place, ahead)
    results, counts = live(clearday, times)
    assert ([count for _, count, _ in results], counts["too_late"]) == ([4, 3, 3, 1, 1], 0)


def test_a_real_gap_moves_the_watermark(clearday):
    assert live(clearday, [1, 2, 3000, 3001, 3], status=1)[1]["too_late"] == 1


def test_a_fast_clock_is_held_against_the_arrival(clearday):
    clearday.write("events.csv", "t,at\n1,1\n7200,2\n7201,2\n7202,3\n4,4\n12,12\n")
    result = clearday("window", "events.csv", *OPTIONS, "--arrival", "at")
    assert ([row["count"] for row in result.rows], "0 too late, 0 bad, 3 far ahead" in result.err) == (
        ["2", "1", "3"],
        True,
    )


def test_a_silent_source_is_named_and_holds_output_until_its_heartbeat(clearday):
    with stream(clearday, *SOURCES) as running:
        running.send(HEADER + "5,A,\n100,A,\n")
        assert running.process.stderr.readline() == b"clearday: the watermark waits for B\n"
        assert running.results == []
        running.send("100,B,yes\n")
        wait_for(lambda: running.results == [(0, 1, 1)])
    assert running.results == [(0, 1, 1), (100, 1, 1)]


def test_a_source_that_never_sent_a_row_goes_idle(clearday):
    with stream(clearday, *SOURCES, "--idle", "200ms") as running:
        running.send(HEADER + "5,A,\n100,A,\n")
        wait_for(lambda: running.results == [(0, 1, 1)])


def test_silence_is_measured_by_arrival_where_that_is_recorded(clearday):
    rows = "t,source,at\n1,B,1\n5,A,5\n25,A,25\n6,B,26\n55,A,55\n56,A,56\n7,B,57\n"
    result = clearday(
        "window", clearday.write("e.csv", rows), *OPTIONS, *SOURCES[:2], "--arrival", "at", "--idle", "30s", status=1
    )
    assert (brief(result.rows)[0], "\n8,too late" in result.err) == ((0, 3, 1), True)


def test_a_stall_does_not_make_a_busy_source_idle(clearday):
    with stream(clearday, *SOURCES, "--idle", "2s") as running:
        running.send(HEADER + "1,B,\n99,A,\n100,A,\n")
        wait_for(lambda: running.out.exists() and running.out.read_text())
        running.process.send_signal(signal.SIGSTOP)
        running.send("5,B,\n")
        time.sleep(2.5)
        running.process.send_signal(signal.SIGCONT)
    assert running.results[0] == (0, 2, 1)


def test_no_input_moves_no_watermark(clearday):
    with stream(clearday, *SOURCES, "--idle", "50ms") as running:
        running.send(HEADER)
        time.sleep(0.3)
        running.send("5,A,\n6,B,\n")
    assert running.results == [(0, 2, 1)]


def test_equal_times_count_alike_in_one_batch_or_two_and_an_open_window_takes_later_rows(clearday):
    with stream(clearday) as running:
        running.send('{"t": 1}\n')
        running.send('{"t": 10}\n')
        wait_for(lambda: running.results == [(0, 1, 1)])
        running.send('{"t": 10}\n')
    assert running.results == live(clearday, [1, 10, 10])[0] == [(0, 1, 1), (10, 2, 1)]


def busy_rows(seed, count):
    chance = random.Random(seed)
    rows = [
        f"{n / 100 - chance.choices([0, 3, 15, 60], [90, 7, 2, 1])[0] + 60:.2f},k{chance.randrange(9)},{chance.randint(1, 999)}\n"
        for n in range(count)
    ]
    for place in chance.sample(range(count), 20):
        rows[place] = "never,k,1\n"
    return "t,k,v\n" + "".join(rows)


BUSY = [*OPTIONS, "--key", "k", "--sum", "v", "--delay", "2s", "--lateness", "20s"]


def test_every_row_is_in_a_last_revision_or_set_aside(clearday):
    clearday.write("events.csv", busy_rows(1, 30_000))
    clearday("window", "events.csv", *BUSY, "--out", "out.csv", status=1)
    last = {(row["start"], row["key"]): int(row["sum"]) for row in rows_in(clearday.folder / "out.csv")}
    sums = Counter(last)
    for row in rows_in(clearday.folder / "out.late.csv"):
        if row["amount"]:
            sums[row["start"], row["key"]] += int(row["amount"])
    clearday.write("good.csv", busy_rows(1, 30_000).replace("never,k,1\n", ""))
    assert (
        sums
        == {(row["start"], row["key"]): int(row["sum"]) for row in clearday("window", "good.csv", *BUSY[1:11]).rows}
        != last
    )


def test_a_killed_run_resumes_with_each_result_once(clearday):
    text = busy_rows(2, 200_000)
    clearday("window", clearday.write("events.csv", text), *BUSY, "--out", "clean.csv", status=1)
    command = ["window", *BUSY, "--out", "out.csv", "--checkpoint", "state", "--checkpoint-every", "1ms"]
    chance = random.Random(3)
    for size in sorted(chance.sample(range(100_000, len(text)), 8)):
        with clearday.start(*command, stdin=subprocess.PIPE, bufsize=0) as process:
            process.stdin.write(text[:size].encode())
            time.sleep(chance.choice([0, 0.002, 0.1]))
            process.kill()
    assert (clearday.folder / "state").exists()
    before = (clearday.folder / "out.csv").read_bytes()
    assert "does not begin with" in clearday(*command, clearday.write("other.csv", busy_rows(4, 200_000)), status=2).err
    assert "other options" in clearday(*command, "events.csv", "--idle", "1s", status=2).err
    assert (clearday.folder / "out.csv").read_bytes() == before
    for _ in range(2):
        clearday(*command, "events.csv", status=1)
        assert (clearday.folder / "out.csv").read_bytes() == (clearday.folder / "clean.csv").read_bytes()
        aside, clean = (
            sorted((clearday.folder / f"{name}.late.csv").read_text().splitlines()) for name in ("out", "clean")
        )
        assert aside == clean


def test_a_file_is_followed_as_it_grows(clearday):
    clearday.write("events.csv", "t\n1\n")
    with (
        stream(clearday, "events.csv", "--follow") as running,
        (clearday.folder / "events.csv").open("a", buffering=1) as file,
    ):
        file.write("2\n11\n")
        wait_for(lambda: running.results == [(0, 2, 1)])
        assert "another run" in clearday("window", "events.csv", *OPTIONS, "--out", "out.csv", status=2).err
        running.process.kill()


def test_memory_does_not_grow_with_the_windows_that_have_closed(clearday):
    def peak_after(running, first, end):
        running.send("".join(f"{10 * n}\n" for n in range(first, end)))
        wait_for(lambda: running.out.stat().st_size > 49 * (end - 2))
        with open(f"/proc/{running.process.pid}/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))

    with stream(clearday, "--lateness", "1m") as running:
        running.send("t\n")
        wait_for(running.out.exists)
        early = peak_after(running, 0, 50_000)
        assert peak_after(running, 50_000, 500_000) < early + 4096


def resumable(clearday, rows, *args, out="out.csv", status=0):
    name = clearday.write("events.csv", "t,k,a\n" + rows)
    return clearday(
        "window", name, *OPTIONS, "--key", "k", "--sum", "a", "--out", out, "--checkpoint", "mark", *args, status=status
    )


@pytest.mark.parametrize(
    ("first", "status", "second"),
    [
        ("1,x,12.50\n", 0, "1,x,1250\n2,x,1\n"),
        ("1,x,1\n3,x", 1, "1,x,1\n3,x,5\n4,x,oops\n"),
        ("1,x,1\n3,x", 1, "1,x,1\n3,x,5\n"),
    ],
)
def test_a_resumed_run_refuses_rows_that_read_otherwise(clearday, first, status, second):
    resumable(clearday, first, status=status)
    assert "does not begin with the rows" in resumable(clearday, second, status=2).err


def test_a_resumed_run_leaves_another_file_alone(clearday):
    resumable(clearday, "1,x,1\n11,x,3\n")
    clearday.write("other.csv", "kept\n" * 100)
    assert "other options" in resumable(clearday, "1,x,1\n11,x,3\n", out="other.csv", status=2).err
    assert (clearday.folder / "other.csv").read_text() == "kept\n" * 100


def test_a_quote_that_takes_in_later_lines_stops_the_run(clearday):
    assert (
        "line 3: text follows a closing quote"
        in resumable(clearday, '1,x,1\n2,"x,2\n3,x,1\n4,"y, z",3\n', status=2).err
    )


@pytest.mark.parametrize("mode", [[], ["--live"]])
def test_keys_that_differ_in_one_byte_are_kept_apart(clearday, mode):
    keys = {"k" * at + letter + "k" * (size - at - 1) for size in range(1, 20) for at in range(size) for letter in "ak"}
    keys |= {f"merchant{number}" for number in range(6000)}
    name = clearday.write("events.csv", "t,k\n" + "".join(f"1,{key}\n" for key in keys) * 3)
    found = clearday("window", name, *OPTIONS[1:], "--key", "k", *mode).rows
    assert [(row["key"], row["count"]) for row in found] == [(key, "3") for key in sorted(keys)]
