"""The toy robot, its monitor and the mux. On the floor it ends in cautious mode."""

import sys
from pathlib import Path

from launch.actions import DeclareLaunchArgument as Argument

sys.path.append(str(Path(__file__).resolve().parent))
import ood_actions  # noqa: E402


def generate_launch_description():
    return ood_actions.describe([
        Argument('world', default_value='floor', description='A built-in world, or a world file.'),
        *ood_actions.simulation_arguments(model='toy_model.yaml', params='simulation.yaml'),
    ], nodes)


def nodes(context):
    return ood_actions.simulation(context, {'world': context.launch_configurations['world']})
