"""Who may call what."""

import re

import pytest
from conftest import TRANSFERS
from serving import OPERATIONS, serving

ROLES = {"mia": "merchant", "vic": "viewer", "olga": "operator", "abe": "approver", "root": "admin"}
DAY = "2026-03-08"
NOW = ("--now", "2026-04-20T00:00:00Z")
FOR_MERCHANTS = {
    "users_me",
    "users_renew",
    "users_revoke",
    "accounts_list",
    "balances",
    "statements_list",
    "statements_history",
    "statements_show",
}


@pytest.fixture
def api(book):
    book.load(
        "accounts",
        "id,currency,timezone,owner,control\nbank,USD,UTC,,\nshops,USD,UTC,,\n"
        "mine,USD,UTC,Mia,shops\nsold,USD,UTC,Mia,shops\nbought,USD,UTC,Rival,shops\nsecret,USD,UTC,Rival,shops\n",
    )
    book.load(
        "transfers",
        TRANSFERS
        + "".join(f"to-{name},bank,{name},5,USD,{DAY}T12:00:00Z\n" for name in ("mine", "sold", "bought", "secret")),
    )
    for account, owner in [("sold", "Rival"), ("bought", "Mia")]:
        book("accounts", "change", account, "--from", "2026-03-10", "--owner", owner, "--now", f"{DAY}T00:00:00Z")
    book("statements", "run", "--month", "2026-03", *NOW)
    for day in (DAY, "2026-03-11"):
        book("statements", "run", "--day", day, *NOW)
    book.add_users()
    for name, scope in [("mia", ["--owner", "Mia"]), ("one", ["--account", "secret"])]:
        book.tokens[name] = book.as_user("root")("users", "add", name, "--role", "merchant", *scope, "--json").json[
            "token"
        ]
    with serving(book, "--no-worker", *NOW) as running:
        yield running


def test_each_route_needs_a_token_and_its_role(api):
    open_to_all, open_to_merchants = set(), set()
    for method, template, operation in OPERATIONS:
        path = re.sub(r"\{\w+\}", "1", template)
        if operation.get("security") == []:
            open_to_all.add(path)
            continue
        for token in ("", "clearday_" + "0" * 64):
            assert api(method, path, user=token, status=401).headers["WWW-Authenticate"] == "Bearer"
        needed = re.search(r"role (\w+)", operation["description"])[1]
        assert method == "GET" or needed != "viewer" or path in ("/v1/sql", "/v1/windows", "/v1/files/preview")
        for user in list(ROLES)[: list(ROLES.values()).index(needed)]:
            api(method, path, user=user, status=403)
        if needed == "merchant":
            open_to_merchants.add(operation["operationId"])
    assert open_to_all == {"/healthz", "/readyz", "/openapi.json"}
    assert open_to_merchants == FOR_MERCHANTS


def test_a_merchant_sees_only_what_is_theirs_now_and_was_then(api):
    def seen(path, column="account", user="mia", **query):
        return [one[column] for one in api.items(f"/v1/{path}", user=user, limit=1, **query)]

    assert seen("accounts", "id") == seen("balances") == seen("statements", day="2026-03-11") == ["bought", "mine"]
    assert seen("accounts", "id", day=DAY) == seen("statements", day=DAY) == ["mine"]
    assert seen("balances", at="2026-03-09T00:00:00Z") == seen("balances", known_at="2026-03-09T00:00:00Z") == ["mine"]
    assert seen("statements", month="2026-03") == ["mine"]
    api.get("/v1/statements/document", user="mia", account="bought", month="2026-03", status=404)
    assert seen("accounts", "control") == ["", ""]
    assert seen("accounts", "id", search="Rival") == []
    assert seen("accounts/bought/statements", "period") == ["2026-03-11"]
    assert seen("balances", user="one") == ["secret"]
    assert (
        api.get("/v1/balances", user="mia", download="csv").body
        == b"account,currency,balance\nbought,USD,5.00\nmine,USD,5.00\n"
    )
    assert [
        one["account"] for one in api.get("/v1/statements/document", user="mia", owner="Mia", day=DAY)["accounts"]
    ] == ["mine"]
    assert [
        one["account"] for one in api.get("/v1/statements/document", user="one", owner="Rival", day=DAY)["accounts"]
    ] == ["secret"]
    api.get("/v1/statements/document", user="mia", account="bought", day=DAY, status=404)
    api.get("/v1/statements/document", user="mia", owner="Rival", day=DAY, status=404)

    for path, query in [
        ("accounts?account={}", ""),
        ("balances?account={}", ""),
        ("statements?account={}", f"&day={DAY}"),
        ("accounts/{}/statements", ""),
        ("statements/document?account={}", f"&day={DAY}"),
    ]:
        refusals = {
            api("GET", f"/v1/{path.format(name)}{query}", user="mia", status=404)["detail"].replace(name, "")
            for name in ("secret", "sold", "shops", "absent")
        }
        assert len(refusals) == 1


def test_a_merchant_manages_only_their_own_token(api):
    for path, fields in [
        ("one/renew", {}),
        ("one/revoke", {}),
        ("nobody/revoke", {}),
        ("mia/renew", {"role": "admin"}),
    ]:
        api.post(f"/v1/users/{path}", user="mia", status=403, **fields)
    token = api.post("/v1/users/mia/renew", user="mia")["token"]
    assert api.get("/v1/me", user=token).json == {"name": "mia", "role": "merchant", "owner": "Mia", "account": ""}
    api.get("/v1/me", user="mia", status=401)


def test_a_revoked_token_posts_nothing_more(api):
    transfer = {"from": "bank", "to": "mine", "amount": "1", "currency": "USD"}
    api.post("/v1/transfers", id="a", status=201, **transfer)
    api.post("/v1/users/olga/revoke", user="root")
    api.post("/v1/transfers", id="b", status=401, **transfer)
    assert api.book.balances()["mine"] == 6
