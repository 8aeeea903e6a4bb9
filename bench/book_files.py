"""Input for the book's benchmarks."""

from collections.abc import Iterator
from pathlib import Path

import duckdb

from bench.generate import sql_text

NIGHT = "2026-03-11"
ZONES = [
    "UTC", "Europe/Berlin", "Europe/London", "America/New_York", "America/Los_Angeles", "America/Sao_Paulo", "America/Havana",
    "Asia/Shanghai", "Asia/Kolkata", "Asia/Kathmandu", "Australia/Lord_Howe", "Pacific/Kiritimati", "Pacific/Pago_Pago",
]  # fmt: skip
MARKET = {
    "instruments": """symbol,mode,quote,contract_size,point,days_in_year,triple_day
GBPUSD,points,USD,100000,0.00001,360,wednesday
EURJPY,points,JPY,100000,0.001,360,wednesday
USDCHF,points,CHF,100000,0.00001,360,wednesday
SILVER,quote_money,USD,5000,0.001,360,wednesday
DE40,percent_current,EUR,1,0.1,360,friday
ETHUSD,percent_open,USD,1,0.01,365,none
""",
    "rates": "date,symbol,long,short,price\n"
    + "".join(
        f"{NIGHT},{row}\n"
        for row in [
            "GBPUSD,-4.1,0.85,1.2931",
            "EURJPY,8.73,-17.2,161.44",
            "USDCHF,6.05,-13.4,0.8822",
            "SILVER,-22.75,7.3,32.915",
            "DE40,-5.62,-0.38,22676.4",
            "ETHUSD,-19.5,-4.25,1909.17",
        ]
    ),
    "fx": "date,from,to,rate\n"
    + "".join(
        f"{NIGHT},{row}\n"
        for row in [
            "JPY,USD,0.00675113",
            "CHF,USD,1.13353",
            "EUR,USD,1.08991",
            "USD,EUR,0.917507",
            "JPY,EUR,0.00619425",
            "CHF,EUR,1.04002",
        ]
    ),
}
CURRENCY = "CASE WHEN {} % 4 = 1 THEN 'EUR' ELSE 'USD' END"


def written(path: Path, query: str) -> Path:
    """Made once, and then read into the page cache."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        duckdb.execute("SET enable_progress_bar = false")
        duckdb.execute(f"COPY ({query}) TO {sql_text(path.with_suffix('.partial'))} (FORMAT csv, HEADER)")
        path.with_suffix(".partial").rename(path)
    with path.open("rb") as file:
        while file.read(1 << 20):
            pass
    return path


def accounts(folder: Path, count: int) -> Path:
    return written(
        folder / f"accounts-{count}.csv",
        f"""SELECT 'shop' || n AS id, 'Shop ' || n AS name, {CURRENCY.format("n")} AS currency,
                   list_extract({ZONES}, 1 + (n % {len(ZONES)})::INT) AS timezone FROM range({count}) r(n)
            UNION ALL SELECT 'bank-' || code, 'Bank', code, 'UTC' FROM (VALUES ('USD'), ('EUR')) c(code)""",
    )


def transfers(folder: Path, shops: int, count: int, days: range, random_ids: bool = False) -> Path:
    """Between shops and the two banks, in the order of time. Day 0 is 2026-03-01."""
    bank = f"'bank-' || {CURRENCY.format('shop')}"
    serial = f"{days.start * 10**7} + n"
    return written(
        folder / f"transfers-{shops}-{count}-{days.start}-{len(days)}-{random_ids}.csv",
        f"""SELECT {f"md5(({serial})::TEXT)::UUID" if random_ids else f"'t' || ({serial})"} AS id,
                   if(is_refund, 'shop' || shop, {bank}) AS "from", if(is_refund, {bank}, 'shop' || shop) AS "to",
                   (1 + hash(n, 'amount') % 250000)::DECIMAL(12) * 0.01 AS amount, {CURRENCY.format("shop")} AS currency,
                   strftime(TIMESTAMP '2026-03-01' + to_days({days.start}) + to_milliseconds(n * {len(days) * 86_400_000} // {count}),
                            '%Y-%m-%dT%H:%M:%S.%gZ') AS time
            FROM (SELECT n, hash(n, 'shop') % {shops} AS shop, hash(n, 'refund') % 10 = 0 AS is_refund FROM range({count}) r(n))""",
    )


def positions(folder: Path, shops: int, count: int) -> Path:
    """One in fifty closes within a minute of the cut-off, on either side."""
    symbols = [line.partition(",")[0] for line in MARKET["instruments"].splitlines()[1:]]
    return written(
        folder / f"positions-{shops}-{count}.csv",
        f"""SELECT 'p' || n AS id, 'shop' || hash(n, 'shop') % {shops} AS account,
                   list_extract({symbols}, 1 + (hash(n, 'symbol') % 6)::INT) AS symbol, if(hash(n, 'side') % 2 = 0, 'long', 'short') AS side,
                   (1 + hash(n, 'lots') % 800)::DECIMAL(6) * 0.01 AS lots, (100000 + hash(n, 'price') % 90000000)::DECIMAL(12) * 0.0001 AS open_price,
                   strftime(TIMESTAMP '{NIGHT} 20:00' - to_seconds((hash(n, 'opened') % 500000)::INT), '%Y-%m-%dT%H:%M:%SZ') AS opened,
                   if(n % 50 = 0, strftime(TIMESTAMP '{NIGHT} 20:59' + to_seconds((hash(n) % 120)::INT), '%Y-%m-%dT%H:%M:%SZ'), NULL) AS closed
            FROM range({count}) r(n)""",
    )


def market(folder: Path) -> Iterator[tuple[str, Path]]:
    for kind, text in MARKET.items():
        (folder / f"{kind}.csv").write_text(text)
        yield kind, folder / f"{kind}.csv"


def adjustments(folder: Path, shops: int, count: int) -> Path:
    return written(
        folder / f"adjustments-{shops}-{count}.csv",
        f"SELECT 'shop' || hash(n, 'shop') % {shops} AS account, (1 + hash(n) % 5000)::DECIMAL(6) * 0.01 AS amount FROM range({count}) r(n)",
    )
