# The unit tests. The end-to-end ones are pytest's, in e2e/.

cmocka = dependency(
  'cmocka',
  required: get_option('tests'),
  disabler: true,
  include_type: 'system',
)

unit_tests = {
  'frame_clock': output_dep,
  'projection': core_dep,
  'stage': core_dep,
  'text': core_dep,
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

if get_option('b_sanitize').contains('address')
  # It is preloaded into the examples' interpreters too, so it must not bring the sanitizers along.
  plain = ['-fno-sanitize=all']
  shared_module('keep_loaded', 'keep_loaded.c', c_args: plain, link_args: plain)
endif

# Without libFuzzer they are only compiled, so that they cannot rot.
foreach name : ['bvh', 'config', 'requests']
  target = static_library('fuzz_' + name, 'fuzz/' + name + '.c', dependencies: core_dep)
  if get_option('fuzzers')
    executable('fuzz_' + name, link_whole: target, link_args: '-fsanitize=fuzzer')
  endif
endforeach
