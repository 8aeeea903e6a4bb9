"""From Python's values to the C++, and from its buffers to Arrow."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Protocol, runtime_checkable

import pyarrow as pa

from clearday.errors import Refused

if TYPE_CHECKING:
    from clearday._native import Column, Streams


@runtime_checkable
class ArrowStream(Protocol):
    """Such as a table, frame or relation of pyarrow, Polars, pandas or DuckDB."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


type FilePath = str | os.PathLike[str]
type Rows = FilePath | ArrowStream
type Option = FilePath | int | timedelta | datetime | Sequence[str] | None


def is_query(rows: Rows) -> bool:
    return type(rows).__module__.lstrip("_").startswith("duckdb")


class Call:
    """The arguments of a command, and the streams that they name."""

    def __init__(self, **options: Option) -> None:
        self.streams: Streams = {}
        self.arguments = {
            f"--{name.replace('_', '-')}": texts_of(value)
            for name, value in options.items()
            if value is not None and value is not False
        }

    def name_for(self, rows: Rows, role: str) -> str:
        if isinstance(rows, str | os.PathLike):
            return os.fspath(rows)
        if not isinstance(rows, ArrowStream):
            remedy = "; collect() it" if hasattr(rows, "collect") else ""
            raise TypeError(f"{role} is a {type(rows).__name__}, and not a path or an Arrow stream{remedy}")
        name = f"<{role}>"
        self.streams[name] = (
            rows.__arrow_c_stream__(),
            len(rows) if isinstance(rows, Sized) and not is_query(rows) else None,
        )
        return name

    @contextmanager
    def in_python_terms(self, names: Mapping[str, object]) -> Iterator[None]:
        """A message names options as the caller's `names` spell them."""

        def spelled(option: re.Match[str]) -> str:
            name = option[1].replace("-", "_")
            return f"{name}=" if name in names else option[0]

        try:
            yield
        except Refused as error:
            raise Refused(re.sub(r"(?<![\w\"-])--([a-z-]+)", spelled, error.message), error.code) from None


def texts_of(value: Option) -> list[str]:
    match value:
        case timedelta():
            return [f"{value // timedelta(microseconds=1)}us"]
        case datetime():
            return [value.isoformat()]
        case str() | os.PathLike():
            return [os.fspath(value)]
        case Sequence():
            return list(value)
        case _:
            return [str(value)]


def table_of(columns: list[Column]) -> pa.Table:
    types = {"text": pa.large_string(), "time": pa.timestamp("ns", "UTC"), "count": pa.int64(), "flag": pa.int64()}
    arrays = {}
    for name, kind, scale, rows, buffers in columns:
        array = pa.Array.from_buffers(types.get(kind, pa.decimal128(38, scale)), rows, list(map(pa.py_buffer, buffers)))
        arrays[name] = array.cast(pa.bool_()) if kind == "flag" else array
    return pa.table(arrays)
