record_sources = files(
  'field_tables.c',
  'fields.c',
  'migrate.c',
  'read_json.c',
  'snapshot.c',
  'write_json.c',
)
