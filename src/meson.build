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

configure_file(
  output: 'install_paths.h',
  configuration: {
    'CONFIG_FOLDER': '"@0@"'.format(config_folder),
    'SYSTEM_CONFIG': '"@0@"'.format(system_config),
  },
)

folders = 'config control daemon engine frame geometry load motion output record render rig scene'
foreach folder : folders.split()
  subdir(folder)
endforeach

protocol_needs = [
  declare_dependency(include_directories: '.'),
  cc.find_library('m'),
  dependency('glib-2.0', version: '>= 2.74', include_type: 'system'),
  dependency('json-c', version: '>= 0.15', include_type: 'system'),
  dependency('nettle', include_type: 'system'),
]
protocol_dep = declare_dependency(
  dependencies: protocol_needs,
  link_with: static_library(
    'protocol',
    'base/did_you_mean.c',
    'base/error.c',
    'base/file.c',
    'base/log.c',
    'base/memory.c',
    'base/multimap.c',
    'base/progress.c',
    'base/spool.c',
    'base/text.c',
    'protocol/commands.c',
    'protocol/json.c',
    'protocol/script.c',
    'protocol/socket_address.c',
    'protocol/wire.c',
    'subprocess/asset_search_paths.c',
    'subprocess/file_resolver.c',
    'subprocess/importer_channel.c',
    'subprocess/model_bundle.c',
    'subprocess/ros_packages.c',
    'subprocess/run_importer.c',
    dependencies: protocol_needs,
  ),
)

image_needs = [
  protocol_dep,
  dependency('cglm', include_type: 'system').partial_dependency(compile_args: true),
  dependency('libdeflate', include_type: 'system'),
  dependency('libpng', include_type: 'system'),
]
image_dep = declare_dependency(
  dependencies: image_needs,
  link_with: static_library(
    'image',
    'image/compare.c',
    'image/compare_small_details.c',
    'image/compare_tolerance.c',
    'image/decode_png.c',
    'image/detect_antialiasing.c',
    'image/downscale.c',
    'image/picture.c',
  'image/srgb_mipmap.c',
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
  'math/matrix_chain.c',
  'scene/skinning.c',
  c_args: host_machine.cpu_family() == 'arm' ? neon_args : [],
  dependencies: image_dep,
)

core_needs = [
  image_dep,
  dependency('fontconfig', include_type: 'system'),
  dependency('freetype2', include_type: 'system'),
  dependency('harfbuzz', include_type: 'system'),
  dependency('pango', version: '>= 1.50', include_type: 'system'),
  cc.find_library('meshoptimizer'),
]
core_dep = declare_dependency(
  dependencies: core_needs,
  link_with: static_library(
    'core',
    config_sources,
    control_sources,
    engine_sources,
    frame_sources,
    geometry_sources,
    load_sources,
    'math/bounds.c',
    'math/rotation.c',
    'math/transform.c',
    'math/two_bone_ik.c',
    motion_sources,
    record_sources,
    rig_sources,
    scene_sources,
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
    'importer/meshes/prepare.c',
    dependencies: core_dep,
  ),
)

importer_needs = [
  meshes_dep,
  dependency('assimp', version: '>= 5.2', include_type: 'system'),
  dependency('draco', include_type: 'system'),
  dependency('expat'),
  dependency('libjpeg', include_type: 'system'),
  dependency('libwebp', include_type: 'system'),
  dependency('stb', include_type: 'system'),
]
importer_dep = declare_dependency(
  dependencies: importer_needs,
  link_with: static_library(
    'importer',
    'importer/assimp/clips.c',
    'importer/assimp/collada_steps.c',
    'importer/assimp/fbx_pivots.c',
    'importer/assimp/finish.c',
    'importer/assimp/load.c',
    'importer/assimp/materials.c',
    'importer/assimp/meshes.c',
    'importer/assimp/mtl.c',
    'importer/assimp/nodes.c',
    'importer/assimp/readers.c',
    'importer/assimp/textures.c',
    'importer/derived_texture.c',
    'importer/gltf/buffer.c',
    'importer/gltf/document.c',
    'importer/gltf/draco.c',
    'importer/gltf/draco_shim.cpp',
    'importer/gltf/extensions.c',
    'importer/gltf/geometry.c',
    'importer/gltf/gltf.c',
    'importer/gltf/instancing.c',
    'importer/gltf/material.c',
    'importer/gltf/mtoon.c',
    'importer/gltf/nodes.c',
    'importer/gltf/pbr.c',
    'importer/gltf/texture_info.c',
    'importer/gltf/variants.c',
    'importer/gltf/vrm.c',
    'importer/import_scene.c',
    'importer/normals.c',
    'importer/pictures/environment.c',
    'importer/pictures/jpeg.c',
    'importer/pictures/radiance.c',
    'importer/pictures/texture.c',
    'importer/pictures/webp.c',
    'importer/ply.c',
    'importer/reader_input.c',
    'importer/triangulate.c',
    'importer/urdf/urdf.c',
    'importer/urdf/visual.c',
    'importer/urdf/xml_tree.c',
    'importer/uv_sets.c',
    'importer/validate_import.c',
    dependencies: importer_needs,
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
    output_sources,
    render_sources,
    embedded['shaders'],
    dependencies: output_needs,
  ),
)

daemon_needs = [output_dep, dependency('libsystemd')]
daemon_dep = declare_dependency(
  dependencies: daemon_needs,
  link_with: static_library(
    'daemon',
    daemon_sources,
    dependencies: daemon_needs,
  ),
)
