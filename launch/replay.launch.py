"""
Play a bag into the monitor, in a way that cannot drive a robot.

It has a localhost domain of its own, plays only the monitor's inputs, starts no
mux and keeps no latch file. In case a robot shares that domain after all, every
topic is also moved under /replay.
"""

import os
import sys
from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument as Argument
from launch.actions import (ExecuteProcess, GroupAction, IncludeLaunchDescription, LogInfo, OpaqueFunction,
                            SetEnvironmentVariable, Shutdown, UnsetEnvironmentVariable)
from launch_ros.actions import Node

SHARE = Path(__file__).resolve().parent.parent
sys.path.append(str(SHARE / 'launch'))
import ood_wiring  # noqa: E402

SWITCH = {'default_value': 'false', 'choices': ['true', 'false', 'True', 'False']}
NAMESPACE = '/replay'

# Seconds for the monitor to find the player, which would otherwise lose the start.
DISCOVERY_TIME = '3'

# Each of these can name a peer beyond this machine.
PEER_SETTINGS = ('CYCLONEDDS_URI', 'FASTDDS_DEFAULT_PROFILES_FILE', 'FASTRTPS_DEFAULT_PROFILES_FILE',
                 'ROS_DISCOVERY_SERVER', 'ROS_STATIC_PEERS')


def generate_launch_description():
    return LaunchDescription([
        Argument('bag', description='The rosbag2 folder or file.'),
        Argument('model', description='The file that `oodctl fit` wrote.'),
        Argument('odom', default_value='', description="The bag's topic of the readings, if not the model's."),
        Argument('cmd_vel', default_value='', description="The bag's command topic, if not the model's."),
        Argument('rate', default_value='1.0', description='Speed of the playback.'),
        Argument('domain', default_value='87', description="The replay's ROS_DOMAIN_ID. It must not be this shell's."),
        Argument('loop', description='Play the bag again and again.', **SWITCH),
        Argument('shadow', description='Re-arm after each alarm, and so show them all.', **SWITCH),
        Argument('plot', description='Open rqt_plot, and stay open after the bag ends.', **SWITCH),
        OpaqueFunction(function=replay),
    ])


def replay(context):
    args = context.launch_configurations
    on = {name for name in ('loop', 'shadow', 'plot') if args[name].lower() == 'true'}
    bag, model = (Path(args[name]).expanduser() for name in ('bag', 'model'))
    if not bag.exists():
        raise FileNotFoundError(f'bag:={bag} does not exist')
    topics = inputs(ood_wiring.read_model(model), args)

    play = ['ros2', 'bag', 'play', str(bag), '--disable-keyboard-controls', '--delay', DISCOVERY_TIME,
            '--rate', args['rate'], *(['--loop'] if 'loop' in on else []),
            '--topics', *topics, '--remap', *(f'{recorded}:={played}' for recorded, played in topics.items())]
    actions = [
        Node(package='ood_monitor', executable='ood_monitor_node', name='ood_monitor', namespace=NAMESPACE,
             parameters=[str(model), {'state_file': '', 'shadow': 'shadow' in on}],
             output='screen', on_exit=Shutdown()),
        ExecuteProcess(cmd=play, name='bag', output='screen', on_exit=None if 'plot' in on else Shutdown()),
    ]
    if 'plot' in on:
        actions.append(IncludeLaunchDescription(str(SHARE / 'launch' / 'plot.launch.py'),
                                                launch_arguments=[('namespace', NAMESPACE)]))
    return [GroupAction(isolation(int(args['domain'])) + actions)]


def isolation(domain):
    if domain == int(os.environ.get('ROS_DOMAIN_ID') or 0):
        raise ValueError(f"domain:={domain} is this shell's ROS_DOMAIN_ID, where a robot may listen; choose another")
    return [
        SetEnvironmentVariable('ROS_DOMAIN_ID', str(domain)),
        SetEnvironmentVariable('ROS_LOCALHOST_ONLY', '1'),
        SetEnvironmentVariable('ROS_AUTOMATIC_DISCOVERY_RANGE', 'LOCALHOST'),
        *(UnsetEnvironmentVariable(name) for name in PEER_SETTINGS),
        LogInfo(msg=f'To watch: ROS_DOMAIN_ID={domain} ROS_LOCALHOST_ONLY=1 '
                    f'ros2 topic echo {NAMESPACE}/ood_monitor/status'),
    ]


def inputs(model, args):
    """Map each recorded topic that the monitor reads to its name in the replay."""
    topics = {absolute(topic): NAMESPACE + absolute(topic) for topic in ood_wiring.other_topics(model)}
    odom, cmd_vel = ood_wiring.heard_on(model, NAMESPACE)
    topics[absolute(args['odom'] or model.get('readings_topic') or odom)] = f'{NAMESPACE}/{odom}'
    topics[absolute(args['cmd_vel'] or ood_wiring.command_topic(model) or cmd_vel)] = f'{NAMESPACE}/{cmd_vel}'
    return topics


def absolute(topic):
    return '/' + topic.lstrip('/')
