"""Topics in, jobs and events out, on a real broker."""

import json
import random
import re
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from confluent_kafka import Producer, TopicPartition
from conftest import ACCOUNTS, wait_for
from daily_files import D1, D2, LATER, TWO_SOURCES, add, apply, breaks, counts, row, run, sql
from kafka_book import KafkaBook, change, connect_decimal, decimal_type, transfer
from serving import serving
from swap_files import INSTRUMENTS, RATES, WEDNESDAY, charges

from tools.kafka import Broker

DAY = "2026-03-08"
# Ann's day is the last to end, at 04:00 UTC, and the grace is 15 minutes.
BEFORE_GRACE, AFTER_GRACE = "2026-03-09T04:14:59Z", "2026-03-09T04:15:00Z"


@pytest.fixture(scope="module")
def broker():
    with closing(Broker()) as running:
        yield running


@pytest.fixture
def kafka(book, broker):
    book.load("accounts", ACCOUNTS)
    return KafkaBook(book, broker)


@pytest.fixture
def started(store, broker):
    store("init", "--sandbox", "--start", DAY, "--now", f"{DAY}T00:00:00Z")
    store.load("accounts", ACCOUNTS)
    return KafkaBook(store, broker)


def test_transfers_come_as_json_or_as_change_events(kafka):
    topic = kafka.topic("transfers", "--column", "from=payer", "--zone", "Asia/Kolkata")

    def paid(*args, **fields):
        return {"payer" if name == "from" else name: value for name, value in transfer(*args, **fields).items()}

    micros = int(datetime(2026, 3, 8, 10, 0, tzinfo=UTC).timestamp()) * 10**6 + 7
    wall_time = {"type": "int64", "name": "io.debezium.time.MicroTimestamp"}
    any_scale = {"type": "struct", "name": "io.debezium.data.VariableScaleDecimal"}
    kafka.send(
        topic,
        paid("text", "0.01"),
        json.dumps(paid("number", "X")).replace('"X"', "90071992547409.93").encode(),
        {name.upper(): value for name, value in paid("shouted", "0.10").items()},
        change("c", 1, paid("bare", "1.00")),
        change("r", 2, paid("typed", connect_decimal("128.00"), micros), amount=decimal_type(2), time=wall_time),
        change("c", 3, paid("numeric", 1000), amount=decimal_type(2)),
        change("c", 4, paid("scaled", {"scale": 1, "value": connect_decimal("20000.0")}), amount=any_scale),
        paid("unwrapped", "300000", __op="c", __deleted="false"),
        paid("text", "0.01"),
    )
    kafka.drain()
    kafka.drain()
    assert kafka.letters() == []
    assert kafka.book.balances()["ann"] == Decimal("90071992547409.93") + Decimal("321129.11")
    assert kafka.book("ledger", "show", "typed", "--json").json["time"] == "2026-03-08T04:30:00.000007Z"
    assert kafka.count("entries") == 8
    kafka.book("verify")


def test_a_bad_message_is_a_dead_letter_and_its_partition_moves_on(kafka):
    book, topic = kafka.book, kafka.topic("transfers", partitions=1)
    book.load("accounts", "id,currency,timezone,floor\nthin,USD,UTC,0\n")
    key, deletion = change("d", 9, transfer("first"))
    bad = [
        (b"{not json", "not one whole JSON object"),
        (b"\xff\x00", "not UTF-8"),
        ({}, 'id "" is empty'),
        (transfer("a", "1.001"), 'amount "1.001"'),
        (transfer("b", "1,000"), 'amount "1,000"'),
        (transfer("c", time="2026-03-08 12:00"), "zone"),
        (transfer("d", to="nobody"), 'to "nobody"'),
        (transfer("first", "2.00"), 'amount "2.00" differs'),
        (transfer("e") | {"from": "thin"}, "floor"),
        (transfer("f", "92233720368547758.07"), "would pass"),
        (transfer("g") | {"Amount": "2.00"}, "given twice"),
        (change("u", 9, transfer("first", "5.00")), "an update, and transfers never change"),
        ((key, deletion), "a deletion"),
        (change("c", 8, transfer("h", 0.1), amount={"type": "double"}), "decimal.handling.mode"),
    ]
    messages = [message for message, _ in bad]
    kafka.send(topic, transfer("first"), *messages[:-1], (key, None), messages[-1], transfer("last"))
    kafka.drain()
    assert book.balances()["ann"] == 2
    letters = kafka.letters()
    for letter, (_, reason) in zip(letters, bad, strict=True):
        assert reason in letter["reason"]
    published = kafka.published("dead-letters")
    assert [dict(message.headers())["clearday.reason"].decode() for message in published] == [
        letter["reason"] for letter in letters
    ]
    assert (published[1].value(), dict(published[1].headers())["clearday.offset"]) == (b"\xff\x00", b"2")

    assert "14 dead letters" in book("close", "--day", DAY, status=1).out
    assert "message.dead" in book("status", "--day", DAY, status=None).out
    assert "still cannot be taken" in book("dead-letters", "retry", 7, status=2).err
    book.load("accounts", "id,currency,timezone\nnobody,USD,UTC\n")
    book("dead-letters", "retry", 7)
    assert book("dead-letters", "retry", 7, "--json").json["already_taken"]
    assert book.balances()["nobody"] == 1
    book("dead-letters", "resolve", *range(1, 14), "--reason", "Sent again")
    assert "1 dead letter;" in book("close", "--day", DAY, status=1).out
    book("dead-letters", "resolve", 14, "--reason", "Sent again")
    book("close", "--day", DAY)
    assert Counter(letter["state"] for letter in kafka.letters("--all")) == {"resolved": 13, "taken": 1}
    book("verify")


def test_statements_wait_for_the_end_offsets_and_not_for_an_idle_partition(started):
    book, topic = started.book, started.topic("transfers")
    started.send(topic, ("ann", transfer("t1", "10.00")))
    started.drain("--now", BEFORE_GRACE)
    started.send(topic, ("ann", transfer("t2", "5.00")))
    # Time alone does not complete the day.
    book("worker", "--until-idle", "--now", "2026-03-09T09:00:00Z")
    assert f"topic {topic}" in book("close", "--day", DAY, status=1).out
    assert {wait["what"] for wait in book("status", "--day", DAY, "--json", status=None).json["waiting_for"]} == {
        "topic",
        "statements",
    }
    assert set(book.statements(DAY)) == {"bank", "yen"}

    started.drain("--now", AFTER_GRACE)
    assert [book.statements(DAY)["ann"][name] for name in ("credits", "revision")] == ["15.00", "1"]
    assert book("topics", "list").rows[0]["complete_through"] == "2026-03-09T04:00:00Z"
    book("close", "--day", DAY)
    issued = [event["data"] for event in started.events("statement.issued")]
    assert sorted((one["account"], one["revision"], one["closing"]) for one in issued) == [
        ("ann", "1", "15.00"),
        ("bank", "1", "-10.00"),
        ("bank", "2", "-15.00"),
        ("yen", "1", "0"),
    ]


def test_only_committed_transactions_count_and_an_open_one_is_waited_for(started):
    book, topic = started.book, started.topic("transfers", partitions=1)
    producer = Producer({"bootstrap.servers": started.broker.address, "transactional.id": topic, "log_level": 0})
    producer.init_transactions()
    for name, amount in (("aborted", "100.00"), ("open", "7.00")):
        producer.begin_transaction()
        producer.produce(topic, json.dumps(transfer(name, amount)))
        producer.flush()
        if name == "aborted":
            producer.abort_transaction()
    with started.worker("--now", AFTER_GRACE):
        wait_for(lambda: started.count("topic_marks") == 1)
        assert book("topics", "list").rows[0]["complete_through"] == ""
        producer.commit_transaction()
        wait_for(lambda: "ann" in book.statements(DAY))
    assert [book.statements(DAY)["ann"][name] for name in ("credits", "revision")] == ["7.00", "1"]


def test_swap_waits_for_position_events(store, broker):
    store("init", "--sandbox", "--start", WEDNESDAY)
    store.load("accounts", ACCOUNTS)
    store.load("instruments", INSTRUMENTS + "EURUSD,points,EUR,USD,100000,0.00001,360,wednesday\n")
    store.load("rates", RATES + f"{WEDNESDAY},EURUSD,-7,2,1.08\n")
    kafka = KafkaBook(store, broker)
    topic = kafka.topic("position-events")

    def event(position, what, at, **fields):
        return position, {"position": position, "event": what, "time": f"{WEDNESDAY}T{at}Z"} | fields

    terms = {"account": "ann", "symbol": "EURUSD", "side": "long", "open_price": "1.08", "lots": 2}
    kafka.send(topic, event("p1", "open", "10:00:00", **terms), event("p2", "open", "10:00:00", **terms))
    kafka.drain("--now", f"{WEDNESDAY}T20:00:00Z")
    kafka.send(
        topic,
        event("p1", "partial_close", "20:59:59", lots="0.5", id="c1"),
        *[event("p2", "partial_close", "11:00:00", lots=1)] * 2,
        event("p2", "close", "21:00:00"),
        event("p3", "close", "12:00:00"),
        event("p4", "open", "10:00:00", **terms | {"symbol": "NONE"}),
    )
    store("worker", "--until-idle", "--now", f"{WEDNESDAY}T23:00:00Z")
    assert charges(store) == {}
    kafka.drain("--now", f"{WEDNESDAY}T23:01:00Z")
    # Seven points are $7 a lot, for three days.
    assert charges(store) == {"p1": (3, Decimal("-31.50")), "p2": (3, -21)}
    assert sorted(letter["key"] for letter in kafka.letters()) == ["p3", "p4"]
    store("verify")


def record(key, amount="10.00", status="success", day=D1):
    fields = {"txn_id": f"T{key}", "order_id": f"O{key}", "amount": amount, "currency": "USD", "status": status}
    return fields | {"time": f"{day}T12:00:00Z"}


def test_records_are_reconciled_with_their_updates_and_deletions(started):
    book = started.book
    apply(book, TWO_SOURCES)
    topic = started.topic("records", "--source", "platform", "--now", f"{DAY}T00:00:00Z")
    add(book, "provider", D1, row(1) + row(2) + row(3) + row(4, "-3.00"))
    refund = record(4, connect_decimal("-3.00"))
    started.send(
        topic,
        *[change("c", key, record(key, status="pending")) for key in (1, 2, 5)],
        change("u", 1, record(1)),
        change("c", 4, refund, amount=decimal_type(2)),
        record(3),
        record(3),
        record(6, "ten"),
        record(7, day="2026-03-07"),
    )
    started.drain()
    assert counts(run(book)) == {"matched": 3, "status_mismatch": 1, "only_platform": 1, "duplicate": 1}
    assert sorted(letter["reason"][:12] for letter in started.letters()) == ['amount "ten"', "its time is "]

    key, deletion = change("d", 5, record(5))
    again = change("c", 4, record(4, "-3.00"))
    started.send(topic, change("u", 2, record(2)), (key, deletion), (key, None), again, record(8, day=D2))
    started.drain()
    assert counts(run(book)) == {"matched": 4, "duplicate": 1}
    assert [one["key"] for one in breaks(book, "--day", D1)] == ["T3"]
    assert sql(book, "SELECT txn_id, day FROM records WHERE source = 'platform' ORDER BY 1") == [
        *[(f"T{key}", D1) for key in (1, 2, 3, 3, 4)],
        ("T8", D2),
    ]
    # A day with no message is not a missing file.
    assert book("files", "due", "--day", "2026-03-12", status=1).rows[0]["state"] == "arrived"
    started.drain()
    opened = {(event["data"]["key"], event["data"]["difference"]) for event in started.events("break.opened")}
    assert opened >= {("T2", "10.00"), ("T3", "-10.00")}
    book("verify")


def test_a_record_is_read_by_itself_and_its_day_waits_for_the_topic(started):
    book = started.book
    apply(book, '[sources.platform]\ndecimal_mark = ","\ncolumns.fee = "commission"\n[sources.provider]\n')
    topic = started.topic("records", "--source", "platform", "--now", f"{DAY}T00:00:00Z")
    add(book, "provider", D1, row(1, "-10.00") + row(2, "1.250") + row(3))
    started.send(
        topic,
        record(1) | {"commission": None, "type": "refund"},
        change(
            "c", 2, record(2, connect_decimal("1.250")) | {"commission": "0", "kind": "payment"}, amount=decimal_type(3)
        ),
        record(4),
        record(5, "0.0012345678901234567") | {"commission": "0"},
        change("d", 6, record(6)),
        ("never seen", None),
    )
    started.drain("--now", f"{D1}T13:00:00Z")
    assert counts(run(book)) == {"matched": 2, "missing_file": 1}
    assert book("files", "due", "--day", D1, "--now", f"{D2}T01:00:00Z").rows[0]["state"] == "awaited"
    reasons = " ".join(letter["reason"] for letter in started.letters())
    assert all(reason in reasons for reason in ('no column "commission"', "18 decimals", "a tombstone"))
    assert len(started.letters()) == 3
    started.drain("--now", LATER)
    assert counts(run(book)) == {"matched": 2, "only_counterparty": 1}


def test_what_is_sent_again_keeps_its_place(kafka):
    book, topic = kafka.book, kafka.topic("transfers", partitions=1)
    book.load("accounts", "id,currency,timezone,floor\nthin,USD,UTC,0\n")
    early, other = (transfer(name) | {"from": "thin"} for name in ("early", "other"))
    kafka.send(topic, early, transfer("credit", to="thin"), early, early, ("other", other), ("other", None))
    kafka.drain()
    assert [letter["offset"] for letter in kafka.letters()] == ["0", "4", "5"]
    assert book.balances()["ann"] == 1


def test_windows_take_late_events(kafka):
    topic = kafka.topic("windows", "--time", "ms", "--unit", "ms", "--size", "5s", "--key", "shop", "--sum", "amount")
    chance, expected = random.Random(3), defaultdict(list)
    for _ in range(2):
        events = [
            {
                "ms": chance.randrange(-20_000, 20_000),
                "shop": chance.choice("ab"),
                "amount": f"{chance.randrange(999)}.05",
            }
            for _ in range(500)
        ]
        for event in events:
            expected[event["ms"] // 5000 * 5, event["shop"]].append(Decimal(event["amount"]))
        kafka.send(topic, *events, {"ms": "soon", "amount": "1"})
        kafka.drain()
    found = kafka.book("topics", "windows", topic).rows
    assert [
        (
            datetime.fromisoformat(one["start"]).timestamp(),
            one["key"],
            *(Decimal(one[name]) for name in ("count", "sum", "min", "max")),
        )
        for one in found
    ] == [
        (*window, len(amounts), sum(amounts), min(amounts), max(amounts))
        for window, amounts in sorted(expected.items())
    ]
    assert {one["complete"] for one in found} == {"yes"}
    assert len(kafka.book("topics", "windows", topic, "--from", "1970-01-01T00:00:15Z").rows) == 2
    assert len(kafka.letters()) == 2
    refusal = kafka.book("topics", "add", topic, "--into", "windows", "--time", "ms", "--size", "1s", status=2)
    assert "cannot change" in refusal.err


def test_crashes_and_rebalances_lose_and_double_nothing(kafka):
    """Window events have no ids, so only the offsets can keep them from counting twice."""
    events = kafka.topic(
        "windows", "--time", "time", "--period", "day", "--zone", "UTC", "--sum", "amount", partitions=6
    )
    transfers = kafka.topic("transfers", partitions=6)
    chance = random.Random(5)
    with ExitStack() as stack:
        workers = [stack.enter_context(kafka.worker()) for _ in range(2)]
        for first in range(0, 30_000, 5000):
            messages = [(str(number), transfer(f"t{number}", "0.01")) for number in range(first, first + 5000)]
            for topic in (events, transfers):
                kafka.broker.send(topic, messages)
            time.sleep(chance.random() / 2)
            workers.pop(chance.randrange(2)).kill()
            workers.append(stack.enter_context(kafka.worker()))
        # These two read every partition, beside the group.
        assert kafka.book.together(*[("worker", "--until-idle", *kafka.options)] * 2) == [0, 0]
    assert kafka.book.balances()["ann"] == 300
    assert [(one["count"], one["sum"]) for one in kafka.book("topics", "windows", events).rows] == [("30000", "300.00")]
    assert kafka.letters() == []
    kafka.book("verify")


def test_jobs_go_through_the_group_by_their_keys(started):
    book = started.book
    book.load("instruments", INSTRUMENTS + "EURUSD,points,EUR,USD,100000,0.00001,360,none\n")
    book.load("rates", RATES + f"{DAY},EURUSD,-7,2,1.08\n")
    book.load("accounts", "id,currency,timezone\n" + "".join(f"c{n},USD,UTC\n" for n in range(8)))
    book("settings", "set", "swap_shard_size", 1000)
    positions = "".join(f"p{n},c{n % 8},EURUSD,long,1,1.08,{DAY}T10:00:00Z,\n" for n in range(10_000))
    book.load("positions", "id,account,symbol,side,lots,open_price,opened,closed\n" + positions)
    book.add_users()
    book.propose("fix", "adjust", "--account", "ann", "--amount", "4.00", "--now", AFTER_GRACE)
    book.approve("fix", "--queue", "--now", AFTER_GRACE)
    # The clock stands still, so no job is ever overdue: only its message can start it.
    with started.worker("--now", AFTER_GRACE), started.worker("--now", AFTER_GRACE):
        wait_for(
            lambda: len(book.statements(DAY)) >= 11 and {job["state"] for job in book("jobs", "list").rows} == {"done"}
        )
        wait_for(lambda: started.events("correction.done"))
    keys = defaultdict(set)
    for message in started.published("jobs"):
        keys[json.loads(message.value())["kind"]].add(message.key().decode())
    assert keys["correction"] == {"ann"}
    assert keys["swap_shard"] == {f"swap_shard 1 {shard}" for shard in range(started.count("swap_shards"))}
    assert len(keys["swap_shard"]) > 1
    assert "statements 2026-03-09T04:00:00Z" in keys["statements"]
    assert charges(book, DAY) == {f"p{n}": (1, -7) for n in range(10_000)}
    assert book.balances()["ann"] == 4
    assert {event["data"]["correction"] for event in started.events("correction.done")} == {"fix"}


def test_messages_that_were_deleted_unread_are_not_passed_over_in_silence(kafka):
    topic, admin = kafka.topic("transfers", partitions=1), kafka.broker.admin()
    kafka.send(topic, transfer("t0"))
    kafka.drain()
    kafka.send(topic, *[transfer(f"t{number}") for number in (1, 2, 3)])
    [deleted] = admin.delete_records([TopicPartition(topic, 0, 3)]).values()
    deleted.result()
    kafka.drain()
    assert kafka.book.balances()["ann"] == 2

    admin.delete_topics([topic])[topic].result()
    wait_for(lambda: topic not in admin.list_topics().topics)
    assert f"no topic {topic}" in kafka.drain(status=2).err
    kafka.broker.make_topic(topic, 1)
    kafka.send(topic, *[transfer(f"new{number}") for number in range(6)])
    kafka.drain()
    assert kafka.book.balances()["ann"] == 8
    lost, remade = (letter["reason"] for letter in kafka.letters())
    assert "offsets 1 to 2 were deleted" in lost
    assert "made again" in remade
    kafka.book("topics", "remove", topic)
    assert kafka.book("topics", "list").rows == []


def test_the_api_has_topics_and_dead_letters(kafka):
    book, topic, events = kafka.book, kafka.topic("transfers", partitions=1), f"{kafka.prefix}-events"
    kafka.broker.make_topic(events, 1)
    kafka.send(topic, transfer("t1", to="later"), b"bad")
    kafka.send(events, transfer("t1"))
    book.add_users()
    with serving(book, "--no-worker") as api:
        options = {"topic": events, "into": "windows", "time": "time", "size": "1h", "key": ["to"], "sum": "amount"}
        api("POST", "/v1/topics", options, status=403)
        api("POST", "/v1/topics", options, user="root")
        kafka.drain()
        assert [(one["key"], one["sum"]) for one in api.items(f"/v1/topics/{events}/windows")] == [("ann", "1.00")]
        assert [one["offset"] for one in api.items("/v1/dead-letters", limit=1)] == [0, 1]
        metrics = api.get("/metrics").body.decode()
        assert "clearday_dead_letters 2\n" in metrics
        assert f'clearday_topic_lag{{topic="{topic}"}} 0\n' in metrics
        book.load("accounts", "id,currency,timezone\nlater,USD,UTC\n")
        api.post("/v1/dead-letters/1/retry")
        assert api.post("/v1/dead-letters/resolve", letter=[2], reason="Not ours")["resolved"] == 1
        api.post(f"/v1/topics/{events}/remove", user="root")
        assert [one["topic"] for one in api.items("/v1/topics")] == [topic]
    assert (kafka.letters(), book.balances()["later"]) == ([], 1)


def test_tls_and_sasl_settings_pass_through(clearday, broker):
    clearday("init")
    clearday.load("accounts", ACCOUNTS)
    kafka = KafkaBook(clearday, broker)
    kafka.send(kafka.topic("transfers"), transfer("t1"))
    kafka.connect(broker.secure_settings | {"sasl.password": "not-the-password"})
    refusal = kafka.drain(status=3).err
    assert re.search("authentication", refusal, re.IGNORECASE)
    assert "not-the-password" not in refusal
    kafka.connect(broker.secure_settings | {"sasl.pasword": "x"})
    assert "sasl.pasword" in kafka.drain(status=2).err
    kafka.connect({"security.protocol": "SSL"})
    assert "names no broker" in kafka.drain(status=2).err
    kafka.connect(broker.secure_settings)
    kafka.drain()
    assert clearday.balances()["ann"] == 1
