"""Models and their monitors."""

import os
import tempfile
import threading
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _library
from ._library import Error, Floats

# The columns of a row of results, as in internal/desk/batch. Three for each parameter follow.
_SCORE, _EVIDENCE, _STATE, _FALLBACK, _ALARM, _UNFAMILIAR, _ESTIMATES = range(7)


@dataclass(frozen=True)
class Parameter:
    """One that the simulator randomized from low to high. Unless it is told, the signals say too little of it."""

    name: str
    low: float
    high: float
    explained: float
    told: bool
    twin: str = ''


class Estimate(NamedTuple):
    """A parameter's value and its 90% interval. They are NaN for the first seconds of driving."""

    value: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Result:
    """The verdict on one step. Each field is a scalar for one environment, and an array for a batch."""

    score: Floats
    evidence: Floats
    state: NDArray[np.str_]
    fallback: NDArray[np.bool_]
    alarm: NDArray[np.bool_]
    unfamiliar: NDArray[np.bool_]
    estimates: dict[str, Estimate]


class Model:
    """What fit() or `oodctl fit` learnt. summary is the fit's own account, and is empty for a loaded model."""

    def __init__(self, text: str, summary: str = '', columns: tuple[list[str], list[str]] | None = None) -> None:
        about = _library.call('describe', Model=text)
        self.signals: list[str] = about['signals']
        self.commands: list[str] = about['commands']
        self.rate: float = about['rate']
        self.parameters = [Parameter(**parameter) for parameter in about['parameters']]
        self.summary = summary
        self._text = text
        self._states = np.array(about['states'])
        self._columns = columns or (self.signals, self.commands)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that oodctl and the node take. It appears whole or not at all, and replaces only a model."""
        path = Path(path)
        if path.exists() and path.stat().st_size > 0 and b'model.format' not in path.read_bytes():
            raise Error(f'{path} is not a model, so it is not replaced')
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            Path(folder, 'model').write_text(self._text, encoding='utf-8')
            Path(folder, 'model').replace(path)

    def monitor(self, environments: int | None = None, *, signal_names: Sequence[str] | None = None,
                command_names: Sequence[str] | None = None, rate: float | None = None) -> 'Monitor':
        """
        Return a monitor for one environment, or for a batch of so many.

        The names are those of the columns that step() will get. They default to those that fit() got, or else
        to the model's own. Other columns are ignored.
        """
        signals = _Columns('values', self._columns[0] if signal_names is None else signal_names, self.signals)
        commands = self._columns[1] if command_names is None else [_library.command_name(n) for n in command_names]
        return Monitor(self, environments, signals, _Columns('commands', commands, self.commands), rate or self.rate)


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model's file."""
    try:
        return Model(Path(path).read_text(encoding='utf-8'))
    except (Error, UnicodeDecodeError) as error:
        raise Error(f'{path}: {error}') from None


class _Columns:
    """Picks the columns that a model wants out of those that a user has."""

    def __init__(self, label: str, given: Sequence[str], wanted: list[str]) -> None:
        self.label, self.given = label, list(given)
        if missing := [name for name in wanted if name not in self.given]:
            raise Error(f'the {label} lack {", ".join(missing)}, which the model needs')
        self.places = np.array([self.given.index(name) for name in wanted], dtype=np.intp)

    def pick(self, array: ArrayLike | None, batch: tuple[int, ...]) -> Floats:
        wanted = (*batch, len(self.given))
        rows = np.empty((*batch, 0)) if array is None else np.asarray(array, dtype=np.float64)
        if rows.shape != wanted:
            raise Error(f'{self.label} must have the shape {wanted}, not {None if array is None else rows.shape}; '
                        f'its columns are {", ".join(self.given) or "none"}')
        return np.ascontiguousarray(rows.take(self.places, axis=-1))


class Monitor:
    """Follows one environment or a batch. Model.monitor() makes it."""

    def __init__(self, model: Model, environments: int | None, signals: _Columns, commands: _Columns,
                 rate: float) -> None:
        self._model, self._signals, self._commands = model, signals, commands
        self._shape = () if environments is None else (int(environments),)
        self._indices: NDArray[np.intp] = np.arange(1 if environments is None else environments)
        self._batch: int = _library.call('open', Model=model._text, Count=len(self._indices), Rate=rate)
        self._lock = threading.Lock()
        weakref.finalize(self, _library.close, self._batch)

    def __reduce__(self) -> NoReturn:
        raise TypeError('a monitor cannot be copied or pickled: pass its model, and call monitor() on that')

    def step(self, values: ArrayLike, commands: ArrayLike | None = None) -> Result:
        """Take what the robot measures, and the commands that its policy gives in answer. NaN is a fault."""
        rows = self._signals.pick(values, self._shape), self._commands.pick(commands, self._shape)
        results = np.empty((*self._shape, _ESTIMATES + 3 * len(self._model.parameters)))
        with self._lock:
            _library.step(self._batch, *rows, results)
        columns = results.T
        estimates = {p.name: Estimate(*columns[_ESTIMATES + 3 * k:][:3]) for k, p in enumerate(self._model.parameters)}
        return Result(columns[_SCORE], columns[_EVIDENCE], self._model._states[columns[_STATE].astype(np.intp)],
                      columns[_FALLBACK] > 0, columns[_ALARM] > 0, columns[_UNFAMILIAR] > 0, estimates)

    def cause(self, environment: int = 0) -> str:
        """Return why an environment's flag is up, or ''."""
        with self._lock:
            return str(_library.call('cause', Batch=self._batch, Robots=[int(self._indices[environment])]))

    def reset(self, environments: ArrayLike | None = None) -> None:
        """Begin a new episode in all environments, or in those of a mask or a list of indices. This clears an alarm."""
        chosen = self._indices
        if environments is not None:
            chosen = chosen[np.atleast_1d(environments)] if np.size(environments) else chosen[:0]
        with self._lock:
            _library.call('reset', Batch=self._batch, Robots=chosen.tolist())
