#include "ringctl/vmc_source.h"

#include <lo/lo.h>
#include <string.h>

#include "base/limit.h"

enum { BUNDLE_HEAD = 16, MOST_NAMES = 1024 };

/* Metres. A room is far smaller, and nothing that is made of such lengths overflows. */
#define LARGEST_NUMBER 1e4

static GHashTable *new_table(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void vmc_source_init(struct vmc_source *vmc_source)
{
	*vmc_source = (struct vmc_source){.root.rotation = GLMS_QUAT_IDENTITY,
	                                  .bones = new_table(),
	                                  .weights = new_table(),
	                                  .upcoming = new_table()};
}

void vmc_source_finish(struct vmc_source *vmc_source)
{
	g_hash_table_unref(vmc_source->bones);
	g_hash_table_unref(vmc_source->weights);
	g_hash_table_unref(vmc_source->upcoming);
}

/* A sender that keeps making up names starts afresh, and its real ones are soon back. */
static void remember(GHashTable *table, const char *name, const void *value, size_t size)
{
	if (g_hash_table_size(table) >= MOST_NAMES)
		g_hash_table_remove_all(table);
	g_hash_table_insert(table, g_strdup(name), g_memdup2(value, size));
}

/* Returns the name that a message starts with, if `count` sound numbers follow it. */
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

static void hear_bone(struct vmc_source *vmc_source, lo_message message)
{
	struct vmc_bone bone;
	const char *unity_name = read_bone(message, &bone);
	if (!unity_name)
		return;

	g_autoptr(GString) name = g_string_new(unity_name);
	name->str[0] = g_ascii_tolower(name->str[0]);
	g_string_replace(name, "ThumbProximal", "ThumbMetacarpal", 1);
	g_string_replace(name, "ThumbIntermediate", "ThumbProximal", 1);
	remember(vmc_source->bones, name->str, &bone, sizeof(bone));
	vmc_source->moved = true;
}

static void hear_weight(struct vmc_source *vmc_source, lo_message message)
{
	float weight;
	const char *name = read_arguments(message, &weight, 1);
	if (name)
		remember(vmc_source->upcoming, name, &weight, sizeof(weight));
}

static gboolean apply_weight(void *name, void *weight, void *data)
{
	struct vmc_source *vmc_source = data;
	remember(vmc_source->weights, name, weight, sizeof(float));
	vmc_source->emoted = true;
	return true;
}

static void hear_message(struct vmc_source *vmc_source, char *packet, size_t size)
{
	lo_message message = lo_message_deserialise(packet, size, NULL);
	if (!message)
		return;

	const char *address = packet;
	if (!strcmp(address, "/VMC/Ext/Bone/Pos"))
		hear_bone(vmc_source, message);
	else if (!strcmp(address, "/VMC/Ext/Root/Pos"))
		vmc_source->moved |= read_bone(message, &vmc_source->root) != NULL;
	else if (!strcmp(address, "/VMC/Ext/Blend/Val"))
		hear_weight(vmc_source, message);
	else if (!strcmp(address, "/VMC/Ext/Blend/Apply"))
		g_hash_table_foreach_remove(vmc_source->upcoming, apply_weight, vmc_source);
	lo_message_free(message);
}

/* liblo opens bundles only in its server, which listens on every interface and holds them back
 * until the time on the sender's clock. */
void vmc_source_receive(struct vmc_source *vmc_source, char *packet, size_t size)
{
	if (size < BUNDLE_HEAD || memcmp(packet, "#bundle", sizeof("#bundle")) != 0) {
		hear_message(vmc_source, packet, size);
		return;
	}

	uint32_t length;
	for (size_t at = BUNDLE_HEAD; size - at >= sizeof(length); at += length) {
		memcpy(&length, packet + at, sizeof(length));
		length = GUINT32_FROM_BE(length);
		at += sizeof(length);
		if (length > size - at || length % 4 != 0)
			return;
		vmc_source_receive(vmc_source, packet + at, length);
	}
}
