# Settings for simulation.launch.py. Copy this file, and pass the copy as params:=FILE.
# The values in comments are examples: remove the # to set one.

/**/sim_bridge:
  ros__parameters:
    # Each is tight, cautious, or a file from `oodctl train`.
    # policy: trained.yaml
    # cautious_policy: careful.yaml
    # Simulated seconds to a real one. Above 1, set the mux's ramp_time to 0.
    # speed: 10.0
    # To change the world after 30 s:
    # world_schedule: ["30:floor"]

/**/ood_mux:
  ros__parameters:
    # The toy has a cautious policy of its own, which may be the faster of the two.
    cautious_source: topic
    zero_veto: false
    # Its commands are forces, of up to 1 on each axis, so these limits never bind.
    limit.linear_speed: 1.5
    limit.linear_acceleration: 1.0e+12
    # ramp_time: 0.0

/**/ood_monitor:
  ros__parameters:
    # Name a folder to keep the readings around each alarm, for `oodctl identify`.
    # black_box.directory: alarms
