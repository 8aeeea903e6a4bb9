"""Small files for a book's sources, and shorthands for the commands that take them."""

HEADER = "txn_id,order_id,amount,currency,status,time\n"
D1, D2, D3, D4 = (f"2026-03-{day:02}" for day in (9, 10, 11, 12))
LATER = "2026-03-25T00:00:00Z"
TWO_SOURCES = "[sources.platform]\n[sources.provider]\n"


def row(key, amount="10.00", day=D1, time="12:00:00", status="success", currency="USD"):
    return f"T{key},O{key},{amount},{currency},{status},{day}T{time}Z\n"


def add(book, source, day, rows, *args, header=HEADER, status=0):
    name = book.write(f"{source}.csv", header + rows)
    result = book("files", "add", name, "--source", source, "--day", day, "--json", *args, status=status)
    return result.json if status == 0 else result.err


def add_day(book, day, **rows):
    return {source: add(book, source, day, text)["id"] for source, text in rows.items()}


def replace(book, file, rows):
    [old] = [found for found in book("files", "list", "--all").rows if found["id"] == str(file)]
    return add(book, old["source"], old["day"], rows, "--replaces", file)["id"]


def apply(book, spec, status=0):
    user = book.as_user("root") if "CLEARDAY_TOKEN" in book.env else book
    return user("sources", "apply", book.write("spec.toml", spec), status=status)


def run(book, day=D1, now=LATER, *args):
    result = book("reconcile", "--day", day, "--now", now, "--json", *args, status=None)
    assert result.status in (0, 1), result
    return result.json


def counts(summary, leg="provider"):
    return {kind: count for kind, count in summary["legs"][leg].items() if count}


def breaks(book, *args):
    return book("breaks", "list", "--now", LATER, *args).rows


def break_of(book, key, *args):
    [found] = breaks(book, "--key", key, *args)
    return found


def events(book, found):
    return [event["event"] for event in book("breaks", "show", found["id"], "--json").json["history"]]


def sql(book, query, *args):
    return [tuple(found.values()) for found in book("sql", query, *args).rows]
