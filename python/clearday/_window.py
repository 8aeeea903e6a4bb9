from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal

import pyarrow as pa

from clearday import _native
from clearday._arrow import Call, FilePath, Rows, table_of


def window(
    events: Rows,
    *,
    time: str,
    size: str | timedelta | None = None,
    origin: str | datetime | None = None,
    offset: str | timedelta | None = None,
    period: Literal["hour", "day", "week", "month"] | None = None,
    cutoff: str | None = None,
    cutoff_ends_day: bool = False,
    zone: str | None = None,
    zone_column: str | None = None,
    zones: FilePath | None = None,
    key: str | Sequence[str] | None = None,
    sum: str | None = None,
    unit: Literal["s", "ms", "us", "ns"] | None = None,
    time_format: str | None = None,
    decimal_mark: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    memory: int | str | None = None,
    threads: int | None = None,
) -> pa.Table:
    """Counts and adds up rows in exact windows of time, as `clearday window` does.

    Gives `start`, `end`, `key`, `count`, `sum`, `min` and `max`, sorted. Without `sum`, the last three are null.
    """
    call = Call(**{name: value for name, value in locals().items() if name != "events"})
    call.arguments["file"] = [call.name_for(events, "events")]
    with call.in_python_terms(window.__annotations__):
        return table_of(_native.window(call.arguments, call.streams))
