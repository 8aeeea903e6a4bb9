import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from clearday import _native
from clearday._arrow import Call, FilePath, Rows, is_query, table_of

type Source = Rows | list[Rows] | tuple[Rows, ...]


@dataclass(frozen=True)
class Reconciliation:
    breaks: pa.Table
    """The rows and columns of breaks.csv, with their types."""
    summary: dict[str, Any]
    """What summary.json holds."""


def reconcile(
    platform: Source | None = None,
    *,
    channel: Source | None = None,
    provider: Source | None = None,
    bank: Source | None = None,
    spec: FilePath | None = None,
    sources: Mapping[str, Source] | None = None,
    zone: str | None = None,
    time_format: str | None = None,
    decimal_mark: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    memory: int | str | None = None,
    threads: int | None = None,
    temp_dir: FilePath | None = None,
) -> Reconciliation:
    """Compares the platform's records with the channel's and the provider's, as `clearday reconcile` does.

    Each source is a path, an Arrow stream, or a list of them. `sources` gives those of a `spec` by name.
    """
    call = Call(
        spec=spec,
        zone=zone,
        time_format=time_format,
        decimal_mark=decimal_mark,
        separator=separator,
        encoding=encoding,
        memory=memory,
        threads=threads,
        temp_dir=temp_dir,
    )
    usual = {"platform": platform, "channel": channel, "provider": provider, "bank": bank}
    parts: list[tuple[str, str, Rows]] = []
    for name, source in [*usual.items(), *(sources or {}).items()]:
        if source is not None and any(name == earlier for earlier, _, _ in parts):
            raise TypeError(f"{name} is given twice")
        if isinstance(source, list | tuple):
            parts += [(name, f"{name} {number}", rows) for number, rows in enumerate(source, 1)]
        elif source is not None:
            parts.append((name, name, source))
    # A DuckDB connection streams one query at a time, so the others are run to their end first.
    queries = [role for _, role, rows in parts if is_query(rows)]
    call.arguments["--source"] = [
        f"{name}={call.name_for(pa.table(rows) if role in queries[:-1] else rows, role)}" for name, role, rows in parts
    ]
    with call.in_python_terms(reconcile.__annotations__):
        columns, summary = _native.reconcile(call.arguments, call.streams)
    return Reconciliation(table_of(columns), json.loads(summary))
