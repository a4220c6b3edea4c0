"""What the launch files share: strict arguments, the namespace, and confinement."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from launch import Action, LaunchContext, LaunchDescription, LaunchDescriptionEntity
from launch.actions import DeclareLaunchArgument as Argument
from launch.actions import (
    ExecuteProcess,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
    UnsetEnvironmentVariable,
)
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import Node
from launch_ros.substitutions import ExecutableInPackage
from rclpy.utilities import get_rmw_implementation_identifier

import ood_confinement
from ood_arguments import existing, is_on, refuse_unknown

SHARE = Path(__file__).resolve().parent.parent
CONFINED_DOMAIN = '87'


def switch(name: str, description: str) -> Argument:
    return Argument(name, default_value='false', choices=['true', 'false', 'True', 'False'], description=description)


def domain() -> Argument:
    return Argument('domain', default_value=CONFINED_DOMAIN,
                    description="The ROS_DOMAIN_ID to run in, on this machine alone. It must not be this shell's.")


def describe(arguments: list[Argument], setup: Callable[[LaunchContext], list[Action]]) -> LaunchDescription:
    """Return a launch description that refuses any other argument. launch itself would ignore a misspelt one."""

    def strict_setup(context: LaunchContext) -> list[Action]:
        # The context also holds the arguments of every file that includes this one, so it cannot tell.
        root = getattr(context.locals.event, 'launch_description', description)
        for include in includes(root, description):
            names = [normalize_to_list_of_substitutions(name) for name, _ in include.launch_arguments]
            refuse_unknown([perform_substitutions(context, name) for name in names], [a.name for a in arguments])
        return setup(context)

    description = LaunchDescription([*arguments, OpaqueFunction(function=strict_setup)])
    return description


def includes(entity: LaunchDescriptionEntity, description: LaunchDescription) -> Iterator[IncludeLaunchDescription]:
    """Yield the action under entity that includes a description. `ros2 launch` makes one of its command line."""
    children = list(entity.describe_sub_entities())
    children += [child for _, branch in entity.describe_conditional_sub_entities() for child in branch]
    if isinstance(entity, IncludeLaunchDescription) and description in children:
        yield entity
    for child in children:
        yield from includes(child, description)


def namespace(context: LaunchContext) -> str:
    """Return the full namespace: the argument, under any that an including file has pushed."""
    args = context.launch_configurations
    return str(Path('/', args.get('ros_namespace') or '', args['namespace']))


def plot(context: LaunchContext, full_namespace: str) -> list[Action]:
    """Return rqt_plot on a monitor, if plot:=true asks for it."""
    if not is_on(context.launch_configurations, 'plot'):
        return []
    file = str(SHARE / 'launch' / 'plot.launch.py')
    return [GroupAction([IncludeLaunchDescription(file, launch_arguments=[('namespace', full_namespace)])])]


def confined(context: LaunchContext, actions: list[Action]) -> list[Action]:
    """Return the actions in the domain of domain:=, which no other machine and no robot's router can reach."""
    number = int(context.launch_configurations['domain'])
    rmw = get_rmw_implementation_identifier()
    changes = ood_confinement.confinement(number, rmw, context.environment)
    setup = [UnsetEnvironmentVariable(name) if value is None else SetEnvironmentVariable(name, value)
             for name, value in changes.items()]
    if rmw == ood_confinement.ZENOH:
        setup.append(ExecuteProcess(cmd=[ExecutableInPackage('rmw_zenohd', rmw)], name='router', output='screen',
                                    additional_env=ood_confinement.router_environment(number)))
    hint = LogInfo(msg='To watch with rqt or ros2 in another terminal, first run there: '
                       + ood_confinement.shell_line(changes))
    return [GroupAction([*setup, hint, *actions])]


def simulation_arguments(model: str, params: str) -> list[Argument]:
    """Return the arguments that simulation() reads, with the default files of config/."""
    return [
        Argument('seed', default_value='', description="Chooses each episode's start and noise."),
        Argument('episodes', default_value='', description='End after this many, and not only at Ctrl-C.'),
        Argument('model', default_value=str(SHARE / 'config' / model), description='The file that `oodctl fit` wrote.'),
        Argument('params', default_value=str(SHARE / 'config' / params),
                 description='A parameter file for the three nodes.'),
        # The namespace protects a robot that runs on this very machine, and in that domain after all.
        Argument('namespace', default_value='simulation', description="The three nodes' namespace."),
        domain(),
        switch('plot', 'Open rqt_plot.'),
    ]


def simulation(context: LaunchContext, world: dict[str, Any]) -> list[Action]:
    """Return a confined simulated robot with its monitor and mux. world holds parameters of sim_bridge."""
    args = context.launch_configurations
    full_namespace = namespace(context)
    params = existing(args, 'params')
    counts = {name: int(args[name]) for name in ('seed', 'episodes') if args[name]}

    def node(executable: str, name: str, *parameters: Path | dict[str, Any]) -> Node:
        return Node(package='ood_monitor', executable=executable, name=name, namespace=full_namespace,
                    parameters=list(parameters), output='screen', on_exit=Shutdown())

    return confined(context, [
        # A simulated alarm must not outlive the run, nor touch a real robot's latch file.
        node('ood_monitor_node', 'ood_monitor', existing(args, 'model'), params,
             {'state_file': '', 'episode_topic': 'episode'}),
        node('mux_node', 'ood_mux', params),
        node('sim_bridge', 'sim_bridge', params, world | counts),
        *plot(context, full_namespace),
    ])
