config_sources = files(
  'config_file.c',
  'cross_checks.c',
  'ini.c',
  'key_reference.c',
  'options.c',
  'parse_value.c',
  'section.c',
  'settings.c',
  'value.c',
)
