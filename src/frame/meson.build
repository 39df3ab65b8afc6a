frame_sources = files(
  'background_pass.c',
  'color_pass.c',
  'draw_list.c',
  'draw_state.c',
  'lighting.c',
  'render_queue.c',
  'shader_variant.c',
  'shadow_pass.c',
  'shadow_view.c',
  'texture_units.c',
  'transparent_order.c',
  'viewport.c',
)
