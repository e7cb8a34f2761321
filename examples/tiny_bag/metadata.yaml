rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 5000000000
  files:
  - duration:
      nanoseconds: 5000000000
    message_count: 305
    path: tiny_bag.mcap
    starting_time:
      nanoseconds_since_epoch: 1000000000000
  message_count: 305
  relative_file_paths:
  - tiny_bag.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1000000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 5
    topic_metadata:
      name: /audio_info
      offered_qos_profiles: ''
      serialization_format: cdr
      type: audio_common_msgs/msg/AudioInfo
      type_description_hash: 
        RIHS01_b3494d204e513d2cceefae1888e5be3da7c8c8ca31eb277f7b5b62f364bcb1fb
  - message_count: 100
    topic_metadata:
      name: /tf
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tf2_msgs/msg/TFMessage
      type_description_hash: 
        RIHS01_e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087
  - message_count: 100
    topic_metadata:
      name: /truth
      offered_qos_profiles: ''
      serialization_format: cdr
      type: binaural_loc/msg/DoaArray
      type_description_hash: 
        RIHS01_23b6d6c7d7dd9695a070c8deb358c9d188338b74f95111797dab05c95ddb5a16
  - message_count: 100
    topic_metadata:
      name: /audio_stamped
      offered_qos_profiles: ''
      serialization_format: cdr
      type: audio_common_msgs/msg/AudioDataStamped
      type_description_hash: 
        RIHS01_6fc679d5a868ed68e4d301f1ef42abecc86140afb57d255656ff2d9e476ea9e3
  version: 8
