rig_sources = files(
  'calibrate.c',
  'floor_profile.c',
  'humanoid_detect.c',
  'humanoid_map.c',
  'posed_model.c',
)
