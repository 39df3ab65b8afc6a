#include "load/unique_names.h"

GHashTable *names_create(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

const char *names_claim(GHashTable *names, const char *wanted)
{
	int count = GPOINTER_TO_INT(g_hash_table_lookup(names, wanted));
	char *name = g_strdup(wanted);

	while (g_hash_table_contains(names, name)) {
		g_free(name);
		name = g_strdup_printf("%s_%d", wanted, ++count);
	}
	if (count)
		g_hash_table_insert(names, g_strdup(wanted), GINT_TO_POINTER(count));
	g_hash_table_insert(names, name, GINT_TO_POINTER(1));
	return name;
}
