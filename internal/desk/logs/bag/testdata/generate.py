"""Writes the bags beside this file with rosbags, so that the readers are tested
against a writer that is not ours. Each holds the same 40 readings and commands:
reading k comes at 100 + k/10 s with vx = k/100, and its command 50 ms later with
vx = k/50. Run it in this folder, after removing the bags."""

import sys

import lz4.frame
import numpy

sys.modules["safelz4"], sys.modules["safelz4.frame"] = lz4, lz4.frame  # conda-forge lacks safelz4

from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore


def fill(writer, store, serialize):
    def make(name, *fields):
        return store.types[name.replace("/", "/msg/")](*fields)

    def twist(vx):
        return make("geometry_msgs/Twist", make("geometry_msgs/Vector3", vx, 0, 0), make("geometry_msgs/Vector3", 0, 0, 0))

    odom = writer.add_connection("/odom", "nav_msgs/msg/Odometry", typestore=store)
    cmd_vel = writer.add_connection("/cmd_vel", "geometry_msgs/msg/Twist", typestore=store)
    pose = make("geometry_msgs/Pose", make("geometry_msgs/Point", 0, 0, 0), make("geometry_msgs/Quaternion", 0, 0, 0, 1))
    for k in range(40):
        now = 100 * 10**9 + k * 10**8
        sequence = [k] if isinstance(writer, rosbag1.Writer) else []
        header = make("std_msgs/Header", *sequence, make("builtin_interfaces/Time", *divmod(now, 10**9)), "odom")
        reading = make(
            "nav_msgs/Odometry", header, "base_link",
            make("geometry_msgs/PoseWithCovariance", pose, numpy.zeros(36)),
            make("geometry_msgs/TwistWithCovariance", twist(k / 100), numpy.zeros(36)),
        )
        writer.write(odom, now, serialize(reading, odom.msgtype))
        writer.write(cmd_vel, now + 50_000_000, serialize(twist(k / 50), cmd_vel.msgtype))


for name, plugin, mode in [
    ("mcap_chunk_zstd", "MCAP", "STORAGE"),
    ("mcap_message_zstd", "MCAP", "MESSAGE"),
    ("sqlite3_file_zstd", "SQLITE3", "FILE"),
    ("sqlite3_message_zstd", "SQLITE3", "MESSAGE"),
]:
    writer = rosbag2.Writer(name, version=9, storage_plugin=rosbag2.StoragePlugin[plugin])
    writer.set_compression(rosbag2.CompressionMode[mode], rosbag2.CompressionFormat.ZSTD)
    with writer:
        humble = get_typestore(Stores.ROS2_HUMBLE)
        fill(writer, humble, humble.serialize_cdr)

for compression in ["none", "bz2", "lz4"]:
    writer = rosbag1.Writer(f"ros1_{compression}.bag")
    writer.chunk_threshold = 8192
    if compression != "none":
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression.upper()])
    with writer:
        noetic = get_typestore(Stores.ROS1_NOETIC)
        fill(writer, noetic, noetic.serialize_ros1)
