"""Postings from many connections at once share commits, and must come out as if they had come one by one."""

import http.client
import itertools
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from conftest import wait_for
from serving import serving


def transfer(name, amount="1.00", source="bank", to="ann", **more):
    return {"id": name, "from": source, "to": to, "amount": amount, "currency": "USD"} | more


@pytest.fixture
def api(ledger):
    ledger.add_users()
    with serving(ledger, "--no-worker") as running:
        yield running


def at_once(send, requests):
    with ThreadPoolExecutor(24) as pool:
        return list(pool.map(send, requests))


def test_an_id_is_posted_once_whichever_way_it_comes(api):
    assert api("POST", "/v1/transfers", transfer("a"), status=201).json == {"id": "a", "added": 1, "unchanged": 0}
    assert api("POST", "/v1/transfers", transfer("a"))["unchanged"] == 1
    assert api("POST", "/v1/transfers", transfer("t1", "10"))["unchanged"] == 1
    assert "amount" in api("POST", "/v1/transfers", transfer("a", "2"), status=409)["detail"]
    assert api.post("/v1/transfer-batches", items=[transfer("a"), transfer("b")], status=201).json == {
        "added": 1,
        "unchanged": 1,
    }
    keyed = {name: value for name, value in transfer("").items() if name != "id"}
    api("POST", "/v1/transfers", keyed, status=400)
    assert {api("POST", "/v1/transfers", keyed, key="k", status=201)["id"] for _ in range(2)} == {"olga/k"}
    api("POST", "/v1/transfers", transfer("other"), key="k", status=409)
    assert api.book.balances()["ann"] == 13
    assert api.get("/v1/entries/olga%2Fk")["user"] == "olga"


def test_a_batch_with_a_bad_item_posts_nothing_and_names_it(api):
    for bad, status in [
        (transfer("x", to="nobody"), 422),
        (transfer("x", "0.001"), 422),
        (transfer("x", to="yen"), 422),
        (transfer("x", time="2026-03-08 12:00"), 422),
        (transfer("x", description="a\0b"), 422),
        (transfer("t1", "3"), 409),
        (transfer("good"), 400),
        (transfer("x", "1,000"), 400),
        (transfer("x", 1.5), 400),
        (transfer("x", memo="?"), 400),
    ]:
        refusal = api.post("/v1/transfer-batches", items=[transfer("good"), bad], status=status)
        assert [one["line"] for one in refusal["rows"]] == [2], refusal
    legs = [{"account": "ann", "amount": "1"}, {"account": "bank", "amount": "-2"}]
    assert api.post("/v1/entries", id="x", legs=legs, status=422)["code"] == "bad_rows"
    api.post("/v1/transfer-batches", items=[transfer(f"n{n}") for n in range(10_001)], status=413)
    assert api.book.balances()["ann"] == 10
    api("POST", "/v1/transfers", transfer("point", "1.000"), status=201)
    assert api.book.balances()["ann"] == 11


def test_a_floor_holds_for_each_request_of_a_group(api):
    api.book.load("accounts", "id,currency,timezone,floor\nwallet,USD,UTC,0\n")
    api("POST", "/v1/transfers", transfer("fill", "30", to="wallet"), status=201)
    answers = at_once(
        lambda n: api("POST", "/v1/transfers", transfer(f"s{n}", source="wallet"), status=None), range(100)
    )
    assert Counter(answer.json.get("code") for answer in answers) == {None: 30, "below_floor": 70}
    assert api.book.balances()["wallet"] == 0


def test_repeats_conflicts_and_overflows_among_many_hurt_nobody_else(api):
    seed = 9
    choose = random.Random(seed)
    api.book.load("accounts", "id,currency,timezone\nfull,USD,UTC\nvoid,USD,UTC\n")
    api("POST", "/v1/transfers", transfer("most", "92233720368547758.07", "void", "full"), status=201)
    requests = [
        (
            choose.choice(["olga", "abe"]),
            transfer(f"over{n}", to="full")
            if n % 25 == 0
            else transfer(f"r{choose.randrange(120)}", choose.choice("12")),
        )
        for n in range(400)
    ]
    answers = at_once(lambda request: api("POST", "/v1/transfers", request[1], user=request[0], status=None), requests)
    winners = [request for request, answer in zip(requests, answers, strict=True) if answer.status == 201]
    amounts = {sent["id"]: sent["amount"] for _, sent in winners}
    assert len(amounts) == len(winners), seed
    for (_, sent), answer in zip(requests, answers, strict=True):
        expected = {422} if sent["to"] == "full" else {200, 201} if amounts[sent["id"]] == sent["amount"] else {409}
        assert answer.status in expected, (seed, answer)
    assert api.book.balances()["ann"] == 10 + sum(map(Decimal, amounts.values()))
    for user, sent in winners[::5]:
        assert api.get(f"/v1/entries/{sent['id']}")["user"] == user
    api.book("verify")


def test_a_killed_server_loses_nothing_that_it_acknowledged(api):
    acknowledged = []

    def send(client):
        for n in itertools.count():
            names = [f"c{client}-{n}-{item}" for item in range(3)]
            try:
                api.post("/v1/transfer-batches", items=[transfer(name) for name in names], status=201)
            except OSError, http.client.HTTPException:
                return
            acknowledged.extend(names)

    with ThreadPoolExecutor(8) as pool:
        clients = pool.map(send, range(8))
        wait_for(lambda: len(acknowledged) > 600)
        api.process.kill()
        list(clients)
    stored = {name for (name,) in api.book.sql("SELECT id FROM entries WHERE id LIKE 'c%'")[0]}
    assert stored >= set(acknowledged)
    assert set(Counter(name.rpartition("-")[0] for name in stored).values()) == {3}
    api.book("verify")


def test_a_late_posting_revises_its_statement(api):
    api.book("statements", "run", "--day", "2026-03-08")
    api("POST", "/v1/transfers", transfer("late", time="2026-03-08T13:00:00Z"), status=201)
    api.post("/v1/statements/runs", day="2026-03-08")
    statement = api.book.statements("2026-03-08")["ann"]
    assert (statement["closing"], statement["revision"]) == ("11.00", "2")
