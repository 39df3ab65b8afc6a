record_sources = files(
  'migrate.c',
  'snapshot.c',
  'snapshot_fields.c',
  'snapshot_json.c',
  'struct_serializer.c',
)
