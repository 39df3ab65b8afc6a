geometry_sources = files(
  'boxing/boxer.c',
  'boxing/boxer_clips.c',
  'boxing/ring_and_stands.c',
  'convex_hull_collision.c',
  'hull_coreset.c',
  'lod.c',
  'mannequin.c',
  'mesh_builder.c',
  'mesh_from_points.c',
  'pick.c',
  'strokes.c',
  'tangents.c',
)
