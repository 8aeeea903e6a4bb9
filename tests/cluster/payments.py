"""Three files with planted breaks of every kind, and what the planting says of them."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta

from conftest import stamp

HEADER = "txn_id,order_id,amount,currency,status,time,note\n"
FAULTS = ["only_platform", "duplicate", "amount_mismatch", "status_mismatch", "time_mismatch", "currency_mismatch"]


def write_payments(clearday, count, day="2026-03-09", seed=1):
    """Gives the counts of each leg."""
    chance = random.Random(seed)
    rows = {"platform": [], "channel": [], "provider": []}
    counts = {"channel": Counter(), "provider": Counter()}
    midnight = datetime.fromisoformat(day).replace(tzinfo=UTC)
    for number in range(count):
        at = midnight + timedelta(milliseconds=chance.randrange(80_000_000))
        cents, currency = chance.randrange(1, 10**6), chance.choice(["USD", "EUR", "GBP", "CHF"])
        note = chance.choice(["", "", '"two\nlines, and a ""quote"""'])
        for source, lines in rows.items():
            fault = chance.choice(FAULTS) if source != "platform" and chance.random() < 0.03 else "matched"
            amount = cents + (fault == "amount_mismatch")
            lines += [
                f"T{seed}-{number},O{seed}-{number},{amount // 100}.{amount % 100:02},"
                f"{'AUD' if fault == 'currency_mismatch' else currency},"
                f"{chance.choice(['pending', 'held']) if fault == 'status_mismatch' else 'success'},"
                f"{stamp(at + timedelta(seconds=301 * (fault == 'time_mismatch')))},{note}\n"
            ] * {"only_platform": 0, "duplicate": 2}.get(fault, 1)
            if source != "platform":
                counts[source].update([fault, "matched"] if fault == "duplicate" else [fault])
    for source, lines in rows.items():
        chance.shuffle(lines)
        clearday.write(f"{source}.csv", HEADER + "".join(lines))
    return counts


def counts_in(summary):
    return {
        leg: Counter({kind: count for kind, count in kinds.items() if count}) for leg, kinds in summary["legs"].items()
    }
