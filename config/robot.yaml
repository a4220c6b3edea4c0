# Settings for robot.launch.py. Copy this file, and pass the copy as params:=FILE.
# These are the ones to check on every robot. The values are examples: remove the # to set one.
# docs/parameters.md has the defaults, and the other parameters.

/**/ood_monitor:
  ros__parameters:
    # Seconds after which the base stops on a silent command, if not what the model remembers.
    # command_timeout: 0.25
    # Bool topics that are true while the robot cannot obey, repeated several times a second.
    # inhibit_topics: [e_stop, docked]
    # A score above this stops the robot.
    # severe_score: 5.0

/**/ood_mux:
  ros__parameters:
    # What is left of the policy during a fallback. Set the speeds well below the robot's usual ones.
    # limit.linear_speed: 0.05         # m/s
    # limit.angular_speed: 0.3         # rad/s
    # limit.linear_acceleration: 0.25  # m/s²
    # limit.angular_acceleration: 1.0  # rad/s²
