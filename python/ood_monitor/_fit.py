"""fit() writes its arrays as a CSV log and runs `oodctl fit` on that, so the two give the same model."""

import math
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from . import _library
from ._library import Error, Floats
from ._model import Model

Episodes = Sequence[ArrayLike] | Floats


def fit(values: Episodes, commands: Episodes | None = None, *, rate: float, signal_names: Sequence[str],
        command_names: Sequence[str] = (), parameters: Mapping[str, ArrayLike] | None = None,
        false_alarms_per_hour: float | None = None) -> Model:
    """
    Fit a model to healthy episodes, which step at a rate in Hz.

    values has the shape (episodes, steps, signals), or is a list of arrays of the shape (steps, signals). commands is
    alike, and holds what the policy answered to each step's values. A command with a signal's name is its target.
    parameters gives each episode's true value of each parameter that the simulator randomized.
    """
    if not (rate > 0 and math.isfinite(rate)):
        raise Error(f'rate must be a positive number of steps a second, not {rate}')
    signals, commanded = list(signal_names), [_library.command_name(name) for name in command_names]
    _check_names([*signals, *commanded])
    measured = _episodes('values', values, len(signals))
    told = [rows[:, :0] for rows in measured] if commands is None and not commanded else _episodes(
        'commands', commands, len(commanded))
    if [len(rows) for rows in told] != [len(rows) for rows in measured]:
        raise Error(f'commands must have the episodes and steps of values: {len(measured)} episodes, '
                    f'the first of the shape {(len(measured[0]), len(commanded))}')
    with tempfile.TemporaryDirectory() as folder:
        log, model = Path(folder, 'episodes.csv'), Path(folder, 'model.yaml')
        _write_log(log, [*signals, *commanded], measured, told, rate)
        args = ['fit', str(log), '-o', str(model), *(f'--signal={name}' for name in signals)]
        if parameters:
            args += ['--parameters', _write_parameters(Path(folder, 'parameters.csv'), parameters, len(measured))]
        if false_alarms_per_hour is not None:
            args.append(f'--false-alarms-per-hour={false_alarms_per_hour}')
        ran = _library.call('run', Args=args)
        notices = ran['stderr'].replace(f'{folder}/', '').splitlines(keepends=True)
        if ran['status'] != 0:
            raise Error(notices[-1].removeprefix('oodctl: ').strip())
        # The last notice only says that the file was written.
        return Model(model.read_text(encoding='utf-8'), ran['stdout'] + ''.join(notices[:-1]), (signals, commanded))


def _check_names(names: list[str]) -> None:
    for name in names:
        if not name.isidentifier() or names.count(name) > 1:
            raise Error(f'{name!r} must be given once, and be made of letters, digits and underscores')


def _episodes(label: str, given: Episodes | None, width: int) -> list[Floats]:
    wanted = f'{label} must have the shape (episodes, steps, {width}), or be a list of (steps, {width}) arrays'
    if given is None or len(given) == 0:
        raise Error(f'{wanted}, and is empty')
    episodes = [np.asarray(episode, dtype=np.float64) for episode in given]
    for number, rows in enumerate(episodes):
        if rows.ndim != 2 or rows.shape[1] != width:
            raise Error(f'{wanted}; episode {number} has the shape {rows.shape}')
    return episodes


def _write_log(path: Path, names: list[str], values: list[Floats], commands: list[Floats], rate: float) -> None:
    with path.open('w', encoding='utf-8') as file:
        print('time', 'episode', *names, sep=',', file=file)
        for number, (measured, told) in enumerate(zip(values, commands, strict=True)):
            times = np.arange(len(measured)) / rate
            np.savetxt(file, np.column_stack([times, np.full(len(times), number), measured, told]), '%.17g', ',')


def _write_parameters(path: Path, parameters: Mapping[str, ArrayLike], episodes: int) -> str:
    _check_names(list(parameters))
    columns = [np.asarray(column, dtype=np.float64) for column in parameters.values()]
    for name, column in zip(parameters, columns, strict=True):
        if column.shape != (episodes,):
            raise Error(f'the parameter {name} must have the shape {(episodes,)}, not {column.shape}')
        if not np.isfinite(column).all():
            raise Error(f'the parameter {name} is not finite in episode {np.argmin(np.isfinite(column))}')
    np.savetxt(path, np.column_stack([np.arange(episodes), *columns]), '%.17g', ',',
               header=','.join(['episode', *parameters]), comments='', encoding='utf-8')
    return str(path)
