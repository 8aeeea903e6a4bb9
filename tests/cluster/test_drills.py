"""PostgreSQL, Kafka and three workers. Each drill strikes twice: while topics are read, and while a job runs."""

import signal
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from conftest import Clearday, wait_for
from daily_files import TWO_SOURCES, add, apply, row
from kafka_book import KafkaBook, change, transfer
from swap_files import INSTRUMENTS, RATES

from tools.kafka import Broker
from tools.postgres import Server

DAYS = [str(datetime.now(UTC).date() - timedelta(days=back)) for back in (5, 4, 3)]
ZONES = ["UTC", "America/New_York", "Asia/Kolkata"]
CLIENTS, PAYMENTS, POSITIONS, RECORDS, ADJUSTMENTS = 300, 240_000, 9000, 3000, 150_000
LEASE_S = 2


class Site:
    def __init__(self, stack, folder, broker):
        self.stack, self.broker = stack, broker
        self.primary = stack.enter_context(closing(Server()))
        self.standby = stack.enter_context(closing(Server(self.primary)))
        with self.primary.connect() as connection:
            connection.run("ALTER SYSTEM SET synchronous_standby_names = '*'")
            connection.run("SELECT pg_reload_conf()")
        self.book = book = Clearday(folder)
        book.move_to(self.primary)
        hosts = f"host={self.primary.folder},{self.standby.folder}&target_session_attrs=read-write"
        book.env["CLEARDAY_DB"] = book.env["CLEARDAY_DB"].replace(f"host={self.primary.folder}", hosts)
        book("init", "--start", DAYS[0])
        self.kafka, self.workers = KafkaBook(book, broker), {}
        self.set_up()

    def set_up(self):
        book, kafka = self.book, self.kafka
        book("settings", "set", "swap_shard_size", 1000)
        book("settings", "set", "job_backoff", "100ms")
        book.load(
            "accounts",
            "id,currency,timezone\nbank,USD,UTC\n" + "".join(f"c{n},USD,{ZONES[n % 3]}\n" for n in range(CLIENTS)),
        )
        book.load("instruments", INSTRUMENTS + "EURUSD,points,EUR,USD,100000,0.00001,360,none\n")
        book.load("rates", RATES + "".join(f"{day},EURUSD,-7,2,1.08\n" for day in DAYS))
        apply(book, TWO_SOURCES)
        add(book, "provider", DAYS[0], "".join(row(n, day=DAYS[0]) for n in range(RECORDS)))

        payments = [
            (
                f"c{n % CLIENTS}",
                transfer(f"t{n}", "1.25", f"{DAYS[n % 2]}T{n % 17 + 6:02}:00:00Z", to=f"c{n % CLIENTS}"),
            )
            for n in range(PAYMENTS)
        ]
        self.windows = kafka.topic("windows", "--time", "time", "--size", "1h", "--sum", "amount", partitions=6)
        kafka.send(self.windows, *payments)
        kafka.send(kafka.topic("transfers", partitions=6), *payments, b"bad")
        terms = {"symbol": "EURUSD", "side": "long", "open_price": "1.08", "lots": 1}
        events = [
            (
                f"p{n}",
                {"position": f"p{n}", "event": event, "time": f"{day}T12:00:00Z", "account": f"c{n % CLIENTS}"} | terms,
            )
            for event, day in (("open", DAYS[0]), ("close", DAYS[2]))
            for n in range(POSITIONS)
        ]
        kafka.send(kafka.topic("position-events"), *events)
        record = {"currency": "USD", "status": "success", "time": f"{DAYS[0]}T12:00:00Z"}
        changes = [
            change(op, n, record | {"txn_id": f"T{n}", "amount": amount})
            for op, amount, step in (("c", "10.00", 1), ("u", "11.00", 100))
            for n in range(0, RECORDS, step)
        ]
        kafka.send(kafka.topic("records", "--source", "platform"), *changes)
        book.add_users()
        adjustments = "account,amount\n" + "".join(f"c{n % CLIENTS},0.01\n" for n in range(ADJUSTMENTS))
        book.propose("bulk", "bulk", "--file", book.write("bulk.csv", adjustments))

    def start_worker(self):
        name = f"w{len(self.workers)}"
        self.workers[name] = self.stack.enter_context(self.kafka.worker("--name", name, "--lease", f"{LEASE_S}s"))

    def value(self, query):
        rows, _ = self.book.sql(query)
        return rows[0][0] if rows else None

    def job_holder(self):
        return self.value(
            "SELECT worker FROM job_events JOIN jobs j ON j.number = job WHERE j.kind = 'correction' "
            "AND j.state = 'running' ORDER BY job_events.number DESC LIMIT 1"
        )

    def is_idle(self):
        return self.value("SELECT count(*) FROM jobs WHERE state <> 'done'") == 0

    def run(self, strike):
        book = self.book
        for _ in range(3):
            self.start_worker()
        wait_for(lambda: self.kafka.count("entries") > 0)
        assert self.kafka.count("entries") < PAYMENTS
        strike(self, self.workers["w0"])
        wait_for(lambda: self.value("SELECT count(*) FROM statements") >= 3 * (CLIENTS + 1) and self.is_idle())

        book.approve("bulk", "--queue")
        wait_for(self.job_holder)
        strike(self, self.workers[self.job_holder()])
        wait_for(self.is_idle)
        wait_for(lambda: {topic["lag"] for topic in book("topics", "list").rows if topic["complete_through"]} == {"0"})
        wait_for(lambda: self.kafka.events("correction.done"))
        book("reconcile", "--day", DAYS[0], status=1)
        book("verify")
        return {
            "balances": book.balances(),
            "statements": [book.statements(day) for day in DAYS],
            "charges": [book("swap", "charges", "--day", day).rows for day in DAYS],
            "breaks": sorted((one["kind"], one["key"]) for one in book("breaks", "list").rows),
            "windows": book("topics", "windows", self.windows).rows,
            "dead letters": [letter["value"] for letter in self.kafka.letters()],
            "statements told of": {
                (data["account"], data["period"], data["closing"])
                for event in self.kafka.events("statement.issued")
                if (data := event["data"])["period"] in DAYS
            },
        }


def kill_a_worker(site, worker):
    worker.kill()
    site.start_worker()


def freeze_a_worker(site, worker):
    worker.send_signal(signal.SIGSTOP)
    time.sleep(3 * LEASE_S)
    worker.send_signal(signal.SIGCONT)


def restart_the_broker(site, _):
    site.broker.stop()
    site.broker.start()


def restart_postgres(site, _):
    site.primary.stop()
    site.primary.start()


def promote_the_standby(site, _):
    """The old primary then comes back as the new one's standby, at its own address."""
    old, new = site.primary, site.standby
    assert site.value("SELECT sync_state FROM pg_stat_replication") == "sync"
    old.stop()
    with new.connect() as connection:
        connection.run("ALTER SYSTEM SET synchronous_standby_names = '*'")
        connection.run("SELECT pg_reload_conf()")
        connection.run("SELECT pg_promote()")
    old.follow(new)
    site.primary, site.standby, site.book.server = new, old, new


@pytest.fixture(scope="module")
def broker():
    with closing(Broker()) as running:
        yield running


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, broker):
    with ExitStack() as stack:
        return Site(stack, tmp_path_factory.mktemp("undisturbed"), broker).run(lambda *_: None)


def test_an_undisturbed_run_is_right(undisturbed):
    each = (PAYMENTS * Decimal("1.25") + ADJUSTMENTS * Decimal("0.01") - POSITIONS * 2 * 7) / CLIENTS
    assert {undisturbed["balances"][f"c{n}"] for n in range(CLIENTS)} == {each}
    assert undisturbed["breaks"] == sorted(("amount_mismatch", f"T{n}") for n in range(0, RECORDS, 100))
    assert sum(int(window["count"]) for window in undisturbed["windows"]) == PAYMENTS
    assert undisturbed["dead letters"] == ["bad"]


@pytest.mark.parametrize(
    "strike", [kill_a_worker, freeze_a_worker, restart_the_broker, restart_postgres, promote_the_standby]
)
def test_a_drill_leaves_the_same_book(tmp_path, broker, undisturbed, strike):
    with ExitStack() as stack:
        assert Site(stack, tmp_path, broker).run(strike) == undisturbed
