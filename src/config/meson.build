config_sources = files(
  'check_key_combinations.c',
  'config_file.c',
  'ini.c',
  'options.c',
  'parse_value.c',
  'print_key_reference.c',
  'section.c',
  'settings.c',
  'value.c',
)
