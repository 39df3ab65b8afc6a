render_sources = files(
  'accumulation_buffer.c',
  'dynamic_vertices.c',
  'gl_check.c',
  'gl_state.c',
  'gpu_memory_use.c',
  'mesh_cache.c',
  'renderer.c',
  'shader_programs.c',
  'shader_test_draw.c',
  'submit.c',
  'texture_cache.c',
  'uniforms.c',
)
