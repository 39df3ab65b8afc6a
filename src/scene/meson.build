scene_sources = files(
  'animation_curve.c',
  'camera.c',
  'humanoid.c',
  'material.c',
  'mesh.c',
  'model.c',
  'orbit.c',
  'placement.c',
  'resource.c',
  'scene.c',
  'view.c',
)
