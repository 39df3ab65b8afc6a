record_sources = files(
  'field_tables.c',
  'fields.c',
  'format.c',
  'migrate.c',
  'snapshot.c',
)
