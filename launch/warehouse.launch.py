"""The MuJoCo robot among its shelves, with the monitor, the governor and the mux. Build with -DOOD_MUJOCO=ON."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument as Argument
from launch.actions import IncludeLaunchDescription, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

SHARE = Path(__file__).resolve().parent.parent


def generate_launch_description():
    return LaunchDescription([
        Argument('world', default_value='load',
                 description='nominal, load, wet_floor, brake, weak_motor, delay, worn_tyre, or a world file.'),
        Argument('change_at', default_value='6', description='Seconds of healthy driving before that world sets in.'),
        Argument('seed', default_value='1', description="Chooses each episode's day and noise."),
        Argument('episodes', default_value='0', description='End after this many. 0 goes on until Ctrl-C.'),
        Argument('model', default_value=str(SHARE / 'config' / 'warehouse_model.yaml'),
                 description='The file that `oodctl fit` wrote.'),
        Argument('params', default_value=str(SHARE / 'config' / 'warehouse.yaml'),
                 description='A parameter file for the three nodes.'),
        Argument('namespace', default_value='',
                 description='Set one if a real robot shares the domain: the mux publishes cmd_vel.'),
        Argument('plot', default_value='false', description='Open rqt_plot.'),
        OpaqueFunction(function=nodes),
        IncludeLaunchDescription(str(SHARE / 'launch' / 'plot.launch.py'),
                                 condition=IfCondition(LaunchConfiguration('plot'))),
    ])


def nodes(context):
    given = context.launch_configurations

    def node(executable, name, *parameters):
        return Node(package='ood_monitor', executable=executable, name=name, namespace=given['namespace'],
                    parameters=list(parameters), output='screen', on_exit=Shutdown())

    return [
        # A simulated alarm must not outlive the run, nor touch a real robot's latch file.
        node('ood_monitor_node', 'ood_monitor', given['model'], given['params'], {'state_file': ''}),
        node('mux_node', 'ood_mux', given['params']),
        node('sim_bridge', 'sim_bridge', given['params'],
             {'world_schedule': [f"{given['change_at']}:{given['world']}"],
              'seed': int(given['seed']), 'episodes': int(given['episodes'])}),
    ]
