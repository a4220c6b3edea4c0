"""Runs the numpy prototype, for the command beside it.

Takes the prototype's file, the training log and the test logs as arguments, and
the robot's manifest as JSON on standard input. Writes, for each clip of each test
log, the prototype's statistic as a multiple of its threshold.
"""

import json
import runpy
import sys

import pandas as pd


def evidence(monitor, clip):
    blocks = monitor.prepare(clip)
    live = blocks["live"]
    if not live.any():
        return {"times": [], "values": []}
    statistic = monitor.distance(monitor.smooth(monitor.features(blocks)[live]))
    block_ends = monitor.dt * (1 + live.nonzero()[0])
    return {"times": block_ends.tolist(), "values": (statistic / monitor.threshold).tolist()}


def main():
    prototype, train, *tests = sys.argv[1:]
    monitor = runpy.run_path(prototype)["Monitor"](json.load(sys.stdin), pd.read_csv(train))
    logs = (pd.read_csv(path).groupby("episode", sort=False) for path in tests)
    json.dump([[evidence(monitor, clip) for _, clip in log] for log in logs], sys.stdout)


main()
