"""When to hand a robot to its fallback controller, and how. It needs no ROS, and takes the time as an argument."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

# Seconds of silence that make a monitor dead, and that it has to be heard at all.
SILENCE = 0.5
STARTUP_GRACE = 5.0
# The monitor repeats a reset for two seconds. One that follows a pause of REPEAT_GAP is a new one, and
# the state that it brings comes within RESET_WAIT.
REPEAT_GAP = 0.5
RESET_WAIT = 0.5


class Latch:
    """Trips when the flag rises or the monitor falls silent, and holds until a reset."""

    def __init__(self, now: float) -> None:
        self.started = now
        self.state = 'starting'
        self.heard_at = -math.inf
        self.reset_at = -math.inf
        self.repeated_at = -math.inf
        # Only the policy's own driving can earn a reset, so it drives while the monitor is recovering from one.
        self.on_trial = False
        self.cause = ''

    def hear_state(self, state: str, now: float) -> None:
        self.state, self.heard_at = state, now
        self.on_trial = self.on_trial and (state == 'recovering' or now - self.reset_at < RESET_WAIT)

    def hear_reset(self, now: float) -> None:
        if now - self.repeated_at > REPEAT_GAP:
            self.reset_at, self.on_trial = now, True
        self.repeated_at = now

    def trouble(self, now: float) -> str:
        if self.state == 'starting' and now - self.started < STARTUP_GRACE:
            return ''
        if now - self.heard_at > SILENCE:
            return 'the monitor is silent'
        if self.state in ('normal', 'inhibited') or self.state == 'recovering' and self.on_trial:
            return ''
        return f'the monitor says {self.state}'

    def update(self, now: float) -> str:
        """Return why the fallback controller must be in charge, or ''."""
        trouble = self.trouble(now)
        if trouble:
            self.cause = self.cause or trouble
        elif now - self.reset_at < RESET_WAIT:
            self.cause, self.reset_at = '', -math.inf
        return self.cause


@dataclass(frozen=True)
class Controller:
    name: str
    state: str
    # The command interfaces that it needs, such as knee/position.
    interfaces: Sequence[str]

    def owners(self) -> set[str]:
        """Return the joints, or the chained controllers, that it commands."""
        return {interface.split('/')[0] for interface in self.interfaces}


@dataclass(frozen=True)
class Switch:
    activate: list[str]
    deactivate: list[str]


class Planner:
    """Finds the switch that is due, from what the controller manager lists."""

    def __init__(self, fallback: str) -> None:
        self.fallback = fallback
        self.displaced: list[str] = []

    def plan(self, controllers: Sequence[Controller], tripped: bool) -> Switch | None:
        """Return None if all is as it should be. Raise LookupError if the fallback controller cannot be used."""
        active = [c.name for c in controllers if c.state == 'active']
        own = next((c for c in controllers if c.name == self.fallback), None)
        if own is None or own.state not in ('active', 'inactive'):
            raise LookupError(f'{self.fallback} is not loaded and configured: start it with spawner --inactive')
        if tripped:
            rivals = rivals_of(own, [c for c in controllers if c.state == 'active'])
            self.displaced += [name for name in rivals if name not in self.displaced]
            switch = Switch([] if own.name in active else [own.name], rivals)
        elif self.displaced:
            absent = [name for name in self.displaced if name not in active]
            switch = Switch(absent, [own.name] if own.name in active else [])
        else:
            return None
        if switch.activate or switch.deactivate:
            return switch
        if not tripped:
            self.displaced = []
        return None


def rivals_of(fallback: Controller, active: Sequence[Controller]) -> list[str]:
    """Return the controllers that command any of the fallback's joints, and those that are chained to them."""
    taken, rivals = fallback.owners(), list[str]()
    while found := [c.name for c in active if c.name not in (fallback.name, *rivals) and c.owners() & taken]:
        rivals += found
        taken = set(found)
    return rivals
