# Nav2, the monitor and the mux on the MuJoCo robot.

/**:
  ros__parameters:
    use_sim_time: true

controller_server:
  ros__parameters:
    controller_frequency: 20.0
    costmap_update_timeout: 5.0
    failure_tolerance: 5.0
    progress_checker_plugins: [progress_checker]
    goal_checker_plugins: [goal_checker]
    controller_plugins: [FollowPath]
    progress_checker:
      plugin: nav2_controller::SimpleProgressChecker
      movement_time_allowance: 30.0
    goal_checker:
      plugin: nav2_controller::SimpleGoalChecker
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.75
      transform_tolerance: 1.0
      # Its floor of 0.25 m/s would otherwise overrule a slower zone.
      regulated_linear_scaling_min_speed: 0.05

local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      robot_base_frame: base_link
      transform_tolerance: 1.0
      rolling_window: true
      width: 3
      height: 3
      resolution: 0.1
      robot_radius: 0.35
      # A filter runs only when some layer changes the map, as this one does under the robot.
      plugins: [obstacle_layer]
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
      filters: [speed_filter]
      speed_filter:
        plugin: nav2_costmap_2d::SpeedFilter
        filter_info_topic: /zone_info
        speed_limit_topic: /speed_limit

velocity_smoother:
  ros__parameters:
    max_velocity: [0.75, 0.0, 1.5]
    min_velocity: [-0.75, 0.0, -1.5]
    max_accel: [1.0, 0.0, 3.0]
    # A stop from full speed takes 1.9 s, which is longer than a command stays fresh.
    max_decel: [-0.4, 0.0, -3.0]

collision_monitor:
  ros__parameters:
    base_frame_id: base_link
    base_shift_correction: false
    cmd_vel_out_topic: cmd_vel
    source_timeout: 5.0
    polygons: [bumper]
    bumper: {type: circle, radius: 0.5, action_type: stop, min_points: 4}
    observation_sources: [scan]
    scan: {type: scan, topic: scan}

sim_bridge:
  ros__parameters:
    robot: mujoco
    external_driver: true
    publish_clock: true
    use_sim_time: false

ood_mux:
  ros__parameters:
    # Above the zone's speed, so that a fallback has room to break the zone's limit.
    limit.linear_speed: 0.3
