# Settings for robot.launch.py. Copy this file, and pass the copy as params:=FILE.
# These are the ones to check on every robot; docs/parameters.md has the rest.

/**/ood_monitor:
  ros__parameters:
    # Seconds after which the base stops on a silent command, if not what the model remembers.
    # command_timeout: 0.5
    # Bool topics that are true while the robot cannot obey, repeated several times a second.
    # inhibit_topics: [e_stop, docked]
    # To stop the robot on a very high score, set this.
    severe_score: 0.0

/**/ood_mux:
  ros__parameters:
    # What is left of the policy during a fallback. Set the speeds well below the robot's usual ones.
    limit:
      linear_speed: 0.1         # m/s
      angular_speed: 0.5        # rad/s
      linear_acceleration: 0.5  # m/s²
      angular_acceleration: 1.5 # rad/s²
