"""
Fits a model in a randomized simulator of a two-joint arm, and watches arms that it has not seen.

usage: two_joints.py [FOLDER]

It writes model.yaml, and worn_arm.csv as a robot's log might be, into the folder.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import ood_monitor

Floats = NDArray[np.float64]

RATE, SUBSTEPS = 50, 10
JOINTS = ['shoulder', 'elbow']
# The words q, dq and tau say that these are positions, velocities and torques.
SIGNALS = [f'{kind}_{joint}' for kind in ('q', 'dq', 'tau') for joint in JOINTS]
COMMANDS = [f'q_{joint}' for joint in JOINTS]
RANGES = {'payload': (0.5, 1.5), 'friction': (0.2, 0.6), 'delay': (0.0, 0.04)}


def draw(arms: int, random: np.random.Generator) -> dict[str, Floats]:
    return {name: random.uniform(low, high, arms) for name, (low, high) in RANGES.items()}


def simulate(parameters: dict[str, Floats], seconds: int,
             random: np.random.Generator) -> Iterator[tuple[Floats, Floats]]:
    """Yield each step's signals and the policy's targets, with a row for each arm. Your own simulator goes here."""
    arms, dt = len(parameters['payload']), 1 / (RATE * SUBSTEPS)
    inertia = np.array([0.15, 0.08]) + np.outer(parameters['payload'], [0.2, 0.1])
    lag = np.round(parameters['delay'] / dt).astype(int)
    q, dq, tau, goal, target = np.zeros((5, arms, 2))
    sent = np.zeros((seconds * RATE, arms, 2))
    for step in range(seconds * RATE):
        goal = np.where(random.random((arms, 2)) < 1 / RATE, random.uniform(-1, 1, (arms, 2)), goal)
        sent[step] = target = target + 0.1 * (goal - target)
        yield np.hstack([q, dq, tau]), target
        for substep in range(step * SUBSTEPS, (step + 1) * SUBSTEPS):
            tau = 30 * (sent[np.maximum(substep - lag, 0) // SUBSTEPS, np.arange(arms)] - q) - 3 * dq
            dq = dq + dt * (tau - parameters['friction'][:, None] * dq) / inertia
            q = q + dt * dq


def through_sensors(values: Floats, random: np.random.Generator) -> Floats:
    return values + random.normal(0, np.repeat([0.001, 0.01, 0.03], 2), values.shape)


def main(folder: Path) -> None:
    random = np.random.default_rng(0)
    trained = draw(100, random)
    values, commands = (np.stack(steps, axis=1) for steps in zip(*simulate(trained, 20, random), strict=True))
    model = ood_monitor.fit(values, commands, rate=RATE, signal_names=SIGNALS, command_names=COMMANDS,
                            parameters=trained)
    model.save(folder / 'model.yaml')

    arms = draw(10, random)
    arms['friction'][0] = 1.2  # the first arm is worn
    monitor, rows = model.monitor(10), []
    for step, (perfect, targets) in enumerate(simulate(arms, 40, random)):
        measured = through_sensors(perfect, random)
        result = monitor.step(measured, targets)
        rows.append([step / RATE, *measured[0], *targets[0]])
    print(f'{result.fallback.sum()} of 10 arms flagged')
    print(monitor.cause(0))
    header = ','.join(['time', *SIGNALS, *(f'cmd_{name}' for name in COMMANDS)])
    np.savetxt(folder / 'worn_arm.csv', rows, '%.6f', ',', header=header, comments='')


if __name__ == '__main__':
    main(Path(sys.argv[1] if len(sys.argv) > 1 else '.'))
