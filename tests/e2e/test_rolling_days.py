"""Reconciling a book's files day after day, against a plain model that knows nothing of runs."""

import random
from collections import Counter, defaultdict, namedtuple
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from conftest import Clearday, stamp
from daily_files import (
    D1,
    D2,
    D3,
    D4,
    HEADER,
    LATER,
    TWO_SOURCES,
    add,
    add_day,
    apply,
    break_of,
    breaks,
    counts,
    events,
    replace,
    row,
    run,
    sql,
)


def test_a_payment_just_before_midnight_is_in_transit_and_clears_itself(book):
    add_day(book, D1, platform=row(1) + row(2, time="23:59:58"), provider=row(1))
    assert counts(run(book, D1, f"{D2}T06:00:00Z")) == {"matched": 1, "in_transit": 1}
    book("reconcile", "--day", D1, "--now", f"{D2}T06:00:00Z")
    assert [found["key"] for found in book("reports", "in-transit").rows] == ["T2"]
    add_day(book, D2, platform="", provider=row(2, day=D2, time="00:00:01"))
    summary = run(book, D1, f"{D3}T06:00:00Z")
    assert counts(summary) == {"matched": 2}
    assert counts(run(book, D2)) == {}
    assert breaks(book, "--state", "all") == []
    assert book("runs", "list").rows[1]["rows_read"] == "2"


def test_a_break_never_ages_out_and_clears_long_after_the_window(book):
    add_day(book, D1, platform=row(1) + row(2), provider=row(1))
    assert counts(run(book, D1, f"{D3}T23:59:59.999999999Z"))["in_transit"] == 1
    assert counts(run(book, D1, f"{D4}T00:00:00Z"))["only_platform"] == 1
    assert break_of(book, "T2")["age_days"] == "16"
    day = "2026-06-01"
    add_day(book, day, platform=row(3, day=day), provider=row(3, day=day) + row(1))
    summary = run(book, day, "2026-07-01T00:00:00Z")
    assert (counts(summary), summary["open_from_earlier_days"]) == ({"matched": 1, "duplicate": 1}, 1)
    add(book, "provider", day, row(2), "--part", "late", "--any-dates")
    assert counts(run(book, D1, "2026-07-01T00:00:00Z")) == {"matched": 2}
    assert events(book, break_of(book, "T2", "--state", "cleared")) == ["found", "cleared"]
    book("verify")


def test_the_window_is_settable_and_ends_in_the_other_sources_zone(book):
    apply(book, "window = 0\n" + TWO_SOURCES + 'zone = "America/Los_Angeles"\n')
    add_day(book, D1, platform=row(1, time="20:00:00"), provider="")
    assert counts(run(book, D1, f"{D2}T06:59:59Z")) == {"in_transit": 1}
    assert counts(run(book, D1, f"{D2}T07:00:00Z")) == {"only_platform": 1}


def test_a_missing_file_is_missing_and_no_breaks(book):
    rows = "".join(row(key) for key in range(500))
    files = add_day(book, D1, platform=rows, channel=rows)
    summary = run(book)
    assert (counts(summary), counts(summary, "channel")) == ({"missing_file": 500}, {"matched": 500})
    assert [(file["source"], file["state"]) for file in summary["missing_files"]] == [("provider", "missing")]
    assert f"the file of provider for {D1} is missing" in book("close", "--day", D1, status=1).out
    assert breaks(book, "--state", "all") == []
    add(book, "provider", D1, rows)
    book("close", "--day", D1)
    book("files", "withdraw", files["platform"])
    assert counts(run(book)) == {"missing_file": 500}


def test_an_earlier_run_is_reproduced_and_queried(book):
    files = add_day(book, D1, platform=row(1) + row(2), provider=row(1, "9.00"))
    first = run(book, D1, f"{D2}T00:00:00Z", "--out", "then")
    replace(book, files["provider"], row(1) + row(2))
    assert counts(run(book)) == {"matched": 2}
    assert book("reconcile", "--day", D1, "--run", 1, "--out", "again", "--json", status=1).json == first
    then, again = ((book.folder / name / "breaks.csv").read_text().splitlines()[1] for name in ("then", "again"))
    assert then.startswith(again)
    assert sql(book, "SELECT kind, key FROM items ORDER BY 1", "--run", 1) == [
        ("amount_mismatch", "T1"),
        ("in_transit", "T2"),
    ]
    assert sql(book, "SELECT sum(amount) FROM records WHERE source = 'provider'", "--run", 1) == [("9.00",)]


LEDGER_SPEC = (
    TWO_SOURCES
    + '[sources.ledger]\naccounts = "bank"\n[legs.provider]\nkey = "txn_id"\n[legs.ledger]\nkey = "txn_id"\ncounterparty_where = { entry_kind = "transfer" }\n'
)


def test_the_ledger_as_a_source_shows_a_payment_that_was_never_credited(book):
    book.load("accounts", "id,currency,timezone\nbank,USD,UTC\nann,USD,UTC\n")
    apply(book, LEDGER_SPEC)
    rows = row(1) + row(2) + row(3, status="failed")
    add_day(book, D1, platform=rows, provider=rows)

    def credit(entry, reference=""):
        book.load(
            "transfers",
            f"id,from,to,amount,currency,time,reference\n{entry},bank,ann,10,USD,{D1}T12:00:01Z,{reference}\n",
        )

    credit("T1")
    summary = run(book)
    assert (counts(summary), counts(summary, "ledger")) == ({"matched": 3}, {"matched": 1, "only_platform": 1})
    credit("late", "T2")
    assert counts(run(book), "ledger") == {"matched": 2}
    book("ledger", "reverse", "T1", "--reason", "Wrong")
    run(book)
    assert [(found["leg"], found["key"]) for found in breaks(book)] == [("ledger", "T1")]
    book("verify")


def test_open_items_from_before_the_start_match_on_their_one_leg(store):
    store("init", "--sandbox", "--start", D2)
    old = store.write("open.csv", HEADER + row(1, time="23:59:59") + row(2, day="2026-01-05"))
    store("import", "open-items", old, "--source", "platform", "--leg", "provider")
    add_day(
        store,
        D2,
        platform=row(3, day=D2),
        channel=row(3, day=D2),
        provider=row(3, day=D2) + row(1, day=D2, time="00:00:03"),
    )
    summary = run(store, D1)
    assert (counts(summary), counts(summary, "channel"), summary["missing_files"]) == (
        {"matched": 1, "only_platform": 1},
        {},
        [],
    )
    assert break_of(store, "T2")["age_days"] == "79"


FEES = """[legs.provider]
key = "txn_id"
[[legs.provider.fees]]
percent = "2.9"
fixed = "0.30"
max = "20"
[[legs.provider.fees]]
from = 2026-03-10
where = { currency = "USD" }
percent = "1.5"
min = "0.50"
rounding = "half_even"
[[legs.provider.fees]]
refunds = true
"""


def test_fees_are_held_against_a_schedule_with_and_without_a_book(clearday):
    # 2.9% of 15.00 is 0.435, and 1.5% of 43.00 is 0.645.
    right = [
        (D1, "15.00", "0.74"),
        (D1, "1000.00", "20.00"),
        (D1, "-15.00", "0"),
        (D2, "43.00", "0.64"),
        (D2, "1.00", "0.50"),
    ]
    cases = [*right, (D1, "15.00", "0.73"), (D2, "43.00", "0.65")]
    ours = [row(key, amount, day) for key, (day, amount, _) in enumerate(cases)]
    theirs = "".join(text.replace("\n", f",{fee}\n") for text, (*_, fee) in zip(ours, cases, strict=True))
    header = HEADER.replace("\n", ",fee\n")
    clearday.write("spec.toml", TWO_SOURCES + FEES)
    assert (
        "no fee column"
        in clearday.reconcile("--spec", "spec.toml", platform=HEADER + ours[0], provider=HEADER + ours[0], status=2).err
    )
    clearday.reconcile("--spec", "spec.toml", platform=HEADER + "".join(ours), provider=header + theirs)
    expected = [("fee_mismatch", "0.74", "0.73"), ("fee_mismatch", "0.64", "0.65")]
    assert [(found["kind"], found["platform_fee"], found["counterparty_fee"]) for found in clearday.breaks] == expected

    clearday("init", "--sandbox")
    apply(clearday, TWO_SOURCES + FEES)
    add(clearday, "platform", D1, "".join(ours))
    add(clearday, "provider", D1, theirs, header=header)
    run(clearday)
    assert sorted((found["key"], found["difference"]) for found in breaks(clearday)) == [
        ("T5", "0.01"),
        ("T6", "-0.01"),
    ]


def test_a_payout_of_two_days_files_is_in_transit_until_the_bank_has_it(book):
    apply(book, '[sources.provider]\n[sources.bank]\ncheck_dates = false\ncalendar = "weekdays"\n')
    header = "txn_id,amount,fee,currency,status,time,batch\n"
    add(book, "provider", D1, f"T1,10,1,USD,success,{D1}T10:00:00Z,PO-1234\n", header=header)
    second = add(book, "provider", D2, f"T2,20,1,USD,success,{D2}T10:00:00Z,PO-1234\n", header=header)["id"]
    lines = "amount,currency,time,reference\n"
    for day in (D1, D2):
        add(book, "bank", day, "", header=lines)
    assert counts(run(book, D1, f"{D3}T06:00:00Z"), "bank") == {"in_transit": 1}
    add(book, "bank", D3, f"28,USD,{D3},payout PO-1234\n", header=lines)
    assert counts(run(book), "bank") == {"matched": 1}
    assert book("trace", "T2", "--json").json["outcomes"][0]["outcome"] == "matched"
    book("files", "withdraw", second)
    assert counts(run(book), "bank") == {"amount_mismatch": 1}
    book("verify")


Row = namedtuple("Row", "currency amount status time day part line txn_id order_id")
LEGS = {"channel": "order_id", "provider": "txn_id"}
FIRST_DAY = date(2026, 3, 29)


def kind_of_pair(a, b):
    for field in ("currency", "amount", "status"):
        if getattr(a, field) != getattr(b, field):
            return f"{field}_mismatch"
    return "time_mismatch" if abs(a.time - b.time) > timedelta(seconds=300) else "matched"


def match_one_key(ours, theirs):
    """The rule of docs/reconciliation.md. Gives each outcome with its two rows."""
    ours, theirs, left, outcomes = sorted(ours), sorted(theirs), ([], []), []
    while ours or theirs:
        if ours and theirs and kind_of_pair(ours[0], theirs[0]) == "matched":
            outcomes.append(("matched", ours.pop(0), theirs.pop(0)))
        elif ours and (not theirs or ours[0][:4] < theirs[0][:4]):
            left[0].append(ours.pop(0))
        else:
            left[1].append(theirs.pop(0))
    if left[0] and left[1]:
        a, b = left[0].pop(0), left[1].pop(0)
        outcomes.append((kind_of_pair(a, b), a, b))
    elif not outcomes:
        outcomes.append(
            ("only_platform", left[0].pop(0), None) if left[0] else ("only_counterparty", None, left[1].pop(0))
        )
    return outcomes + [("duplicate", a, None) for a in left[0]] + [("duplicate", None, b) for b in left[1]]


def model(files, now):
    """From the live files, as (source, day, part) to rows, to each outcome as (leg, kind, key, day, amounts)."""
    present = {(source, day) for source, day, _ in files}
    first = min((day for _, day in present), default=None)

    def held(kind, lone, other):
        def has_ended(day):
            return now.date() > day

        expected = min(max(lone.time.date(), lone.day - timedelta(2)), lone.day + timedelta(2))
        if (other, expected) not in present and expected >= first and has_ended(expected):
            return "missing_file"
        return kind if has_ended(lone.day + timedelta(2)) else "in_transit"

    outcomes = Counter()
    for leg, field in LEGS.items():
        keys = defaultdict(lambda: ([], []))
        for (source, _, _), rows in files.items():
            for one in rows if source in ("platform", leg) else []:
                key = getattr(one, field)
                keys[key or (source, one)][source == leg].append(one)
        for key, sides in keys.items():
            for kind, a, b in match_one_key(*sides):
                if kind.startswith("only") and isinstance(key, str):
                    kind = held(kind, a or b, leg if a else "platform")
                amounts = tuple(str(one.amount) if one else "" for one in (a, b))
                outcomes[leg, kind, key if isinstance(key, str) else "", str((a or b).day), *amounts] += 1
    return outcomes


class Business:
    """Makes up versions of files over a month's end, with few enough keys that they keep meeting."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.days = [FIRST_DAY + timedelta(day) for day in range(6)]
        start = datetime.combine(FIRST_DAY, datetime.min.time(), UTC)
        self.times = [
            start + timedelta(days=key // 8, seconds=self.chance.choice([5, 40_000, 86_398])) for key in range(48)
        ]

    def rows(self, source, day, part):
        chance, rows = self.chance, []
        for key, time in enumerate(self.times):
            time += timedelta(seconds=0 if source == "platform" else chance.choice([0, 0, 0, 4, 4, 400]))
            if chance.random() > (0.85 if time.date() == day and not part else 0.04):
                continue
            values = (
                chance.choices(["USD", "EUR"], [20, 1])[0],
                Decimal(f"{key + 1}.0{chance.choices([0, 1], [12, 1])[0]}"),
                chance.choices(["success", "pending"], [15, 1])[0],
            )
            keys = ("", "") if chance.random() < 0.02 else (f"T{key}", f"O{key - key % 7 // 6}")
            for _ in range(chance.choices([1, 2], [20, 1])[0]):
                rows.append(Row(*values, time, day, part, len(rows) + 2, *keys))
        return rows


def text_of(rows):
    return "".join(f"{r.txn_id},{r.order_id},{r.amount},{r.currency},{r.status},{stamp(r.time)}\n" for r in rows)


def outcomes_in(book):
    items = "SELECT leg, kind, key, day, platform_amount, counterparty_amount FROM items WHERE kind <> 'matched'"
    return Counter(
        sql(
            book,
            items + " UNION ALL SELECT leg, 'matched', key, day, platform_amount, counterparty_amount FROM matches",
        )
    )


def open_breaks(book):
    fields = ("leg", "kind", "key", "day", "platform_amount", "counterparty_amount")
    return Counter(tuple(found[field] for field in fields) for found in breaks(book))


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_arrivals_gives_the_result_of_one_run_from_scratch(book, seed, tmp_path_factory):
    spec = "[sources.platform]\n[sources.channel]\n[sources.provider]\n"
    apply(book, spec)
    business = Business(seed + (100 if book.server else 0))
    chance, files, ids = business.chance, {}, {}
    slots = [(source, day, "") for source in ("platform", *LEGS) for day in business.days]
    slots += [(source, day, "late") for source, day, _ in chance.sample(slots, 4)] + chance.sample(slots, 10)
    chance.shuffle(slots)
    now = datetime.combine(FIRST_DAY, datetime.min.time(), UTC)
    for step, slot in enumerate(slots):
        source, day, part = slot
        rows = business.rows(*slot)
        if slot in files and chance.random() < 0.3:
            book("files", "withdraw", ids[slot])
            del files[slot]
        else:
            option = ["--replaces", ids[slot]] if slot in ids else ["--part", part] if part else []
            blocked = not option and (source, day, "late") in files
            if (
                not blocked
                and (added := add(book, source, day, text_of(rows) + "\n" * step, "--any-dates", *option))["added"]
            ):
                files[slot], ids[slot] = rows, added["id"]
        now += timedelta(hours=chance.choice([0, 3, 20]))
        if chance.random() < 0.5 and step + 1 < len(slots):
            continue
        summary = run(book, str(day), stamp(now))
        expected = model(files, now)
        assert open_breaks(book) == Counter(
            {of: n for of, n in expected.items() if of[1] not in ("matched", "in_transit", "missing_file")}
        )
        for leg in LEGS:
            assert counts(summary, leg) == Counter(
                of[1] for of in expected.elements() if (of[0], of[3]) == (leg, str(day))
            )
    assert outcomes_in(book) == expected
    book("verify")
    assert {
        found["amount"]
        for month in ("2026-03", "2026-04")
        for found in book("reports", "month-end", "--month", month).rows
        if found["line"] == "unexplained"
    } == {"0.00"}

    fresh = Clearday(tmp_path_factory.mktemp("fresh"))
    fresh("init", "--sandbox")
    apply(fresh, spec)
    for number, ((source, day, part), rows) in enumerate(sorted(files.items())):
        add(fresh, source, day, text_of(rows) + "\n" * number, "--any-dates", *(["--part", part] if part else []))
    run(fresh, D1, stamp(now), "--memory", "16M")
    assert outcomes_in(fresh) == expected


def test_large_files_in_several_pieces_and_little_memory(clearday):
    clearday("init", "--sandbox")
    count = 330_000
    files = add_day(
        clearday,
        D1,
        platform="".join(row(key) for key in range(count)),
        provider="".join(row(key) for key in range(count // 2)),
    )
    assert counts(run(clearday, D1, f"{D2}T01:00:00Z", "--memory", "32M")) == {
        "matched": count // 2,
        "in_transit": count // 2,
    }
    replace(
        clearday, files["provider"], "".join(row(key, "10.01" if key % 1000 == 0 else "10.00") for key in range(count))
    )
    assert counts(run(clearday, D1, LATER, "--memory", "32M")) == {"matched": count - 330, "amount_mismatch": 330}
    assert [found["line"] for found in clearday("trace", f"O{count - 1}", "--json").json["records"]] == [count + 1] * 2


def test_a_run_afresh_replaces_a_lost_file_of_items(book):
    add_day(book, D1, platform=row(1) + row(2), provider="")
    run(book)
    for path in list(book.folder.rglob("items/*/*.parquet")):
        path.unlink()
    add_day(book, D2, platform="", provider=row(1, day=D1, time="23:59:00"))
    run(book, D2, LATER, "--afresh")
    assert sorted((one["key"], one["kind"]) for one in breaks(book)) == [
        ("T1", "time_mismatch"),
        ("T2", "only_platform"),
    ]
