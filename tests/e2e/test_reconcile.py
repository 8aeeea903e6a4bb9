"""Matching and its results, with no spec."""

import os
import pty
import random
import resource
import signal
import time
from contextlib import suppress

import pytest

HEADER = "txn_id,amount,currency,status,time\n"
NOON = "2026-03-08T12:00:00Z"


def rows(*lines):
    """Lines of key and amount, with the other fields filled in where they are left out."""
    defaults = ["", "", "USD", "success", NOON]
    return HEADER + "".join(
        ",".join(cells + defaults[len(cells) :]) + "\n" for cells in (line.split(",") for line in lines)
    )


def many(count, seed=1):
    keys = list(range(count))
    random.Random(seed).shuffle(keys)
    return HEADER + "".join(f"T{key:015},{key % 977}.50,USD,success,{NOON}\n" for key in keys)


def test_a_clean_run_exits_0_and_lists_every_kind(clearday):
    clearday.reconcile(
        platform=rows("a,1.50"), provider=rows("a,1.5000,usd,SUCCESS,2026-03-08T20:05:00+08:00"), status=0
    )
    assert clearday.summary["legs"] == {
        "provider": {
            "matched": 1,
            "currency_mismatch": 0,
            "amount_mismatch": 0,
            "status_mismatch": 0,
            "time_mismatch": 0,
            "fee_mismatch": 0,
            "only_platform": 0,
            "only_counterparty": 0,
            "duplicate": 0,
        }
    }
    assert clearday.breaks == []


def test_a_break_names_both_places_and_every_field_that_differs(clearday):
    platform = f'txn_id,note,amount,fee,currency,status,time\nz,"two\nlines",1,0,USD,success,{NOON}\na,,10.00,0.30,USD,success,{NOON}\n'
    provider = f"txn_id,amount,fee,currency,status,time\na,10.01,0.25,USD,pending,2026-03-08T12:05:00.000000001Z\nz,1,0,USD,success,{NOON}\n"
    clearday.reconcile(platform=platform, provider=provider)
    [found] = clearday.breaks
    assert list(found)[:3] == ["leg", "kind", "key"]
    assert (found["kind"], found["differences"]) == ("amount_mismatch", "amount status time fee")
    assert (found["platform_file"], found["platform_line"]) == ("platform.csv", "4")
    assert (found["counterparty_file"], found["counterparty_line"]) == ("provider.csv", "2")
    proof = clearday.summary["proof"]["provider"]["USD"]
    assert proof["platform"]["in"] == proof["platform"]["out"] == {"rows": 2, "amount": "11.00"}
    assert proof["amount_differences"]["broken"] == {"pairs": 1, "amount": "0.01"}
    assert proof["fee_differences"]["broken"] == {"pairs": 1, "amount": "-0.05"}


@pytest.mark.parametrize(
    ("platform", "provider", "expected"),
    [
        (["007,1"], ["7,1"], {"only_platform": 1, "only_counterparty": 1}),
        (["a,1"], ["A,1"], {"only_platform": 1, "only_counterparty": 1}),
        ([",1", ",1"], [",1"], {"only_platform": 2, "only_counterparty": 1}),
        (["a,1", "a,1"], ["a,1"], {"matched": 1, "duplicate": 1}),
        (["a,1", "a,2", "a,3"], [], {"only_platform": 1, "duplicate": 2}),
        (["a,1", "a,2", "a,3"], ["a,4", "a,2"], {"matched": 1, "amount_mismatch": 1, "duplicate": 1}),
        (["a,1"], ["a,-1"], {"amount_mismatch": 1}),
        (["a,9007199254740993"], ["a,9007199254740992"], {"amount_mismatch": 1}),
        (["a,1.000000000000000000001"], ["a,1"], {"amount_mismatch": 1}),
        (["a,1,USD,failed"], ["a,1"], {"status_mismatch": 1}),
        (["a,1,USD,failed", "b,1"], ["b,1,USD,failed"], {"only_platform": 1, "status_mismatch": 1}),
    ],
)
def test_rules(clearday, platform, provider, expected):
    clearday.reconcile(platform=rows(*platform), provider=rows(*provider))
    assert clearday.counts() == expected


def test_failed_attempts_that_the_provider_never_lists_are_no_breaks(clearday):
    clearday.reconcile(
        platform=rows("a,1,USD,failed,", "a,1", "b,2,USD,failed", ",3,USD,failed"), provider=rows("a,1"), status=0
    )
    assert clearday.summary["failed_attempts"]["provider"] == {"rows": 3, "counterparty_lists_failures": False}
    assert clearday.summary["proof"]["provider"]["USD"]["platform"]["outcomes"]["failed_attempt"] == {
        "rows": 3,
        "amount": "6",
    }


def test_a_payment_and_its_refund_stay_apart(clearday):
    platform = f"order_id,type,amount,currency,status,time\na,payment,5,USD,success,{NOON}\na,refund,5,USD,success,{NOON}\nb,payment,7,USD,success,{NOON}\n"
    clearday.reconcile(platform=platform, channel=rows("a,-5", "b,-7").replace("txn_id", "order_id"))
    assert [(b["kind"], b["key"], b["type"]) for b in clearday.breaks] == [
        ("only_platform", "a", "payment"),
        ("only_platform", "b", "payment"),
        ("only_counterparty", "b", "refund"),
    ]


def test_payments_that_break_on_both_legs_are_shown(clearday):
    platform = f"order_id,{HEADER}o1,t1,9,USD,success,{NOON}\no2,t2,2,USD,success,{NOON}\n"
    clearday.reconcile(
        platform=platform, channel=rows("o1,1", "o2,2").replace("txn_id", "order_id"), provider=rows("t1,1")
    )
    legs = {"channel": {"kind": "amount_mismatch", "key": "o1"}, "provider": {"kind": "amount_mismatch", "key": "t1"}}
    assert clearday.summary["broken_on_several_legs"] == {
        "count": 1,
        "first": [{"file": "platform.csv", "line": 2, "legs": legs}],
    }
    assert {b["key"]: b["breaks_on_another_leg"] for b in clearday.breaks} == {"o1": "yes", "t1": "yes", "t2": "no"}


def test_long_keys_are_compared_in_full(clearday):
    half = "k" * 1_500_000
    clearday.reconcile(
        "--memory", "16M", platform=rows(f"{half}a{half},1", f"{half}b{half},1"), provider=rows(f"{half}a{half},1")
    )
    assert [b["key"] for b in clearday.breaks] == [f"{half}b{half}"]


def test_keys_stay_text_in_a_spreadsheet(clearday):
    clearday.reconcile(platform=HEADER + f'=1+1,-1,USD,@now,{NOON}\n"a,""b""",1,USD,success,{NOON}\n', provider=rows())
    assert [(b["key"], b["platform_amount"], b["platform_status"]) for b in clearday.breaks] == [
        ("'=1+1", "-1", "'@now"),
        ('a,"b"', "1", "success"),
    ]


@pytest.mark.parametrize("memory", ["16M", "1G"])
def test_one_key_a_million_times(clearday, memory):
    line = f"same,1,USD,success,{NOON}\n"
    clearday.reconcile("--memory", memory, platform=HEADER + line * 1_000_000, provider=HEADER + line * 999_990)
    assert clearday.counts() == {"matched": 999_990, "duplicate": 10}


def test_results_are_the_same_bytes_under_any_limit(clearday):
    files = {"platform": many(400_000), "provider": many(300_000, seed=2).replace("6.50", "6.51")}
    outputs = set()
    for options in (["--threads", "1"], ["--threads", "7"], ["--memory", "16M"], ["--memory", "32M"]):
        clearday.reconcile(*options, **files)
        outputs.add(tuple(path.read_bytes() for path in sorted((clearday.folder / "out").iterdir())))
    assert len(outputs) == 1
    assert clearday.counts()["only_platform"] == 100_000


def start_spilling(clearday, **options):
    """Starts a run that has spilled and waits for more of its platform file, which is a pipe."""
    os.mkfifo(clearday.folder / "pipe")
    provider = clearday.write("provider.csv", rows())
    process = clearday.start(
        "reconcile", "--platform", "pipe", "--provider", provider, "--out", "out", "--memory", "32M", **options
    )
    pipe = (clearday.folder / "pipe").open("w")
    pipe.write(many(800_000))
    pipe.flush()
    return process, pipe


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_nothing(clearday, interruption):
    process, pipe = start_spilling(clearday)
    with pipe:
        descriptors = f"/proc/{process.pid}/fd"
        assert any("spill" in os.readlink(f"{descriptors}/{name}") for name in os.listdir(descriptors))
        process.send_signal(interruption)
        process.communicate()
    assert process.returncode == -interruption
    assert sorted(os.listdir(clearday.folder)) == ["pipe", "provider.csv"]


def test_memory_stays_within_the_limit(clearday):
    process, pipe = start_spilling(clearday)
    with pipe, open(f"/proc/{process.pid}/status") as status:
        peak_kib = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    process.communicate()
    assert peak_kib <= 32 * 1024


def test_a_full_disk_keeps_the_earlier_results(clearday):
    clearday.reconcile(platform=rows("a,1"), provider=rows())
    before = clearday.summary
    clearday.write("platform.csv", many(5000))
    result = clearday(
        *("reconcile", "--platform", "platform.csv", "--provider", "provider.csv", "--out", "out"),
        status=3,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)),
    )
    assert "cannot write" in result.err
    assert clearday.summary == before
    assert sorted(os.listdir(clearday.folder / "out")) == ["breaks.csv", "summary.json"]


def test_a_long_run_shows_progress_on_a_terminal(clearday):
    screen, terminal = pty.openpty()
    process, pipe = start_spilling(clearday, stderr=terminal)
    os.close(terminal)
    with pipe:
        time.sleep(0.5)
    process.communicate()
    shown = b""
    with suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert b"Reconciling" in shown
    assert shown.endswith(b"\r\x1b[K")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "nothing to compare"),
        (["--provider", "missing.csv"], "cannot open missing.csv"),
        (["--provider", "."], "is a folder"),
        (["--provider", "platform.csv", "--memory", "plenty"], "is not a size"),
        (["--provider", "platform.csv", "--memory", "1M"], "at least 16M"),
        (["--provider", "platform.csv", "--colour"], '"--colour" is not known'),
    ],
)
def test_usage_errors(clearday, args, message):
    assert message in clearday.reconcile(*args, platform=rows(), status=2).err
