"""The MuJoCo robot among its shelves, with the monitor, the governor and the mux. Build with -DOOD_MUJOCO=ON."""

import sys
from pathlib import Path

from launch.actions import DeclareLaunchArgument as Argument

sys.path.append(str(Path(__file__).resolve().parent))
import ood_actions  # noqa: E402


def generate_launch_description():
    return ood_actions.describe([
        Argument('world', default_value='load',
                 description='nominal, load, wet_floor, brake, weak_motor, delay, worn_tyre, or a world file.'),
        Argument('change_at', default_value='6', description='Seconds of healthy driving before that world sets in.'),
        *ood_actions.simulation_arguments(model='warehouse_model.yaml', params='warehouse.yaml'),
    ], nodes)


def nodes(context):
    args = context.launch_configurations
    return ood_actions.simulation(context, {'world_schedule': [f"{args['change_at']}:{args['world']}"]})
