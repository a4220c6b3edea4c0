"""Usage: freeze.py MONITOR_PID COUNT

Freezes the monitor just as a command reaches it, COUNT times, and then kills it in
the same way. Prints how many of these kept the mux silent for a second.
"""

import os
import random
import signal
import sys
import time

import rclpy
from geometry_msgs.msg import Twist

STALL, PATIENCE = 1.0, 60.0  # seconds
# A command is through the mux, and inside the monitor's DDS, within this many seconds.
DELIVERY = 0.0006

monitor, count = int(sys.argv[1]), int(sys.argv[2])
rclpy.init()
node = rclpy.create_node('policy')
policy = node.create_publisher(Twist, 'cmd_vel_policy', 10)
heard = []
node.create_subscription(Twist, 'cmd_vel', lambda twist: heard.append(twist.linear.x), 10)
command = Twist()
command.linear.x = 0.01


def round_trip(meanwhile=lambda: None):
    """Return the seconds until the mux forwards a command, which is repeated until it does."""
    heard.clear()
    start = time.monotonic()
    policy.publish(command)
    meanwhile()
    while not any(heard) and time.monotonic() < start + PATIENCE:
        before = len(heard)
        rclpy.spin_once(node, timeout_sec=0.1)
        if len(heard) == before:
            policy.publish(command)
    return time.monotonic() - start


def fault(number):
    time.sleep(random.uniform(0, DELIVERY))
    os.kill(monitor, number)


random.seed(1)
while node.count_subscribers('cmd_vel') < 2:
    round_trip()
for _ in range(100):
    round_trip()
silences = []
for number in [signal.SIGSTOP] * count + [signal.SIGKILL]:
    silences.append(max(round_trip(lambda: fault(number)), round_trip(), round_trip()))
    if number == signal.SIGSTOP:
        os.kill(monitor, signal.SIGCONT)
        time.sleep(0.01)
print(f'stalls: {sum(silence > STALL for silence in silences)} of {len(silences)}; longest silence: {max(silences):.3f} s')
