config_sources = files(
  'config_file.c',
  'ini.c',
  'options.c',
  'parse_value.c',
  'print_key_reference.c',
  'section.c',
  'settings.c',
  'validate_section.c',
  'value.c',
)
