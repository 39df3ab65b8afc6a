rig_sources = files(
  'calibrate.c',
  'calibrate_clip.c',
  'check_map.c',
  'humanoid_detect.c',
  'joint_name.c',
  'mocap_floor_drift.c',
  'neutral_guess.c',
  'neutral_pose.c',
  'posed_model.c',
  'reparent.c',
  'same_skeleton.c',
  'user_bone_map.c',
)
