"""
Times the Python package on a batch of robots, beside a numpy Mahalanobis distance of the same rows.

usage: python_batch.py MODEL LOG.csv [ROBOTS]
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import ood_monitor

SECONDS = 15


def main(model_path: str, log_path: str, robots: int = 1000) -> None:
    model, log = ood_monitor.load(model_path), np.genfromtxt(log_path, delimiter=',', names=True)
    values, commands = (np.column_stack([log[name] for name in names]) for names in (model.signals, model.commands))
    steps = round(SECONDS * model.rate)
    episodes = np.flatnonzero(log['time'][:-steps] == log['time'][0])
    starts = episodes[np.arange(robots) % len(episodes)]
    monitor, precision = model.monitor(robots), np.linalg.pinv(np.cov(values.T))

    def timed(judge: Callable[[Any, Any], object]) -> float:
        began = time.perf_counter()
        for step in range(steps):
            judge(values[starts + step], commands[starts + step])
        return time.perf_counter() - began

    ours = timed(monitor.step)
    plain = timed(lambda rows, _: ((rows @ precision) * rows).sum(axis=1))
    print(f'{robots} robots of {len(model.signals)} signals at {model.rate:.0f} Hz: '
          f'{SECONDS / ours:.2f} times real time, '
          f'and {ours / plain:.0f} times as long as a plain Mahalanobis distance in numpy')


if __name__ == '__main__':
    main(sys.argv[1], sys.argv[2], *map(int, sys.argv[3:]))
