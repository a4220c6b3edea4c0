"""
What robot.launch.py starts for its arguments. It needs no ROS.

A node is given only what the user, the model or the stack says, so its own defaults hold for the rest.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ood_wiring
from ood_arguments import Arguments, existing, is_on
from ood_wiring import Wiring

# Giving any of these asks for the mux, whatever the model says.
MUX_ARGUMENTS = ('stack', 'cmd_vel_policy', 'cmd_vel_cautious', 'cmd_vel_out', 'input_type', 'output_type')

Parameters = Path | dict[str, Any]
Remapping = tuple[str, str]


@dataclass(frozen=True)
class Program:
    executable: str
    name: str
    remappings: list[Remapping]
    # Files and dictionaries, of which a later one wins.
    parameters: list[Parameters]


class Plan:
    """The programs for a robot in a full namespace, and the notes that its user should read."""

    def __init__(self, args: Arguments, namespace: str, distro: str) -> None:
        self.args = args
        self.namespace = namespace
        self.model = ood_wiring.read_model(existing(args, 'model'))
        self.files: list[Parameters] = [existing(args, 'params')] if args['params'] else []
        self.given = given_wiring(args)
        shadow = is_on(args, 'shadow')
        stack = ood_wiring.stack_wiring(args['stack'], distro, args['controller'], shadow)
        self.wiring = ood_wiring.wire(self.given, stack, ood_wiring.model_wiring(self.model, namespace), shadow)
        self.programs = [self.monitor()]
        self.notes: list[str] = []
        self.switchers: list[Program] = []
        if shadow:
            return
        if controller := args['fallback_controller']:
            self.switchers.append(Program('ood_switcher.py', 'ood_switcher', [], [{'fallback_controller': controller}]))
        if not ood_wiring.takes_twist(self.model) and not any(args[name] for name in MUX_ARGUMENTS):
            if not controller:
                self.notes.append('This robot takes no twist, so there is no mux: act on ood_monitor/fallback, '
                                  'or name a fallback_controller.')
            return
        self.programs.append(self.mux())
        if self.wiring.step:
            self.notes.append('For the mux to be in charge, ' + self.wiring.step.format(**vars(self.wiring)) + '.')

    def switches(self, *names: str) -> dict[str, Any]:
        """Return those that are on. One that is off is not passed on, so it never undoes the parameter file."""
        return {name: True for name in names if is_on(self.args, name)}

    def monitor(self) -> Program:
        wiring = self.wiring
        remappings = [('odom', wiring.odom), ('cmd_vel', wiring.cmd_vel), ('cmd_vel_policy', wiring.cmd_vel_policy)]
        types = ood_wiring.monitor_types(wiring, self.given, self.model)
        parameters: list[Parameters] = [existing(self.args, 'model'), types, *self.files,
                                        self.switches('use_sim_time', 'shadow')]
        return Program('ood_monitor_node', 'ood_monitor', remappings, parameters)

    def mux(self) -> Program:
        wiring = self.wiring
        cautious = self.args['cmd_vel_cautious']
        if wiring.cmd_vel_out in (wiring.cmd_vel_policy, cautious):
            raise ValueError(f'the mux would read its own output, {wiring.cmd_vel_out}; '
                             'give the base another topic with cmd_vel:=')
        inferred: dict[str, Any] = {}
        given = self.switches('use_sim_time')
        for name in ('input_type', 'output_type'):
            if getattr(self.given, name):
                given[name] = getattr(self.given, name)
            elif getattr(wiring, name) not in ('', ood_wiring.TWIST):  # which is left to the file's `stamped`
                inferred[name] = getattr(wiring, name)
        remappings = [('cmd_vel_policy', wiring.cmd_vel_policy), ('cmd_vel', wiring.cmd_vel_out)]
        if cautious:
            given['cautious_source'] = 'topic'
            remappings.append(('cmd_vel_cautious', cautious))
        return Program('mux_node', 'ood_mux', remappings, [inferred, *self.files, given])

    def enclave(self, program: Program) -> list[str]:
        folder = self.args['enclave']
        return ['--enclave', f"{folder.rstrip('/')}/{program.name}"] if folder else []

    def check_arguments(self, parameters: Sequence[Parameters] = (), remappings: Sequence[Remapping] = ()) -> list[str]:
        """Return ood_check's arguments. parameters and remappings are those that an including file gives every node."""
        bypasses = [*self.wiring.bypasses, *self.args['bypass'].replace(',', ' ').split()]
        words = [word for node in bypasses for word in ('--bypass', node)]
        for program in self.programs:
            if program.executable == 'mux_node':
                words.append('--mux')
            words += ['-r', f'__ns:={self.namespace}', *self.enclave(program)]
            for source in (*parameters, *program.parameters):
                words += parameter_words(source)
            for name, topic in (*remappings, *program.remappings):
                words += ['-r', f'{name}:={topic}']
        return words


def given_wiring(args: Arguments) -> Wiring:
    stamped = ood_wiring.STAMPED if is_on(args, 'stamped') else ''
    return Wiring(odom=args['odom'], cmd_vel=args['cmd_vel'],
                  cmd_vel_policy=args['cmd_vel_policy'], cmd_vel_out=args['cmd_vel_out'],
                  input_type=args['input_type'] or stamped, output_type=args['output_type'] or stamped)


def parameter_words(source: Parameters) -> list[str]:
    if isinstance(source, Path):
        return ['--params-file', str(source)]
    return [word for name, value in source.items() for word in ('-p', f'{name}:={json.dumps(value)}')]
