# Five libraries, each built on the one before. ringctl links only the first two, and so no Mesa.

embedded = {}
foreach name, inputs : {'scenes': scenes, 'shaders': shaders}
  embedded += {
    name: custom_target(
      input: inputs,
      output: name + '.c',
      command: [embed, 'embedded_' + name, '@INPUT@'],
      capture: true,
    ),
  }
endforeach

protocol_needs = [
  declare_dependency(include_directories: '.'),
  cc.find_library('m'),
  dependency('glib-2.0', version: '>= 2.74', include_type: 'system'),
  dependency('json-c', version: '>= 0.15', include_type: 'system'),
]
protocol_dep = declare_dependency(
  dependencies: protocol_needs,
  link_with: static_library(
    'protocol',
    'base/error.c',
    'base/file.c',
    'base/log.c',
    'base/progress.c',
    'base/suggest.c',
    'base/text.c',
    'protocol/address.c',
    'protocol/commands.c',
    'protocol/json.c',
    'protocol/script.c',
    'protocol/wire.c',
    dependencies: protocol_needs,
  ),
)

image_needs = [
  protocol_dep,
  dependency('cglm', include_type: 'system').partial_dependency(compile_args: true),
  dependency('libpng', include_type: 'system'),
  dependency('zlib'),
]
image_dep = declare_dependency(
  dependencies: image_needs,
  link_with: static_library(
    'image',
    'image/compare.c',
    'image/decode.c',
    'image/picture.c',
    'image/tolerance.c',
    dependencies: image_needs,
  ),
)

# 32-bit NEON flushes denormals to zero, so GCC uses it only when told that unsafe maths will do.
# The other liberties which that flag grants are taken back.
neon_args = [
  '-funsafe-math-optimizations',
  '-fno-associative-math',
  '-fno-reciprocal-math',
  '-fsigned-zeros',
]
chain = static_library(
  'chain',
  'math/chain.c',
  'scene/deform.c',
  c_args: host_machine.cpu_family() == 'arm' ? neon_args : [],
  dependencies: image_dep,
)

core_needs = [
  image_dep,
  dependency('freetype2', include_type: 'system'),
  dependency('stb', include_type: 'system'),
  cc.find_library('meshoptimizer'),
]
core_dep = declare_dependency(
  dependencies: core_needs,
  link_with: static_library(
    'core',
    'asset/boxing/boxer.c',
    'asset/boxing/lettering.c',
    'asset/boxing/physique.c',
    'asset/boxing/ring.c',
    'asset/boxing/sparring.c',
    'asset/boxing/stance.c',
    'asset/boxing/stands.c',
    'asset/bvh.c',
    'asset/drawing.c',
    'asset/exif.c',
    'asset/font.c',
    'asset/footholds.c',
    'asset/import.c',
    'asset/mannequin.c',
    'asset/rig.c',
    'asset/sculpt.c',
    'asset/shader.c',
    'asset/specimen.c',
    'asset/stock.c',
    'asset/survey.c',
    'asset/texture.c',
    'config/check.c',
    'config/ini.c',
    'config/options.c',
    'config/parse.c',
    'config/reference.c',
    'config/section.c',
    'config/settings.c',
    'config/source.c',
    'config/value.c',
    'control/call.c',
    'control/edit.c',
    'control/history.c',
    'control/landmarks.c',
    'control/limbs.c',
    'control/playback.c',
    'control/pose.c',
    'control/query.c',
    'control/upload.c',
    'math/bounds.c',
    'math/reach.c',
    'math/rotation.c',
    'math/transform.c',
    'motion/anchor.c',
    'motion/body.c',
    'motion/contact.c',
    'motion/gesture.c',
    'motion/links.c',
    'motion/memory.c',
    'motion/motion.c',
    'motion/mover.c',
    'motion/player.c',
    'motion/pose.c',
    'motion/retarget.c',
    'motion/shutter.c',
    'motion/trail.c',
    'scene/camera.c',
    'scene/curve.c',
    'scene/detail.c',
    'scene/hull.c',
    'scene/humanoid.c',
    'scene/material.c',
    'scene/mesh.c',
    'scene/model.c',
    'scene/pick.c',
    'scene/placement.c',
    'scene/resource.c',
    'scene/scene.c',
    'scene/strokes.c',
    'stage/change.c',
    'stage/decor.c',
    'stage/dress.c',
    'stage/exhibit.c',
    'stage/layout.c',
    'stage/load.c',
    'stage/lookup.c',
    'stage/snapshot.c',
    'stage/stage.c',
    'stage/tween.c',
    'state/fields.c',
    'state/read.c',
    'state/tables.c',
    'state/write.c',
    embedded['scenes'],
    link_whole: chain,
    c_args: '-DRINGSIDE_FONT="@0@"'.format(get_option('font')),
    dependencies: core_needs,
  ),
)

meshes_dep = declare_dependency(
  dependencies: core_dep,
  link_with: static_library(
    'meshes',
    'importer/meshes/build.c',
    'importer/meshes/tidy.c',
    dependencies: core_dep,
  ),
)

output_needs = [
  core_dep,
  dependency('egl'),
  dependency('gbm'),
  dependency('glesv2'),
  dependency('libdrm', version: '>= 2.4.112', include_type: 'system'),
  dependency('libevent_core', version: '>= 2.1'),
  dependency('libudev'),
]
output_dep = declare_dependency(
  dependencies: output_needs,
  link_with: static_library(
    'output',
    'output/atomic.c',
    'output/card.c',
    'output/console.c',
    'output/frame_clock.c',
    'output/framebuffer.c',
    'output/gpu.c',
    'output/hotplug.c',
    'output/inventory.c',
    'output/kms.c',
    'output/legacy.c',
    'output/mode.c',
    'output/output.c',
    'output/route.c',
    'output/search.c',
    'render/accumulate.c',
    'render/cache.c',
    'render/draw.c',
    'render/lighting.c',
    'render/passes.c',
    'render/program.c',
    'render/queue.c',
    'render/readback.c',
    'render/renderer.c',
    'render/shadow.c',
    'render/state.c',
    embedded['shaders'],
    dependencies: output_needs,
  ),
)

daemon_needs = [output_dep, dependency('libsystemd')]
daemon_dep = declare_dependency(
  dependencies: daemon_needs,
  link_with: static_library(
    'daemon',
    'daemon/client.c',
    'daemon/daemon.c',
    'daemon/events.c',
    'daemon/host.c',
    'daemon/presenter.c',
    'daemon/recorder.c',
    'daemon/recovery.c',
    'daemon/server.c',
    'daemon/service.c',
    'daemon/workers.c',
    dependencies: daemon_needs,
  ),
)
