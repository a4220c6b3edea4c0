<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>ood_monitor</name>
  <version>0.1.0</version>
  <description>
    Scores a robot's signals against a fitted model, latches a fallback flag
    when the robot stops responding as it did, and hands it to a cautious policy.
  </description>
  <maintainer email="maintainers@ood-monitor.invalid">The ood_monitor project</maintainer>
  <license>Apache-2.0</license>

  <!-- Go is needed too. rosdep's golang-go is too old on Ubuntu 22.04: see docs/install.md. -->
  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>

  <depend>std_msgs</depend>
  <depend>rcl</depend>
  <depend>rcl_action</depend>
  <depend>rmw_implementation</depend>

  <!-- The nodes load these packages' types as they start. -->
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>

  <!-- For launch/. rqt_plot is left out, since a robot needs no desktop. -->
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2bag</exec_depend>
  <exec_depend>ros2launch</exec_depend>

  <test_depend>ros2service</test_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
