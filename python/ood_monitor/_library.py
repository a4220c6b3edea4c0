"""The calls into oodctl/library.go."""

import ctypes
import functools
import json
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Error(ValueError):
    """The input, or a model, cannot be used. The message says why."""


@functools.cache
def _loaded() -> tuple[ctypes.CDLL, int]:
    library = ctypes.CDLL(str(Path(__file__).with_name('libood.so')))
    library.oodCall.argtypes, library.oodCall.restype = [ctypes.c_char_p], ctypes.c_void_p
    library.oodFree.argtypes, library.oodFree.restype = [ctypes.c_void_p], None
    library.oodStep.argtypes, library.oodStep.restype = [ctypes.c_size_t, *3 * [ctypes.c_void_p]], None
    return library, os.getpid()


def _library() -> ctypes.CDLL:
    library, process = _loaded()
    if process != os.getpid():  # it would hang
        raise RuntimeError("ood_monitor was used before this process was forked: use the start method 'spawn'")
    return library


def call(method: str, **arguments: object) -> Any:  # noqa: ANN401 (each method answers with JSON of its own)
    text = _library().oodCall(json.dumps({'Method': method, **arguments}).encode())
    try:
        reply = json.loads(ctypes.string_at(text))
    finally:
        _library().oodFree(text)
    if 'error' in reply:
        raise Error(reply['error'])
    return reply['result']


def close(batch: int) -> None:
    if _loaded()[1] == os.getpid():
        call('close', Batch=batch)


def step(batch: int, values: Floats, commands: Floats, results: Floats) -> None:
    """The arrays are contiguous, and have the batch's shape."""
    _library().oodStep(batch, values.ctypes.data, commands.ctypes.data, results.ctypes.data)


def command_name(name: str) -> str:
    return name if name.startswith('cmd_') else f'cmd_{name}'
