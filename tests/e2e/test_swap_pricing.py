"""Swap's conventions, against brokers' published examples and against exact fractions."""

import random
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest
from conftest import stamp
from swap_files import EARLY, POSITIONS, WEDNESDAY, charges, fields, table

FOREX = "contract_size=100000 point=0.00001"
CFD = "contract_size=1"
TOM_NEXT = (
    "mode=tom_next quote=USD contract_size=500000 point=0.0001 admin_fee=0.8 days_in_year=360 triple_day=wednesday"
)

# The source, the instrument, the position, the night's rates, any conversion, and the result in the account's currency.
PUBLISHED = [
    ("MetaTrader 5", f"mode=points quote=TRY {FOREX} rounding=staged", "long 5", "long=-11.35", "TRY USD 0.2274587", "-12.94 USD"),
    ("MetaTrader 5, rounded once", f"mode=points quote=TRY {FOREX}", "long 5", "long=-11.35", "TRY USD 0.2274587", "-12.91 USD"),
    ("MetaTrader 5, tiny", "mode=points quote=USD contract_size=1000 point=0.00001 rounding=staged", "long 0.01", "long=-70", "", "0.00 USD"),
    ("FXCE", f"mode=points quote=USD {FOREX}", "long 2", "long=7", "", "14.00 USD"),
    ("XM", f"mode=points quote=USD {FOREX}", "short 5", "short=0.15", "EUR USD 1.0895", "0.69 EUR"),
    ("Global Prime, AUDUSD", f"mode=points quote=USD {FOREX}", "long 0.24", "long=8.34", "", "2.00 USD"),
    ("Global Prime, NAS100", f"mode=quote_money quote=USD {CFD}", "long 1", "long=-0.89", "", "-0.89 USD"),
    ("Global Prime, BTC", f"mode=percent_current quote=USD {CFD} days_in_year=360", "long 0.5", "long=-30.98 price=10000", "", "-4.30 USD"),
    ("Global Prime, shares", f"mode=percent_current quote=USD {CFD} days_in_year=360", "short 200", "short=-3.31 price=119.19", "", "-2.19 USD"),
    ("OANDA", f"mode=percent_current quote=USD {FOREX} days_in_year=365", "long 1", "long=-3 price=1.15826", "", "-9.52 USD"),
    ("IG, GBP/USD", f"{TOM_NEXT} rounding=staged", "long 1", "long=-0.3 price=1.3176", "", "-59.50 USD"),
    ("IG, GBP/USD, rounded once", TOM_NEXT, "long 1", "long=-0.3 price=1.3176", "", "-59.64 USD"),
    ("IG, short", "mode=pips quote=GBP contract_size=10000 pip=0.0001", "short 3", "short=0.22", "", "0.66 GBP"),
    ("IG, long", "mode=pips quote=USD contract_size=10000 pip=0.0001", "long 10", "long=-0.85", "", "-8.50 USD"),
    ("AUGS, UK100", f"mode=benchmark quote=GBP {CFD} markup=3 days_in_year=365", "long 250", "benchmark=0.5 price=5875", "", "-140.84 GBP"),
    ("AUGS, DE30", f"mode=benchmark quote=EUR {CFD} markup=3 days_in_year=360", "short 100", "benchmark=-0.25 price=9140", "", "-82.51 EUR"),
    ("AUGS, oil", "mode=futures_drift quote=USD contract_size=1000 markup=0.01", "long 1", "price=45.42 next_price=45.68 days_between=20", "", "-23.00 USD"),
    ("Afterprime", f"mode=account_money quote=CAD {CFD} triple_day=wednesday", "long 2", "long=-1.251", "", "-7.506 KWD"),
    ("BitMEX", f"mode=funding_inverse base=XBT quote=USD {CFD}", "long 15000", "mark=750 quote_rate=0.01 base_rate=0.0025 intervals=3", "", "-0.05000000 XBT"),
    ("Bybit", f"mode=funding_linear quote=USD {CFD}", "long 1", "mark=10000 quote_rate=0.0006 base_rate=0.0003 intervals=3 premium=0", "", "-1.00 USD"),
    ("Wisebitcoin", f"mode=funding_inverse base=XBT quote=USD {CFD}", "long 10000", "mark=10024 rate=0.00025", "", "-0.00024940 XBT"),
    # Ours: the interest moves a funding rate by 0.05% at most, and halves go away from zero.
    ("clamp", f"mode=funding_linear quote=USD {CFD}", "short 1", "mark=10000 quote_rate=0.0006 base_rate=0.0003 intervals=3 premium=0.002", "", "15.00 USD"),
    ("half up", f"mode=quote_money quote=USD {CFD}", "long 0.5", "long=0.05", "", "0.03 USD"),
    ("half down", f"mode=quote_money quote=USD {CFD}", "long 0.5", "long=-0.05", "", "-0.03 USD"),
]  # fmt: skip


def test_published_examples(store):
    store("init", "--scale", "XBT=8")
    files = {kind: [] for kind in ("accounts", "instruments", "positions", "rates", "funding", "fx")}
    for number, (_, instrument, position, rates, fx, result) in enumerate(PUBLISHED):
        name, (side, lots) = f"x{number:02}", position.split()
        files["accounts"].append({"id": name, "currency": result.split()[1], "timezone": "UTC"})
        files["instruments"].append({"symbol": name, "triple_day": "none"} | fields(instrument))
        files["positions"].append(
            fields(
                f"id={name} account={name} symbol={name} side={side} lots={lots} open_price=1 opened={EARLY} closed="
            )
        )
        files["funding" if rates.startswith("mark=") else "rates"].append(
            fields(f"symbol={name} date={WEDNESDAY} time={WEDNESDAY}T08:00:00Z {rates}")
        )
        if fx:
            files["fx"].append(dict(zip(("date", "from", "to", "rate"), [WEDNESDAY, *fx.split()], strict=True)))
    for kind, rows in files.items():
        store.load(kind, table(rows))
    store("swap", "run", "--day", WEDNESDAY)
    for example, row in zip(PUBLISHED, store("swap", "charges", "--day", WEDNESDAY).rows, strict=True):
        assert f"{row['amount']} {row['currency']}" == example[-1], example[0]
        assert store("swap", "explain", row["position"], "--day", WEDNESDAY, "--json").json["amount"] == row["amount"]


def days_charged(book, instruments, first, nights):
    """Of one position in each instrument."""
    dates = [first + timedelta(days=i) for i in range(nights)]
    common = "mode=account_money contract_size=1"
    book.load("accounts", "id,currency,timezone\na,USD,UTC\n")
    book.load("instruments", table([fields(f"symbol={name} {common} {terms}") for name, terms in instruments.items()]))
    book.load(
        "positions", POSITIONS + "".join(f"{name},a,{name},long,1,1,2000-01-01T00:00:00Z,\n" for name in instruments)
    )
    book.load("rates", "date,symbol,long\n" + "".join(f"{day},{name},1\n" for day in dates for name in instruments))
    found = {name: [] for name in instruments}
    for day in dates:
        book("swap", "run", "--day", day)
        night = charges(book, day)
        for name in instruments:
            days, amount = night.get(name, (0, 0))
            assert amount == days
            found[name].append(days)
    return found


PAIRS = {
    "EURUSD": "base=EUR quote=USD spot_days=2",
    "USDCAD": "base=USD quote=CAD spot_days=1",
    "USDMXN": "base=USD quote=MXN spot_days=2 skips_usd_holiday=yes",
    "EURGBP": "base=EUR quote=GBP spot_days=2",
}
CURRENCIES = ["USD", "EUR", "CAD", "MXN", "GBP"]
KNOWN = "calendar,from,through\n" + "".join(f"{code},2013-01-01,2026-12-31\n" for code in CURRENCIES)


@pytest.mark.parametrize(
    ("monday", "expected"),
    [
        ("2025-06-02", {"EURUSD": [1, 1, 3, 1, 1], "USDCAD": [1, 1, 1, 3, 1]}),
        ("2025-06-30", {"EURUSD": [1, 4, 0, 1, 1]}),
        ("2017-06-26", {"EURUSD": [1, 1, 3, 2, 0], "USDMXN": [1, 1, 3, 2, 1]}),
        ("2017-07-03", {"EURUSD": [1, 1, 3, 1, 1], "USDMXN": [0, 1, 3, 1, 1]}),
        ("2013-07-01", {"EURGBP": [2, 0, 3, 1, 1]}),
    ],
)
def test_value_dates_around_the_fourth_of_july(clearday, monday, expected):
    clearday("init")
    clearday.load("calendars", KNOWN)
    clearday.load("holidays", "calendar,date\nUSD,2013-07-04\nUSD,2017-07-04\nUSD,2025-07-04\n")
    assert days_charged(clearday, {name: PAIRS[name] for name in expected}, date.fromisoformat(monday), 5) == expected


@pytest.mark.parametrize("seed", range(2))
def test_days_add_up_to_the_difference_of_spot_dates(clearday, seed):
    chance = random.Random(seed)
    first = date(2026, 3, 2)
    holidays = {code: {first + timedelta(days=chance.randrange(50)) for _ in range(9)} for code in CURRENCIES}

    def spot(terms, trade):
        def open_days(*codes, holidays_count=True):
            dates = (trade + timedelta(days=i) for i in range(1, 30))
            return [
                day
                for day in dates
                if day.weekday() < 5 and not (holidays_count and any(day in holidays[code] for code in codes))
            ]

        def own_spot(code):
            if code == "USD" and terms["spot_days"] == "2" and "skips_usd_holiday" not in terms:
                return next(day for day in open_days(code) if day > open_days(holidays_count=False)[0])
            return open_days(code)[int(terms["spot_days"]) - 1]

        pair = terms["base"], terms["quote"]
        return next(day for day in open_days(*pair, "USD") if day >= max(map(own_spot, pair)))

    clearday("init")
    clearday.load(
        "holidays", "calendar,date\n" + "".join(f"{code},{day}\n" for code, own in holidays.items() for day in own)
    )
    found = days_charged(clearday, PAIRS, first, 35)
    trade_days = [i for i in range(36) if i % 7 < 5]
    for name, terms in PAIRS.items():
        spots = [spot(fields(terms), first + timedelta(days=i)) for i in trade_days]
        assert [sum(found[name][:i]) for i in trade_days] == [(day - spots[0]).days for day in spots]


def test_a_closed_market_carries_its_price_and_a_calendar_can_run_out(book):
    book.load("holidays", f"calendar,date\nLSE,{WEDNESDAY}\n")
    # MetaTrader 5's example: Tuesday counts one day, and Wednesday, a holiday, three.
    moved = {"MT": "quote=USD triple_day=wednesday calendar=LSE holidays=day_before"}
    assert days_charged(book, moved, date(2026, 3, 2), 7)["MT"] == [1, 1, 3, 1, 1, 0, 0]
    book.load(
        "instruments",
        table(
            [
                fields(
                    "symbol=UK mode=percent_current quote=USD contract_size=1 days_in_year=360 triple_day=none calendar=lse"
                )
            ]
        ),
    )
    book.load("positions", f"{POSITIONS}UK,a,UK,long,1,1,2026-03-10T00:00:00Z,\n")
    book.load("rates", "date,symbol,long,price\n2026-03-10,UK,-2,36000\n2026-03-10,MT,1,\n2026-03-12,MT,1,\n")
    for day, expected in [("2026-03-10", {"MT": (4, 4), "UK": (1, -2)}), (WEDNESDAY, {"UK": (1, -2)})]:
        book("swap", "run", "--day", day)
        assert charges(book, day) == expected
    assert "the price of UK" in book("swap", "run", "--day", "2026-03-12", status=2).err
    assert (
        "LSE for 2027-01, where it has run out"
        in book("swap", "run", "--day", "2026-12-31", "--now", "2027-02-01T00:00:00Z", status=2).err
    )


def rounded(value, decimals):
    units = int(abs(value) * 10**decimals + Fraction(1, 2))
    return Fraction(units if value > 0 else -units, 10**decimals)


DECIMALS = {"USD": 2, "JPY": 0, "KWD": 3}
MODES = [
    "points",
    "pips",
    "base_money",
    "quote_money",
    "margin_money",
    "account_money",
    "percent_current",
    "percent_open",
    "percent_base",
    "benchmark",
    "tom_next",
    "futures_drift",
    "funding_linear",
    "funding_inverse",
]
NIGHTS = [date(2026, 3, 5) + timedelta(days=i) for i in range(7)]


class Oracle:
    """A random broker, and its charges from first principles."""

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.instruments = [row for i, mode in enumerate(MODES * 2) for row in self.instrument(f"S{i}", mode)]
        symbols = sorted({row["symbol"] for row in self.instruments})
        self.accounts = {f"a{i}": list(DECIMALS)[i % 3] for i in range(12)}
        self.groups = [
            {"group": "std", "markup": self.number(99, 2), "markup_percent": self.number(30, 0)},
            {"group": "std", "symbol": "S0", "markup": self.number(99, 1)},
            {"group": "std", "effective": NIGHTS[3], "markup": self.number(99, 2), "admin_fee": 3},
            {
                "group": "free",
                "swap_free": "yes",
                "grace_days": 2,
                "admin_fee": self.number(999, 2),
                "fee_currency": "USD",
            },
        ]
        self.members = [
            {
                "account": name,
                "group": chance.choice(["std", "free", "none"]),
                "effective": day,
                "swap_free": chance.choice(["", "", "yes", "no"]),
            }
            for name in self.accounts
            for day in chance.sample(NIGHTS, 2)
        ]
        self.rates = {
            (day, symbol): {name: self.number(3000, 2, signed=True) for name in ("long", "short", "benchmark")}
            | {"price": self.number(10**7, 3), "next_price": self.number(10**7, 3), "days_between": self.number(40, 0)}
            for day in NIGHTS
            for symbol in symbols
        }
        self.fx = {
            (day, *pair): self.number(10**12, 9)
            for day in NIGHTS
            for pair in [("USD", "JPY"), ("JPY", "USD"), ("KWD", "USD"), ("JPY", "KWD")]
        }
        start = datetime(2026, 3, 4, tzinfo=UTC)
        self.funding = [
            {
                "symbol": symbol,
                "time": start + timedelta(hours=7 * i),
                "rate": self.number(99, 6, signed=True),
                "mark": self.number(10**6, 2),
            }
            for symbol in symbols
            for i in range(32)
        ]
        self.events = []
        for i in range(500):
            times = sorted(start + timedelta(hours=chance.randrange(9 * 24)) for _ in range(3))
            common = {
                "position": f"p{i}",
                "account": chance.choice(list(self.accounts)),
                "symbol": chance.choice(symbols),
            }
            common |= {"side": chance.choice(["long", "short"]), "open_price": self.number(10**8, 5)}
            own = [("open", self.number(999, 2) + 1), ("close", self.number(99, 2)), ("close", "")][
                : chance.randint(1, 3)
            ]
            self.events.append(
                [
                    common | {"id": f"{i}-{n}", "event": event, "lots": lots, "time": times[n]}
                    for n, (event, lots) in enumerate(own)
                ]
            )

    def number(self, most, decimals, signed=False):
        return Decimal(self.chance.randint(-most if signed else 1, most)).scaleb(-decimals)

    def instrument(self, symbol, mode):
        chance = self.chance
        zone, cutoff = chance.choice([("America/New_York", 17), ("Pacific/Auckland", 7), ("Europe/London", 22)])
        for effective in ["", chance.choice(NIGHTS)]:
            row = {
                "symbol": symbol,
                "effective": effective,
                "mode": mode,
                "timezone": zone,
                "cutoff": f"{cutoff:02}:00",
            }
            row |= {name: chance.choice(list(DECIMALS)) for name in ("base", "quote", "margin_currency")}
            row |= {"contract_size": self.number(1000, 0), "point": self.number(10, 4), "pip": self.number(10, 3)}
            row |= {name: " ".join(str(chance.randrange(4)) for _ in range(7)) for name in ("weekdays", "fee_weekdays")}
            row |= {"days_in_year": chance.choice([360, 365]), "rounding": chance.choice(["once", "staged"])}
            row |= {"posting": chance.choice(["nightly", "on_close"])}
            extra = {"benchmark": "markup", "futures_drift": "markup", "tom_next": "admin_fee"}.get(mode)
            yield row | ({extra: self.number(300, 2)} if extra else {})

    def load(self, book):
        def plain(value):
            return (
                stamp(value) if isinstance(value, datetime) else f"{value:f}" if isinstance(value, Decimal) else value
            )

        for kind, rows in {
            "accounts": [{"id": name, "currency": code, "timezone": "UTC"} for name, code in self.accounts.items()],
            "instruments": self.instruments,
            "groups": self.groups,
            "account-groups": self.members,
            "rates": [{"date": day, "symbol": symbol} | row for (day, symbol), row in self.rates.items()],
            "fx": [{"date": day, "from": a, "to": b, "rate": rate} for (day, a, b), rate in self.fx.items()],
            "funding": self.funding,
            "position-events": [event for own in self.events for event in own],
        }.items():
            book.load(
                kind,
                table(
                    [{name: plain(value) for name, value in row.items()} for row in self.chance.sample(rows, len(rows))]
                ),
            )

    @staticmethod
    def in_force(rows, night, **match):
        own = [row for row in rows if all(row.get(name) == value for name, value in match.items())]
        return max(
            (row for row in own if (row.get("effective") or date.min) <= night),
            key=lambda row: row.get("effective") or date.min,
            default={},
        )

    def charge(self, events, night):
        """Its days and amount, or None."""
        position = events[0]
        terms = self.in_force(self.instruments, night, symbol=position["symbol"])
        member = self.in_force(self.members, night, account=position["account"])
        group = self.in_force(self.groups, night, group=member.get("group"), symbol=position["symbol"])
        group = self.in_force(self.groups, night, group=member.get("group"), symbol=None) | group
        currency, mode, is_short = self.accounts[position["account"]], terms["mode"], position["side"] == "short"
        rates = {name: Fraction(value) for name, value in self.rates[night, position["symbol"]].items()}
        size, point, pip = (Fraction(terms[name]) for name in ("contract_size", "point", "pip"))
        days, fee_days = (int(terms[name].split()[night.weekday()]) for name in ("weekdays", "fee_weekdays"))

        def cutoff(day):
            hour = int(terms["cutoff"][:2])
            return datetime(
                *(day + timedelta(days=hour < 12)).timetuple()[:3], hour, tzinfo=ZoneInfo(terms["timezone"])
            )

        def lots_at(instant):
            known = [event["lots"] for event in events if event["time"] < instant]
            return 0 if not known or "" in known else Fraction(known[0] - sum(known[1:]))

        def convert(amount, source):
            if source == currency:
                return amount
            direct = self.fx.get((night, source, currency))
            return amount * Fraction(direct) if direct else amount / Fraction(self.fx[night, currency, source])

        def result(count, amount):
            amount = rounded(amount, DECIMALS[currency])
            return (count, amount) if count or amount else None

        lots = lots_at(cutoff(night))
        if (member.get("swap_free") or group.get("swap_free")) == "yes":
            if not (
                lots
                and group.get("admin_fee")
                and position["time"] < cutoff(night - timedelta(days=group.get("grace_days", 0)))
            ):
                return None
            return result(
                fee_days, convert(-lots * Fraction(group["admin_fee"]) * fee_days, group.get("fee_currency", currency))
            )
        if mode.startswith("funding"):
            own = [row for row in self.funding if row["symbol"] == position["symbol"] and lots_at(row["time"])]
            own = [row for row in own if cutoff(night - timedelta(days=1)) < row["time"] <= cutoff(night)]
            power, source = (1, terms["quote"]) if mode == "funding_linear" else (-1, terms["base"])
            paid = sum(
                lots_at(row["time"]) * size * Fraction(row["mark"]) ** power * Fraction(row["rate"]) for row in own
            )
            return result(1, convert(paid if is_short else -paid, source)) if own else None
        if not lots:
            return None

        rate = rates[position["side"]]
        if mode in ("benchmark", "futures_drift"):
            carry = (
                rates["benchmark"]
                if mode == "benchmark"
                else (rates["next_price"] - rates["price"]) / rates["days_between"]
            )
            rate = (carry if is_short else -carry) - Fraction(terms["markup"])
        rate -= abs(rate) * Fraction(group.get("markup_percent", 0)) / 100 + Fraction(group.get("markup", 0))
        yearly, staged = Fraction(1, 100 * terms["days_in_year"]), terms["rounding"] == "staged"
        if mode in ("points", "pips"):
            step = convert(lots * size * (point if mode == "points" else pip), terms["quote"])
            return result(days, (rounded(step, DECIMALS[currency]) if staged else step) * rate * days)
        if mode == "tom_next":
            fee = rates["price"] / point * Fraction(terms["admin_fee"]) * yearly
            return result(
                days,
                convert(
                    lots * size * point * (rate * days - (rounded(fee, 2) if staged else fee) * fee_days),
                    terms["quote"],
                ),
            )
        per_lot, source = {
            "base_money": (1, terms["base"]),
            "quote_money": (1, terms["quote"]),
            "margin_money": (1, terms["margin_currency"]),
            "account_money": (1, currency),
            "percent_current": (size * rates["price"] * yearly, terms["quote"]),
            "benchmark": (size * rates["price"] * yearly, terms["quote"]),
            "percent_open": (size * Fraction(position["open_price"]) * yearly, terms["quote"]),
            "percent_base": (size * yearly, terms["base"]),
            "futures_drift": (size, terms["quote"]),
        }[mode]
        return result(days, convert(lots * per_lot * rate * days, source))


@pytest.mark.parametrize("seed", range(2))
def test_a_week_of_a_random_broker(book, seed):
    oracle = Oracle(seed)
    book("settings", "set", "swap_rate_jump", "0")
    book("settings", "set", "swap_shard_size", "100")
    oracle.load(book)
    owed = Counter()
    for night in NIGHTS:
        book("swap", "run", "--day", night)
        expected = {
            events[0]["position"]: charge for events in oracle.events if (charge := oracle.charge(events, night))
        }
        assert charges(book, night) == expected
        for events in oracle.events:
            owed[events[0]["account"]] += expected.get(events[0]["position"], (0, 0))[1]
        for name in oracle.chance.sample(sorted(expected), 4):
            assert Fraction(book("swap", "explain", name, "--day", night, "--json").json["amount"]) == expected[name][1]

    # All that was charged is either in the ledger or still on a position that is open.
    held = Counter({name: Fraction(balance) for name, balance in book.balances().items() if name in oracle.accounts})
    for row in book("swap", "accrued").rows:
        held[row["account"]] += Fraction(row["accrued"])
        last = oracle.events[int(row["position"][1:])][-1]
        assert last["lots"] != "" or last["time"] > datetime(2026, 3, 11, 17, tzinfo=UTC)
    assert held == owed
    book("verify")
