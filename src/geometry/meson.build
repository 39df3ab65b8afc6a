geometry_sources = files(
  'boxing/boxer.c',
  'boxing/boxer_clips.c',
  'boxing/venue.c',
  'convex_hull.c',
  'coreset.c',
  'curve_mesh.c',
  'lod.c',
  'mannequin.c',
  'mesh_builder.c',
  'pick.c',
  'strokes.c',
)
