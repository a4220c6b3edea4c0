"""The monitor and the mux on a robot. docs/robot.md shows the wiring."""

import json
import os
import sys
from collections import namedtuple
from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument as Argument
from launch.actions import IncludeLaunchDescription, LogInfo, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

SHARE = Path(__file__).resolve().parent.parent
sys.path.append(str(SHARE / 'launch'))
import ood_wiring  # noqa: E402

SWITCH = {'default_value': 'false', 'choices': ['true', 'false', 'True', 'False']}
TYPE = {'default_value': '', 'choices': ['', *ood_wiring.MESSAGES]}
WIRES = ('odom', 'cmd_vel', 'cmd_vel_policy', 'cmd_vel_out', 'input_type', 'output_type')
# Giving any of these asks for the mux, whatever the model says.
MUX_ARGUMENTS = ('stack', 'cmd_vel_policy', 'cmd_vel_cautious', 'cmd_vel_out', 'input_type', 'output_type')

# The exit statuses of a node that could not start: its own two, and the loader's.
NEVER_STARTED = (1, 2, 127)
# Seconds before a node comes back. It keeps one that keeps failing from flooding the log.
RESPAWN_DELAY = 2.0

# Parameters are files and dictionaries, of which a later one wins.
Program = namedtuple('Program', 'executable name remappings parameters')


def generate_launch_description():
    return LaunchDescription([
        Argument('model', description='The file that `oodctl fit` wrote.'),
        Argument('params', default_value=str(SHARE / 'config' / 'robot.yaml'),
                 description='A parameter file for both nodes.'),
        Argument('namespace', default_value='', description="The robot's namespace."),
        Argument('stack', default_value='', choices=['', *ood_wiring.STACKS],
                 description='Take the topics and types from this stack, as the sourced distro ships it.'),
        Argument('controller', default_value='diff_drive_controller', description='Its name, for ros2_control.'),
        Argument('odom', default_value='', description="The topic of the readings, if not the model's."),
        Argument('cmd_vel', default_value='',
                 description="The command that the base really gets, after every mux and smoother, if not the model's."),
        Argument('cmd_vel_policy', default_value='', description="The policy's command, if not on cmd_vel_policy."),
        Argument('cmd_vel_cautious', default_value='',
                 description="A cautious policy's command. With none, a fallback limits the policy's speed."),
        Argument('cmd_vel_out', default_value='',
                 description="The mux's output, if something stands between it and the base."),
        Argument('input_type', description="The type of the policy's command.", **TYPE),
        Argument('output_type', description="The type of the base's command.", **TYPE),
        Argument('stamped', description='Both types are twist_stamped.', **SWITCH),
        Argument('use_sim_time', description='Take ROS time from /clock.', **SWITCH),
        Argument('shadow', description='Only watch: no flag, no latch file and no mux.', **SWITCH),
        Argument('check', description='Start nothing, but check the live robot for these arguments.', **SWITCH),
        Argument('enclave', default_value='',
                 description="With ROS 2 security, where the nodes' enclaves are: /ood in config/security.xml."),
        Argument('plot', description='Open rqt_plot.', **SWITCH),
        OpaqueFunction(function=nodes),
        IncludeLaunchDescription(str(SHARE / 'launch' / 'plot.launch.py'),
                                 condition=IfCondition(LaunchConfiguration('plot'))),
    ])


def nodes(context):
    args = context.launch_configurations
    # A switch that is off is not passed on, so it never undoes the parameter file.
    on = {name: True for name in ('stamped', 'use_sim_time', 'shadow') if args[name].lower() == 'true'}
    given = ood_wiring.Wiring(**{name: args[name] for name in WIRES})
    if on.pop('stamped', False):
        given = given.over(ood_wiring.Wiring(input_type=ood_wiring.STAMPED, output_type=ood_wiring.STAMPED))
    model = ood_wiring.read_model(existing(args, 'model'))
    stack = ood_wiring.stack_wiring(args['stack'], os.environ.get('ROS_DISTRO'), args['controller'], 'shadow' in on)
    wiring = ood_wiring.wire(given, stack, ood_wiring.model_wiring(model, args['namespace']), 'shadow' in on)

    programs, notes = [monitor(args, on, wiring, model)], []
    if 'shadow' not in on:
        if ood_wiring.takes_twist(model) or any(args[name] for name in MUX_ARGUMENTS):
            programs.append(mux(args, on, wiring, given))
            if wiring.step:
                notes.append(LogInfo(msg='For the mux to be in charge, ' + wiring.step.format(**vars(wiring)) + '.'))
        else:
            notes.append(LogInfo(msg='This robot takes no twist, so there is no mux: act on ood_monitor/fallback.'))
    if args['check'].lower() == 'true':
        return [*notes, check(args, programs)]
    return [*notes, *(node(args, program) for program in programs)]


def monitor(args, on, wiring, model):
    odom, cmd_vel = ood_wiring.heard_on(model, args['namespace'])
    remappings = [(odom, wiring.odom), (cmd_vel, wiring.cmd_vel), ('cmd_vel_policy', wiring.cmd_vel_policy)]
    return Program('ood_monitor_node', 'ood_monitor', remappings,
                   [existing(args, 'model'), ood_wiring.monitor_types(wiring), existing(args, 'params'), on])


def mux(args, on, wiring, given):
    if wiring.cmd_vel_out in (wiring.cmd_vel_policy, args['cmd_vel_cautious']):
        raise ValueError(f'the mux would read its own output, {wiring.cmd_vel_out}; '
                         'give the base another topic with cmd_vel:=')
    defaults = {}
    switches = dict(on)
    for name in ('input_type', 'output_type'):
        if getattr(given, name):
            switches[name] = getattr(given, name)
        elif getattr(wiring, name) not in ('', ood_wiring.TWIST):  # which is left to the file's `stamped`
            defaults[name] = getattr(wiring, name)
    remappings = [('cmd_vel_policy', wiring.cmd_vel_policy), ('cmd_vel', wiring.cmd_vel_out)]
    if args['cmd_vel_cautious']:
        switches['cautious_source'] = 'topic'
        remappings.append(('cmd_vel_cautious', args['cmd_vel_cautious']))
    return Program('mux_node', 'ood_mux', remappings, [defaults, existing(args, 'params'), switches])


def node(args, program):
    """Return a node that ends the launch if it cannot start, and otherwise always comes back."""
    exits = []

    def on_exit(event, context):
        exits.append(event.returncode)
        if len(exits) == 1 and event.returncode in NEVER_STARTED and not context.is_shutdown:
            raise RuntimeError(f'{program.name} could not start; its own message, above, says why')

    return Node(package='ood_monitor', executable=program.executable, name=program.name, namespace=args['namespace'],
                parameters=[source for source in program.parameters if source], remappings=program.remappings,
                ros_arguments=enclave(args, program), output='screen',
                respawn=True, respawn_delay=RESPAWN_DELAY, on_exit=on_exit)


def check(args, programs):
    """Return ood_check, with the command lines that the nodes would get. A problem fails the launch."""
    words = []
    for program in programs:
        words += ['--mux'] if words else []
        words += ['-r', '__ns:=/' + args['namespace'].strip('/'), *enclave(args, program)]
        for source in program.parameters:
            if isinstance(source, Path):
                words += ['--params-file', str(source)]
            else:
                words += [word for name, value in source.items() for word in ('-p', f'{name}:={json.dumps(value)}')]
        words += [word for name, topic in program.remappings for word in ('-r', f'{name}:={topic}')]

    def on_exit(event, context):
        if event.returncode != 0 and not context.is_shutdown:
            raise RuntimeError('the robot is not ready for arming; the check, above, says why')

    return Node(package='ood_monitor', executable='ood_check', arguments=words,
                output='screen', output_format='{line}', on_exit=on_exit)


def enclave(args, program):
    return ['--enclave', f"{args['enclave'].rstrip('/')}/{program.name}"] if args['enclave'] else []


def existing(args, name):
    """Return the path in an argument. launch_ros would only warn of a missing file."""
    path = Path(args[name]).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f'{name}:={path} is not a file')
    return path
