"""Many to one and one to many."""

import random
from collections import Counter

import pytest

from bench import samples

PAYMENTS = samples.payments(500)
NET = sum(p.cents - p.fee_cents for p in PAYMENTS)


def statement(*entries):
    lines = (
        samples.camt_entry(cents, f"<AddtlNtryInf>{text}</AddtlNtryInf>", f"<Dt>{date}</Dt>")
        for cents, text, date in entries
    )
    return samples.camt_document("".join(lines))


@pytest.mark.parametrize(
    ("name", "text"),
    [("stripe", "STRIPE PO 1MADE9UP"), ("adyen", "Adyen TX7700123XT"), ("adyen", "Adyen N.V. Batch 42, HarbourCOM")],
)
def test_a_payout_is_found_by_reference_however_late(clearday, name, text):
    clearday.reconcile(
        platform=samples.csv(PAYMENTS),
        provider=samples.WRITERS[name](PAYMENTS),
        bank=statement((NET, text, "2026-04-20")),
        status=0,
    )
    assert clearday.counts("bank") == {"matched": 1}
    outcomes = clearday.summary["proof"]["bank"]["CNY"]["platform"]["outcomes"]
    assert outcomes["matched"] == {"rows": len(PAYMENTS), "amount": samples.money(NET)}


def test_rows_of_an_unknown_category_explain_a_payout_and_any_remainder_is_shown(clearday):
    paydown = b"txn_x,2026-03-09 12:00:00,,cny,-50.00,0,-50.00,financing_paydown,fp_1,,,po_1Made9Up,\r\n"
    bank = statement((NET - 5000, "po_1Made9Up", "2026-03-12"))
    clearday.reconcile(provider=samples.stripe(PAYMENTS) + paydown, bank=bank, status=0)
    clearday.reconcile(provider=samples.stripe(PAYMENTS), bank=bank)
    [found] = clearday.breaks
    assert (found["kind"], found["key"], found["platform_rows"], found["platform_line"]) == (
        "amount_mismatch",
        "po_1Made9Up",
        "500",
        "2",
    )
    assert clearday.summary["proof"]["bank"]["CNY"]["amount_differences"]["broken"]["amount"] == "-50.00"


def test_a_paypal_withdrawal_is_its_own_payout(clearday):
    time = "2026/03/09 10:00:00 -0800"
    withdrawal = f'"SB","W1","","","","T0400",{time},{time},"DR",7000,"CNY","DR",100,"CNY","","","","","1047428557493"'
    report = samples.paypal(PAYMENTS[:1]).decode().splitlines()[2:5]
    clearday.reconcile(
        provider="\n".join([*report, withdrawal]),
        bank=statement((7000, "PAYPAL 1047428557493", "2026-05-01")),
        status=0,
    )
    assert set(clearday.summary["proof"]["bank"]["CNY"]["platform"]["outcomes"]) == {"matched", "not_paid_out"}


@pytest.mark.parametrize("name", ["wechat", "alipay", "unionpay"])
def test_a_provider_that_names_no_batches_pays_out_each_day(clearday, name):
    file = clearday.write(samples.FILE_NAME, samples.WRITERS[name](PAYMENTS))
    clearday.reconcile("--provider", file, bank=statement((NET, "", "2026-03-10")), status=0)
    clearday.reconcile("--provider", file, bank=statement())
    assert [(b["kind"], b["key"]) for b in clearday.breaks] == [("only_platform", "2026-03-09")]


def test_adyen_accounts_number_their_batches_apart(clearday):
    other = (
        samples.adyen(PAYMENTS[:1]).replace(b"HarbourCOM", b"HarbourEU").replace(b"TX77", b"TX88").split(b"\n", 1)[1]
    )
    lines = statement((NET, "batch 42, HarbourCOM", "2026-05-01"), (990, "TX8800123XT", "2026-05-01"))
    clearday.reconcile(provider=samples.adyen(PAYMENTS) + other, bank=lines, status=0)
    assert clearday.counts("bank") == {"matched": 2}


def test_a_payout_row_that_its_batch_does_not_give_is_a_break(clearday):
    notice = b"txn_x,2026-03-12 00:00:00,,cny,-1.00,0,-1.00,payout,po_1Made9Up,,,,\r\n"
    clearday.reconcile(provider=samples.stripe(PAYMENTS) + notice, bank=statement((NET, "", "2026-03-12")))
    assert [(b["kind"], b["platform_amount"], b["platform_line"]) for b in clearday.breaks] == [
        ("amount_mismatch", "1.00", "502")
    ]


def test_a_banks_batch_entry_is_one_line(clearday):
    details = "".join(f"<TxDtls>{samples.camt_amount(cents)}</TxDtls>" for cents in (NET - 1, 1))
    clearday.reconcile(
        provider=samples.stripe(PAYMENTS),
        bank=samples.camt_document(samples.camt_entry(NET, f"<NtryDtls>{details}</NtryDtls>")),
        status=0,
    )


def provider(*rows):
    return "batch,amount,fee,currency,status,time\n" + "".join(
        f"{batch},{amount},1,EUR,success,2026-03-{day:02}T00:00:00Z\n" for batch, amount, day in rows
    )


def bank(*rows):
    return "date,amount,currency,reference\n" + "".join(
        f"2026-03-{day:02},{amount},EUR,{text}\n" for text, amount, day in rows
    )


@pytest.mark.parametrize(
    ("payouts", "lines", "expected"),
    [
        ([("a", 60, 9), ("a", 42, 10)], [("", 100, 15)], {"matched": 1}),
        ([("a", 101, 10)], [("", 100, 16)], {"only_platform": 1, "only_counterparty": 1}),
        ([("a", 101, 10)], [("", 100, 11), ("", 100, 12)], {"ambiguous": 3}),
        ([("a", 101, 10), ("b", 101, 11)], [("", 100, 12)], {"ambiguous": 3}),
        ([("a", 101, 10), ("b", 101, 11)], [("payout a", 100, 12), ("", 100, 12)], {"matched": 2}),
        ([("po_123456", 101, 1)], [("po_1234567", 100, 20)], {"only_platform": 1, "only_counterparty": 1}),
        ([("PO-1-23456", 101, 1)], [("PO-12-3456", 100, 20)], {"only_platform": 1, "only_counterparty": 1}),
        ([("PO-1-23456", 101, 1)], [("po123456", 100, 20)], {"matched": 1}),
        ([("20260310", 101, 10)], [("Rent 20260310", -900, 10), ("", 100, 11)], {"matched": 1, "only_counterparty": 1}),
        ([("3", 101, 1)], [("flat 3", 100, 20)], {"only_platform": 1, "only_counterparty": 1}),
        (
            [("po_123456", 101, 1)],
            [("po_123456", 100, 2), ("fee for po_123456", -5, 2)],
            {"matched": 1, "only_counterparty": 1},
        ),
        ([("po_123456", 101, 1)], [("po_123456", 100, 2), ("po_123456", 100, 3)], {"ambiguous": 3}),
        ([("a", 101, 10)], [("", "99.99", 11)], {"only_platform": 1, "only_counterparty": 1}),
        ([("", 101, 10)], [("", 100, 11)], {"only_counterparty": 1}),
    ],
)
def test_rules(clearday, payouts, lines, expected):
    clearday.reconcile(provider=provider(*payouts), bank=bank(*lines), status=int(set(expected) != {"matched"}))
    assert clearday.counts("bank") == expected


SPEC = '[legs.bank]\nmatch = "payouts"\nplatform = "provider"\namount_tolerance = "1"\ncounterparty_where = { reference = "*acme*" }'


def test_what_a_tolerance_absorbs_is_totalled(clearday):
    lines = bank(("ACME Ltd", "99.25", 11), ("Rent", 100, 11))
    clearday.reconcile(
        "--spec", clearday.write("spec.toml", SPEC), provider=provider(("a", 101, 10)), bank=lines, status=0
    )
    assert clearday.summary["proof"]["bank"]["EUR"]["amount_differences"]["within_tolerance"] == {
        "pairs": 1,
        "amount": "-0.75",
    }


@pytest.mark.parametrize("seed", range(10))
def test_matching_by_amount_against_every_pair(clearday, seed):
    chance = random.Random(seed)
    payouts, lines = ([(chance.randrange(10, 60), chance.randrange(1, 29)) for _ in range(30)] for _ in "ab")
    open_payouts, open_lines, expected = set(range(30)), set(range(30)), Counter()
    for tolerance in (0, 1):
        edges = [
            (i, j)
            for i in open_payouts
            for j in open_lines
            if abs(payouts[i][0] - lines[j][0]) <= tolerance and abs(payouts[i][1] - lines[j][1]) <= 5
        ]
        ours, theirs = Counter(i for i, _ in edges), Counter(j for _, j in edges)
        pairs = sum(ours[i] == theirs[j] == 1 for i, j in edges)
        expected += Counter(matched=pairs, ambiguous=len(ours) + len(theirs) - 2 * pairs)
        open_payouts -= set(ours)
        open_lines -= set(theirs)
    expected += Counter(only_platform=len(open_payouts), only_counterparty=len(open_lines))
    clearday.reconcile(
        *("--spec", clearday.write("spec.toml", SPEC)),
        provider=provider(*((f"b{i}", amount + 1, day) for i, (amount, day) in enumerate(payouts))),
        bank=bank(*(("acme", amount, day) for amount, day in lines)),
    )
    assert clearday.counts("bank") == expected


def parts(*amounts):
    return "txn_id,kind,amount,currency,status,time\n" + "".join(
        f"o,payment,{amount},EUR,success,2026-03-{9 + (i > 0):02}T00:00:00Z\n" for i, amount in enumerate(amounts)
    )


@pytest.mark.parametrize(
    ("platform", "counterparty", "expected"),
    [
        ([100], [60, 40], {"matched": 1}),
        ([100, -30, -20], [100, -50], {"matched": 2}),
        ([100], [100, 100], {"matched": 1, "duplicate": 1}),
        ([100], [60, 30], {"amount_mismatch": 1}),
        ([100, 100], [60, 40], {"ambiguous": 4}),
        ([1001], [1] * 1001, {"ambiguous": 1002}),
    ],
)
def test_split_captures_and_partial_refunds(clearday, platform, counterparty, expected):
    spec = clearday.write("spec.toml", '[legs.provider]\nkey = "txn_id"\nmatch = "splits"')
    clearday.reconcile(
        "--spec",
        spec,
        platform=parts(*platform),
        provider=parts(*counterparty),
        status=int(set(expected) != {"matched"}),
    )
    assert clearday.counts() == expected
    assert clearday.summary["proof"]["provider"]["EUR"]["counterparty"]["out"] == {
        "rows": len(counterparty),
        "amount": str(sum(counterparty)),
    }


def test_a_failed_capture_is_no_part_of_the_sum(clearday):
    spec = clearday.write("spec.toml", '[legs.provider]\nkey = "txn_id"\nmatch = "splits"')
    clearday.reconcile(
        "--spec",
        spec,
        platform=parts(100),
        provider=parts(60, 41, 40).replace("41,EUR,success", "40,EUR,failed"),
        status=0,
    )
    assert clearday.summary["failed_attempts"]["provider"]["rows"] == 1
