"""
Open rqt_plot on the given fields, once their topics exist.

rqt_plot drops without a word any topic that it has not discovered by the time
its window opens. It shares this process's view of the graph, so waiting here is enough.
"""

import signal
import sys
import time

import rclpy
from python_qt_binding.QtCore import QTimer
from rqt_gui.main import Main
from rqt_plot.plot import Plot

POLL_PERIOD = 0.1
PLUGIN = 'rqt_plot.plot.Plot'


def defer_interrupts():
    """Move rqt's Ctrl-C handler to the event loop: in mid-paint, it deletes the curve being drawn."""
    close = signal.getsignal(signal.SIGINT)
    signal.signal(signal.SIGINT, lambda *args: QTimer.singleShot(0, lambda: close(*args)))


class Rqt(Main):
    def create_application(self, argv):
        application = super().create_application(argv)
        # On matplotlib, rqt_plot's first window has room for the toolbars alone.
        application.setStyleSheet('QMainWindow { min-width: 600px; min-height: 400px }')
        QTimer.singleShot(0, defer_interrupts)  # by then rqt has set its handler
        return application


def main():
    topics = {field.rpartition('/')[0] for field in sys.argv[1:] if field.startswith('/')}
    print('waiting for', *sorted(topics), flush=True)
    rclpy.init()
    node = rclpy.create_node('ood_plot', start_parameter_services=False)
    try:
        while not all(node.count_publishers(topic) for topic in topics):
            time.sleep(POLL_PERIOD)
        # The node stays alive, or the rmw may forget the graph.
        sys.exit(Rqt(filename=PLUGIN).main(standalone=PLUGIN, plugin_argument_provider=Plot.add_arguments))
    finally:
        node.destroy_node()  # or the rmw's threads outlive its library's teardown, and crash


if __name__ == '__main__':
    try:
        main()
    except KeyboardInterrupt:
        pass
