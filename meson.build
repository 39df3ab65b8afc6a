project(
  'ringside',
  ['c', 'cpp'], # Only the importer's calls into Draco are C++.
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: [
    'c_std=gnu11',
    'cpp_std=gnu++17',
    'warning_level=2',
    'buildtype=debugoptimized',
    'wrap_mode=nodownload',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments(
  cc.get_supported_arguments(
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
    '-fno-math-errno',
  ),
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DEGL_NO_X11',
  '-DRINGSIDE_VERSION="@0@"'.format(meson.project_version()),
  language: 'c',
)

# Every target Pi has NEON, but 32-bit compilers do not assume it: Raspberry Pi OS's is for ARMv6.
if host_machine.cpu_family() == 'arm'
  add_project_arguments('-march=armv7-a', '-mfpu=neon-vfpv4', language: 'c')
endif

embed = find_program('scripts/embed.py')
scenes = files('config/boxing.ini', 'config/chain.ini', 'config/studio.ini', 'config/triangle.ini')
shaders = files(
  'shaders/blinn_phong.glsl',
  'shaders/color.glsl',
  'shaders/dialect.glsl',
  'shaders/environment.glsl',
  'shaders/light.glsl',
  'shaders/maps.glsl',
  'shaders/mtoon.glsl',
  'shaders/pbr.glsl',
  'shaders/shadow.glsl',
  'shaders/sheen.glsl',
  'shaders/skinning.glsl',
  'shaders/surface.frag',
  'shaders/surface.vert',
  'shaders/transmission.glsl',
  'shaders/varyings.glsl',
)

subdir('systemd')
subdir('src')

# Here, so that they land at the top of the build folder.
ringside = executable(
  'ringside',
  'src/ringside/bench.c',
  'src/ringside/doctor.c',
  'src/ringside/doctor_pi_board.c',
  'src/ringside/doctor_drm_cards.c',
  'src/ringside/inspect.c',
  'src/ringside/main.c',
  'src/ringside/offline_render.c',
  'src/ringside/script_runner.c',
  'src/ringside/test_suite.c',
  dependencies: daemon_dep,
  install: true,
)
ringctl = executable(
  'ringctl',
  'src/ringctl/compare.c',
  'src/ringctl/connection.c',
  'src/ringctl/main.c',
  'src/ringctl/parse_command.c',
  'src/ringctl/print.c',
  'src/ringctl/record_replay.c',
  'src/ringctl/request.c',
  'src/ringctl/relay_stdin.c',
  'src/ringctl/video.c',
  'src/ringctl/vmc.c',
  dependencies: [image_dep, dependency('liblo', include_type: 'system')],
  install: true,
)
executable(
  'ringside-import',
  'src/importer/main.c',
  dependencies: importer_dep,
  install: true,
)

install_data(scenes, install_dir: get_option('datadir') / 'ringside/scenes')
subdir('bench')
subdir('man')
subdir('tests')
