"""A book's files on S3, against SeaweedFS."""

import os
from contextlib import closing

import pyarrow.fs
import pyarrow.parquet as pq
import pytest
from conftest import wait_for
from daily_files import D1, HEADER, row, sql
from remote_book import check_a_book_at

from tools.seaweed import ObjectStore


@pytest.fixture(scope="module")
def s3():
    with closing(ObjectStore()) as running:
        yield running


@pytest.fixture
def prefix(s3, store):
    store.env |= s3.environment
    return os.urandom(4).hex()


def listing(s3, folder):
    selector = pyarrow.fs.FileSelector(f"{s3.bucket}/{folder}", recursive=True, allow_not_found=True)
    return sorted(info.path for info in s3.filesystem().get_file_info(selector) if info.is_file)


def test_a_book_lives_on_s3(store, s3, prefix):
    check_a_book_at(store, s3.uri(prefix), lambda name: listing(s3, f"{prefix}/{name}"))
    paths = [path.removeprefix("s3://") for path in store("files", "paths", "--source", "platform").out.splitlines()]
    assert pq.read_table(paths, filesystem=s3.filesystem())["txn_id"].to_pylist() == ["T1", "T2", "T3"]


def test_wrong_keys_make_no_book(store, s3, prefix):
    store.env["AWS_SECRET_ACCESS_KEY"] = "wrong"
    assert f"s3://{s3.bucket}/{prefix}" in store("init", "--files", s3.uri(prefix), status=3).err
    assert not (store.folder / "book").exists()


def test_an_outage_in_the_middle_of_a_write_changes_nothing(store, s3, prefix):
    store("init", "--files", s3.uri(prefix))
    head, rows = store.head(), 2_000_000
    store.write("big.csv", HEADER + "".join(map(row, range(rows))))
    command = ["files", "add", "big.csv", "--source", "platform", "--day", D1]
    with store.start(*command) as adding:
        # One file has arrived, and so the next is on its way.
        wait_for(lambda: any(path.is_file() for path in (store.folder / "book/cache").rglob("*")))
        s3.stop()
        _, error = adding.communicate(timeout=300)
    assert adding.returncode == 3
    assert f"cannot write s3://{s3.bucket}/{prefix}/" in error.decode()
    assert store("files", "list").rows == []

    s3.start()
    assert store.head() == head
    store(*command)
    store("verify")
    assert sql(store, "SELECT count(DISTINCT txn_id) FROM records") == [(str(rows),)]
