rig_sources = files(
  'calibrate.c',
  'humanoid_detect.c',
  'mocap_floor_drift.c',
  'posed_model.c',
  'user_bone_map.c',
)
