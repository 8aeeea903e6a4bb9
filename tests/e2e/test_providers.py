"""What is particular to each provider, with the faults that other parsers shipped."""

from dataclasses import replace
from datetime import UTC, datetime

from bench import samples

PAYMENTS = samples.payments(5)


def test_alipay_takes_the_detail_from_its_zip_by_content(clearday):
    summary = "#支付宝业务汇总查询\n门店编号,门店名称\n".encode("gbk")
    rows = [replace(PAYMENTS[0], id="订单一")]
    found = clearday.inspect(samples.zipped({"b(汇总).csv": summary, "a.csv": samples.alipay(rows)}))
    assert (found["format"], found["controls"], found["first_rows"][0]["key"]) == ("alipay", "ok", "订单一")


def test_an_unquoted_comma_in_a_name_is_reported_with_its_line(clearday):
    bill = samples.alipay(PAYMENTS).replace("门票".encode("gbk"), b"a,b", 1)
    message = clearday.inspect(bill, status=2)
    assert "file:4: " in message
    assert "has 26 fields and the header 25" in message


def test_unionpay_takes_its_year_from_the_name(clearday):
    file = samples.unionpay([replace(PAYMENTS[0], time=datetime(2025, 12, 31, 15, 30, tzinfo=UTC))])
    assert (
        clearday.inspect(file, name="INN26010188ZM_898111111111111")["first_rows"][0]["time"] == "2025-12-31T15:30:00Z"
    )
    assert "--file-date" in clearday.reconcile(platform=samples.csv([]), provider=file, status=2).err
    assert clearday.inspect(file, "--file-date", "2026-01-01")["first_rows"][0]["time"] == "2025-12-31T15:30:00Z"
    assert "cut short" in clearday.inspect(file + file[:320], status=2)


STRIPE = """\
reporting_category,source_id,payment_intent_id,created,currency,gross,fee,net,customer_facing_amount,customer_facing_currency,balance_transaction_id
charge,ch_1,pi_1,2026-03-09 10:00:00,usd,25,0.95,24.05,25,usd,txn_1
refund,re_1,pi_1,2026-03-09 11:00:00,usd,-25,0,-25,-25,usd,txn_2
charge,ch_2,,2026-03-09 11:00:00,usd,6.70,0.5,6.2,1000,jpy,txn_3
financing_paydown,fp_1,,2026-03-09 12:00:00,usd,-2,0,-2,,,txn_4
"""


def test_a_stripe_refund_is_its_own_row_and_returns_no_fee(clearday):
    rows = clearday.inspect(STRIPE)["first_rows"]
    assert [(row["key"], row["kind"], row["amount"], row["fee"], row["currency"]) for row in rows] == [
        ("pi_1", "payment", "25", "0.95", "USD"),
        ("re_1", "refund", "-25", "0", "USD"),
        ("ch_2", "payment", "1000", "", "JPY"),
        ("fp_1", "other", "-2", "0", "USD"),
    ]


def test_stripes_local_times_need_their_zone(clearday):
    assert "--zone" in clearday.inspect(STRIPE)["notes"][0]
    assert "--zone" in clearday.reconcile(platform=samples.csv([]), provider=STRIPE, status=2).err
    assert clearday.inspect(STRIPE, "--zone", "Asia/Tokyo")["first_rows"][0]["time"] == "2026-03-09T01:00:00Z"


def test_a_stripe_row_must_net(clearday):
    found = clearday.inspect(STRIPE.replace("24.05", "24.50"), status=1)
    assert found["failed_controls"] == [{"what": "net on line 2", "stated": "24.50", "computed": "24.05"}]


def test_a_providers_own_movements_are_counted_and_not_matched(clearday):
    clearday.reconcile("--zone", "UTC", platform=samples.csv([]), provider=STRIPE)
    assert clearday.counts() == {"only_counterparty": 3}
    assert clearday.summary["sources"]["provider"]["on_no_leg"]["currencies"] == {"USD": {"rows": 1, "amount": "-2"}}


def test_adyen_goes_by_names_and_keeps_references_as_text(clearday):
    report = samples.adyen([replace(PAYMENTS[0], id="33992337.0")]).decode().replace(", HarbourCOM", "")
    reordered = "\n".join(",".join(reversed(line.split(","))) for line in report.splitlines())
    assert clearday.inspect(reordered)["first_rows"][0]["key"] == "33992337.0"


def test_adyen_does_not_guess_a_zone(clearday):
    report = samples.adyen(PAYMENTS).replace(b",CET,", b",CST,")
    assert "several zones" in clearday.reconcile(platform=samples.csv([]), provider=report, status=2).err
    assert clearday.inspect(report, "--zone", "Asia/Shanghai")["first_rows"][0]["time"] == "2026-03-08T17:00:00Z"


def test_an_altered_adyen_gross_is_caught(clearday):
    found = clearday.inspect(samples.adyen(PAYMENTS).replace(b",10.00,1,", b",11.00,1,"), status=1)
    assert found["failed_controls"] == [{"what": "net on line 2", "stated": "9.90", "computed": "10.90"}]


def test_paypal_has_yen_in_hundredths_and_dates_in_its_own_spelling(clearday):
    report = samples.paypal([replace(PAYMENTS[0], cents=10000)]).replace(b"CNY", b"JPY").decode()
    old = report.replace("Transaction Event Code", "TransactionEventCode").encode("utf-16")
    for content in (report, old):
        [row] = clearday.inspect(content)["first_rows"]
        assert (row["amount"], row["currency"], row["time"]) == ("100.00", "JPY", "2026-03-09T00:00:00Z")


def test_a_later_file_of_a_paypal_report_has_its_own_sections_checked(clearday):
    report = samples.paypal(PAYMENTS).replace(b'"FH",01', b'"FH",02').replace(b'"RC",5', b'"RC",1000005')
    assert clearday.inspect(report)["controls"] == "ok"
    clearday.inspect(report.replace(b'"CR",1000,', b'"CR",9000,'), status=1)
