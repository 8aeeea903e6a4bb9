"""Reconciliation as a TOML spec describes it."""

import pytest

PLATFORM = """\
order,line,via,kind,amount,currency,status,time
100,1,alpha,payment,1200.50,EUR,success,2026-03-29T08:00:00Z
100,1,alpha,refund,200.00,EUR,success,2026-03-29T09:00:00Z
100,2,ALPHA,payment,5.00,EUR,success,2026-03-29T08:00:00Z
101,1,alpha,payment,9.00,EUR,failed,2026-03-29T08:00:00Z
Müller,1,alpha,payment,7.00,EUR,success,2026-03-29T08:00:00Z
200,1,beta,payment,30.00,USD,success,2026-03-29T08:00:00Z
201,1,beta-eu,payment,31.00,USD,success,2026-03-29T08:00:00Z
300,1,cash,payment,4.00,EUR,success,2026-03-29T08:00:00Z
"""

ALPHA_HEADER = "Auftrag;Position;Art;Betrag;Ergebnis;Gebucht\n"

SPEC = """
[sources.platform]
files = "platform.csv"

[sources.alpha]
files = ["alpha-*.csv"]
separator = ";"
encoding = "windows-1252"
decimal_mark = ","
time_format = "%d/%m/%Y %H:%M"
zone = "Europe/Berlin"
currency = "EUR"
columns = { order = "Auftrag", line = "Position", kind = "Art", amount = "Betrag", status = "Ergebnis", time = "Gebucht" }
statuses = { success = ["OK", "Gebucht"] }
kinds = { refund = "Storno" }

[sources.beta]
files = "beta.csv"
time_format = "epoch_ms"
columns = { status = false }

[legs.alpha]
key = ["order", "line"]
where = { via = "alpha" }
time_tolerance = "2h"

[legs.beta]
key = "order"
counterparty_key = "reference"
where = { via = ["beta", "beta-eu"] }
amount_tolerance = "0.02"
"""


def test_sources_legs_and_every_kind_of_mapping(clearday):
    clearday.write("in/platform.csv", PLATFORM)
    clearday.write(
        "in/alpha-1.csv",
        ALPHA_HEADER + "100;1;Kauf;1.200,50;OK;29/03/2026 12:00\n100;1;Storno;200;OK;29/03/2026 11:00\n",
    )
    clearday.write(
        "in/alpha-2.csv",
        (ALPHA_HEADER + "Müller;1;Kauf;7,00;gebucht;29/03/2026 10:00\n100;2;Kauf;5;OK;29/03/2026 12:01\n").encode(
            "cp1252"
        ),
    )
    clearday.write(
        "in/beta.csv", "reference,amount,currency,time\n200,29.98,USD,1774771200000\n201,31.03,USD,1774771200000\n"
    )
    clearday.reconcile("--spec", clearday.write("in/spec.toml", SPEC))

    assert clearday.counts("alpha") == {"matched": 3, "time_mismatch": 1}
    assert clearday.counts("beta") == {"matched": 1, "amount_mismatch": 1}
    assert [(b["key"], b["counterparty_file"], b["counterparty_line"]) for b in clearday.breaks] == [
        ("100|2", "in/alpha-2.csv", "3"),
        ("201", "in/beta.csv", "3"),
    ]
    summary = clearday.summary
    assert summary["failed_attempts"]["alpha"]["rows"] == 1
    assert summary["sources"]["platform"]["on_no_leg"] == {
        "rows": 1,
        "currencies": {"EUR": {"rows": 1, "amount": "4.00"}},
    }
    assert summary["proof"]["alpha"]["EUR"]["platform"]["in"] == {"rows": 5, "amount": "1021.50"}
    assert summary["proof"]["beta"]["USD"]["amount_differences"] == {
        "broken": {"pairs": 1, "amount": "0.03"},
        "within_tolerance": {"pairs": 1, "amount": "-0.02"},
    }


def table(*lines):
    return "a,b,amount,currency,status,time\n" + "".join(f"{line},USD,success,2026-03-08T12:00:00Z\n" for line in lines)


def test_parts_of_a_key_do_not_run_together(clearday):
    spec = clearday.write("spec.toml", '[legs.provider]\nkey = ["a", "b"]')
    clearday.reconcile(
        "--spec",
        spec,
        platform=table("x|y,z,1", "1,23,1", "p\\,|q,1", ",,1"),
        provider=table("x,y|z,1", "12,3,1", "p\\|,q,1", ",,1"),
    )
    assert clearday.counts() == {"only_platform": 4, "only_counterparty": 4}


def test_negative_amounts_can_be_declared_refunds(clearday):
    spec = clearday.write("spec.toml", '[sources.provider]\nnegative_is_refund = true\n[legs.provider]\nkey = "a"')
    clearday.reconcile("--spec", spec, platform=table("o,,5", "o,,-5"), provider=table("o,,5"))
    assert [(b["kind"], b["type"]) for b in clearday.breaks] == [("only_platform", "refund")]


def test_a_provider_can_be_declared_to_list_failures(clearday):
    spec = clearday.write("spec.toml", '[sources.provider]\nlists_failures = true\n[legs.provider]\nkey = "a"')
    clearday.reconcile("--spec", spec, platform=table("o,,5").replace("success", "failed"), provider=table())
    assert clearday.counts() == {"only_platform": 1}


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("[legs.provider\n", "spec.toml:1: this is not valid TOML"),
        ('[legs.provider]\nkey = "a"\ntolerance = "1"', 'spec.toml:3: "tolerance" is not a setting'),
        ('[legs.provider]\nkey = "a"\namount_tolerance = 0.01', "spec.toml:3: amount_tolerance must be text"),
        ('[legs.provider]\nkey = "a"\ntime_tolerance = 300', "is not a duration"),
        ("[legs.provider]\n", "has no key"),
        ('[legs.provider]\nkey = "a"\ncounterparty_key = ["a", "b"]', "same number of parts"),
        ('[legs.provider]\nkey = "c"', 'no column "c"'),
        ('[legs.bank]\nkey = "a"', "needs a file of source bank"),
        ('[sources.provider]\nzone = "CEST"', 'spec.toml:2: zone "CEST"'),
        ('[sources.provider]\ntime_format = "%Q"', "is not a time format"),
        ('[sources.provider]\nencoding = "klingon"\n[legs.provider]\nkey = "a"', 'encoding "klingon" is not known'),
        ('[sources.provider]\nstatuses = { success = "x", failed = "X" }', "two meanings"),
        ('[sources.bank]\nfiles = "bank-*.csv"', "no file matches"),
        ('[sources.cash]\nfiles = "provider.csv"', "source cash is on no leg"),
        ('[sources.provider]\ncolumns = { fees = "b" }', "columns.fees is in no leg's key"),
        ('[sources.cash]\nfiles = ["provider.csv", "prov*"]\n[legs.cash]\nkey = "a"', "lists provider.csv twice"),
    ],
)
def test_a_faulty_spec_is_refused(clearday, spec, message):
    result = clearday.reconcile(
        "--spec", clearday.write("spec.toml", spec), platform=table(), provider=table(), status=2
    )
    assert message in result.err


def test_where_sees_mapped_statuses_and_any_letter_case(clearday):
    spec = """
    [sources.provider]
    statuses = { success = "OK" }
    [legs.provider]
    key = "a"
    where = { b = ["Crédit", "*card*"] }
    counterparty_where = { status = "success" }
    """
    platform = table("1,CRÉDIT,1", "2,a Card here,1", "3,cash,1")
    clearday.reconcile(
        "--spec", clearday.write("spec.toml", spec), platform=platform, provider=table("1,,1").replace("success", "ok")
    )
    assert clearday.counts() == {"matched": 1, "only_platform": 1}


def test_a_failed_attempt_does_not_take_the_match_where_the_provider_has_no_status(clearday):
    spec = clearday.write("spec.toml", '[sources.provider]\ncolumns = { status = false }\n[legs.provider]\nkey = "a"')
    platform = table("o,,5", "p,,1", "o,,5").replace("success", "failed", 2)
    clearday.reconcile("--spec", spec, platform=platform, provider=table("o,,5", "p,,1"))
    assert clearday.counts() == {"matched": 1, "status_mismatch": 1}


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ('columns = { credit = "In", debit = "Out" }', "txn_id,In,Out,fee,time\na,12.50,,0.30,{0}\nb,,2.00,,{0}\n"),
        ('debits = "DR"\nimplied_decimals = 2', "txn_id,direction,amount,fee,time\na,CR,1250,30,{0}\nb,dr,200,,{0}\n"),
        (
            'header = ["txn_id", "amount", "fee", "time"]\nskip = ["#", "Total"]\nfees_are_negative = true',
            "# made today\na,12.50,-0.30,{0}\nb,-2,,{0}\nTotal,10.50,,\n",
        ),
    ],
)
def test_a_new_provider_needs_only_a_spec(clearday, settings, text):
    noon = "2026-03-08T12:00:00Z"
    spec = f'[sources.provider]\ncurrency = "USD"\n{settings}\n'
    spec = (
        spec.replace("columns = {", "columns = { status = false,")
        if "columns" in spec
        else spec + "columns.status = false"
    )
    platform = f"txn_id,amount,fee,currency,status,time\na,12.50,0.30,USD,success,{noon}\nb,-2,,USD,success,{noon}\n"
    clearday.reconcile(
        "--spec", clearday.write("spec.toml", spec), platform=platform, provider=text.format(noon), status=0
    )
    assert clearday.counts() == {"matched": 2}
