# Settings for warehouse.launch.py. Copy this file, and pass the copy as params:=FILE.

/**/sim_bridge:
  ros__parameters:
    robot: mujoco

/**/ood_mux:
  ros__parameters:
    limit.linear_speed: 0.2
    # The most that the governor may allow. At 0, a fallback means limit.linear_speed.
    governor.max_speed: 1.0
    # A simulated limit must not outlive the run. On a real robot, leave this out.
    governor.state_file: ""

/**/ood_monitor:
  ros__parameters:
    episode_topic: episode
    governor.velocity: ground_vx
    # The model was fitted to a CSV log, which names no topics.
    sources:
      - gyro_z=imu:sensor_msgs/msg/Imu:angular_velocity.z
      - accel_x=imu:sensor_msgs/msg/Imu:linear_acceleration.x
      - current_left=joint_states:sensor_msgs/msg/JointState:effort[left_wheel]
      - current_right=joint_states:sensor_msgs/msg/JointState:effort[right_wheel]
      - ground_vx=ground_velocity:geometry_msgs/msg/TwistStamped:twist.linear.x
