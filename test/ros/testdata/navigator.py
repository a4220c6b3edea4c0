"""Stands in for the rest of Nav2: its lifecycle manager, its map servers, its planner and a lidar.

Usage: navigator.py STAMPED ZONE_END ZONE_PERCENT

A speed zone covers the first aisle up to x = ZONE_END. SIGUSR1 sends the controller along the
warehouse's route, and SIGUSR2 cancels that. Each event is printed as a line of JSON.
"""

import json
import math
import signal
import sys
from functools import partial

import rclpy
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nav2_msgs.action import FollowPath
from nav2_msgs.msg import CostmapFilterInfo, SpeedLimit
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import LaserScan
from std_msgs.msg import String

AISLE, BEND_RADIUS = 10.0, 1.2  # metres, as in internal/lab/warehouse
ROUTE_LENGTH = 20.0
SPACING = 0.1  # of the path's poses and the mask's cells
PERCENT_FILTER = 1
DEPTH = 1000
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def pose_at(distance):
    turned = min(max(distance - AISLE, 0) / BEND_RADIUS, math.pi)
    back = max(distance - AISLE - math.pi * BEND_RADIUS, 0)
    stamped = PoseStamped()
    stamped.header.frame_id = 'odom'
    stamped.pose.position.x = min(distance, AISLE) + BEND_RADIUS * math.sin(turned) - back
    stamped.pose.position.y = BEND_RADIUS * (1 - math.cos(turned))
    stamped.pose.orientation.z = math.sin(turned / 2)
    stamped.pose.orientation.w = math.cos(turned / 2)
    return stamped


def zone_mask(end, percent):
    mask = OccupancyGrid()
    mask.header.frame_id = 'odom'
    mask.info.resolution = SPACING
    mask.info.width = round((AISLE + 1) / SPACING)
    mask.info.height = round(2 / SPACING)
    mask.info.origin.position.x = -1.0
    mask.info.origin.position.y = -1.0
    row = [percent if column * SPACING - 1 < end else 0 for column in range(mask.info.width)]
    mask.data = row * mask.info.height
    return mask


class Navigator(Node):
    def __init__(self, stamped):
        super().__init__('navigator')
        self.odom = Odometry()
        self.goal = None
        self.controller = ActionClient(self, FollowPath, 'follow_path')
        self.lidar = self.create_publisher(LaserScan, 'scan', 1)
        self.create_timer(0.2, self.scan)
        self.create_subscription(Odometry, 'odom', self.on_odom, DEPTH)
        self.create_subscription(String, 'ood_mux/mode', lambda mode: self.tell('mode', text=mode.data), DEPTH)
        self.create_subscription(SpeedLimit, 'speed_limit', self.on_limit, DEPTH)
        for topic in ('cmd_vel_nav', 'cmd_vel_smoothed', 'cmd_vel_limited', 'cmd_vel'):
            self.create_subscription(TwistStamped if stamped else Twist, topic, partial(self.on_twist, topic), DEPTH)

    def tell(self, topic, **fields):
        print(json.dumps({'topic': topic, 'x': self.odom.pose.pose.position.x, **fields}))

    def on_twist(self, topic, message):
        twist = getattr(message, 'twist', message)
        self.tell(topic, speed=twist.linear.x, turn=twist.angular.z)

    def on_odom(self, odom):
        self.odom = odom
        self.on_twist('odom', odom.twist)

    def on_limit(self, limit):
        self.tell('speed_limit', speed=limit.speed_limit, text='percent' if limit.percentage else 'absolute')

    def scan(self):
        scan = LaserScan(angle_increment=0.1, range_max=10.0, ranges=[5.0] * 10)
        scan.header.stamp = self.odom.header.stamp
        scan.header.frame_id = 'base_link'
        self.lidar.publish(scan)

    def publish_zone(self, end, percent):
        info = CostmapFilterInfo(type=PERCENT_FILTER, filter_mask_topic='/zone_mask', multiplier=1.0)
        self.create_publisher(CostmapFilterInfo, 'zone_info', LATCHED).publish(info)
        self.create_publisher(OccupancyGrid, 'zone_mask', LATCHED).publish(zone_mask(end, percent))

    def finish(self, future):
        rclpy.spin_until_future_complete(self, future)
        return future.result()

    def activate(self, name):
        client = self.create_client(ChangeState, name + '/change_state')
        client.wait_for_service()
        for step in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE):
            if not self.finish(client.call_async(ChangeState.Request(transition=Transition(id=step)))).success:
                sys.exit(f'{name} refused transition {step}')

    def go(self):
        route = [pose_at(i * SPACING) for i in range(round(ROUTE_LENGTH / SPACING) + 1)]
        here = self.odom.pose.pose.position
        nearest = min(route, key=lambda p: math.hypot(p.pose.position.x - here.x, p.pose.position.y - here.y))
        goal = FollowPath.Goal()
        goal.path.header.frame_id = 'odom'
        goal.path.poses = route[route.index(nearest):]
        self.controller.wait_for_server()
        self.goal = self.finish(self.controller.send_goal_async(goal))
        self.goal.get_result_async().add_done_callback(self.on_result)

    def on_result(self, future):
        ended = future.result()
        self.tell('result', text='arrived' if ended.status == GoalStatus.STATUS_SUCCEEDED else f'status {ended.status}')

    def cancel(self):
        self.finish(self.goal.cancel_goal_async())


def main(stamped, zone_end, zone_percent):
    rclpy.init()
    navigator = Navigator(stamped == 'true')
    orders = []
    signal.signal(signal.SIGUSR1, lambda *_: orders.append(navigator.go))
    signal.signal(signal.SIGUSR2, lambda *_: orders.append(navigator.cancel))
    navigator.publish_zone(float(zone_end), int(zone_percent))
    for name in ('controller_server', 'velocity_smoother', 'collision_monitor'):
        navigator.activate(name)
    navigator.tell('ready')
    while True:
        rclpy.spin_once(navigator, timeout_sec=0.1)
        while orders:
            orders.pop(0)()


if __name__ == '__main__':
    main(*sys.argv[1:])
