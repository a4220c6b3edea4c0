rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 3950000000
  files:
  - duration:
      nanoseconds: 3950000000
    message_count: 80
    path: mcap_chunk_zstd.mcap
    starting_time:
      nanoseconds_since_epoch: 100000000000
  message_count: 80
  relative_file_paths:
  - mcap_chunk_zstd.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 100000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 40
    topic_metadata:
      name: /odom
      offered_qos_profiles: []
      serialization_format: cdr
      type: nav_msgs/msg/Odometry
      type_description_hash: RIHS01_3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0
  - message_count: 40
    topic_metadata:
      name: /cmd_vel
      offered_qos_profiles: []
      serialization_format: cdr
      type: geometry_msgs/msg/Twist
      type_description_hash: RIHS01_9c45bf16fe0983d80e3cfe750d6835843d265a9a6c46bd2e609fcddde6fb8d2a
  version: 9
