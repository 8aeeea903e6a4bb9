"""Swap runs: positions as history, the two phases, late input, and the close that runs it."""

import random
import signal
import time
from decimal import Decimal

import pytest
from conftest import wait_for
from swap_files import EARLY, EVENTS, FX, INSTRUMENTS, POSITIONS, RATES, WEDNESDAY, charges

RATE = f"{RATES}{WEDNESDAY},GOLD,-1,0,1\n"


def position(name, opened=EARLY, closed=""):
    return f"{name},ann,GOLD,long,1,1,{opened},{closed}\n"


@pytest.fixture
def broker(book):
    book.load("accounts", "id,currency,timezone,cutoff\nann,USD,America/New_York,17:00\n")
    book.load("instruments", INSTRUMENTS + "GOLD,quote_money,XAU,USD,100,0.01,360,wednesday\n")
    book.load("positions", POSITIONS + position("p"))
    return book


def test_exactly_the_events_before_the_cutoff_count(broker):
    instants = {"before": "20:59:59.999999999", "at": "21:00:00", "after": "21:00:00.000000001"}
    text = "".join(
        position(f"opened-{name}", f"{WEDNESDAY}T{at}Z") + position(f"closed-{name}", closed=f"{WEDNESDAY}T{at}Z")
        for name, at in instants.items()
    )
    broker.load("positions", POSITIONS + text + position("p", closed=f"{WEDNESDAY}T10:00:00Z"))
    broker.load("rates", RATE)
    assert (
        "not due"
        in broker("swap", "run", "--day", WEDNESDAY, "--now", f"{WEDNESDAY}T{instants['before']}Z", status=2).err
    )
    broker("swap", "run", "--day", WEDNESDAY, "--now", f"{WEDNESDAY}T21:00:00Z")
    assert set(charges(broker)) == {"opened-before", "closed-at", "closed-after"}

    # The entry falls in the account's day that ends at the cut-off.
    broker("statements", "run", "--day", "2026-03-10")
    assert broker("statements", "list", "--day", "2026-03-10").rows[0]["debits"] == "9.00"


def test_a_close_waits_for_what_is_missing_and_then_finishes(broker):
    assert "the swap rates of GOLD" in broker("swap", "run", "--day", WEDNESDAY, status=2).err
    assert "the swap rates of GOLD" in broker("close", "--day", WEDNESDAY, status=1).out
    assert broker("statements", "list", "--day", WEDNESDAY).rows == []

    broker.load("rates", RATE)
    broker("close", "--day", WEDNESDAY)
    verified = broker("verify").out
    assert broker("close", "--day", WEDNESDAY, "--json").json["swap"]["already_settled"]
    assert broker("verify").out == verified
    assert broker("statements", "list", "--day", WEDNESDAY).rows[0]["opening"] == "-3.00"


def test_two_runs_at_once_charge_once(broker):
    broker.load("rates", RATE)
    for process in [broker.start("swap", "run", "--day", WEDNESDAY) for _ in range(3)]:
        process.communicate()
        assert process.returncode == 0
    assert broker("balances").rows[0]["balance"] == "-3.00"


def test_a_trade_that_comes_after_settlement_is_reported_and_not_posted(broker):
    broker.load("rates", RATE)
    broker("swap", "run", "--day", WEDNESDAY)
    broker.load("positions", POSITIONS + position("late"))
    for command in (["swap", "run", "--day", WEDNESDAY], ["verify"]):
        assert (
            "position late was settled at 0.00 USD, and what was imported since gives -3.00"
            in broker(*command, status=1).out
        )
    assert broker("balances").rows[0]["balance"] == "-3.00"


def test_verify_notices_a_changed_file(broker):
    broker.load("rates", RATE)
    broker("swap", "run", "--day", WEDNESDAY)
    [lines] = broker.folder.glob(f"book/swap/{WEDNESDAY}/*.parquet")
    lines.write_text("")
    assert f"file swap/{WEDNESDAY}/{lines.name} was edited" in broker("verify", status=1).out


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("positions", POSITIONS + position("p").replace("long,1", "long,2"), 'lots "2" differs'),
        ("positions", POSITIONS + position("p").replace("long", "short"), 'side "short" differs'),
        ("positions", POSITIONS + position("q").replace("GOLD", "TIN"), "is not an instrument"),
        ("positions", POSITIONS + position("q", closed="2026-01-01T00:00:00Z"), "before the position was opened"),
        ("rates", RATE + f"{WEDNESDAY},GOLD,-2,0,1\n", 'long "-2" differs'),
        ("instruments", INSTRUMENTS + "TIN,ticks,,USD,1,1,360,none\n", "use one of points, pips"),
        ("instruments", INSTRUMENTS + "TIN,pips,,USD,1,1,360,none\n", "leaves out the pip"),
        ("instruments", INSTRUMENTS + "TIN,points,,USD,1,1,360,\n", "gives no days to charge"),
        ("instruments", INSTRUMENTS + "GOLD,points,XAU,USD,100,0.01,360,wednesday\n", 'mode "points" differs'),
        ("rates", f"{RATES}{WEDNESDAY},GOLD,-1,0,-1\n", "is negative"),
        ("position-events", f"{EVENTS},p,close,{WEDNESDAY}T00:00:00Z,1.5,,,,\n", "has only 1 lots left"),
        ("position-events", f"{EVENTS},q,close,{WEDNESDAY}T00:00:00Z,,,,,\n", "was never opened"),
        (
            "positions",
            POSITIONS + position("p", closed="2026-04-01T00:00:00Z") + position("p", closed="2026-04-02T00:00:00Z"),
            "was closed in full",
        ),
        ("account-groups", "account,group\nann,vip\n", "is not a group"),
        ("holidays", "calendar,date\nUSD.,2026-07-03\n", "is not a calendar's name"),
        ("groups", "group,markup\nvip,-1\n", "is negative"),
        ("calendars", "calendar,from,through,weekend\nX,2026-01-01,2026-12-31,caturday\n", "is not some weekdays"),
        ("fx", f"{FX}{WEDNESDAY},EUR,USD,0\n", "is not above zero"),
    ],
)
def test_bad_rows(broker, kind, text, message):
    assert message in broker.load(kind, text, status=2).err


def rates_for(*days, rate="-1"):
    return RATES + "".join(f"2026-03-{day:02},GOLD,{rate},0,1\n" for day in days)


def run(book, day, status=0):
    return book("swap", "run", "--day", f"2026-03-{day:02}", status=status)


def test_all_that_is_missing_is_listed_and_no_money_moves(broker):
    broker.load("instruments", INSTRUMENTS + "UK,percent_current,,GBP,1,,365,none\nIDLE,points,,CHF,1,1,,none\n")
    broker.load("positions", POSITIONS + position("q").replace("GOLD", "UK"))
    broker.load("rates", f"{RATES}{WEDNESDAY},UK,-1,1,0\n")
    assert run(broker, 11, status=2).err.splitlines()[1:] == [
        "  the price of UK (import rates)",
        "  the rate from GBP to USD (import fx)",
        "  the swap rates of GOLD (import rates)",
    ]
    assert broker.balances() == {"ann": 0}
    broker.load("rates", f"{RATE}{WEDNESDAY},UK,-1,1,36500\n")
    broker.load("fx", f"{FX}{WEDNESDAY},GBP,USD,2\n")
    run(broker, 11)
    assert broker.balances()["ann"] == -5


def test_events_in_any_order_and_snapshots_agree(broker):
    events = [
        f"e1,q,open,{EARLY},5,ann,GOLD,buy,1",
        f"e2,q,close,{WEDNESDAY}T20:59:59.999999999Z,1,,,,",
        f"e3,q,close,{WEDNESDAY}T20:59:59.999999999Z,1,,,,",
        f"e4,q,close,{WEDNESDAY}T21:00:00Z,0.5,,,,",
        "e5,q,close,2026-03-13T00:00:00Z,,,,,",
    ]
    broker.load("position-events", EVENTS + "\n".join([events[4], events[0], events[3]]))
    assert broker.load("position-events", EVENTS + "\n".join(reversed(events)), "--json").json == {
        "added": 2,
        "unchanged": 3,
    }
    snapshot = f"{POSITIONS}q,ann,GOLD,long,3,1,{EARLY},\nq,ann,GOLD,long,2.5,1,{EARLY},2026-03-13T00:00:00Z\n"
    assert broker.load("positions", snapshot, "--json").json["added"] == 0
    partly = f"{POSITIONS.strip()},changed\np,ann,GOLD,long,0.25,1,{EARLY},,2026-03-12T00:00:00Z\n"
    assert [broker.load("positions", partly, "--json").json["added"] for _ in range(2)] == [1, 0]
    broker.load("rates", rates_for(11, 12, 13))
    found = []
    for day in (11, 12, 13):
        run(broker, day)
        found.append({name: amount for name, (_, amount) in charges(broker, f"2026-03-{day}").items()})
    assert found == [{"p": -3, "q": -9}, {"p": -0.25, "q": -2.5}, {"p": -0.25}]
    broker("verify")


def test_a_position_that_vanishes_holds_the_run(broker):
    broker.load("rates", RATE)
    assert "position p is open in the book" in broker.load("positions", POSITIONS + position("q"), "--full").out
    assert "the close of position p" in run(broker, 11, status=2).err
    broker.load("position-events", f"position,event,time\np,close,{WEDNESDAY}T12:00:00Z\n")
    run(broker, 11)
    assert list(charges(broker)) == ["q"]


def test_a_slipped_decimal_holds_the_run_until_it_is_confirmed(broker):
    broker.load("rates", rates_for(10) + f"{WEDNESDAY},GOLD,-10,0,1\n")
    assert "the long of GOLD is -10, and on 2026-03-10 it was -1" in run(broker, 11, status=2).err
    broker("swap", "confirm", "--day", WEDNESDAY)
    broker.load("rates", rates_for(11, rate="-0.1"), "--correct")
    assert "is -0.1" in run(broker, 11, status=2).err
    broker("swap", "confirm", "--day", WEDNESDAY)
    run(broker, 11)
    assert broker.balances()["ann"] == Decimal("-0.30")


def test_late_input_is_reported_by_every_run_until_it_is_resettled(broker):
    broker.load("rates", rates_for(11, 12, 13))
    run(broker, 11)
    broker("statements", "run", "--day", "2026-03-10")
    assert "--correct" in broker.load("rates", rates_for(11, rate="-2"), status=2).err
    broker.load("rates", rates_for(11, rate="-2"), "--correct")
    broker.load("positions", POSITIONS + position("late"))
    for day in (12, 11):
        assert (
            "position p was settled at -3.00 USD, and what was imported since gives -6.00"
            in run(broker, day, status=1).out
        )
    explained = broker("swap", "explain", "p", "--day", WEDNESDAY, "--json").json
    assert (explained["amount"], explained["amount_today"]) == ("-3.00", "-6.00")
    assert broker.balances()["ann"] == -5

    broker.add_users()
    broker.correct("first", "resettle", "--day", WEDNESDAY, "--allow-negative", "--at", "original")
    assert broker.balances()["ann"] == -14
    broker.load("positions", POSITIONS + position("p", closed=f"{WEDNESDAY}T12:00:00Z"))
    broker.correct("second", "resettle", "--day", WEDNESDAY)
    broker.correct("next", "resettle", "--day", "2026-03-12")
    assert (broker.balances()["ann"], list(charges(broker))) == (-7, ["late"])
    assert "nothing to resettle" in broker.propose("third", "resettle", "--day", WEDNESDAY, status=2)
    run(broker, 13)
    broker("statements", "run", "--day", "2026-03-10")
    lines = broker("statements", "show", "ann", "--day", "2026-03-10", "--json").json["accounts"][0]["lines"]
    assert [[(item["id"], item["amount"]) for item in line["items"]] for line in lines] == [
        [("late", "-6.00"), ("p", "-3.00")],
        [("p", "-3.00")],
    ]
    broker("verify")


def test_no_order_of_corrections_charges_a_night_twice(broker):
    broker.load("rates", RATE)
    run(broker, 11)
    broker.add_users()
    broker.correct("off", "reverse-night", "--day", WEDNESDAY)
    assert "was reversed" in run(broker, 11).out
    assert (broker.balances()["ann"], charges(broker)) == (0, {})
    broker.load("rates", rates_for(11, rate="-2"), "--correct")
    broker.propose("undo-off", "undo", "off", "--allow-negative")
    broker.correct("on", "resettle", "--day", WEDNESDAY, "--allow-negative")
    assert "undo on first" in broker.approve("undo-off", status=2).err
    assert broker.balances()["ann"] == -6
    broker("verify")
    broker.correct("undo-on", "undo", "on")
    broker.approve("undo-off")
    assert (broker.balances()["ann"], charges(broker)) == (-3, {"p": (3, -3)})
    assert broker("verify", status=1).out.count("swap of") == 1


def test_a_night_with_nothing_to_charge_still_notices_a_late_trade(broker):
    broker.load("rates", f"{RATES}2026-02-10,GOLD,-1,0,1\n2026-02-11,GOLD,-1,0,1\n")
    broker("swap", "run", "--day", "2026-02-10")
    broker.load("positions", POSITIONS + position("old", "2026-02-01T00:00:00Z"))
    assert "swap of 2026-02-10: position old" in broker("swap", "run", "--day", "2026-02-11", status=1).out
    broker("swap", "run", "--day", "2026-02-10")
    assert broker.balances()["ann"] == -4


def test_swap_accrues_on_a_position_and_posts_as_it_closes(store):
    store("init", "--sandbox", "--start", "2026-03-09")
    store.load("accounts", "id,currency,timezone\nann,USD,UTC\n")
    store.load(
        "instruments", "symbol,mode,quote,contract_size,triple_day,posting\nGOLD,quote_money,USD,1,none,on_close\n"
    )
    store.load(
        "positions",
        f"{POSITIONS.strip()},accrued\np,ann,GOLD,long,3,1,{EARLY},,-7\ngone,ann,GOLD,long,1,1,{EARLY},2026-03-02T00:00:00Z,2\n",
    )
    store.load("rates", rates_for(*range(9, 15)))
    store.load("position-events", "position,event,time,lots\np,close,2026-03-10T00:00:00Z,1\n")

    def state():
        return store.balances()["ann"], {
            row["position"]: Decimal(row["accrued"]) for row in store("swap", "accrued").rows
        }

    assert state() == (0, {"gone": 2, "p": -7})
    run(store, 9)
    assert state() == (2, {"p": -10})
    run(store, 10)
    assert state() == (Decimal("-1.33"), {"p": Decimal("-8.67")})
    # A night that is run out of turn posts at once.
    run(store, 12)
    run(store, 11)
    assert state() == (Decimal("-3.33"), {"p": Decimal("-10.67")})
    store.load("position-events", "position,event,time\np,close,2026-03-12T22:00:00Z\n")
    run(store, 14)
    assert state() == (2 - 7 - 3 - 3 * 2, {})
    store("verify")


def test_a_months_last_night_is_on_that_months_statement(book):
    book.load("accounts", "id,currency,timezone,cutoff,cutoff_ends_day\nann,USD,America/New_York,17:00,yes\n")
    book.load("instruments", INSTRUMENTS + "GOLD,quote_money,XAU,USD,100,0.01,360,wednesday\n")
    book.load("positions", POSITIONS + position("p") + position("q").replace("long,1", "long,2.5"))
    book.load("rates", rates_for(31))
    book("close", "--day", "2026-03-31")
    [march] = book("statements", "show", "ann", "--month", "2026-03", "--json").json["accounts"]
    assert (march["end"], march["closing"]) == ("2026-03-31T21:00:00Z", "-3.50")
    assert march["lines"][0]["items"] == [
        {"id": "p", "description": "GOLD long 1, 1 day", "amount": "-1.00"},
        {"id": "q", "description": "GOLD long 2.5, 1 day", "amount": "-2.50"},
    ]


def test_explain_shows_the_formula_with_its_numbers(book):
    book.load("accounts", "id,currency,timezone\nann,EUR,UTC\n")
    book.load("instruments", INSTRUMENTS + "EURUSD,points,EUR,USD,100000,0.00001,360,wednesday\n")
    book.load("positions", f"{POSITIONS}p,ann,EURUSD,short,5,1,{EARLY},\n")
    book.load("rates", f"{RATES}{WEDNESDAY},EURUSD,-1,0.15,\n")
    book.load("fx", f"{FX}{WEDNESDAY},EUR,USD,1.0895\n")
    run(book, 11)
    found = book("swap", "explain", "p", "--day", WEDNESDAY, "--json").json
    assert found["formula"] == "5 lots × 100000 units × 0.00001 point × 0.15 points × 3 days / 1.0895 USD per EUR"
    assert (found["exactly"], found["amount"], found["state"]) == ("2.0651675080...", "2.07", "settled")
    assert "opened at" in book("swap", "explain", "p", "--day", "2026-02-02").out


def test_a_dry_run_posts_nothing_and_is_held_against_another_system(broker):
    broker.load("rates", RATE)
    broker.load("positions", POSITIONS + position("-q") + position("r"))
    before = broker.head()
    assert broker("swap", "run", "--day", WEDNESDAY, "--dry-run", "--json").json["totals"] == {"USD": "-9.00"}
    broker.write("theirs.csv", "Position;Amount;Currency\np;-3,01;USD\n-q;-3,00;USD\nx;-3,00;USD\n")
    broker("swap", "run", "--day", WEDNESDAY, "--dry-run", "--compare", "theirs.csv", "--out", "out", status=1)
    assert {row["key"]: row["kind"] for row in broker.breaks} == {
        "p": "amount_mismatch",
        "r": "only_platform",
        "x": "only_counterparty",
    }
    broker("swap", "run", "--day", WEDNESDAY, "--dry-run", "--compare", "out/charges.jsonl", "--out", "again")
    assert broker.head() == before


def test_missed_nights_are_caught_up_in_order_once_positions_are_complete(store):
    store("init", "--sandbox", "--start", "2026-03-09")
    store.load("accounts", "id,currency,timezone\nann,USD,UTC\n")
    store.load("instruments", INSTRUMENTS + "GOLD,quote_money,XAU,USD,100,0.01,360,none\n")
    store.load("positions", POSITIONS + position("p"), "--complete-through", "2026-03-11T20:59:59Z")
    store.load("rates", f"{RATES}2026-03-10,GOLD,-2,0,1\n2026-03-11,GOLD,-4,0,1\n")
    for minute, command, balance in [
        (0, None, 0),
        (1, ("rates", rates_for(9)), -3),
        (2, ("positions", POSITIONS, "--complete-through", "2026-03-11T21:00:00Z"), -7),
    ]:
        if command:
            store.load(*command)
        store("worker", "--until-idle", "--now", f"2026-03-12T12:0{minute}:00Z")
        assert store.balances()["ann"] == balance
    assert [store.statements(f"2026-03-{day:02}")["ann"]["debits"] for day in (9, 10, 11)] == ["1.00", "2.00", "4.00"]


ACCOUNT_COUNT = 15_000


@pytest.fixture
def crowd(store):
    """Two positions for each of many accounts, in many shards."""
    store("init", "--sandbox", "--start", WEDNESDAY)
    store("settings", "set", "swap_shard_size", "1000")
    store.load("accounts", "id,currency,timezone\n" + "".join(f"a{i},USD,UTC\n" for i in range(ACCOUNT_COUNT)))
    store.load("instruments", INSTRUMENTS + "GOLD,quote_money,XAU,USD,100,0.01,360,wednesday\n")
    store.load(
        "positions",
        POSITIONS
        + "".join(position(f"p{i}").replace("ann", f"a{i % ACCOUNT_COUNT}") for i in range(2 * ACCOUNT_COUNT)),
    )
    store.load("rates", RATE)
    return store


def count(book, table):
    return book.sql(f"SELECT count(*) FROM {table}")[0][0][0]


def assert_charged_once(book, rate=1):
    assert set(book.balances().values()) == {-6 * rate, 6 * rate * ACCOUNT_COUNT}
    assert len(charges(book)) == 2 * ACCOUNT_COUNT
    book("verify")


def test_a_run_that_is_killed_in_each_phase_charges_everyone_or_no_one(crowd):
    def kill_once_priced(shards):
        with crowd.start("swap", "run", "--day", WEDNESDAY) as process:
            while count(crowd, "swap_shards") < shards:
                assert process.poll() is None
            process.kill()

    kill_once_priced(2)
    kept = count(crowd, "swap_shards")
    assert 2 <= kept < 30
    # The shards that were kept are not used once a rate has changed.
    crowd.load("rates", rates_for(11, rate="-2"), "--correct")
    kill_once_priced(kept + 2)
    kill_once_priced(kept + 30)
    assert set(crowd.balances().values()) == {0}
    chance = random.Random(0)
    for _ in range(3):
        with crowd.start("swap", "run", "--day", WEDNESDAY) as process:
            time.sleep(chance.uniform(0.05, 0.25))
            process.send_signal(signal.SIGKILL)
        assert len({balance for name, balance in crowd.balances().items() if name.startswith("a")}) == 1
    run(crowd, 11)
    assert count(crowd, "swap_shards") == kept + 30
    assert_charged_once(crowd, rate=2)


def test_workers_and_a_run_by_hand_share_a_night_while_trades_go_on(crowd):
    now = ("--now", f"{WEDNESDAY}T22:00:00Z")
    trades = crowd.write(
        "trades.csv",
        "position,event,time\n" + "".join(f"p{i},close,{WEDNESDAY}T21:00:00Z\n" for i in range(0, 30_000, 7)),
    )
    with crowd.start("worker", "--until-idle", *now) as first:
        wait_for(lambda: count(crowd, "swap_runs"))
        others = [
            ("worker", "--until-idle", *now),
            ("swap", "run", "--day", WEDNESDAY),
            ("import", "position-events", trades),
        ]
        assert crowd.together(*others) == [0, 0, 0]
        first.communicate()
    assert (count(crowd, "swap_runs"), count(crowd, "swap_shards")) == (1, 30)
    assert [job["state"] for job in crowd("jobs", "list").rows if job["kind"] == "swap_shard"] == ["done"] * 30
    assert_charged_once(crowd)


def test_real_closes_take_the_place_of_one_that_a_snapshot_implied(broker):
    header = f"{POSITIONS.strip()},changed\n"
    row = f"q,ann,GOLD,long,{{}},1,{EARLY},,{WEDNESDAY}T22:00:00Z\n"
    assert "are not known" in broker.load("positions", header + row.format(1), status=2).err
    broker.load("positions", f"{POSITIONS}q,ann,GOLD,long,3,1,{EARLY},\n")
    broker.load("positions", header + row.format(1))
    fills = [f"q,close,{WEDNESDAY}T{time}Z,1\n" for time in ("10:00:00", "22:00:00.5")]
    assert (
        "give each an id" in broker.load("position-events", "position,event,time,lots\n" + fills[0] * 2, status=2).err
    )
    for count in (1, 2, 2):
        broker.load("position-events", "position,event,time,lots\n" + "".join(fills[:count]))
    broker("import", "positions", "positions.csv")
    broker.load("rates", rates_for(11, 12))
    for day, expected in [(11, (3, -6)), (12, (1, -1))]:
        run(broker, day)
        assert charges(broker, f"2026-03-{day}")["q"] == expected


def test_only_swap_from_before_the_start_is_brought_and_none_is_lost(store):
    store("init", "--start", WEDNESDAY)
    store.load("accounts", "id,currency,timezone\nann,USD,UTC\n")
    store.load("instruments", INSTRUMENTS + "GOLD,quote_money,XAU,USD,100,0.01,360,none\n")

    def snapshot(**accrued):
        opened = {"old": "2026-03-10T20:59:59Z", "new": "2026-03-10T21:00:00Z", "bare": EARLY}
        return f"{POSITIONS.strip()},accrued\n" + "".join(
            f"{position(name, opened[name]).strip()},{sum_}\n" for name, sum_ in accrued.items()
        )

    store.load("positions", snapshot(old=-1, new=-2, bare=""))
    store.load("positions", snapshot(old=-2, new=-3))
    assert store("swap", "accrued").rows == [
        {"position": "old", "account": "ann", "accrued": "-1.00", "currency": "USD"}
    ]
    assert 'accrued "-70" differs' in store.load("positions", snapshot(bare=-70), status=2).err


def test_an_older_snapshot_does_not_lift_a_hold(broker):
    broker.load("rates", RATE)
    broker.load("positions", POSITIONS + position("q"), "--full", "--complete-through", f"{WEDNESDAY}T21:00:00Z")
    broker.load("positions", POSITIONS + position("p"), "--full", "--complete-through", "2026-03-10T21:00:00Z")
    assert "the close of position p" in run(broker, 11, status=2).err


def test_a_symbols_terms_keep_the_rest_of_its_groups(broker):
    broker.load("groups", "group,symbol,swap_free,admin_fee\nfree,,yes,1\nfree,GOLD,,5\n")
    broker.load("account-groups", "account,group\nann,free\n")
    run(broker, 11)
    assert charges(broker) == {"p": (3, -15)}


def test_rates_and_prices_may_come_apart_and_a_skipped_night_is_named(broker):
    broker.load("instruments", INSTRUMENTS + "GOLD,percent_current,XAU,USD,100,,360,wednesday\n", "--correct")
    broker.load("rates", "date,symbol,long\n2026-03-12,GOLD,-1\n2026-03-16,GOLD,-1\n")
    broker.load("rates", "date,symbol,price\n2026-03-12,GOLD,360\n2026-03-16,GOLD,360\n")
    run(broker, 12)
    assert broker("swap", "run", "--day", "2026-03-16", "--json").json["skipped_nights"] == ["2026-03-13"]
    assert broker.balances()["ann"] == -2


@pytest.mark.parametrize(
    ("row", "message"),
    [("0.01,70000", "is 0.01 on"), ("0.0001,700000", "mark of 700000"), (None, "has 0 funding instants")],
)
def test_wild_or_vanished_funding_holds_the_run(broker, row, message):
    broker.load("instruments", INSTRUMENTS + "GOLD,funding_linear,,USD,1,,,none\n", "--correct")
    tonight = f"{WEDNESDAY}T08:00:00Z,GOLD,{row}\n" if row else ""
    broker.load("funding", "time,symbol,rate,mark\n2026-03-10T08:00:00Z,GOLD,0.0001,70000\n" + tonight)
    assert message in run(broker, 11, status=2).err
    broker("swap", "confirm", "--day", WEDNESDAY)
    run(broker, 11)
