"""What the swap tests share."""

from fractions import Fraction

INSTRUMENTS = "symbol,mode,base,quote,contract_size,point,days_in_year,triple_day\n"
POSITIONS = "id,account,symbol,side,lots,open_price,opened,closed\n"
EVENTS = "id,position,event,time,lots,account,symbol,side,open_price\n"
RATES = "date,symbol,long,short,price\n"
FX = "date,from,to,rate\n"
EARLY = "2026-03-01T00:00:00Z"
WEDNESDAY = "2026-03-11"


def charges(book, day=WEDNESDAY):
    return {
        row["position"]: (int(row["days"]), Fraction(row["amount"]))
        for row in book("swap", "charges", "--day", day).rows
    }


def table(rows):
    """CSV from dictionaries, which need not all have the same keys."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    return "".join(
        ",".join(str(row.get(name, "")) for name in names) + "\n"
        for row in [dict(zip(names, names, strict=True)), *rows]
    )


def fields(text):
    return dict(word.split("=") for word in text.split())
