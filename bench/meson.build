# The programs that scripts/bench times beside the daemon.

glib = dependency('glib-2.0', include_type: 'system')
rounds = static_library('rounds', 'peers/rounds.c', dependencies: glib)

# These two call Ringside's own code, so the tests' build keeps them from rotting.
foreach name : ['chain', 'encode']
  executable(
    name,
    'peers' / name + '.c',
    link_with: rounds,
    dependencies: core_dep,
    build_by_default: get_option('bench') or get_option('tests').enabled(),
  )
endforeach

# scripts/shader-instructions runs this one on the Pi's driver.
executable(
  'replay',
  'peers/replay.c',
  dependencies: [glib, dependency('egl'), dependency('glesv2')],
  build_by_default: false,
)

if not get_option('bench')
  subdir_done()
endif

crowd_needs = [
  glib,
  cc.find_library('m'),
  dependency('cglm', include_type: 'system').partial_dependency(compile_args: true),
  dependency('egl'),
  dependency('glesv2'),
]
crowd_dep = declare_dependency(
  dependencies: crowd_needs,
  link_with: [rounds, static_library('crowd', 'peers/crowd.c', dependencies: crowd_needs)],
)
executable('bare', 'peers/bare.c', dependencies: crowd_dep)
executable('assimp', 'peers/assimp.c', dependencies: dependency('assimp', include_type: 'system'))
executable(
  'decode',
  'peers/decode.c',
  link_with: rounds,
  dependencies: [protocol_dep, dependency('liblo', include_type: 'system')],
)

executable(
  'osg',
  'peers/osg.cpp',
  cpp_args: ['-DEGL_NO_X11', '-Wno-missing-field-initializers', '-Wno-unused-parameter'],
  dependencies: [crowd_dep, dependency('openscenegraph-osgViewer', include_type: 'system')],
)
