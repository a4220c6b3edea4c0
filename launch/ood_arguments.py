"""Reading a launch file's arguments. It needs no ROS."""

import difflib
from collections.abc import Mapping
from pathlib import Path

Arguments = Mapping[str, str]

# `ros2 launch` adds these for its own options.
LAUNCHERS_OWN = ('launch-prefix', 'launch-prefix-filter')


def refuse_unknown(given: list[str], known: list[str]) -> None:
    for name in given:
        if name not in known and name not in LAUNCHERS_OWN:
            near = difflib.get_close_matches(name, known, n=1)
            hint = f'did you mean {near[0]}:=?' if near else 'the arguments are ' + ', '.join(known)
            raise ValueError(f'{name}:= is not an argument of this launch file; {hint}')


def is_on(args: Arguments, name: str) -> bool:
    return args[name].lower() == 'true'


def existing(args: Arguments, name: str) -> Path:
    """Return the path in an argument. launch_ros would only warn of a missing file."""
    path = Path(args[name]).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f'{name}:={path} is not a file')
    return path
