# The unit tests. The end-to-end ones are pytest's, in e2e/.

cmocka = dependency(
  'cmocka',
  required: get_option('tests'),
  disabler: true,
  include_type: 'system',
)

unit_tests = {
  'damage': core_dep,
  'engine': core_dep,
  'environment': core_dep,
  'frame_clock': output_dep,
  'governor': output_dep,
  'hull': core_dep,
  'lod': core_dep,
  'mode': output_dep,
  'pacer': output_dep,
  'projection': core_dep,
  'radiance': importer_dep,
  'removal': core_dep,
  'shaping': core_dep,
  'sweep': core_dep,
  'text': core_dep,
  'ticks': core_dep,
  'transform': core_dep,
  'wire': core_dep,
}
foreach name, library : unit_tests
  test(
    name,
    executable('test_' + name, 'unit/test_' + name + '.c', dependencies: [library, cmocka]),
    env: {'G_SLICE': 'always-malloc', 'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1'},
    suite: 'unit',
    timeout: 120,
  )
endforeach

if cmocka.found()
  executable('virtual_clock', 'virtual_clock.c', dependencies: core_dep)
endif

# These are preloaded into interpreters too, so they must not bring the sanitizers along.
plain = {'c_args': '-fno-sanitize=all', 'link_args': '-fno-sanitize=all'}
if get_option('b_sanitize').contains('address')
  shared_module('keep_loaded', 'keep_loaded.c', kwargs: plain)
endif
if cmocka.found()
  gl = [dependency('egl'), dependency('glesv2')]
  glib = dependency('glib-2.0', include_type: 'system')
  shared_module('alloc_census', 'alloc_census.c', kwargs: plain)
  shared_module('gl_census', 'gl_census.c', dependencies: gl, kwargs: plain)
  shared_module('strict_vc4', 'strict_vc4.c', dependencies: gl, kwargs: plain)

  # These take the libraries' place, so they need only the headers.
  headers = []
  foreach name : ['gbm', 'libdrm', 'libudev']
    headers += dependency(name, include_type: 'system').partial_dependency(compile_args: true)
  endforeach
  shared_module('no_atomic', 'no_atomic.c', dependencies: headers, kwargs: plain)
  fake_cards = files('fake_kms/commits.c', 'fake_kms/objects.c', 'fake_kms/system.c')
  shared_module(
    'fake_kms',
    fake_cards,
    'fake_kms/board.c',
    'fake_kms/clock.c',
    'fake_kms/gbm.c',
    'fake_kms/gpu.c',
    dependencies: [gl, glib, headers],
  )

  # The probe of the Pi's GPU uses the fake cards with Mesa's real GBM.
  shared_module('fake_cards', fake_cards, dependencies: [glib, headers], kwargs: plain)
  shared_module(
    'probe',
    'pi/probe/device.c',
    'pi/probe/gl.c',
    'pi/probe/screen.c',
    'pi/probe/v3d.c',
    'pi/probe/vc4.c',
    dependencies: [gl, glib, headers],
    kwargs: plain,
  )
endif

# Without libFuzzer they are only compiled, so that they cannot rot.
fuzzers = {
  'bvh': core_dep,
  'config': core_dep,
  'mtl': importer_dep,
  'picture': importer_dep,
  'radiance': importer_dep,
  'requests': core_dep,
}
foreach name, library : fuzzers
  target = static_library('fuzz_' + name, 'fuzz/' + name + '.c', dependencies: library)
  if get_option('fuzzers')
    executable('fuzz_' + name, link_whole: target, link_args: '-fsanitize=fuzzer')
  endif
endforeach
