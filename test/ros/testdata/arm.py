"""Usage: arm.py BAG READINGS [live]

Records an arm whose joints come in changing order, with a message type of its own
at half their rate. Live, it also publishes them, one reading at a time, with the
elbow's effort doubled in the second half, and prints the monitor's scores.
"""

import math
import random
import sys
import time

import rclpy
import rosbag2_py
from arm_msgs.msg import Drive, Phase
from builtin_interfaces.msg import Time
from rclpy.serialization import serialize_message
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64

PERIOD = 50_000_000  # ns
TYPES = {'/joint_states': (JointState, 'sensor_msgs/msg/JointState'), '/drive': (Drive, 'arm_msgs/msg/Drive')}

path, readings, live = sys.argv[1], int(sys.argv[2]), len(sys.argv) > 3
bag = rosbag2_py.SequentialWriter()
bag.open(rosbag2_py.StorageOptions(uri=path, storage_id='sqlite3'), rosbag2_py.ConverterOptions('', ''))
for number, (topic, (_, name)) in enumerate(TYPES.items()):
    numbered = {'id': number} if hasattr(rosbag2_py.TopicMetadata, 'id') else {}  # from Jazzy on
    bag.create_topic(rosbag2_py.TopicMetadata(name=topic, type=name, serialization_format='cdr', **numbered))

scores, publishers = [], {}
if live:
    rclpy.init()
    node = rclpy.create_node('arm')
    publishers = {topic: node.create_publisher(kind, topic, 100) for topic, (kind, _) in TYPES.items()}
    publishers['/clock'] = node.create_publisher(Clock, '/clock', 100)
    node.create_subscription(Float64, '/ood_monitor/score', lambda score: scores.append(score.data), 100)
    while not (all(p.get_subscription_count() for p in publishers.values()) and node.count_publishers('/ood_monitor/score')):
        time.sleep(0.1)
    time.sleep(3)  # for the monitor to match in turn


def send(topic, message, at):
    message.header.stamp = Time(sec=at // 10**9, nanosec=at % 10**9)
    bag.write(topic, serialize_message(message), at)
    if live:
        for name, content in (('/clock', Clock(clock=message.header.stamp)), (topic, message)):
            publishers[name].publish(content)
            if not scores and name != '/clock':  # between vendors, a first message may need resending
                publishers[name].wait_for_all_acked()


random.seed(readings)
for i in range(readings):
    at, wave = 10**12 + i * PERIOD, math.sin(i / 9)
    if i % 2 == 0:
        phases = [Phase(name='u' * (i % 5), current=random.gauss(mean, 0.1)) for mean in (1.0, 2 + wave)]
        send('/drive', Drive(torque=wave, phases=phases), at - PERIOD // 2)
    load = 2 if live and i > readings / 2 else 1
    efforts = [('shoulder', random.gauss(0, 0.1)), ('elbow', load * random.gauss(3 + wave, 0.1))]
    random.shuffle(efforts)
    send('/joint_states', JointState(name=[name for name, _ in efforts], effort=[effort for _, effort in efforts]), at)
    while live and len(scores) <= i:
        rclpy.spin_once(node)
del bag  # which writes its metadata
print(*scores)
