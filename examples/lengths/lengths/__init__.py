"""Converts between units of length."""

from lengths.table import METRES


def convert(length: float, source: str, target: str) -> float:
    for unit in (source, target):
        if unit not in METRES:
            raise ValueError(f"unknown unit: {unit}")
    return length * METRES[source] / METRES[target]
