#include "ringctl/vmc_source.h"

#include <lo/lo.h>
#include <string.h>

#include "base/limit.h"

enum { BUNDLE_HEAD = 16, MOST_NAMES = 1024 };

/* The limit is in metres. A room is far smaller, and arithmetic on such lengths cannot overflow. */
#define LARGEST_NUMBER 1e4

static GHashTable *new_table(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void vmc_source_init(struct vmc_source *source)
{
	*source = (struct vmc_source){.root.rotation = GLMS_QUAT_IDENTITY,
	                              .bones = new_table(),
	                              .weights = new_table(),
	                              .upcoming = new_table()};
}

void vmc_source_finish(struct vmc_source *source)
{
	g_hash_table_unref(source->bones);
	g_hash_table_unref(source->weights);
	g_hash_table_unref(source->upcoming);
}

/* A full table is cleared, in case a sender keeps inventing names. Its real ones soon return. */
static void store(GHashTable *table, const char *name, const void *value, size_t size)
{
	if (g_hash_table_size(table) >= MOST_NAMES)
		g_hash_table_remove_all(table);
	g_hash_table_insert(table, g_strdup(name), g_memdup2(value, size));
}

/* Returns the name that a message starts with, if `count` valid numbers follow it. */
static const char *read_arguments(lo_message message, float *numbers, int count)
{
	const char *types = lo_message_get_types(message);
	if (lo_message_get_argc(message) <= count || types[0] != LO_STRING)
		return NULL;

	lo_arg **arguments = lo_message_get_argv(message);
	for (int i = 0; i < count; i++) {
		const lo_type type = (unsigned char)types[1 + i];
		const lo_hires number =
			lo_is_numerical_type(type) ? lo_hires_val(type, arguments[1 + i]) : NAN;
		if (!(fabsl(number) <= LARGEST_NUMBER))
			return NULL;
		numbers[i] = (float)number;
	}

	const char *name = (const char *)arguments[0];
	return *name && strlen(name) <= LIMIT_NAME_BYTES ? name : NULL;
}

/* Unity is left-handed, and every VRM faces +Z there with its left at -X. */
static const char *read_bone(lo_message message, struct vmc_bone *bone)
{
	float n[7];
	const char *name = read_arguments(message, n, G_N_ELEMENTS(n));
	if (!name)
		return NULL;

	const versors rotation = {{n[3], -n[4], -n[5], n[6]}};
	if (glms_quat_norm(rotation) < 1e-3f)
		return NULL;
	*bone = (struct vmc_bone){{{-n[0], n[1], n[2]}}, glms_quat_normalize(rotation)};
	return name;
}

static void receive_bone(struct vmc_source *source, lo_message message)
{
	struct vmc_bone bone;
	const char *unity_name = read_bone(message, &bone);
	if (!unity_name)
		return;

	g_autoptr(GString) name = g_string_new(unity_name);
	name->str[0] = g_ascii_tolower(name->str[0]);
	g_string_replace(name, "ThumbProximal", "ThumbMetacarpal", 1);
	g_string_replace(name, "ThumbIntermediate", "ThumbProximal", 1);
	store(source->bones, name->str, &bone, sizeof(bone));
	source->bones_dirty = true;
}

static void receive_weight(struct vmc_source *source, lo_message message)
{
	float weight;
	const char *name = read_arguments(message, &weight, 1);
	if (name)
		store(source->upcoming, name, &weight, sizeof(weight));
}

static gboolean apply_weight(void *name, void *weight, void *data)
{
	struct vmc_source *source = data;
	store(source->weights, name, weight, sizeof(float));
	source->weights_dirty = true;
	return true;
}

static void receive_message(struct vmc_source *source, char *packet, size_t size)
{
	lo_message message = lo_message_deserialise(packet, size, NULL);
	if (!message)
		return;

	const char *address = packet;
	if (!strcmp(address, "/VMC/Ext/Bone/Pos"))
		receive_bone(source, message);
	else if (!strcmp(address, "/VMC/Ext/Root/Pos"))
		source->bones_dirty |= read_bone(message, &source->root) != NULL;
	else if (!strcmp(address, "/VMC/Ext/Blend/Val"))
		receive_weight(source, message);
	else if (!strcmp(address, "/VMC/Ext/Blend/Apply"))
		g_hash_table_foreach_remove(source->upcoming, apply_weight, source);
	lo_message_free(message);
}

/* liblo opens bundles only in its server, which listens on every interface and holds them back
 * until the time on the sender's clock. */
void vmc_source_receive(struct vmc_source *source, char *packet, size_t size)
{
	if (size < BUNDLE_HEAD || memcmp(packet, "#bundle", sizeof("#bundle")) != 0) {
		receive_message(source, packet, size);
		return;
	}

	uint32_t length;
	for (size_t at = BUNDLE_HEAD; size - at >= sizeof(length); at += length) {
		memcpy(&length, packet + at, sizeof(length));
		length = GUINT32_FROM_BE(length);
		at += sizeof(length);
		if (length > size - at || length % 4 != 0)
			return;
		vmc_source_receive(source, packet + at, length);
	}
}
