frame_sources = files(
  'color_pass.c',
  'draw_list.c',
  'draw_state.c',
  'lighting.c',
  'render_queue.c',
  'shader_variant.c',
  'shadow_pass.c',
  'shadow_view.c',
  'transparent_order.c',
  'viewport.c',
)
