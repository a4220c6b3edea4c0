"""Which topics and types join the nodes to a robot. The launch files share it; it needs no ROS."""

from dataclasses import dataclass, replace
from typing import Any

import yaml

TWIST, STAMPED, ACKERMANN = 'twist', 'twist_stamped', 'ackermann_stamped'
# The messages that the mux speaks, by their values of input_type and output_type.
MESSAGES = {TWIST: 'geometry_msgs/msg/Twist', STAMPED: 'geometry_msgs/msg/TwistStamped',
            ACKERMANN: 'ackermann_msgs/msg/AckermannDriveStamped'}
STACKS = ('nav2', 'ros2_control', 'twist_mux')
VELOCITIES = {'vx', 'vy', 'vz', 'wx', 'wy', 'wz'}


@dataclass(frozen=True)
class Wiring:
    """The fields up to output_type are arguments of robot.launch.py. Empty is not known."""

    odom: str = ''
    cmd_vel: str = ''
    cmd_vel_policy: str = ''
    cmd_vel_out: str = ''
    input_type: str = ''
    output_type: str = ''
    # What the user has to change in the stack, or the mux is bypassed.
    step: str = ''
    # One switch of the stack chooses between Twist and TwistStamped on all its topics.
    one_type: bool = False
    # The stack's command topics that lie before the mux's input.
    inner_topics: tuple[str, ...] = ()
    # The stack's nodes that drive the base past the mux by design.
    bypasses: tuple[str, ...] = ()

    def over(self, other):
        return replace(other, **{name: value for name, value in vars(self).items() if value})


def stack_wiring(stack, distro, controller, shadow):
    """Return a stack's wiring. In shadow mode the stack is as it ships, with nothing rerouted."""
    if not stack:
        return Wiring()
    if not distro:
        raise ValueError('stack:= depends on the distro, but ROS_DISTRO is not set')
    # Distros are named in alphabetical order, and rolling is later than all so far.
    before_jazzy = distro < 'jazzy'
    planner = STAMPED if distro > 'jazzy' else TWIST
    if stack == 'ros2_control':
        return Wiring(odom=f'{controller}/odom', cmd_vel=f'{controller}/cmd_vel', cmd_vel_policy='cmd_vel',
                      input_type=planner, output_type=STAMPED, step='nothing else may publish on {cmd_vel_out}')
    if stack == 'twist_mux':
        return Wiring(cmd_vel='twist_mux/cmd_vel', cmd_vel_policy='cmd_vel', cmd_vel_out='nav_vel',
                      input_type=planner, output_type=TWIST if before_jazzy else STAMPED, one_type=True,
                      step='twist_mux must read {cmd_vel_out}, and not {cmd_vel_policy}')
    nav2 = Wiring(input_type=planner, output_type=planner, one_type=True, inner_topics=('cmd_vel_nav',))
    if before_jazzy:  # its bring-up has no collision monitor, and recoveries publish cmd_vel too
        return replace(nav2, cmd_vel='cmd_vel' if shadow else 'cmd_vel_base', cmd_vel_policy='cmd_vel',
                       step='the base must read {cmd_vel}, and not {cmd_vel_policy}')
    return replace(nav2, cmd_vel='cmd_vel', cmd_vel_policy='cmd_vel_smoothed', cmd_vel_out='cmd_vel_limited',
                   bypasses=('docking_server', 'following_server'),
                   step="the collision monitor's cmd_vel_in_topic must be {cmd_vel_out}")


def model_wiring(model, namespace):
    """Return what a model knows of its robot."""
    return Wiring(odom=within(namespace, model.get('readings_topic', '')),
                  cmd_vel=within(namespace, command_topic(model)), output_type=drive_command(model)[1])


def wire(given, stack, model, shadow=False):
    """Merge the user's arguments, what the model recorded and what the stack ships with, in that order of rank."""
    # Arming may move the base's command. Nothing moves the readings, and shadow mode moves nothing.
    recorded = model if shadow else Wiring(odom=model.odom)
    wiring = given.over(recorded).over(stack).over(model)
    wiring = wiring.over(Wiring(odom='odom', cmd_vel='cmd_vel', cmd_vel_policy='cmd_vel_policy'))
    wiring = wiring.over(Wiring(cmd_vel_out=wiring.cmd_vel))
    wiring = given.over(recorded_types(wiring, model, moved=bool(given.cmd_vel))).over(wiring)
    return wiring.over(Wiring(input_type=wiring.output_type))


def recorded_types(wiring: Wiring, model: Wiring, moved: bool) -> Wiring:
    """Return the types that the model's command proves. With moved, the user has said where that command is."""
    kind = model.output_type
    at_policy = model.cmd_vel in (wiring.cmd_vel_policy, *wiring.inner_topics)
    at_base = model.cmd_vel in ('', wiring.cmd_vel, wiring.cmd_vel_out) or (moved and not at_policy)
    # On any other topic, such as one behind a converter, it says nothing about the stack.
    if wiring.one_type and kind != ACKERMANN and (at_policy or at_base):
        return Wiring(input_type=kind, output_type=kind)
    return Wiring(input_type=kind if at_policy else '', output_type=kind if at_base else '')


def monitor_types(wiring: Wiring, given: Wiring, model: dict[str, Any]) -> dict[str, str]:
    """Return the monitor's parameters for the types that the wiring settles."""
    # No stack knows better about a command that the mux cannot speak, such as an AckermannDrive.
    foreign = model.get('command_type', '') not in ('', *MESSAGES.values())
    command = given.output_type if foreign else wiring.output_type
    messages = {'command_type': MESSAGES.get(command), 'policy_type': MESSAGES.get(wiring.input_type)}
    return {name: message.split('/')[-1] for name, message in messages.items() if message}


def drive_command(model):
    """Return the first of the model's command topics that the mux can speak, and its type."""
    topics = [model.get('command_topic'), *model.get('command_topics', [])]
    messages = [model.get('command_type'), *model.get('command_types', [])]
    kinds = {message: kind for kind, message in MESSAGES.items()}
    return next(((topic, kinds[message]) for topic, message in zip(topics, messages) if message in kinds), ('', ''))


def command_topic(model):
    return drive_command(model)[0] or model.get('command_topic', '')


def takes_twist(model):
    """Tell a base from, say, an arm. With no command topic to go by, velocities make it a base."""
    if model.get('command_type') or any(model.get('command_types', [])):
        return bool(drive_command(model)[1])
    return not VELOCITIES.isdisjoint(model.get('features', []))


def other_topics(model):
    """Return the model's topics but for its readings' and command_topic's."""
    named = {topic for name, topics in model.items() if name.endswith('_topics') for topic in topics}
    named.add(model.get('command_topic', ''))
    return sorted(named - {'', model.get('readings_topic'), command_topic(model)})


def within(namespace, topic):
    """Make a recorded topic relative to a namespace, as the monitor does."""
    prefix = '/' + namespace.strip('/') + '/'
    return topic[len(prefix):] if topic.startswith(prefix) else topic.lstrip('/')


def read_model(path):
    """Return a model file's parameters, without their prefix. The monitor checks their values."""
    try:
        values = dict(flatten('', yaml.safe_load(path.read_bytes())))
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(f'model:={path} is not a file from `oodctl fit`: {error}') from error
    mark = '.ros__parameters.model.'
    model = {name.partition(mark)[2]: value for name, value in values.items() if mark in name}
    if not model:
        raise ValueError(f'model:={path} is not a file from `oodctl fit`')
    return model


def flatten(name, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from flatten(f'{name}.{key}', inner)
    else:
        yield name, value
