"""Four eyes, each type of correction, and undo."""

import csv
import io
from decimal import Decimal

import pytest
from conftest import TRANSFERS
from fee_book import CHART, DEPOSITS, NOON, adjust, charge_fees, clients, fees


@pytest.fixture
def office(book):
    return charge_fees(book)


def test_one_proposes_and_another_approves(office):
    office("statements", "run", "--day", "2026-03-08")
    before = office("balances").out
    proposal = office.propose("fix", *adjust("ann", "2.50"), "--at", NOON, "--ticket", "OPS-1")
    assert [(row["account"], row["amount"], row["booked"]) for row in proposal["postings"]] == [
        ("ann", "2.50", NOON),
        ("house:adjustments:USD", "-2.50", NOON),
    ]
    assert proposal["statements"] == [{"statement": "ann 2026-03-08"}]
    assert office("balances").out == before
    assert "needs approver" in office("corrections", "approve", "fix", status=2).err
    for name in ("root", "abe"):
        office.as_user(name).propose(name, *adjust("ann", 1))
        assert "someone else" in office.as_user(name)("corrections", "approve", name, status=2).err

    # Ordinary traffic does not make it stale.
    office.load("transfers", f"{TRANSFERS}more,bank,ann,5,USD,{NOON}\n")
    office.approve("fix")
    shown = office("corrections", "show", "fix", "--json").json
    assert (shown["proposer"], shown["approver"], shown["ticket"]) == ("olga", "abe", "OPS-1")
    assert shown["executed"][0] == {"account": "ann", "currency": "USD", "before": "95.00", "after": "97.50"}
    audit = [row for row in csv.DictReader(io.StringIO(office("audit", "export").out)) if row["subject"] == "fix"]
    assert [(row["state"], row["user"], row["reason"]) for row in audit] == [
        ("proposed", "olga", "Wrong"),
        ("approved", "abe", "Wrong"),
        ("done", "abe", "Wrong"),
    ]
    office("verify")
    office.tamper("UPDATE correction_events SET actor = 'amy' WHERE state = 'approved'")
    assert "correction_events row 4 was edited" in office("verify", status=1).out


def test_the_same_id_gives_the_first_outcome_or_names_what_differs(office):
    office.correct("fix", *adjust("ann", "2.5"))
    assert office.propose("fix", *adjust("ann", "2.50"))["state"] == "done"
    assert "another amount" in office.propose("fix", *adjust("ann", 3), status=2)
    assert "another ticket" in office.propose("fix", *adjust("ann", 2.5), "--ticket", "T", status=2)
    assert "another type" in office.propose("fix", "reverse", "--entry", "fee-ann", status=2)
    assert clients(office)[0] == Decimal("92.50")


def test_two_approvers_at_once_post_once(office):
    for name, *args in [("one", *adjust("ann", 1)), ("all", "reverse-import", "--import", "2")]:
        office.propose(name, *args)
        processes = [office.as_user(user).start("corrections", "approve", name) for user in ("abe", "amy", "root") * 2]
        assert {process.communicate()[0] for process in processes} == {f"{name} is done.\n".encode()}
    assert clients(office) == [101, 100, 100]


def test_what_is_rejected_withdrawn_or_stale_is_not_approved(office):
    for name in "abcd":
        office.propose(name, "reverse-import", "--import", "2")
    office.as_user("amy")("corrections", "reject", "a", "--reason", "No")
    assert "only olga" in office.as_user("amy")("corrections", "withdraw", "b", status=2).err
    office("corrections", "withdraw", "b")
    office.correct("one", "reverse", "--entry", "fee-ann")
    for name, message in [("a", "is rejected"), ("b", "is withdrawn"), ("c", "other than what was proposed")]:
        assert message in office.approve(name, status=2).err
    assert "cannot be approved now" in office("corrections", "show", "d").out
    assert clients(office) == [100, 80, 100]


def test_a_client_is_not_taken_too_low_unless_the_proposal_says_so(office):
    assert "ann would hold -0.01 USD, below zero" in office.propose("x", *adjust("ann", "-90.01"), status=2)
    assert "below its floor of 20.00" in office.propose("x", *adjust("cy", -81), status=2)
    office.correct("house", *adjust("bank", -1000))
    office.propose("fits", *adjust("ann", -90))
    office.load("transfers", f"{TRANSFERS}out,ann,bank,1,USD,{NOON}\n")
    assert "below zero" in office.approve("fits", status=2).err
    assert "below zero" in office.propose("meant", *adjust("ann", -90), "--allow-negative")["goes_below"][0]["warning"]
    office.approve("meant")
    assert clients(office)[0] == -1


def test_a_policy_takes_two_people_and_lets_only_small_things_pass(office):
    assert office.propose("before", *adjust("ann", 1))["state"] == "proposed"
    root = office.as_user("root")
    root.propose("policy", "policy", "--types", "adjust", "--under", "USD=5")
    root("corrections", "approve", "policy", status=2)
    office.approve("policy")
    assert office.propose("small", *adjust("ann", "4.99"))["approver"] == "(policy)"
    for number, args in enumerate(
        [adjust("ann", -5), (*adjust("ann", 1), "--allow-negative"), ("undo", "small"), ("policy", "--types", "move")]
    ):
        assert office.propose(f"other-{number}", *args)["state"] == "proposed"
    assert clients(office)[0] == Decimal("94.99")


def test_an_undo_leaves_later_payments_and_happens_once(office):
    office.correct("fix", "reverse", "--entry", "fee-ann")
    assert "never imported again" in office.load("transfers", fees(ann=10, bob=20), status=2).err
    assert "already reversed" in office.propose("again", "reverse", "--entry", "fee-ann", status=2)
    office.load("transfers", f"{TRANSFERS}later,bank,ann,7,USD,{NOON}\n")
    office.propose("back", "undo", "fix")
    assert "already has the undo back" in office.propose("back-2", "undo", "fix", status=2)
    office.approve("back")
    assert (clients(office)[0], office.state_of("fix")["state"]) == (97, "undone")
    assert "already undone" in office.propose("back-3", "undo", "fix", status=2)
    assert office.load("transfers", fees(ann=10, bob=20), "--json").json["added"] == 0
    office.correct("again", "reverse", "--entry", "fee-ann")
    assert clients(office)[0] == 107
    office("verify")


def test_moving_an_entry(office):
    end_of_day = ("--at", "2026-03-09T00:00:00Z")
    office.correct("who", "move", "--entry", "fee-ann", "--account", "ann", "--to-account", "cy")
    assert (clients(office), clients(office, *end_of_day)) == ([100, 80, 90], [90, 80, 100])
    office.correct("when", "move", "--entry", "fee-bob", "--to-time", "2026-03-10T00:00:00Z")
    assert (clients(office)[1], clients(office, *end_of_day)[1]) == (80, 100)
    office.correct("not-when", "undo", "when")
    assert clients(office, *end_of_day)[1] == 80
    office.correct("gone", "reverse", "--entry", "fee-ann")
    assert "has been corrected since" in office.propose("not-who", "undo", "who", status=2)
    office("verify")


def test_replacing_an_import_posts_only_the_differences(office):
    office.write("right.csv", fees(ann=10, bob=2, cy=3))
    assert office.propose("first", "replace-import", "--import", "2", "--file", "right.csv")["entries"] == 3
    office.approve("first")
    assert clients(office) == [90, 98, 97]
    assert "nothing to correct" in office.propose(
        "x", "replace-import", "--import", "2", "--file", "right.csv", status=2
    )
    assert office("import", "transfers", "right.csv", "--json").json["added"] == 0
    office.write("other.csv", DEPOSITS.replace("100", "1"))
    assert "another import" in office.propose("x", "replace-import", "--import", "2", "--file", "other.csv", status=2)

    office.correct("second", "reverse-import", "--import", "2")
    assert clients(office) == [100, 100, 100]
    assert "undo second first" in office.propose("x", "undo", "first", status=2)
    office.correct("not-second", "undo", "second")
    office.correct("not-first", "undo", "first")
    assert clients(office) == [90, 80, 100]
    office.correct("alone", "reverse", "--entry", "fee-ann")
    assert "corrected by itself" in office.propose(
        "x", "replace-import", "--import", "2", "--file", "right.csv", status=2
    )
    office("verify")


def test_a_locked_month_takes_corrections_only_once_it_is_reopened(office):
    office("periods", "lock", "2026-04")
    march = ("--at", "2026-04-01T00:00:00Z")
    office.propose("early", *adjust("ann", 1), "--at", NOON)
    office.correct("open", "reopen", "--month", "2026-03")
    assert "other than what was proposed" in office.approve("early", status=2).err
    office.correct("inside", *adjust("ann", 2), "--at", NOON)
    office.correct("shut", "undo", "open")
    office.correct("outside", *adjust("ann", 4), "--at", NOON)
    assert (clients(office, *march)[0], clients(office, "--at", "2026-05-01T00:00:00Z")[0], clients(office)[0]) == (
        92,
        92,
        96,
    )


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE balances SET balance = 1 WHERE account = 3",
        "DELETE FROM rollups WHERE account = 3",
        "DELETE FROM postings WHERE account = 3",
    ],
)
def test_verify_proposes_each_fix_once(office, damage):
    for _ in range(2):
        office.tamper(damage)
        office("statements", "run", "--day", "2026-03-08")
        [name] = office("verify", "--propose", "--json", status=1).json["proposed"]
        assert office("verify", "--propose", "--json", status=1).json["proposed"] == []
        office.approve(name)
        office("statements", "run", "--day", "2026-03-08")
        office("verify")
    assert office.statements("2026-03-08")["ann"]["closing"] == "90.00"


def test_nothing_is_rebuilt_from_an_edited_entry(office):
    office.tamper("UPDATE entries SET legs = '1:-900 3:900' WHERE id = 'in-ann'")
    assert office("verify", "--propose", "--json", status=1).json["proposed"] == []
    assert "broken chain" in office.propose("x", "rebuild", "--account", "ann", status=2)


def test_the_worker_verifies_and_proposes_each_day(store):
    store("init", "--sandbox", "--start", "2026-03-11")
    store.load("accounts", CHART)
    store.load("instruments", "symbol,mode,quote,contract_size,triple_day\nX,quote_money,USD,1,none\n")
    store.load(
        "position-events", f"position,event,time,lots,account,symbol,side,open_price\np,open,{NOON},1,ann,X,long,1\n"
    )
    store.load("rates", "date,symbol,long\n2026-03-11,X,1\n")
    store("swap", "run", "--day", "2026-03-11")
    store.add_users()
    store.as_user("amy").load("rates", "date,symbol,long\n2026-03-11,X,2\n", "--correct")
    for day in (12, 13):
        store("worker", "--until-idle", "--now", f"2026-03-{day}T01:00:00Z")
    [proposal] = store("corrections", "list").rows
    assert (proposal["type"], proposal["proposer"]) == ("resettle", "(verify)")
    assert "imported input" in store.as_user("amy")("corrections", "approve", proposal["id"], status=2).err
    store.approve(proposal["id"])
    assert clients(store)[0] == 2
    store.tamper("DELETE FROM position_blocks")
    [name] = store.as_user("amy")("verify", "--propose", "--json", status=1).json["proposed"]
    assert "someone else" in store.as_user("amy")("corrections", "approve", name, status=2).err
    store.approve(name)
    store("verify")


def test_workers_keep_the_order_of_commands_on_an_account(office):
    for name, account, amount in [
        ("give", "ann", 50),
        ("other", "bob", 1),
        ("take", "ann", -80),
        ("too-much", "ann", -80),
    ]:
        office.propose(name, *adjust(account, amount))
    office.approve("give", "--queue")
    office.approve("other")
    assert "waits for give" in office.approve("take", status=1).out
    office.approve("too-much", "--queue")
    assert clients(office) == [90, 81, 100]
    assert office.together(*[("worker", "--until-idle")] * 3) == [0] * 3
    office("worker", "--until-idle")
    assert [row["state"] for row in office("corrections", "list").rows] == ["done", "done", "done", "failed"]
    assert clients(office) == [60, 81, 100]


def test_no_dating_counts_an_entry_twice_or_ahead_of_time(office):
    april = ("--at", "2026-04-01T00:00:00Z")
    office.correct("gone", "reverse", "--entry", "fee-ann")
    office.correct("moved", "move", "--entry", "fee-bob", "--account", "bob", "--to-account", "cy")
    assert "cannot come back before" in office.propose("x", "undo", "gone", *april, status=2)
    for name in ("gone", "moved"):
        office.correct(f"not-{name}", "undo", name, "--at", "original")
    assert clients(office) == clients(office, *april) == [90, 80, 100]
    assert "has not come" in office.propose("x", *adjust("ann", 1), "--at", "2200-01-01T00:00:00Z", status=2)
    assert "has not come" in office.propose(
        "x", "move", "--entry", "in-ann", "--to-time", "2200-01-01T00:00:00Z", status=2
    )


def test_a_move_is_not_overruled_by_a_replacement(office):
    office.correct("moved", "move", "--entry", "fee-ann", "--account", "ann", "--to-account", "cy")
    office.correct("gone", "reverse", "--entry", "fee-ann")
    office.correct("back", "undo", "gone")
    assert "make its row agree" in office.propose(
        "x", "replace-import", "--import", "2", "--file", "transfers.csv", status=2
    )


def test_an_import_cannot_stand_in_for_an_adjustment(office):
    office.correct("fix", *adjust("ann", 1))
    assert (
        "approved corrections"
        in office.load("transfers", f"{TRANSFERS}x,house:adjustments:USD,ann,1,USD,{NOON}\n", status=2).err
    )
