"""Timing calls, and printing the times."""

import statistics
import time


def timed(call, *args, **options):
    began = time.perf_counter()
    answer = call(*args, **options)
    return time.perf_counter() - began, answer


def medians(repeats, *calls):
    """The calls take turns, so that they meet the same machine."""
    rounds = [[timed(call)[0] for call in calls] for _ in range(repeats)]
    return [statistics.median(own) for own in zip(*rounds, strict=True)]


def show(label, seconds, stock=None, note=""):
    beside = "" if stock is None else f"  stock {stock:7.3f} s  {seconds / stock:5.2f}x its time"
    print(f"  {label:<44}{seconds:7.3f} s{beside}  {note}".rstrip(), flush=True)
