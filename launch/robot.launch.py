"""The monitor and the mux on a robot. docs/robot.md shows the wiring."""

import os
import sys
from pathlib import Path

from launch.actions import DeclareLaunchArgument as Argument
from launch.actions import ExecuteProcess, LogInfo
from launch_ros.actions import Node
from launch_ros.substitutions import ExecutableInPackage

sys.path.append(str(Path(__file__).resolve().parent))
import ood_actions  # noqa: E402
import ood_wiring  # noqa: E402
from ood_actions import switch  # noqa: E402
from ood_arguments import is_on  # noqa: E402
from ood_plan import Plan  # noqa: E402

TYPE = {'default_value': '', 'choices': ['', *ood_wiring.MESSAGES]}

# The exit statuses of a node that could not start: its own two, and the loader's.
NEVER_STARTED = (1, 2, 127)
# Seconds before a node comes back. It keeps one that keeps failing from flooding the log.
RESPAWN_DELAY = 2.0


def generate_launch_description():
    return ood_actions.describe([
        Argument('model', description='The file that `oodctl fit` wrote.'),
        Argument('params', default_value='', description='A parameter file for both nodes, like config/robot.yaml.'),
        Argument('namespace', default_value='', description="The robot's namespace."),
        Argument('stack', default_value='', choices=['', *ood_wiring.STACKS],
                 description='Take the topics from this stack, as the sourced distro ships it.'),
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
        Argument('fallback_controller', default_value='',
                 description='A ros2_control controller that takes over from the flag until a reset.'),
        switch('stamped', 'Both types are twist_stamped.'),
        switch('use_sim_time', 'Take ROS time from /clock.'),
        switch('shadow', 'Only watch: no flag, no latch file and no mux.'),
        switch('check', 'Start nothing, but check the live robot for these arguments.'),
        Argument('bypass', default_value='',
                 description='Nodes, between commas, that the check allows to drive the base past the mux.'),
        Argument('enclave', default_value='',
                 description="With ROS 2 security, where the nodes' enclaves are: /ood in config/security.xml."),
        switch('plot', 'Open rqt_plot.'),
    ], nodes)


def nodes(context):
    args = context.launch_configurations
    plan = Plan(args, ood_actions.namespace(context), os.environ.get('ROS_DISTRO', ''))
    notes = [LogInfo(msg=note) for note in plan.notes]
    if is_on(args, 'check'):
        return [*notes, check(args, plan)]
    programs = [*plan.programs, *plan.switchers]
    return [*notes, *(node(plan, program) for program in programs), *ood_actions.plot(context, plan.namespace)]


def node(plan, program):
    """Return a node that ends the launch if it cannot start, and otherwise always comes back."""
    exits = []

    def on_exit(event, context):
        exits.append(event.returncode)
        if len(exits) == 1 and event.returncode in NEVER_STARTED and not context.is_shutdown:
            raise RuntimeError(f'{program.name} could not start; its own message, above, says why')

    start = {'package': 'ood_monitor', 'executable': program.executable}
    if program.executable.endswith('.py'):
        start = {'executable': sys.executable, 'arguments': [str(Path(__file__).with_name(program.executable))]}
    return Node(**start, name=program.name, namespace=plan.namespace,
                parameters=[source for source in program.parameters if source], remappings=program.remappings,
                ros_arguments=plan.enclave(program), output='screen',
                respawn=True, respawn_delay=RESPAWN_DELAY, on_exit=on_exit)


def check(args, plan):
    """Return ood_check, with the command lines that the nodes would get. A problem fails the launch."""
    # launch_ros keeps here what SetParameter, SetParametersFromFile and SetRemap give every node.
    parameters = [dict([source]) if isinstance(source, tuple) else Path(source)
                  for source in args.get('global_params', [])]
    words = plan.check_arguments(parameters, args.get('ros_remaps', []))

    def on_exit(event, context):
        if event.returncode != 0 and not context.is_shutdown:
            raise RuntimeError('the robot is not ready for arming; the check, above, says why')

    return ExecuteProcess(cmd=[ExecutableInPackage('ood_check', 'ood_monitor'), *words],
                          output='screen', output_format='{line}', on_exit=on_exit)
