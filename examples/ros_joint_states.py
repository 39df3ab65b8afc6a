#!/usr/bin/env python3
"""A figure whose model is a robot's URDF file follows the robot's joint_states, in ROS 2."""
import argparse
import math

import rclpy
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

from client import ask

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("figure")
parser.add_argument("--topic", default="joint_states")
arguments, ros_arguments = parser.parse_known_args()
known: set[str] = set()


def follow(state: JointState) -> None:
    """One unknown name or NaN would have the whole pose refused, so those are left out."""
    if not known and (listing := ask({"cmd": "list", "figure": arguments.figure})):
        known.update(node["name"].partition("/")[2] for node in listing["nodes"])

    joints = {name: {"value": value} for name, value in zip(state.name, state.position)
              if name in known and math.isfinite(value)}
    if joints and not ask({"cmd": "pose", "figure": arguments.figure, "joints": joints}):
        known.clear()  # the model may have changed


rclpy.init(args=ros_arguments)
node = rclpy.create_node("ringside")
node.create_subscription(JointState, arguments.topic, follow, qos_profile_sensor_data)
rclpy.spin(node)
