record_sources = files(
  'field_tables.c',
  'fields.c',
  'read_json.c',
  'snapshot.c',
  'write_json.c',
)
