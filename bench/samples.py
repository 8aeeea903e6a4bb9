"""Made-up files in every format that Clearday reads, written from the formats' published layouts.

The benchmarks, the tests and the fuzzers' first inputs all come from here.
"""

import io
import json
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal


@dataclass(frozen=True, slots=True)
class Payment:
    id: str
    # In hundredths. Both are negative on a refund.
    cents: int
    fee_cents: int
    time: datetime

    @property
    def is_refund(self) -> bool:
        return self.cents < 0

    def local(self, hours: int, pattern: str = "%Y-%m-%d %H:%M:%S") -> str:
        return (self.time + timedelta(hours=hours)).strftime(pattern)


type Payments = Sequence[Payment]


def payments(count: int) -> list[Payment]:
    """Every fifth is a refund."""
    start = datetime(2026, 3, 9, tzinfo=UTC)
    amounts = ((1000 + n * 7919 % 90000) * (-1 if n % 5 == 4 else 1) for n in range(count))
    return [
        Payment(f"ORD{n:012}", cents, int(cents / 100), start + timedelta(seconds=n * 43200 // count))
        for n, cents in enumerate(amounts)
    ]


def money(cents: int) -> str:
    return str(Decimal(cents).scaleb(-2))


def credits_and_debits(amounts: Iterable[int]) -> tuple[int, int]:
    listed = list(amounts)
    return sum(cents for cents in listed if cents > 0), -sum(cents for cents in listed if cents < 0)


def lines(rows: Iterable[str], encoding: str = "utf-8") -> bytes:
    return "".join(f"{row}\r\n" for row in rows).encode(encoding)


def zipped(members: dict[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


COLUMNS = ["txn_id", "amount", "fee", "currency", "status", "time"]


def cells(p: Payment) -> list[str]:
    return [p.id, money(p.cents), money(p.fee_cents), "CNY", "success", p.local(0, "%Y-%m-%dT%H:%M:%SZ")]


def csv(rows: Payments) -> bytes:
    return lines([",".join(COLUMNS), *(",".join(cells(p)) for p in rows)])


def json_lines(rows: Payments) -> bytes:
    return lines(json.dumps(dict(zip(COLUMNS, cells(p), strict=True))) for p in rows)


FIXED_SPEC = """
[sources.provider]
fields = { txn_id = [1, 16], amount = [17, 12], fee = [29, 12], currency = [41, 3], status = [44, 8], time = [52, 20] }
"""


def fixed(rows: Payments) -> bytes:
    return lines("{:16}{:>12}{:>12}{}{:8}{}".format(*cells(p)) for p in rows)


def xlsx(rows: Payments) -> bytes:
    def row(values: list[str]) -> str:
        numbers = (
            f"<c><v>{v}</v></c>" if v[-1].isdigit() and "." in v else f'<c t="inlineStr"><is><t>{v}</t></is></c>'
            for v in values
        )
        return f"<row>{''.join(numbers)}</row>"

    sheet = f"<worksheet><sheetData>{row(COLUMNS)}{''.join(row(cells(p)) for p in rows)}</sheetData></worksheet>"
    return zipped(
        {
            "xl/workbook.xml": b'<workbook xmlns:r="r"><sheets><sheet name="Payments" r:id="a"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": b'<Relationships><Relationship Id="a" Type="/worksheet" Target="sheet.xml"/></Relationships>',
            "xl/sheet.xml": sheet.encode(),
        }
    )


WECHAT_COLUMNS = (
    "交易时间,公众账号ID,商户号,特约商户号,设备号,微信订单号,商户订单号,用户标识,交易类型,交易状态,"
    "付款银行,货币种类,应结订单金额,代金券金额,微信退款单号,商户退款单号,退款金额,充值券退款金额,"
    "退款类型,退款状态,商品名称,商户数据包,手续费,费率,订单金额,申请退款金额,费率备注"
)


def ticked(*values: object) -> str:
    return ",".join(f"`{value}" for value in values)


def wechat(rows: Payments) -> bytes:
    def row(p: Payment) -> str:
        paid, refunded = money(max(p.cents, 0)), money(max(-p.cents, 0))
        refund = (
            ("5030080717", p.id, refunded, "0.00", "ORIGINAL", "SUCCESS")
            if p.is_refund
            else (0, 0, refunded, "0.00", "", "")
        )
        return ticked(
            *(
                p.local(8),
                "wx81be0000000000a1",
                1600000001,
                0,
                "",
                f"4200000925202{p.id}",
                "EARLIER" if p.is_refund else p.id,
            ),
            *(
                "oFyak5qR0000000000006R9MJazA",
                "NATIVE",
                "REFUND" if p.is_refund else "SUCCESS",
                "OTHERS",
                "CNY",
                paid,
                "0.00",
            ),
            *(*refund, "门票", "", money(p.fee_cents) + "000", "1.00%", paid, refunded, ""),
        )

    paid, refunded = map(money, credits_and_debits(p.cents for p in rows))
    totals = ticked(len(rows), paid, refunded, "0.00", money(sum(p.fee_cents for p in rows)), paid, refunded)
    names = "总交易单数,应结订单总金额,退款总金额,充值券退款总金额,手续费总金额,订单总金额,申请退款总金额"
    return lines([WECHAT_COLUMNS, *map(row, rows), names, totals], "utf-8-sig")


def wechat_fund_flow(rows: Payments) -> bytes:
    def row(p: Payment) -> str:
        business, direction = ("退款", "支出") if p.is_refund else ("交易", "收入")
        return ticked(
            p.local(8),
            f"4200000925202{p.id}",
            f"4200000920202{p.id}",
            business,
            business,
            direction,
            money(abs(p.cents)),
            "0.00",
            "system",
            "",
            p.id,
        )

    refunds = sum(p.is_refund for p in rows)
    income, outgo = map(money, credits_and_debits(p.cents for p in rows))
    header = "记账时间,微信支付业务单号,资金流水单号,业务名称,业务类型,收支类型,收支金额(元),账户结余(元),资金变更提交申请人,备注,业务凭证号"
    names = "资金流水总笔数,收入笔数,收入金额,支出笔数,支出金额"
    return lines([header, *map(row, rows), names, ticked(len(rows), len(rows) - refunds, income, refunds, outgo)])


def alipay(rows: Payments) -> bytes:
    def row(p: Payment) -> str:
        order, business, refund = ("EARLIER", "退款", p.id) if p.is_refund else (p.id, "交易", "")
        amount = money(p.cents)
        # The second byte of 燶 is a backslash in GB18030, and that of 皘 a bar.
        return (
            f"2026030922001{p.id}\t,{order}\t,{business}\t,燶皘门票,{p.local(7)},{p.local(8)},\t,\t,\t,\t,*某(138****00)\t,"
            f"{amount},{amount},0.00,0.00,0.00,0.00,0.00,,0.00\t,0.00,{refund}\t,{money(-p.fee_cents)},0.00,"
        )

    refunds = sum(p.is_refund for p in rows)
    paid, refunded = credits_and_debits(p.cents for p in rows)
    header = (
        "支付宝交易号,商户订单号,业务类型,商品名称,创建时间,完成时间,门店编号,门店名称,操作员,终端号,对方账户,"
        "订单金额（元）,商家实收（元）,支付宝红包（元）,集分宝（元）,支付宝优惠（元）,商家优惠（元）,券核销金额（元）,"
        "券名称,商家红包消费金额（元）,卡消费金额（元）,退款批次号/请求号,服务费（元）,分润（元）,备注"
    )
    footer = [
        "#-----业务明细列表结束-----",
        f"#交易合计：{len(rows) - refunds}笔，商家实收共{money(paid)}元，商家优惠共0.00元",
        f"#退款合计：{refunds}笔，商家实收退款共{money(-refunded)}元，商家优惠退款共0.00元",
    ]
    return lines(["#支付宝业务明细查询", "#账号：[20880000000000000156]", header, *map(row, rows), *footer], "gb18030")


UNIONPAY_WIDTHS = (
    "3 11 11 6 10 19 12 4 2 21 2 32 2 6 10 13 13 4 15 2 2 6 2 4 32 1 21 15 1 15 32 13 13 8 32 13 13 12 2 1 32 98"
)


def unionpay(rows: Payments) -> bytes:
    widths = [int(width) for width in UNIONPAY_WIDTHS.split()]

    def row(p: Payment) -> bytes:
        code, sign, kind, original = ("S30", "C", "04", "EARLIER") if p.is_refund else ("S22", "D", "01", "")
        fields = {
            1: code,
            5: p.local(8, "%m%d%H%M%S"),
            7: f"{abs(p.cents):012}",
            12: p.id,
            16: f"{sign}{abs(p.fee_cents):012}",
        }
        fields |= {20: kind, 28: "898111111111111", 31: "票务商户", 41: original}
        return b"".join(fields.get(n, "").encode("gbk").ljust(width + 1) for n, width in enumerate(widths, 1))

    return b"".join(row(p) + b"\r\n" for p in rows)


def stripe(rows: Payments) -> bytes:
    def row(p: Payment) -> str:
        category, source, intent = ("refund", p.id, "pi_earlier") if p.is_refund else ("charge", f"ch_{p.id}", p.id)
        amounts = f"{money(p.cents)},{money(p.fee_cents)},{money(p.cents - p.fee_cents)}"
        return f"txn_{p.id},{p.local(0)},2026-03-11 00:00:00,cny,{amounts},{category},{source},{intent},Tickets,po_1Made9Up,2026-03-12 00:00:00"

    header = (
        "balance_transaction_id,created_utc,available_on_utc,currency,gross,fee,net,reporting_category,source_id,"
        "payment_intent_id,description,automatic_payout_id,automatic_payout_effective_at_utc"
    )
    return lines([header, *map(row, rows)])


def adyen(rows: Payments) -> bytes:
    """The batch ends with its payout."""

    def sides(cents: int) -> str:
        return f"{money(-cents)}," if cents < 0 else f",{money(cents)}"

    def row(p: Payment) -> str:
        order, kind, modification = (
            ("EARLIER", "Refunded", p.id) if p.is_refund else (p.id, "Settled", "8816000000000002")
        )
        amounts = f"CNY,{sides(p.cents)},1,CNY,{sides(p.cents - p.fee_cents)},{money(p.fee_cents)},,,"
        return f"Harbour,HarbourCOM,8816000000000001,{order},visa,{p.local(1)},CET,{kind},{modification},{amounts},visaclassic,,42"

    header = (
        "Company Account,Merchant Account,Psp Reference,Merchant Reference,Payment Method,Creation Date,TimeZone,Type,"
        "Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Exchange Rate,Net Currency,"
        "Net Debit (NC),Net Credit (NC),Commission (NC),Markup (NC),Scheme Fees (NC),Interchange (NC),"
        "Payment Method Variant,Modification Merchant Reference,Batch Number"
    )
    net = sides(sum(p.fee_cents - p.cents for p in rows))
    payout = f'Harbour,HarbourCOM,,,,2026-03-11 02:00:00,CET,MerchantPayout,"TX7700123XT batch 42, HarbourCOM",,,,,CNY,{net},,,,,,,42'
    return lines([header, *map(row, rows), payout])


def paypal(rows: Payments) -> bytes:
    def row(p: Payment) -> str:
        ids, code, gross, fee = (
            (f'"{p.id}","EARLIER"', "T1107", "DR", "CR")
            if p.is_refund
            else (f'"9XY{p.id}","{p.id}"', "T0006", "CR", "DR")
        )
        time = p.local(-8, "%Y/%m/%d %H:%M:%S -0800")
        return f'"SB",{ids},"","","{code}",{time},{time},"{gross}",{abs(p.cents)},"CNY","{fee}",{abs(p.fee_cents)},"CNY","","buyer","","",""'

    header = (
        '"CH","Transaction ID","Invoice ID","PayPal Reference ID","PayPal Reference ID Type","Transaction Event Code",'
        '"Transaction Initiation Date","Transaction Completion Date","Transaction Debit or Credit",'
        '"Gross Transaction Amount","Gross Transaction Currency","Fee Debit or Credit","Fee Amount","Fee Currency",'
        '"Custom Field","Consumer ID","Payment Tracking ID","Store ID","Bank Reference ID"'
    )
    sums = (*credits_and_debits(p.cents for p in rows), *credits_and_debits(-p.fee_cents for p in rows))
    footer = '"CNY",{},{},{},{},'.format(*sums) + '"CR",0,' * 6 + str(len(rows))
    start = [
        '"RH",2026/03/10 02:00:00 -0800,"A","MADEUP",009,',
        '"FH",01',
        '"SH",2026/03/09 00:00:00 -0800,2026/03/09 23:59:59 -0800,"MADEUP",""',
    ]
    return lines(
        [
            *start,
            header,
            *map(row, rows),
            f'"SF",{footer}',
            f'"SC",{len(rows)}',
            f'"RF",{footer}',
            f'"RC",{len(rows)}',
            f'"FF",{len(rows)}',
        ]
    )


def camt_amount(cents: int) -> str:
    return f'<Amt Ccy="CNY">{money(abs(cents))}</Amt><CdtDbtInd>{"DBIT" if cents < 0 else "CRDT"}</CdtDbtInd>'


def camt_balance(code: str, cents: int) -> str:
    return f"<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>{camt_amount(cents)}</Bal>"


def camt_entry(cents: int, inside: str = "", booked: str = "<Dt>2026-03-09</Dt>") -> str:
    return f"<Ntry>{camt_amount(cents)}<Sts>BOOK</Sts><BookgDt>{booked}</BookgDt>{inside}</Ntry>\n"


def camt_document(*statements: str, number: str = "053") -> bytes:
    message, part = {"052": ("AcctRpt", "Rpt"), "053": ("Stmt", "Stmt"), "054": ("DbtCdtNtfctn", "Ntfctn")}[number]
    body = "".join(f"<{part}><Id>1</Id><Acct><Id><IBAN>XX00</IBAN></Id></Acct>\n{text}</{part}>" for text in statements)
    namespace = f"urn:iso:std:iso:20022:tech:xsd:camt.{number}.001.04"
    return f'<?xml version="1.0"?>\n<Document xmlns="{namespace}"><BkToCstmr{message}>{body}</BkToCstmr{message}></Document>'.encode()


def camt(rows: Payments) -> bytes:
    details = "<NtryDtls><TxDtls><Refs><EndToEndId>{}</EndToEndId></Refs></TxDtls></NtryDtls>"
    balances = camt_balance("OPBD", 500) + camt_balance("CLBD", 500 + sum(p.cents for p in rows))
    return camt_document(balances + "".join(camt_entry(p.cents, details.format(p.id)) for p in rows))


def mt940_statement(net_cents: int, *body: str) -> bytes:
    closing = f":62F:{'D' if net_cents < 0 else 'C'}260309CNY{money(abs(net_cents)).replace('.', ',')}"
    return lines([":20:MADEUP", ":25:12345678/0001", ":28C:1/1", ":60F:C260308CNY0,", *body, closing, "-"])


def mt940(rows: Payments) -> bytes:
    def entry(p: Payment) -> str:
        amount = money(abs(p.cents)).replace(".", ",")
        return f":61:2603090309{'D' if p.is_refund else 'C'}R{amount}NTRFNONREF\r\n:86:166?00GUTSCHRIFT?20EREF+{p.id}?21SVWZ+Tickets"

    return mt940_statement(sum(p.cents for p in rows), *map(entry, rows))


def bai2_file(checksum: int, *account: str) -> bytes:
    count = sum(text.count("\n") + 1 for text in account)
    trailers = [f"49,{checksum},{count + 1}/", f"98,{checksum},1,{count + 3}/", f"99,{checksum},1,{count + 5}/"]
    return lines(["01,BANK,HARBOUR,260310,0600,1,,,2/", "02,HARBOUR,BANK,1,260309,2400,CNY,2/", *account, *trailers])


def bai2(rows: Payments) -> bytes:
    details = (f"16,{451 if p.is_refund else 165},{abs(p.cents)},Z,B1,{p.id},Tickets" for p in rows)
    return bai2_file(sum(abs(p.cents) for p in rows), "03,0001,,/", *details)


# By the name that `clearday inspect` gives the format.
WRITERS: dict[str, Callable[[Payments], bytes]] = {
    "csv": csv,
    "wechat": wechat,
    "wechat-fundflow": wechat_fund_flow,
    "alipay": alipay,
    "stripe": stripe,
    "adyen": adyen,
    "paypal": paypal,
    "unionpay": unionpay,
    "camt.053": camt,
    "mt940": mt940,
    "bai2": bai2,
    "fixed": fixed,
    "jsonl": json_lines,
    "xlsx": xlsx,
}

# UnionPay's rows have no year, so its name must.
FILE_NAME = "INN26030988ZM_898111111111111"
