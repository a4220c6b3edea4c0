"""Writes bags of nested custom types with rosbags, and the means of their fields as rosbags reads them.

    python custom.py        the fixtures in this folder
    python custom.py BAG    prints the means of any bag
"""
import json
import math
import random
import shutil
import sqlite3
import sys
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy
from rosbags import rosbag1, rosbag2
from rosbags.highlevel import AnyReader
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

TYPES = {
    'rig_msgs/msg/Coil': 'uint8 HOT=3  # a constant\nint8 phase\nstring label\nfloat64 amps  # [A]\nint16[4] taps\n',
    'rig_msgs/msg/Motor': 'bool on\nCoil[] coils\nuint16 code\nfloat64[] spare\nuint32 turns\n',
    'rig_msgs/msg/Rig': 'std_msgs/Header header\nstring GREETING=hello\nuint8 mode\nfloat32[] load\nstring[] name\n'
                        'Motor[2] motors\nint64 ticks\ngeometry_msgs/Vector3 force\nuint8[] blob\nuint64 serial\nint32 last\n',
}


def make(store, node, name=''):
    kind, detail = node
    if kind == Nodetype.NAME:
        return store.types[detail](**{field: make(store, inner, field) for field, inner in store.fielddefs[detail][1]})
    if kind == Nodetype.BASE:
        base = detail[0]
        if base == 'string':
            return 'x' * random.randrange(6)
        if base == 'bool':
            return random.random() < 0.5
        return random.uniform(-9, 9) if 'float' in base else random.randrange(0 if base[0] == 'u' else -100, 100)
    inner, length = detail
    if name == 'name':
        return random.sample(['left', 'right.front', 'rear'], 3)
    items = [make(store, inner) for _ in range(length or (3 if name == 'load' else random.randrange(3)))]
    return numpy.array(items, dtype=inner[1][0]) if inner[0] == Nodetype.BASE else items


def numbers(value, path, names):
    if is_dataclass(value):
        own = getattr(value, 'name', None)
        for field in fields(value):
            if field.name[0] != '_' and not field.name.isupper():
                yield from numbers(getattr(value, field.name), f'{path}.{field.name}', own if isinstance(own, list) else names)
    elif isinstance(value, (list, numpy.ndarray)):
        for i, item in enumerate(value if len(value) <= 64 else value[:1]):
            yield from numbers(item, f'{path}[{names[i] if len(names) == len(value) else i}]', names)
    elif not isinstance(value, str) and math.isfinite(value):
        yield path[1:], float(value)


def means(bag):
    found = {}
    with AnyReader([bag], default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as reader:
        for connection, _, raw in reader.messages():
            if connection.msgtype in reader.typestore.fielddefs:
                for path, value in numbers(reader.deserialize(raw, connection.msgtype), '', []):
                    found.setdefault(f'{connection.topic}:{path}', []).append(value)
    return {source: math.fsum(values) / len(values) for source, values in sorted(found.items())}


def write(path, ros1, little_endian=True, **options):
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    for name, text in TYPES.items():
        store.register(get_types_from_msg(text, name))
    random.seed(1)
    rig = 'rig_msgs/msg/Rig'
    with rosbag1.Writer(path) if ros1 else rosbag2.Writer(path, version=8, **options) as writer:
        connection = writer.add_connection('/rig', rig, typestore=store)
        for k in range(12):
            message = make(store, (Nodetype.NAME, rig))
            raw = store.serialize_ros1(message, rig) if ros1 else store.serialize_cdr(message, rig, little_endian=little_endian)
            writer.write(connection, 10**9 + k * 10**8, raw)
    return means(path)


if len(sys.argv) > 1:
    print(json.dumps(means(Path(sys.argv[1]))))
    sys.exit()
here = Path(__file__).parent
(here / 'custom.bag').unlink(missing_ok=True)
expected = {'custom.bag': write(here / 'custom.bag', True)}
for name, options in {'custom.mcap': {'storage_plugin': rosbag2.StoragePlugin.MCAP}, 'custom.db3': {'little_endian': False}}.items():
    expected[name] = write(here / 'scratch', False, **options)
    next((here / 'scratch').glob('scratch*')).replace(here / name)
    shutil.rmtree(here / 'scratch')
sqlite3.connect(here / 'custom.db3').execute('VACUUM')
(here / 'custom.json').write_text(json.dumps(expected, indent=0) + '\n')
