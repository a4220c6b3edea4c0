"""
The node that switches ros2_control to a fallback controller. robot.launch.py starts it.

It is in Python because SwitchController differs between distros, and rclpy takes it from the installed package.
"""

import signal
import time
from collections.abc import Callable
from typing import Any

import rclpy
from controller_manager_msgs.srv import ListControllers, SwitchController
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.client import Client
from rclpy.clock import Clock, ClockType
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import Bool, String

from ood_switch import Controller, Latch, Planner

# Seconds between looks at the latch, between looks at the controllers, and that an answer may take.
TICK = 0.05
POLL = 0.5
PATIENCE = 2.0


class Switcher(Node):
    def __init__(self) -> None:
        super().__init__('ood_switcher')
        self.planner = Planner(self.declare_parameter('fallback_controller', '').value)
        self.latch = Latch(time.monotonic())
        self.lister = self.create_client(ListControllers, 'controller_manager/list_controllers')
        self.switcher = self.create_client(SwitchController, 'controller_manager/switch_controller')
        self.diagnostics = self.create_publisher(DiagnosticArray, '/diagnostics', 1)
        self.cause = ''
        self.report = (DiagnosticStatus.WARN, 'waiting for the controller manager')
        self.pending: tuple[Client, Future] | None = None
        self.asked_at = -POLL
        self.create_subscription(String, 'ood_monitor/state', self.hear_state, 10)
        self.create_subscription(Bool, 'ood_monitor/stop', self.hear_stop, 10)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(TICK, self.tick, clock=steady)
        self.create_timer(1.0, self.publish_report, clock=steady)

    def hear_state(self, message: String) -> None:
        self.latch.hear_state(message.data, time.monotonic())
        self.tick()

    def hear_stop(self, message: Bool) -> None:
        if not message.data:  # only a reset sends that
            self.latch.hear_reset(time.monotonic())

    def tick(self) -> None:
        now = time.monotonic()
        cause, self.cause = self.cause, self.latch.update(now)
        if self.pending and now - self.asked_at > PATIENCE:
            client, future = self.pending
            client.remove_pending_request(future)
            self.pending = None
            self.fail(f'{client.srv_name} does not answer')
        if not self.pending and (cause != self.cause or now - self.asked_at > POLL):
            self.ask(self.lister, ListControllers.Request(), self.listed)

    def ask(self, client: Client, request: object, handle: Callable[[Any], None]) -> None:
        self.asked_at = time.monotonic()
        if not client.service_is_ready():
            self.fail(f'{client.srv_name} is not there')
            return

        def answered(future: Future) -> None:
            if self.pending == (client, future):
                self.pending = None
                handle(future.result())

        self.pending = (client, client.call_async(request))
        self.pending[1].add_done_callback(answered)

    def listed(self, reply: ListControllers.Response) -> None:
        controllers = [Controller(c.name, c.state, c.required_command_interfaces) for c in reply.controller]
        try:
            switch = self.planner.plan(controllers, bool(self.cause))
        except LookupError as error:
            self.fail(str(error))
            return
        if switch:
            request = SwitchController.Request(activate_controllers=switch.activate,
                                               deactivate_controllers=switch.deactivate,
                                               strictness=SwitchController.Request.STRICT)
            self.ask(self.switcher, request, self.switched)
        elif self.cause:
            self.say(DiagnosticStatus.WARN, f'{self.planner.fallback} is in charge until a reset, since {self.cause}')
        elif any(c.name == self.planner.fallback and c.state == 'active' for c in controllers):
            self.say(DiagnosticStatus.WARN, f'{self.planner.fallback} was activated elsewhere: switch back yourself')
        else:
            self.say(DiagnosticStatus.OK, f'the policy is in charge, and {self.planner.fallback} is ready')

    def switched(self, reply: SwitchController.Response) -> None:
        if reply.ok:
            self.ask(self.lister, ListControllers.Request(), self.listed)
        else:
            self.fail('the controller manager refused the switch')

    def fail(self, problem: str) -> None:
        self.say(DiagnosticStatus.ERROR, f'{problem}; trying again')

    def say(self, level: bytes, text: str) -> None:
        if self.report == (level, text):
            return
        self.report = (level, text)
        if level == DiagnosticStatus.OK:
            self.get_logger().info(text)
        else:
            self.get_logger().warning(text)
        self.publish_report()

    def publish_report(self) -> None:
        level, text = self.report
        status = DiagnosticStatus(level=level, name=self.get_fully_qualified_name(), message=text)
        message = DiagnosticArray(status=[status])
        message.header.stamp = self.get_clock().now().to_msg()
        self.diagnostics.publish(message)


def interrupt(*_: object) -> None:
    """End at the first Ctrl-C, and ignore the second one that ros2 launch passes on."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


if __name__ == '__main__':
    signal.signal(signal.SIGINT, interrupt)
    rclpy.init()
    try:
        rclpy.spin(Switcher())
    except (KeyboardInterrupt, ExternalShutdownException):
        pass
