render_sources = files(
  'accumulate.c',
  'dynamic_vertices.c',
  'gl_check.c',
  'gl_state.c',
  'gpu_memory_use.c',
  'mesh_cache.c',
  'program.c',
  'program_trial.c',
  'renderer.c',
  'submit.c',
  'textures.c',
  'uniforms.c',
)
