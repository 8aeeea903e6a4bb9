"""What people and rules decide about breaks, and the money that moves for them."""

from decimal import Decimal

import pytest
from daily_files import (
    D1,
    D2,
    D3,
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
)

SOURCES = "[sources.platform]\n[sources.channel]\n[sources.provider]\n"
RULES = """
[[rules]]
name = "Paid, but failed at the channel"
leg = "channel"
platform_status = "success"
counterparty_status = "failed"
action = "refund"
[[rules]]
name = "Small differences"
kind = "amount_mismatch"
under = "0.05"
action = "write_off"
[[rules]]
name = "Clocks"
kind = "time_mismatch"
action = "explain"
[[rules]]
name = "The rest"
action = "assign"
assignee = "olga"
"""


@pytest.fixture
def office(book):
    book.add_users()
    return book


def test_a_decision_lasts_until_the_rows_beneath_change(book):
    theirs = row(1, "11.00") + row(2, "12.00")
    file = add_day(book, D1, platform=row(1) + row(2), provider=theirs)["provider"]
    run(book)
    one, two = break_of(book, "T1"), break_of(book, "T2")
    book("breaks", "assign", one["id"], two["id"], "--person", "ann")
    book("breaks", "note", one["id"], "--note", "Asked")
    for changed in (2, 0):
        assert book("breaks", "explain", "--kind", "amount_mismatch", "--note", "A tip", "--json").json == {
            "changed": changed
        }
    assert counts(run(book)) == {"explained": 2}
    book("reconcile", "--day", D1, "--afresh")

    replace(book, file, row(2, "13.00") + row(1, "11.0"))
    assert counts(run(book)) == {"explained": 1, "amount_mismatch": 1}
    kept = break_of(book, "T1", "--state", "explained")
    assert (kept["id"], kept["counterparty_line"], kept["flagged"]) == (one["id"], "3", "no")
    [flagged] = breaks(book, "--flagged")
    assert (flagged["id"], flagged["assignee"], flagged["difference"]) == (two["id"], "ann", "3.00")
    assert events(book, two) == ["found", "assigned", "explained", "changed"]
    book("verify")
    book.tamper(f"UPDATE breaks SET state = 'explained' WHERE id = {two['id']}")
    assert f"break {two['id']} is not as its history left it" in book("verify", status=1).out


def test_matching_by_hand_and_taking_it_back(book):
    file = add_day(book, D1, platform=row(1) + row(2, "5.00"), provider=row("01") + row("02", "5.00") + row(3))[
        "provider"
    ]
    run(book)
    ids = {found["key"]: found["id"] for found in breaks(book)}
    assert "difference of -5.00 USD" in book("breaks", "match", ids["T1"], ids["T02"], status=2).err
    pairs = book.write(
        "pairs.csv", "id,group\n" + "".join(f"{ids[key]},{key[-1]}\n" for key in ("T1", "T2", "T01", "T02"))
    )
    for changed in (4, 0):
        assert book("breaks", "match", "--file", pairs, "--json").json == {"changed": changed}
    assert counts(run(book)) == {"matched_by_hand": 4, "only_counterparty": 1}
    book("breaks", "unmatch", ids["T2"])
    assert {found["key"] for found in breaks(book)} == {"T2", "T02", "T3"}
    replace(book, file, row("02", "5.00") + row(3))
    run(book)
    assert [found["key"] for found in breaks(book, "--flagged")] == ["T1"]
    book("verify")


def test_a_mismatched_pair_is_taken_apart(book):
    add_day(book, D1, platform=row(1), provider=row(1, "70.00") + row(2))
    run(book)
    book("breaks", "unmatch", break_of(book, "T1")["id"])
    assert counts(run(book)) == {"only_platform": 1, "only_counterparty": 2}
    book("breaks", "match", break_of(book, "T1", "--kind", "only_platform")["id"], break_of(book, "T2")["id"])
    assert counts(run(book, D1, LATER, "--afresh")) == {"matched_by_hand": 2, "only_counterparty": 1}
    book("verify")


def test_pages_cover_each_break_once(book):
    add_day(book, D1, platform="".join(row(key, f"{key % 5 + 1}.00") for key in range(25)), provider="")
    run(book)
    for order in ([], ["--sort", "largest"]):
        found = page = breaks(book, "--limit", 4, "--at-least", 2, *order)
        while page := breaks(book, "--limit", 4, "--at-least", 2, "--after", page[-1]["id"], *order):
            found += page
        assert len({one["id"] for one in found}) == len(found) == 20
    assert [one["platform_amount"] for one in found[::5]] == ["5.00", "4.00", "3.00", "2.00"]
    assert breaks(book, "--assignee", "x' OR 'a' = 'a") == []


def paid_but_failed(office, spec=SOURCES):
    apply(office, spec)
    files = add_day(office, D1, platform=row(1), provider=row(1), channel=row(1, status="failed"))
    run(office)
    return files, break_of(office, "O1")


def test_a_refund_goes_out_once_and_is_settled_when_it_comes_back(office):
    _, found = paid_but_failed(office)
    office.propose("back", "refund", "--breaks", found["id"])
    assert office("refunds", "export", "--id", "early").rows == []
    office.approve("back")
    balances = {"house:clearing:provider:USD": Decimal(10), "house:refunds:USD": Decimal(-10)}
    assert office.balances() == balances
    assert "refunded" in office.propose("again", "refund", "--breaks", found["id"], status=2)

    [instruction] = office("refunds", "export", "--id", "monday").rows
    assert [instruction[name] for name in ("source", "payment", "amount")] == ["provider", "T1", "10.00"]
    assert office("refunds", "export", "--id", "monday").rows == [instruction]
    assert office("refunds", "export", "--id", "tuesday").rows == []
    assert "has gone out" in office.propose("undo", "undo", "back", status=2)

    add_day(office, D2, platform=row(1, "-10.00", D2), provider=row(1, "-10.00", D2), channel="")
    assert counts(run(office, D2)) == {"refund_settled": 2}
    assert (office("refunds", "list").rows[0]["state"], breaks(office), office.balances()) == ("settled", [], balances)
    add_day(office, D3, platform="", provider=row(1, "-10.00", D3), channel="")
    assert counts(run(office, D3)) == {"duplicate": 1}
    trace = office("trace", "O1", "--json").json
    assert ([one["id"] for one in trace["corrections"]], len(trace["entries"]), len(trace["records"])) == (
        ["back"],
        2,
        6,
    )
    office("verify")


def test_a_refund_that_has_not_gone_out_is_undone(office):
    _, found = paid_but_failed(office)
    office.correct("back", "refund", "--breaks", found["id"])
    office.correct("undo", "undo", "back")
    assert (office("refunds", "export", "--id", "monday").rows, set(office.balances().values())) == ([], {0})
    assert break_of(office, "O1")["remaining"] == "-10.00"
    office.correct("back-2", "refund", "--breaks", found["id"], "--amount", "4")
    assert break_of(office, "O1")["remaining"] == "-6.00"
    run(office)
    office("verify")


def test_a_payments_refunds_never_exceed_it_across_legs(office):
    apply(office, SOURCES)
    add_day(office, D1, platform=row(1, "8.00"), provider=row(1) + row(1, "-3.00", time="13:00:00"), channel="")
    add(office, "platform", D1, row(1, "-3.00", time="13:00:00"), "--part", "refunds")
    run(office)
    [at_provider] = breaks(office, "--leg", "provider")
    at_channel = next(one for one in breaks(office, "--leg", "channel") if one["platform_amount"] == "8.00")
    office.correct("first", "refund", "--breaks", at_provider["id"])
    assert "5.00 of it is refunded already" in office.propose(
        "second", "refund", "--breaks", at_channel["id"], status=2
    )
    office.propose("a", "refund", "--breaks", at_channel["id"], "--amount", "5")
    office.propose("b", "refund", "--breaks", at_channel["id"], "--amount", "3")
    office.approve("a")
    assert "would exceed it" in office.approve("b", status=2).err


def test_a_row_that_the_provider_repeats_is_no_second_payment(office):
    apply(office, SOURCES)
    add_day(office, D1, platform=row(1, "6.00"), provider=row(1), channel=row(1, "6.00", status="failed"))
    add(office, "provider", D2, row(1), "--any-dates")
    run(office)
    duplicate = break_of(office, "T1", "--kind", "duplicate")
    assert "lists twice" in office.propose("twice", "refund", "--breaks", duplicate["id"], status=2)
    office.correct("all", "refund", "--breaks", break_of(office, "O1")["id"])
    office.correct("rest", "refund", "--breaks", break_of(office, "T1", "--kind", "amount_mismatch")["id"])
    assert sum(Decimal(one["amount"]) for one in office("refunds", "export", "--id", "monday").rows) == 10


@pytest.mark.parametrize(
    ("source", "rows", "reconciles", "reason"),
    [
        ("channel", row(1), False, "reconcile first"),
        ("channel", row(1), True, "have changed"),
        ("provider", row(1, status="failed"), True, "no longer show"),
        ("provider", row(1) + row(1, "-3.00", time="13:00:00"), True, "no longer show"),
    ],
)
def test_a_refund_that_the_files_no_longer_bear_out_is_held_back(office, source, rows, reconciles, reason):
    files, found = paid_but_failed(office)
    office.correct("back", "refund", "--breaks", found["id"])
    replace(office, files[source], rows)
    if reconciles:
        run(office)
    export = office("refunds", "export", "--id", "monday", status=1)
    assert (export.rows, reason in export.err) == ([], True)
    office.correct("undo", "undo", "back")
    assert set(office.balances().values()) == {0}


def test_a_refund_made_in_vain_is_not_written_off_at_the_provider(office):
    files, found = paid_but_failed(office)
    office.correct("back", "refund", "--breaks", found["id"])
    office("refunds", "export", "--id", "monday")
    replace(office, files["channel"], row(1))
    run(office)
    assert "explain the break" in office.propose("off", "write-off", "--breaks", break_of(office, "O1")["id"], status=2)


def test_neither_a_chargeback_nor_a_repeated_row_settles_a_refund(office):
    _, found = paid_but_failed(office)
    for name in ("first", "second"):
        office.correct(name, "refund", "--breaks", found["id"], "--amount", "4")
    office("refunds", "export", "--id", "monday")
    back, chargeback = row(1, "-4.00", D2), row(1, "-4.00", D2, "13:00:00")
    add(office, "provider", D2, "refund," + back + "chargeback," + chargeback, header="kind," + HEADER)
    add(office, "provider", D3, back, "--any-dates")
    run(office, D3)
    assert [one["state"] for one in office("refunds", "list").rows] == ["settled", "exported"]


def test_a_spec_keeps_the_legs_and_sources_that_are_in_use(office):
    _, found = paid_but_failed(office)
    assert "source channel has live files" in apply(office, TWO_SOURCES, status=2).err
    office.correct("back", "refund", "--breaks", found["id"])
    assert "leg channel has decisions or corrections" in apply(office, TWO_SOURCES, status=2).err


def test_no_rule_closes_a_break_that_hides_a_difference_in_fees(office):
    apply(office, SOURCES + RULES)
    for source, text in (("platform", "0.30," + row(1)), ("provider", "5.00," + row(1, "10.01"))):
        add(office, source, D1, text, header="fee," + HEADER)
    run(office)
    assert (office("corrections", "list").rows, break_of(office, "T1")["assignee"]) == ([], "olga")


def test_nothing_is_refunded_while_the_providers_file_is_missing(office):
    apply(office, SOURCES + RULES)
    add_day(office, D1, platform=row(1) + row(2), channel=row(1, status="failed"))
    assert "no provider's file shows" in office("reconcile", "--day", D1, "--now", f"{D2}T01:00:00Z", status=1).out
    assert office("corrections", "list").rows == []
    add(office, "provider", D1, row(1) + row(2))
    assert counts(run(office, D1, f"{D2}T02:00:00Z"), "channel") == {"status_mismatch": 1, "in_transit": 1}
    assert [one["type"] for one in office("corrections", "list").rows] == ["refund"]


def test_rules_propose_once_and_a_change_voids_the_proposal(office):
    apply(office, SOURCES + RULES)
    ours = row(1) + row(2) + row(3) + row(4) + row(5)
    theirs = row(1, "10.04") + row(2, "9.99") + row(3, "10.05") + row(4, time="13:00:00") + row(5)
    file = add_day(office, D1, platform=ours, channel=ours, provider=theirs)["provider"]
    for _ in range(2):
        assert counts(run(office)) == {"matched": 1, "amount_mismatch": 3, "explained": 1}
    [proposal] = office("corrections", "list").rows
    assert (proposal["entries"], proposal["proposer"], office.balances()) == ("2", "(rule Small differences)", {})
    assert break_of(office, "T3")["assignee"] == "olga"

    replace(office, file, theirs.replace("9.99", "10.00"))
    assert "run clearday reconcile first" in office.approve(proposal["id"], status=2).err
    run(office)
    void, again = office("corrections", "list").rows
    assert (void["state"], again["state"], again["entries"]) == ("withdrawn", "proposed", "1")
    office.as_user("abe")("corrections", "reject", again["id"])
    run(office)
    assert len(office("corrections", "list").rows) == 2


def test_a_change_after_money_has_moved_opens_a_new_break_for_the_rest(office):
    apply(office, SOURCES + RULES)
    file = add_day(office, D1, platform=row(1), channel=row(1), provider=row(1, "9.99"))["provider"]
    run(office)
    first = break_of(office, "T1")
    office.approve(office("corrections", "list").rows[0]["id"])
    assert (counts(run(office)), office.balances()["house:write_offs:USD"]) == ({"written_off": 1}, Decimal("-0.01"))

    file = replace(office, file, row(1, "9.97"))
    run(office)
    second = break_of(office, "T1")
    assert (second["id"] != first["id"], second["flagged"], second["remaining"]) == (True, "yes", "-0.02")
    assert len(office("corrections", "list").rows) == 1

    replace(office, file, row(1))
    assert counts(run(office)) == {"matched": 1, "corrected_in_vain": 1}
    office.correct("back", "write-off", "--breaks", break_of(office, "T1")["id"])
    assert (breaks(office), set(office.balances().values())) == ([], {0})
    office("verify")


def test_only_operators_decide(office):
    _, found = paid_but_failed(office)
    viewer = office.as_user("vic")
    for command in (
        ["breaks", "explain", found["id"], "--note", "x"],
        ["reconcile", "--day", D1],
        ["refunds", "export", "--id", "x"],
        ["files", "withdraw", 1],
    ):
        assert "operator" in viewer(*command, status=2).err
    assert "admin" in office("sources", "apply", "spec.toml", status=2).err
