"""Corrections in bulk: their rate, pauses, kills and undos."""

import random
import time
from collections import Counter
from decimal import Decimal

import pytest
from conftest import TRANSFERS, wait_for
from fee_book import NOON, adjust, charge_fees, clients


@pytest.fixture
def office(book):
    return charge_fees(book)


def test_a_bulk_is_one_proposal_and_one_undo(office):
    assert "csv:3: entry" in office.propose(
        "x", "bulk", "--file", office.write("bad.csv", "entry\nfee-ann\nfee-ann\n"), status=2
    )
    file = office.write(
        "bulk.csv", "account,amount,entry\n,,fee-bob\n" + "".join(f"ann,{i}.01,\n" for i in range(30)) + "cy,-70,\n"
    )
    proposal = office.propose("many", "bulk", "--file", file)
    assert (proposal["entries"], proposal["totals"]) == (
        32,
        [{"currency": "USD", "credits": "455.30", "debits": "70.00"}],
    )
    assert [row["amount"] for row in proposal["largest"][:2]] == ["-70.00", "29.01"]
    office.approve("many")
    assert clients(office) == [Decimal("525.30"), 100, 30]
    office.correct("back", "undo", "many")
    assert clients(office) == [90, 80, 100]


def posted(book, name):
    return int(book.state_of(name)["batches"].partition("/")[0])


def test_a_bulk_keeps_to_its_rate_and_can_be_paused(office):
    office.propose(
        "slow",
        "bulk",
        "--file",
        office.write("bulk.csv", "account,amount\n" + "ann,1\nbob,1\ncy,1\n" * 10),
        "--rate",
        "10",
    )
    with office.as_user("abe").start("corrections", "approve", "slow") as process:
        wait_for(lambda: posted(office, "slow"))
        office("corrections", "pause", "slow")
        assert b"is paused" in process.communicate()[0]
    done = posted(office, "slow")
    office("worker", "--until-idle")
    assert sum(clients(office)) == 270 + 10 * done < 300
    started = time.monotonic()
    office("corrections", "resume", "slow")
    assert time.monotonic() - started >= 2 - done
    assert clients(office) == [100, 90, 110]


def test_a_bulk_and_its_undo_survive_being_killed(book):
    accounts, rows = 3000, 120_000
    book.load("accounts", "id,currency,timezone\n" + "".join(f"a{i},USD,UTC\n" for i in range(accounts)))
    book.add_users()
    book.write("bulk.csv", "account,amount\n" + "".join(f"a{i % accounts},1\n" for i in range(rows)))
    chance = random.Random(3)

    def kill_part_way(name):
        before = posted(book, name)
        with book.as_user("abe").start("corrections", "approve", name) as process:
            wait_for(lambda: posted(book, name) > before)
            time.sleep(chance.uniform(0, 0.03))
            process.kill()
        assert book.state_of(name)["state"] == "running"

    book.propose("half", "bulk", "--file", "bulk.csv", "--rate", "8000")
    for _ in range(4):
        kill_part_way("half")
    assert Counter(book.balances().values())[40] == 200 * posted(book, "half")
    assert book.propose("back", "undo", "half", "--rate", "8000")["entries"] == 8000 * posted(book, "half")
    assert "to be undone" in book("corrections", "resume", "half", status=2).err
    kill_part_way("back")
    book.load("accounts", "id,currency,timezone\nbank,USD,UTC\n")
    book.load("transfers", f"{TRANSFERS}paid,bank,a0,5,USD,{NOON}\n")
    book.approve("back")
    assert {name: amount for name, amount in book.balances().items() if amount} == {"a0": 5, "bank": -5}
    assert book.state_of("half")["state"] == "undone"

    book.propose("whole", "bulk", "--file", "bulk.csv", "--rate", "60000")
    kill_part_way("whole")
    book.approve("whole")
    assert Counter(book.balances().values())[40] == accounts - 1
    book("verify")


def start_slow_bulk(office, rows):
    office.propose("slow", "bulk", "--file", office.write("bulk.csv", "account,amount\n" + rows), "--rate", "1")
    with office.as_user("abe").start("corrections", "approve", "slow") as process:
        wait_for(lambda: posted(office, "slow"))
        process.kill()


def test_an_undo_goes_before_what_waits_for_its_bulk(office):
    start_slow_bulk(office, "ann,1\nbob,1\ncy,1\n")
    office.propose("early", "undo", "slow", "--at", NOON, status=2)
    assert office.state_of("slow")["state"] == "running"
    office.propose("fix", *adjust("ann", 5))
    assert "waits for slow" in office.approve("fix", status=1).out
    office.correct("back", "undo", "slow")
    office.approve("fix")
    assert clients(office) == [95, 80, 100]


def test_a_second_undo_takes_what_a_failed_one_left(office):
    rows = "account,amount\n" + "ann,0.01\n" * 16_384 + "bob,-0.01\n" * 33_000 + "bob,360\n"
    office.correct("many", "bulk", "--file", office.write("bulk.csv", rows))
    assert "same rows as many" in office.propose("twin", "bulk", "--file", "bulk.csv")["effects"][0]["effect"]
    office.propose("back", "undo", "many")
    office.approve("back", "--queue")
    office.load("transfers", f"{TRANSFERS}out,bob,bank,100,USD,{NOON}\n")
    office("worker", "--until-idle")
    assert (office.state_of("back")["state"], posted(office, "back")) == ("failed", 1)
    office.correct("rest", "undo", "many", "--allow-negative")
    assert (clients(office), office.state_of("many")["state"]) == ([90, -20, 100], "undone")
