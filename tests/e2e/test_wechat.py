"""The WeChat Pay trade bill as a provider file, with no spec. The bills are made up, in the published layout."""

import gzip

import pytest

from bench.samples import WECHAT_COLUMNS


def line(time, order, state, settled, refund_number, refunded, refund_state, fee, ordered):
    cells = [
        f"2026-03-08 {time}",
        "wx01",
        "19000001",
        "0",
        "",
        f"42000{order}",
        order,
        "o1",
        "JSAPI",
        state,
        "OTHERS",
        "CNY",
    ]
    cells += [
        settled,
        "0.00",
        "0",
        refund_number,
        refunded,
        "0.00",
        "",
        refund_state,
        '"门票, 两张',
        "",
        fee,
        "0.60%",
        ordered,
        refunded,
        "",
    ]
    return ",".join(f"`{cell}" for cell in cells)


LINES = [
    "\ufeff" + WECHAT_COLUMNS,
    line("08:00:00", "A1", "SUCCESS", "95.00", "0", "0.00", "", "0.57000", "100.00"),
    line("09:00:00", "A2", "SUCCESS", "50.00", "0", "0.00", "", "0.30000", "50.00"),
    line("10:00:00", "A1", "REFUND", "0.00", "R1", "20.00", "SUCCESS", "-0.12000", "0.00"),
    line("11:00:00", "A2", "REFUND", "0.00", "R2", "5.00", "PROCESSING", "-0.03000", "0.00"),
    "总交易单数,应结订单总金额,退款总金额,充值券退款总金额,手续费总金额,订单总金额,申请退款总金额",
    "`4.0,`145.00,`25.00,`0.0,`0.72,`150.00,`25.00",
]

PLATFORM = """\
txn_id,amount,fee,currency,status,time
A1,100.00,0.57,CNY,success,2026-03-08T00:00:03Z
A2,50.00,0.31,CNY,success,2026-03-08T01:00:00Z
A3,70.00,,CNY,failed,
R1,-20.00,-0.12,CNY,success,2026-03-08T02:00:00Z
R2,-5.00,-0.03,CNY,success,2026-03-08T03:00:00Z
"""


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_payments_go_by_order_number_and_refunds_by_refund_number(clearday, pack):
    clearday.reconcile(platform=PLATFORM, provider=pack("\r\n".join(LINES).encode()))
    assert clearday.counts() == {"matched": 2, "status_mismatch": 1, "fee_mismatch": 1}
    assert [(b["key"], b["type"], b["counterparty_line"]) for b in clearday.breaks] == [
        ("R2", "refund", "5"),
        ("A2", "payment", "3"),
    ]
    assert clearday.summary["sources"]["provider"]["files"] == [{"file": "provider.csv", "format": "wechat", "rows": 4}]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (LINES[:2] + LINES[3:], "总交易单数: stated 4.0, computed 3"),
        ([text.replace("`100.00", "`100.01") for text in LINES], "订单总金额: stated 150.00, computed 150.01"),
        (LINES[:4], "the closing summary"),
    ],
)
def test_a_bill_that_does_not_add_up_is_refused(clearday, lines, message):
    assert message in clearday.reconcile(platform=PLATFORM, provider="\n".join(lines), status=2).err


def bill(columns, cells, totals):
    return "\n".join([columns, ",".join(f"`{cells.get(name, 0)}" for name in columns.split(",")), *totals])


PAYMENT = {"交易时间": "2026-03-08 16：33：45", "商户订单号": "A1", "交易状态": "SUCCESS", "货币种类": "CNY"}
SHARED = (
    "交易时间,公众账号ID,商户号,特约商户号,设备号,微信订单号,商户订单号,用户标识,交易类型,交易状态,付款银行,货币种类,"
)


def test_the_old_24_column_bill_with_a_blank_after_its_totals(clearday):
    columns = SHARED + "总金额,代金券或立减优惠金额,微信退款单号,商户退款单号,退款金额,代金券或立减优惠退款金额,"
    columns += "退款类型,退款状态,商品名称,商户数据包,手续费,费率"
    totals = ["总交易单数,总交易额,总退款金额,总代金券或立减优惠退款金额,手续费总金额", "`1,`6.00 ,`0.0,`0.0,`0 "]
    found = clearday.inspect(bill(columns, PAYMENT | {"总金额": "6.00"}, totals))
    assert (found["controls"], found["totals"]["CNY"]["credits"]) == ("ok", "6.00")
    assert found["first_rows"][0]["time"] == "2026-03-08T08:33:45Z"


def test_the_success_bill(clearday):
    columns = SHARED + "应结订单金额,代金券金额,商品名称,商户数据包,手续费,费率,订单金额,费率备注"
    totals = ["总交易单数,应结订单总金额,手续费总金额,订单总金额", "`1,`5.00,`0.03,`6.00"]
    cells = PAYMENT | {"应结订单金额": "5.00", "订单金额": "6.00", "手续费": "0.03000"}
    found = clearday.inspect(bill(columns, cells, totals))
    assert (found["controls"], found["first_rows"][0]["amount"]) == ("ok", "6.00")


def test_the_refund_bill_is_dated_by_the_request(clearday):
    columns = WECHAT_COLUMNS.replace("代金券金额,", "代金券金额,退款申请时间,退款成功时间,")
    cells = PAYMENT | {
        "交易状态": "REFUND",
        "退款状态": "SUCCESS",
        "商户退款单号": "R1",
        "退款申请时间": "2026-03-10 08:00:00",
    }
    cells |= {"退款金额": "2.00", "申请退款金额": "2.00"}
    [row] = clearday.inspect(bill(columns, cells, [LINES[5], "`1,`0,`2.00,`0,`0,`0,`2.00"]))["first_rows"]
    assert (row["key"], row["amount"], row["time"]) == ("R1", "-2.00", "2026-03-10T00:00:00Z")


def test_a_spec_can_leave_out_a_field_and_cannot_remap_one(clearday):
    files = {"platform": PLATFORM.replace("T0", "T1"), "provider": "\n".join(LINES)}
    spec = clearday.write("spec.toml", "[sources.provider]\ncolumns = { time = false, fee = false, status = false }")
    clearday.reconcile("--spec", spec, **files, status=0)
    clearday.write(spec, '[sources.provider]\ncolumns = { amount = "应结订单金额" }')
    assert "built-in format" in clearday.reconcile("--spec", spec, **files, status=2).err
