"""
Play a bag into the monitor, in a way that cannot drive a robot.

It has a localhost domain of its own, plays only the monitor's inputs, starts no
mux and keeps no latch file. In case a robot shares that domain after all, every
topic is also moved under /replay.
"""

import sys
from pathlib import Path

from launch.actions import DeclareLaunchArgument as Argument
from launch.actions import ExecuteProcess, Shutdown
from launch_ros.actions import Node

sys.path.append(str(Path(__file__).resolve().parent))
import ood_actions  # noqa: E402
import ood_wiring  # noqa: E402
from ood_actions import switch  # noqa: E402
from ood_arguments import existing, is_on  # noqa: E402

NAMESPACE = '/replay'
# A black box keeps every topic that could drive a robot under this.
BLACK_BOX = '/black_box'

# Seconds for the monitor to find the player, which would otherwise lose the start.
DISCOVERY_TIME = '3'


def generate_launch_description():
    return ood_actions.describe([
        Argument('bag', description='The rosbag2 folder or file.'),
        Argument('model', description='The file that `oodctl fit` wrote.'),
        Argument('odom', default_value='', description="The bag's topic of the readings, if not the model's."),
        Argument('cmd_vel', default_value='', description="The bag's command topic, if not the model's."),
        Argument('rate', default_value='1.0', description='Speed of the playback.'),
        ood_actions.domain(),
        switch('loop', 'Play the bag again and again.'),
        switch('shadow', 'Re-arm after each alarm, and so show them all.'),
        switch('plot', 'Open rqt_plot, and stay open after the bag ends.'),
    ], replay)


def replay(context):
    args = context.launch_configurations
    on = {name for name in ('loop', 'shadow', 'plot') if is_on(args, name)}
    bag = Path(args['bag']).expanduser()
    model = existing(args, 'model')
    if not bag.exists():
        raise FileNotFoundError(f'bag:={bag} does not exist')
    topics = inputs(ood_wiring.read_model(model), args)

    play = ['ros2', 'bag', 'play', str(bag), '--disable-keyboard-controls', '--delay', DISCOVERY_TIME,
            '--rate', args['rate'], *(['--loop'] if 'loop' in on else []),
            '--topics', *topics, '--remap', *(f'{recorded}:={played}' for recorded, played in topics.items())]
    return ood_actions.confined(context, [
        Node(package='ood_monitor', executable='ood_monitor_node', name='ood_monitor', namespace=NAMESPACE,
             parameters=[str(model), {'state_file': '', 'shadow': 'shadow' in on}],
             remappings=[('odom', 'odom'), ('cmd_vel', 'cmd_vel')],  # a remap outranks the model's own topics
             output='screen', on_exit=Shutdown()),
        ExecuteProcess(cmd=play, name='bag', output='screen', on_exit=None if 'plot' in on else Shutdown()),
        *ood_actions.plot(context, NAMESPACE),
    ])


def inputs(model, args):
    """Map each recorded topic that the monitor reads to its name in the replay."""
    topics = {absolute(topic): NAMESPACE + absolute(topic) for topic in ood_wiring.other_topics(model)}
    topics[absolute(args['odom'] or model.get('readings_topic') or 'odom')] = f'{NAMESPACE}/odom'
    topics[absolute(args['cmd_vel'] or ood_wiring.command_topic(model) or 'cmd_vel')] = f'{NAMESPACE}/cmd_vel'
    return topics | {BLACK_BOX + recorded: played for recorded, played in topics.items()}


def absolute(topic):
    return '/' + topic.lstrip('/')
