"""Notices when a robot stops behaving as it did in training. It runs the same Go code as oodctl and the ROS 2 node."""

from ._fit import fit
from ._library import Error
from ._model import Estimate, Model, Monitor, Parameter, Result, load

__all__ = ['Error', 'Estimate', 'Model', 'Monitor', 'Parameter', 'Result', 'fit', 'load']
