import copy
import csv
import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ood_monitor

CHECKOUT = Path(__file__).resolve().parents[2]
EXAMPLE = CHECKOUT / 'python' / 'examples' / 'two_joints.py'
PAGE = (CHECKOUT / 'docs' / 'sim-to-real.md').read_text()

spec = importlib.util.spec_from_file_location('two_joints', EXAMPLE)
example = importlib.util.module_from_spec(spec)
spec.loader.exec_module(example)


def output(*command, folder):
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope='module')
def ran(tmp_path_factory):
    folder = tmp_path_factory.mktemp('example')
    return folder, output(sys.executable, EXAMPLE, folder=folder)


@pytest.fixture(scope='module')
def model(ran):
    return ood_monitor.load(ran[0] / 'model.yaml')


@pytest.fixture(scope='module')
def worn(ran):
    rows = np.loadtxt(ran[0] / 'worn_arm.csv', delimiter=',', skiprows=1)
    return rows[:, 1:7], rows[:, 7:]


def test_the_package_under_test_is_an_installed_one():
    assert CHECKOUT not in Path(ood_monitor.__file__).parents
    assert Path(ood_monitor.__file__).with_name('py.typed').exists()


def test_the_tutorial_shows_what_its_commands_print(ran):
    folder, printed = ran
    for line in re.findall(r'^oodctl .*', PAGE, re.MULTILINE):
        if 'worn_arm.csv' in line:
            printed += output(*line.split(), folder=folder)
    shown = ''.join(re.findall(r'```text\n(.*?)```', PAGE, re.DOTALL)).splitlines()
    assert len(shown) > 2
    for line in shown:
        assert line.split() in [other.split() for other in printed.splitlines()], printed


def test_the_scores_are_those_of_oodctl(ran, model, worn):
    output('oodctl', 'score', 'worn_arm.csv', '--model', 'model.yaml', '-o', 'scores.csv', folder=ran[0])
    with open(ran[0] / 'scores.csv') as file:
        rows = list(csv.DictReader(file))
    monitor = model.monitor(rate=example.RATE)
    results = [monitor.step(*step) for step in zip(*worn, strict=True)]
    assert [r.state for r in results] == [row['state'] for row in rows]
    assert results[-1].alarm
    for column, got in [('score', [r.score for r in results]), ('evidence', [r.evidence for r in results]),
                        ('friction', [r.estimates['friction'].value for r in results])]:
        np.testing.assert_allclose(got, [float(row[column]) for row in rows], rtol=1e-9, atol=1e-12)


def test_each_environment_of_a_batch_is_judged_alone(model, worn):
    one, batch = model.monitor(), model.monitor(40)
    for step, (values, commands) in enumerate(zip(*worn, strict=True)):
        if step == len(worn[0]) - 50:
            batch.reset(np.arange(40) == 1)
            batch.reset([2])
            batch.reset([])
        alone, together = one.step(values, commands), batch.step(np.tile(values, (40, 1)), np.tile(commands, (40, 1)))
    assert together.score[0] == together.score[39] == alone.score
    assert np.flatnonzero(~together.alarm).tolist() == [1, 2]
    assert batch.cause(39).startswith('friction is') and batch.cause(1) == ''


def test_columns_are_found_by_name(model, worn):
    own = model.monitor()
    other = model.monitor(signal_names=['spare', *reversed(model.signals)], command_names=['q_elbow', 'q_shoulder'])
    for values, commands in zip(worn[0][:200], worn[1][:200], strict=True):
        want, got = own.step(values, commands), other.step([np.nan, *values[::-1]], commands[::-1])
    assert got.score == want.score > 0
    with pytest.raises(ood_monitor.Error, match='lack dq_shoulder, dq_elbow'):
        model.monitor(signal_names=['q_shoulder', 'q_elbow', 'tau_shoulder', 'tau_elbow'])


@pytest.mark.parametrize('bad', [np.nan, np.inf, 1e308])
def test_a_number_that_is_not_finite_is_a_fault(model, worn, bad):
    for part in 0, 1:
        monitor = model.monitor(2)
        for _ in range(20):
            step = [np.tile(rows[0], (2, 1)) for rows in worn]
            step[part][1] = bad
            result = monitor.step(*step)
        assert result.state[1] == 'fault' != result.state[0] and result.fallback[1] and monitor.cause(1)


def test_a_wrong_shape_names_the_right_one(model):
    with pytest.raises(ood_monitor.Error, match=r'values must have the shape \(3, 6\), not \(6, 3\)'):
        model.monitor(3).step(np.zeros((6, 3)), np.zeros((3, 2)))
    with pytest.raises(ood_monitor.Error, match=r'commands must have the shape \(2,\), not None'):
        model.monitor().step(np.zeros(6))
    with pytest.raises(ood_monitor.Error, match='positive number of robots'):
        model.monitor(0)
    with pytest.raises(TypeError, match='cannot be copied'):
        copy.deepcopy(model.monitor())


@pytest.mark.parametrize(('change', 'message'), [
    ({'values': np.zeros((100, 2))}, r'shape \(episodes, steps, 2\)'),
    ({'commands': np.zeros((3, 99, 1))}, r'the first of the shape \(100, 1\)'),
    ({'parameters': {'mass': [1, 2]}}, r'mass must have the shape \(3,\)'),
    ({'parameters': {'mass': [1, np.nan, 2]}}, 'mass is not finite in episode 1'),
    ({'signal_names': ['a,b', 'c']}, 'letters, digits and underscores'),
    ({'rate': 0}, 'rate must be a positive'),
    ({}, '^the readings never move'),
])
def test_fit_says_what_is_wrong(change, message):
    good = {'values': np.zeros((3, 100, 2)), 'commands': np.ones((3, 100, 1)), 'rate': 10,
            'signal_names': ['vx', 'current'], 'command_names': ['vx']}
    with pytest.raises(ood_monitor.Error, match=message):
        ood_monitor.fit(**good | change)


def test_a_list_of_episodes_with_no_parameters_is_fitted():
    random = np.random.default_rng(1)
    commands = np.repeat(random.uniform(-1, 1, (2, 30, 1)), 20, axis=1)
    speed = np.roll(commands, 2, axis=1) + random.normal(0, 0.01, commands.shape)
    values = np.concatenate([speed, np.zeros_like(speed)], axis=2)
    model = ood_monitor.fit(list(values), list(commands), rate=10, signal_names=['vx', 'vz'], command_names=['vx'])
    assert model.parameters == [] and model.summary.startswith('Verdict') and 'vz is constant' in model.summary
    monitor = model.monitor()
    states = [monitor.step(*row).state for row in zip(values[0], commands[0], strict=True)]
    assert states[0] == 'starting' and set(states[50:]) == {'normal'}


def test_only_a_model_is_loaded_or_replaced(model, tmp_path):
    notes = tmp_path / 'notes.yaml'
    notes.write_text('mine: true\n')
    with pytest.raises(ood_monitor.Error, match='notes.yaml'):
        ood_monitor.load(notes)
    with pytest.raises(ood_monitor.Error, match='not a model'):
        model.save(notes)
    assert notes.read_text() == 'mine: true\n'
