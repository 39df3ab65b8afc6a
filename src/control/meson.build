control_sources = files(
  'bind_command.c',
  'call.c',
  'deferred_load.c',
  'ik_commands.c',
  'landmark_json.c',
  'landmarks_command.c',
  'playback_commands.c',
  'pose_command.c',
  'query_commands.c',
  'retarget_command.c',
  'settings_commands.c',
)
