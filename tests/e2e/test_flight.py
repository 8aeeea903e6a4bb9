"""Flight SQL, through Apache's own drivers."""

import os
import shutil
import subprocess
from decimal import Decimal
from pathlib import Path

import pytest
from adbc_driver_flightsql import DatabaseOptions, dbapi
from conftest import ROOT
from serving import demo_book, serving
from tls import certificate

VIEWS = ["breaks", "entries", "files", "items", "matches", "records", "statements", "swap_lines"]
TOTALS = (
    "SELECT currency, sum(amount) AS total, count(*) AS n FROM records WHERE source = 'provider' GROUP BY 1 ORDER BY 1"
)
JDBC_DRIVER = "org.apache.arrow:flight-sql-jdbc-driver:19.0.0"


def totals_in_the_file(book):
    totals = {}
    header, *lines = (book.folder / "files/provider.csv").read_text().splitlines()
    for line in lines:
        row = dict(zip(header.split(","), line.split(","), strict=True))
        total, count = totals.get(row["currency"], (0, 0))
        totals[row["currency"]] = total + Decimal(row["amount"]), count + 1
    return [(currency, *total) for currency, total in sorted(totals.items())]


def connect(api, user="olga", **options):
    header = {DatabaseOptions.AUTHORIZATION_HEADER.value: f"Bearer {api.book.tokens.get(user, user)}"}
    return dbapi.connect(api.listening["flight"], db_kwargs=header | options, autocommit=True)


def fetch(api, query, **options):
    with connect(api, **options) as connection, connection.cursor() as cursor:
        cursor.execute(query)
        return [tuple(row.values()) for row in cursor.fetch_arrow_table().to_pylist()]


def test_adbc_lists_the_tables_and_reads_exact_amounts(store):
    with serving(store, *demo_book(store), flight=True) as api:
        assert fetch(api, TOTALS) == totals_in_the_file(store)
        assert fetch(api, "FROM range(300000)") == [(n,) for n in range(300_000)]
        with connect(api) as connection:
            assert connection.adbc_get_info()["vendor_name"] == "Clearday"
            [catalog] = connection.adbc_get_objects().read_all().to_pylist()
            tables = {table["table_name"]: table for table in catalog["catalog_db_schemas"][0]["db_schema_tables"]}
            assert sorted(tables) == VIEWS
            names = store("sql", "FROM entries LIMIT 0").out.strip().split(",")
            assert [column["column_name"] for column in tables["entries"]["table_columns"]] == names
            assert connection.adbc_get_table_schema("entries").names == names


def test_it_has_the_tokens_and_limits_of_the_api(store):
    now = demo_book(store)
    pem, key = certificate(store.folder)
    store.tokens["mia"] = store.as_user("root")(
        "users", "add", "mia", "--role", "merchant", "--account", "hudson-jazz", "--json"
    ).json["token"]
    trust = {DatabaseOptions.TLS_ROOT_CERTS.value: pem.read_text()}
    with serving(store, *now, "--query-timeout", "2s", "--tls-cert", pem, "--tls-key", key, flight=True) as api:
        assert fetch(api, "SELECT 1", **trust) == [(1,)]
        for user, query, words in [
            ("wrong", "SELECT 1", "unauthenticated"),
            ("mia", "FROM entries", "forbidden"),
            ("olga", "COPY entries TO 'stolen.csv'", "forbidden"),
            ("olga", "FROM read_text('book/book.id')", "Permission"),
            # Now and then DuckDB reports only that the failing thread has interrupted the stream.
            ("olga", "SELECT if(range < 300000, 1, error('very late')) FROM range(400000)", "late|Interrupted"),
            ("olga", "SELECT sum(hash(range)) FROM entries, range(100000000000)", "timeout"),
        ]:
            with pytest.raises((OSError, ValueError, dbapi.Error), match=words):
                fetch(api, query, user=user, **trust)
        # A stream that is cut short must not look whole.
        with connect(api, **trust) as connection, connection.cursor() as cursor:
            cursor.execute("SELECT hash(range) % 7 = 0 FROM entries, range(100000000000)")
            with pytest.raises((OSError, dbapi.Error), match="timeout"):
                sum(map(len, cursor.fetch_record_batch()))


@pytest.mark.skipif(not shutil.which("mvn"), reason="Maven is not installed")
def test_jdbc(store):
    folder = ROOT / "build/jdbc"
    jar = folder / f"{'-'.join(JDBC_DRIVER.split(':')[1:])}.jar"
    if not jar.exists():
        subprocess.run(
            ["mvn", "-q", "-B", "dependency:copy", f"-Dartifact={JDBC_DRIVER}", f"-DoutputDirectory={folder}"],
            check=True,
        )
    with serving(store, *demo_book(store), flight=True) as api:
        lines = subprocess.check_output(
            [
                "java",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-cp",
                jar,
                Path(__file__).with_name("JdbcClient.java"),
                api.listening["flight"].removeprefix("grpc://"),
                TOTALS,
            ],
            env=os.environ | {"CLEARDAY_TOKEN": store.tokens["olga"]},
            text=True,
        ).splitlines()
    assert lines[:3] == [
        "Clearday",
        " ".join(VIEWS),
        store("sql", "FROM entries LIMIT 0").out.strip().replace(",", " "),
    ]
    totals = [(currency, Decimal(total), int(count)) for currency, total, count in map(str.split, lines[3:-1])]
    assert totals == 2 * totals_in_the_file(store)
    assert "unauthenticated" in lines[-1]
