"""Clearday's reconciliation and time windows, over files and Arrow streams."""

from clearday._arrow import ArrowStream, Rows
from clearday._reconcile import Reconciliation, reconcile
from clearday._window import window
from clearday.errors import Error, Failed, Refused

__all__ = ["ArrowStream", "Error", "Failed", "Reconciliation", "Refused", "Rows", "reconcile", "window"]
