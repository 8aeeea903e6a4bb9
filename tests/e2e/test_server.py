"""Starting, stopping, TLS, limits and the log."""

import http.client
import json
import signal
import socket
import ssl
import subprocess
from contextlib import ExitStack

import pytest
from conftest import ACCOUNTS, ROOT, wait_for
from serving import DESCRIPTION, serving
from tls import certificate


@pytest.fixture
def served(clearday):
    clearday("init")
    clearday.load("accounts", ACCOUNTS)
    clearday.add_users()
    return clearday


def raw(api, text=""):
    connection = socket.create_connection(("127.0.0.1", api.port), timeout=60)
    connection.sendall(
        text.replace("TOKEN", f"Authorization: Bearer {api.book.tokens['olga']}").replace("\n", "\r\n").encode()
    )
    return connection


def answer_on(connection):
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return response.status, json.loads(response.read())


def test_it_refuses_to_start_in_a_way_that_is_not_safe(clearday):
    clearday("init")
    assert "users add" in clearday("serve", "--listen", "127.0.0.1:0", status=2).err
    clearday.add_users()
    for option in ("--listen", "--flight"):
        assert "--tls-cert" in clearday("serve", option, "0.0.0.0:0", status=2).err
    assert (
        "PEM" in clearday("serve", "--listen", "127.0.0.1:0", "--tls-cert", "none", "--tls-key", "none", status=2).err
    )
    assert "CLEARDAY_WEBHOOK_SECRET" in clearday("serve", "--webhook", "http://127.0.0.1:1", status=2).err
    assert "sandbox" in clearday("serve", "--now", "2026-01-01T00:00:00Z", status=2).err
    with serving(clearday) as api:
        assert "in use" in clearday("serve", "--listen", f"127.0.0.1:{api.port}", status=3).err


def test_tls(served):
    pem, key = certificate(served.folder)
    with serving(served, "--tls-cert", pem, "--tls-key", key) as api:
        with pytest.raises((OSError, http.client.HTTPException)):
            api.get("/healthz")
        api.context = ssl.create_default_context(cafile=pem)
        rows = "".join(f"a{n},USD,UTC\n" for n in range(50_000))
        assert api.upload("/v1/imports/accounts", "id,currency,timezone\n" + rows)["added"] == 50_000
        assert api.get("/v1/accounts", download="csv").body.decode() == served("accounts", "list").out


def test_limits_on_size_and_time(served):
    with serving(served, "--max-upload", "1M", "--timeout", "300ms", "--query-timeout", "500ms") as api:
        upload = "POST /v1/imports/accounts HTTP/1.1\nTOKEN\n"
        for request, status in [
            (upload + "Content-Length: 1048577\nExpect: 100-continue\n\n", 413),
            (upload + "Transfer-Encoding: chunked\n\n" + ("10000\n" + "x" * 65_536 + "\n") * 17, 413),
            ("POST /v1/transfers HTTP/1.1\nTOKEN\nContent-Length: 9000000\n\n", 413),
            (f"GET /{'x' * 40_000} HTTP/1.1\n\n", 413),
            ("GET /healthz HTTP/1.1\n", 408),
            (upload + "Content-Length: 100\n\nid,", 408),
            (upload + "Content-Length: 1\nContent-Length: 2\n\n", 400),
            ("hello\n\n", 400),
        ]:
            with raw(api, request) as connection:
                found, problem = answer_on(connection)
            assert found == problem["status"] == status, request[:80]
        assert (
            api.post("/v1/sql", query="SELECT sum(hash(range)) FROM range(1000000000000)", status=408)["code"]
            == "timeout"
        )
        assert (
            api.upload("/v1/imports/accounts", iter([ACCOUNTS[:20].encode(), ACCOUNTS[20:].encode()]))["unchanged"] == 3
        )
        assert list((served.folder / "book/uploads").iterdir()) == []


def test_no_query_or_spec_takes_the_server_down_or_outlasts_its_limit(served):
    with serving(served, "--query-timeout", "3s") as api:
        deep = "SELECT json_structure(repeat('[', 200000) || repeat(']', 200000))"
        assert "crashed" in api.post("/v1/sql", query=deep, status=400)["detail"]
        api.post("/v1/sql", query="SELECT sleep_ms(1000000)", status=408)
        for parts, code in [(19_999, "bad_spec"), (200_000, "over_limit")]:
            assert api.upload("/v1/spec", f"[{'a.' * parts}a]", user="root", status=422)["code"] == code
        assert api.post("/v1/sql", query="SELECT 'a'::ENUM('a', 'b')")["rows"] == [["a"]]
    wide = "SELECT length(repeat('x', 900000000) || repeat('y', 900000000))"
    assert "more memory" in served("sql", wide, "--memory", "64M", status=2).err


def test_connections_past_the_limit_get_429_until_one_closes(served):
    with serving(served, "--max-connections", "3") as api:
        with ExitStack() as held:
            for _ in range(3):
                assert answer_on(held.enter_context(raw(api, "GET /healthz HTTP/1.1\n\n")))[0] == 200
            assert api.get("/healthz", status=429)["code"] == "busy"
        wait_for(lambda: api.get("/healthz", status=None).status == 200)


def test_sigterm_lets_a_request_end_and_takes_no_more(served):
    body = '{"id": "t", "from": "bank", "to": "ann", "amount": "1", "currency": "USD"}'
    header = f"POST /v1/transfers HTTP/1.1\nTOKEN\nExpect: 100-continue\nContent-Length: {len(body)}\n\n"
    with serving(served, flight=True) as api, raw(api, "GET /healthz HTTP/1.1\n\n") as idle, raw(api, header) as busy:
        answer_on(idle)
        assert b" 100 " in busy.recv(100)
        api.process.send_signal(signal.SIGTERM)
        assert idle.recv(1) == b""
        assert api.process.poll() is None
        busy.sendall(body.encode())
        assert answer_on(busy)[0] == 201
        assert api.process.wait(60) == 0
        assert [line["event"] for line in api.log[-3:]] == ["draining", "request", "stopped"]
    assert served.balances()["ann"] == 1


def test_a_drain_ends_when_its_time_is_up(served):
    header = "POST /v1/transfers HTTP/1.1\nTOKEN\nExpect: 100-continue\nContent-Length: 9\n\n"
    with serving(served, "--drain", "100ms") as api, raw(api, header) as stuck:
        stuck.recv(100)
        assert api.stop() == 0
        assert "cut off" in api.log[-1]["message"]


def test_no_token_reaches_the_log(served):
    token = served.tokens["olga"]
    with serving(served) as api:
        api.get(f"/v1/entries/{token}", token=token, status=400)
        api.get(f"/{token}", status=None)
        api.post("/v1/proposals/reverse", id="a", reason="b", entry=token, status=404)
        api.get("/v1/me", user=token + "0", status=401)
        new = api.post("/v1/users", name="eve", role="viewer", user="root")["token"]
        api.stop()
    text = api.log_path.read_text()
    assert "was refused" in text
    for secret in (new, *served.tokens.values()):
        assert secret[9:29] not in text
    assert {"route": "users_add", "status": 200, "user": "root"}.items() <= next(
        line for line in api.log if line.get("route") == "users_add"
    ).items()


def test_the_console_is_served_and_nothing_beside_it(served):
    with serving(served) as api:
        page = api.get("/", user="")
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
        assert b"<script" in page.body
        for path in ("/breaks/12", "/../clearday", "/%2e%2e%2fclearday"):
            assert api.get(path, user="").body == page.body
        api.get("/assets/../../clearday", user="", status=404)


def test_the_openapi_file_is_valid_and_current(served):
    subprocess.run(["openapi-spec-validator", ROOT / "docs/openapi.json"], check=True)
    with serving(served) as api:
        assert api.get("/openapi.json", user="").json == DESCRIPTION, "run: build/clearday openapi > docs/openapi.json"
