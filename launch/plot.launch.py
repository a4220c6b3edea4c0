"""rqt_plot on a monitor's score, threshold, fallback flag and evidence."""

import sys
from pathlib import Path

from launch.actions import DeclareLaunchArgument as Argument
from launch.actions import ExecuteProcess

sys.path.append(str(Path(__file__).resolve().parent))
import ood_actions  # noqa: E402
from ood_arguments import is_on  # noqa: E402


def generate_launch_description():
    return ood_actions.describe([
        Argument('namespace', default_value='', description="The monitor's namespace."),
        ood_actions.switch('shadow', 'Plot the would-be flag of a monitor in shadow mode.'),
    ], plot)


def plot(context):
    monitor = Path(ood_actions.namespace(context), 'ood_monitor')
    flag = 'status/fallback' if is_on(context.launch_configurations, 'shadow') else 'fallback/data'
    fields = [str(monitor / field) for field in ('score/data', 'threshold/data', flag, 'evidence/data')]
    opener = Path(__file__).with_name('open_plot.py')
    return [ExecuteProcess(cmd=[sys.executable, str(opener), '--empty', *fields], name='rqt_plot', output='screen')]
