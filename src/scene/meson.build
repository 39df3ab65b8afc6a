scene_sources = files(
  'animation_curve.c',
  'camera.c',
  'camera_orbit.c',
  'environment.c',
  'humanoid.c',
  'material.c',
  'mesh.c',
  'model.c',
  'placement.c',
  'resource.c',
  'scene.c',
  'view.c',
)
