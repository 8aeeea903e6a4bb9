"""Swap against exact fractions and published examples, and the close that runs it."""

import random
from collections import Counter
from decimal import Decimal
from fractions import Fraction

import pytest

INSTRUMENTS = "symbol,mode,base,quote,contract_size,point,days_in_year,triple_day\n"
POSITIONS = "id,account,symbol,side,lots,open_price,opened,closed\n"
RATES = "date,symbol,long,short,price\n"
FX = "date,from,to,rate\n"
EARLY = "2026-03-01T00:00:00Z"
WEDNESDAY = "2026-03-11"


def charges(book, day=WEDNESDAY):
    return {
        row["position"]: (int(row["days"]), Fraction(row["amount"]))
        for row in book("swap", "charges", "--day", day).rows
    }


def rounded(value, decimals):
    units = int(abs(value) * 10**decimals + Fraction(1, 2))
    return Fraction(units if value > 0 else -units, 10**decimals)


@pytest.mark.parametrize("seed", range(3))
def test_a_week_of_random_positions(book, seed):
    chance = random.Random(seed)

    def number(low, high, decimals):
        return f"{Decimal(chance.randint(low, high)).scaleb(-decimals):f}"

    decimals = {"USD": 2, "JPY": 0, "KWD": 3}
    modes = ["points", "quote_money", "percent_current", "percent_open"]
    triple_days = {"wednesday": 11, "friday": 13, "none": None}
    instruments = {
        f"S{i}": (
            mode,
            "",
            chance.choice(list(decimals)),
            number(1, 10**5, 0),
            number(1, 10, 4),
            chance.choice(["360", "365"]),
            chance.choice(list(triple_days)),
        )
        for i, mode in enumerate(modes * 3)
    }
    positions = {
        f"p{i}": (
            chance.choice(list(decimals)),
            chance.choice(list(instruments)),
            chance.choice(["long", "short"]),
            number(1, 999, 2),
            number(1, 10**8, 5),
        )
        for i in range(300)
    }
    book.load("accounts", "id,currency,timezone\n" + "".join(f"{code},{code},UTC\n" for code in decimals))
    book.load(
        "instruments", INSTRUMENTS + "".join(f"{symbol},{','.join(terms)}\n" for symbol, terms in instruments.items())
    )
    book.load(
        "positions", POSITIONS + "".join(f"{name},{','.join(terms)},{EARLY},\n" for name, terms in positions.items())
    )

    paid = Counter()
    for date in range(9, 16):
        day = f"2026-03-{date:02}"
        rates = {
            symbol: (number(-3000, 3000, 2), number(-3000, 3000, 2), number(1, 10**7, 3)) for symbol in instruments
        }
        fx = {pair: number(1, 10**8, 6) for pair in [("USD", "JPY"), ("JPY", "USD"), ("KWD", "USD"), ("JPY", "KWD")]}
        book.load("rates", RATES + "".join(f"{day},{symbol},{','.join(terms)}\n" for symbol, terms in rates.items()))
        book.load("fx", FX + "".join(f"{day},{a},{b},{rate}\n" for (a, b), rate in fx.items()))
        book("swap", "run", "--day", day)

        expected = {}
        for name, (currency, symbol, side, lots, open_price) in positions.items():
            mode, _, quote, size, point, year, triple_day = instruments[symbol]
            if triple_day != "none" and date > 13:
                continue
            days = 3 if date == triple_days[triple_day] else 1
            per_lot = {
                "points": Fraction(size) * Fraction(point),
                "quote_money": 1,
                "percent_current": Fraction(size) * Fraction(rates[symbol][2]) / 100 / int(year),
                "percent_open": Fraction(size) * Fraction(open_price) / 100 / int(year),
            }[mode]
            amount = per_lot * Fraction(lots) * Fraction(rates[symbol][side == "short"]) * days
            if quote != currency:
                amount *= (
                    Fraction(fx[quote, currency]) if (quote, currency) in fx else 1 / Fraction(fx[currency, quote])
                )
            expected[name] = (days, rounded(amount, decimals[currency]))
            paid[currency] += expected[name][1]
            paid[f"house:swap:{currency}"] -= expected[name][1]
        assert charges(book, day) == expected
    assert {row["account"]: Fraction(row["balance"]) for row in book("balances").rows} == paid
    book("verify")


@pytest.mark.parametrize(
    ("instrument", "currency", "lots", "rate", "price", "fx", "amount"),
    [
        # Brokers' worked examples: FXCE, XM, Global Prime (three) and OANDA.
        ("points,EUR,USD,100000,0.00001,360", "USD", "2", "7", "1", "", "14.00"),
        ("points,EUR,USD,100000,0.00001,360", "EUR", "5", "0.15", "1", "EUR,USD,1.0895", "0.69"),
        ("points,AUD,USD,100000,0.00001,360", "USD", "0.24", "8.34", "1", "", "2.00"),
        ("quote_money,,USD,1,0.1,360", "USD", "1", "-0.89", "1", "", "-0.89"),
        ("percent_current,BTC,USD,1,0.01,360", "USD", "0.5", "-30.98", "10000", "", "-4.30"),
        ("percent_current,EUR,USD,100000,0.00001,365", "USD", "1", "-3", "1.15826", "", "-9.52"),
        # Halves go away from zero.
        ("quote_money,,USD,1,1,360", "USD", "0.5", "0.05", "1", "", "0.03"),
        ("quote_money,,USD,1,1,360", "USD", "0.5", "-0.05", "1", "", "-0.03"),
    ],
)
def test_worked_examples(book, instrument, currency, lots, rate, price, fx, amount):
    book.load("accounts", f"id,currency,timezone\nann,{currency},UTC\n")
    book.load("instruments", f"{INSTRUMENTS}S,{instrument},none\n")
    book.load("positions", f"{POSITIONS}p,ann,S,long,{lots},1,{EARLY},\n")
    book.load("rates", f"{RATES}{WEDNESDAY},S,{rate},0,{price}\n")
    book.load("fx", FX + (fx and f"{WEDNESDAY},{fx}\n"))
    book("swap", "run", "--day", WEDNESDAY)
    assert (
        book("swap", "charges", "--day", WEDNESDAY).out
        == f"position,account,days,amount,currency\np,ann,1,{amount},{currency}\n"
    )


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
    broker.write(f"book/swap/{WEDNESDAY}.parquet", "")
    assert f"file swap/{WEDNESDAY}.parquet was edited" in broker("verify", status=1).out


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("positions", POSITIONS + position("p").replace("long,1", "long,2"), 'lots "2" differs'),
        ("positions", POSITIONS + position("p").replace("long", "short"), 'side "short" differs'),
        ("positions", POSITIONS + position("q").replace("GOLD", "TIN"), "is not an instrument"),
        ("positions", POSITIONS + position("q", closed="2026-01-01T00:00:00Z"), "before the position was opened"),
        ("rates", RATE + f"{WEDNESDAY},GOLD,-2,0,1\n", 'long "-2" differs'),
        ("instruments", INSTRUMENTS + "TIN,pips,,USD,1,1,360,none\n", "use one of points, quote_money"),
        ("fx", f"{FX}{WEDNESDAY},EUR,USD,0\n", "is not above zero"),
    ],
)
def test_bad_rows(broker, kind, text, message):
    assert message in broker.load(kind, text, status=2).err


@pytest.mark.parametrize("price", ["", "0", "-1"])
def test_a_percentage_needs_a_price_above_zero(broker, price):
    broker.load("instruments", INSTRUMENTS + "TIN,percent_current,,USD,1,,360,none\n")
    assert "price above zero" in broker.load("rates", f"{RATES}{WEDNESDAY},TIN,-1,1,{price}\n", status=2).err
