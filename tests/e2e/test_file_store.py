"""A book whose files are at a URI. tests/cluster/test_storage.py does the same on S3."""

import os
import shutil
import time

from daily_files import D1, add, row
from remote_book import check_a_book_at


def test_a_book_lives_at_a_uri(store):
    folder = store.folder / "far away"
    check_a_book_at(store, folder.as_uri(), lambda name: sorted((folder / name).rglob("*.*")))


def test_a_uri_is_one_books_and_holds_no_secret(store):
    uri = (store.folder / "far").as_uri()
    assert "not a URI" in store("init", "--files", "far", status=2).err
    refusal = store("init", "--files", "s3://key:hunter2@bucket/far", status=2).err
    assert "secret" in refusal
    assert "hunter2" not in refusal
    store("init", "--files", uri)
    store("init", "--files", uri)
    assert "another --files" in store("init", status=2).err
    assert "another book's files" in store("init", "--files", uri, "--home", "other", "--db", "", status=2).err


def test_verify_looks_past_the_cache_which_stays_within_its_size(store):
    store("init", "--files", (store.folder / "far").as_uri())
    store("settings", "set", "cache_size", "1")
    add(store, "platform", D1, row(1))
    cached = [path for path in (store.folder / "book/cache").rglob("*") if path.is_file()]
    for path in cached:
        os.utime(path, (time.time() - 7200,) * 2)
    add(store, "provider", D1, row(1))
    assert cached
    assert not any(path.exists() for path in cached)
    assert len(store("sql", "SELECT * FROM records").rows) == 2

    shutil.rmtree(store.folder / "far/originals/provider")
    assert "is missing" in store("verify", status=1).out
