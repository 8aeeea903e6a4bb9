"""A running server, and a client that holds each answer against the OpenAPI file."""

import http.client
import json
import re
import shutil
import signal
import subprocess
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlencode, urlsplit

import jsonschema
from conftest import ROOT, wait_for

DESCRIPTION = json.loads((ROOT / "docs/openapi.json").read_text())
OPERATIONS = [
    (method.upper(), path, operation)
    for path, methods in sorted(DESCRIPTION["paths"].items())
    for method, operation in methods.items()
]


def operation_of(method, path):
    for known, template, operation in OPERATIONS:
        if known == method and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path):
            return operation
    return None


@cache
def validator(method, path, status):
    responses = operation_of(method, path)["responses"]
    response = (
        responses.get(str(status))
        if status < 400
        else responses.get(str(status), DESCRIPTION["components"]["responses"]["Problem"])
    )
    schemas = {kind: content.get("schema") for kind, content in response["content"].items()}
    return {
        kind: schema and jsonschema.Draft202012Validator(schema | {"components": DESCRIPTION["components"]})
        for kind, schema in schemas.items()
    }


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    def __getitem__(self, name):
        return self.json[name]


class Api:
    def __init__(self, book, *args, user="olga"):
        self.book, self.user, self.context, self.succeeded = book, user, None, set()
        self.log_path = book.folder / f"server-{id(self)}.log"
        with self.log_path.open("w") as log:
            self.process = book.start(
                "serve", "--listen", "127.0.0.1:0", "--poll", "50ms", *args, stdout=subprocess.DEVNULL, stderr=log
            )
        wait_for(lambda: "\n" in self.log_path.read_text())
        self.listening = self.log[0]
        self.port = urlsplit(self.listening["http"]).port

    @property
    def log(self):
        return [json.loads(line) for line in self.log_path.read_text().splitlines()]

    def connect(self):
        if self.context:
            return closing(http.client.HTTPSConnection("127.0.0.1", self.port, timeout=100, context=self.context))
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=100))

    def __call__(self, method, path, body=None, /, *, user=None, key=None, status=200, query=None):
        """A body that is text or bytes is sent as it is, and any other as JSON."""
        name = self.user if user is None else user
        headers = {"Authorization": f"Bearer {self.book.tokens.get(name, name)}"} if name else {}
        if key is not None:
            headers["Idempotency-Key"] = key
        if isinstance(body, dict | list):
            body = json.dumps(body)
        with self.connect() as connection:
            target = path + ("?" + urlencode(query, doseq=True) if query else "")
            connection.request(method, target, body.encode() if isinstance(body, str) else body, headers)
            response = connection.getresponse()
            answer = Answer(response.status, response.headers, response.read())
        assert status is None or answer.status == status, answer
        if operation := operation_of(method, path):
            check = validator(method, path, answer.status)[answer.headers.get_content_type()]
            if check:
                check.validate(answer.json)
            if answer.status < 300:
                self.succeeded.add(operation["operationId"])
        return answer

    def get(self, path, /, *, user=None, status=200, **query):
        return self("GET", path, user=user, status=status, query=query)

    def post(self, path, /, *, user=None, key=None, status=200, **fields):
        return self("POST", path, fields, user=user, key=key, status=status)

    def upload(self, path, content, /, *, user=None, key=None, status=200, **query):
        return self("POST", path, content, user=user, key=key, status=status, query=query)

    def items(self, path, /, **query):
        page = self.get(path, **query).json
        found = page["items"]
        while page["next_cursor"] is not None:
            page = self.get(path, **query, cursor=page["next_cursor"]).json
            found += page["items"]
        return found

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(100)

    def close(self):
        self.process.kill()
        self.process.wait()


def serving(book, *args, flight=False):
    return closing(Api(book, *args, *([] if flight else ["--no-flight"])))


def demo_book(clearday):
    """The demo's book on either store, with the tests' usual names for its users. Gives the clock's arguments."""
    made = clearday("demo", "--out", ".", "--json").json
    clearday.tokens = {
        "root": made["tokens"]["admin"],
        "olga": made["tokens"]["operator"],
        "abe": made["tokens"]["approver"],
    }
    clearday.env["CLEARDAY_TOKEN"] = clearday.tokens["olga"]
    if clearday.server:
        # The demo always uses SQLite.
        on_sqlite = clearday.as_user("root")
        del on_sqlite.env["CLEARDAY_DB"]
        on_sqlite("backup", "demo-backup")
        shutil.rmtree(clearday.folder / "book")
        clearday("restore", "demo-backup")
    return "--now", made["now"]


@contextmanager
def holding_the_lock(book):
    """With an import that is still reading its file."""
    process = book.start("import", "transfers", "/dev/stdin", stdin=subprocess.PIPE)
    try:
        rows = "".join(f"held{n},bank,ann,0.01,USD,2026-03-08T12:00:00Z\n" for n in range(200_000))
        process.stdin.write(f"id,from,to,amount,currency,time\n{rows}".encode())
        process.stdin.flush()
        yield
    finally:
        process.kill()
        process.communicate()
