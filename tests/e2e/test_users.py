"""Users, roles and tokens."""

from fee_book import CHART, DEPOSITS, adjust


def test_once_a_book_has_users_every_write_names_one(book):
    assert "no users" in book.propose("x", *adjust("ann", 1), status=2)
    assert "no admin" in book("users", "add", "first", "--role", "operator", status=2).err
    book.add_users()
    book.load("accounts", CHART)
    book.write("transfers.csv", DEPOSITS)
    book.tokens |= {"nobody": "", "forger": book.tokens["root"][:-1] + "x"}
    writes = [
        ("import", "transfers", "transfers.csv"),
        ("statements", "run", "--day", "2026-03-08"),
        ("swap", "run", "--day", "2026-03-08"),
        ("periods", "lock", "2026-03"),
        ("worker", "--until-idle"),
        ("accounts", "change", "ann", "--from", "2026-01-01", "--floor", "0"),
    ]
    for name, message in [
        ("nobody", "needs a token"),
        ("forger", "not one of this book's"),
        ("vic", "has the role viewer"),
    ]:
        for command in writes:
            assert message in book.as_user(name)(*command, status=2).err
    for command in [
        ("users", "add", "eve", "--role", "admin"),
        ("users", "renew", "abe"),
        ("users", "renew", "olga", "--role", "admin"),
        ("settings", "set", "grace", "1h"),
    ]:
        assert "needs admin" in book(*command, status=2).err
    assert book.as_user("nobody").balances()["ann"] == 0

    book(*writes[0])
    assert "propose reverse" in book("ledger", "reverse", "in-ann", status=2).err
    assert book("ledger", "show", "in-ann", "--json").json["user"] == "olga"
    root = book.as_user("root")
    root("users", "revoke", "olga")
    assert "revoked" in book(*writes[1], status=2).err
    assert "no admin" in root("users", "revoke", "root", status=2).err
    book.env["CLEARDAY_TOKEN"] = root("users", "renew", "olga", "--json").json["token"]
    book(*writes[1])
    book("backup", "copy")
    assert book.tokens["root"][-20:].encode() not in (book.folder / "copy/book.sqlite").read_bytes()
