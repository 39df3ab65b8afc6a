#include "ringctl/vmc_source.h"

#include <lo/lo.h>
#include <math.h>
#include <string.h>

#include "base/limit.h"

enum { BUNDLE_HEAD = 16, MOST_NAMES = 1024 };

/* The limit is in metres. A room is far smaller, and arithmetic on such lengths cannot overflow. */
#define LARGEST_NUMBER 1e4

void vmc_source_finish(struct vmc_source *source)
{
	json_object_put(source->bones);
	json_object_put(source->expressions);
	json_object_put(source->upcoming);
}

/* A full table is cleared, in case a sender keeps inventing names. Its real ones soon return. */
static json_object *with_room(json_object **table)
{
	if (!*table || json_object_object_length(*table) >= MOST_NAMES) {
		json_object_put(*table);
		*table = json_object_new_object();
	}
	return *table;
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
	return *name && strlen(name) <= LIMIT_NAME_BYTES && g_utf8_validate(name, -1, NULL) ? name
	                                                                                    : NULL;
}

/* Unity is left-handed, and every VRM faces +Z there with its left at -X. Only the positions that
 * the daemon uses are passed on, because writing and parsing numbers is most of a frame's cost. */
static void receive_bone(struct vmc_source *source, lo_message message, bool is_root)
{
	float n[7];
	const char *unity_name = read_arguments(message, n, G_N_ELEMENTS(n));
	if (!unity_name || hypotf(hypotf(n[3], n[4]), hypotf(n[5], n[6])) < 1e-3f)
		return;

	g_autoptr(GString) name = g_string_new(is_root ? "root" : unity_name);
	name->str[0] = g_ascii_tolower(name->str[0]);
	g_string_replace(name, "ThumbProximal", "ThumbMetacarpal", 1);
	g_string_replace(name, "ThumbIntermediate", "ThumbProximal", 1);

	json_object *bone = json_put_object(with_room(&source->bones), name->str);
	json_put_floats(bone, "xyzw", (float[]){n[3], -n[4], -n[5], n[6]}, 4);
	if (is_root || !strcmp(name->str, "hips") || strstr(name->str, "Leg") ||
	    strstr(name->str, "Foot"))
		json_put_floats(bone, "position", (float[]){-n[0], n[1], n[2]}, 3);
	source->new_bones = true;
}

static void receive_expression(struct vmc_source *source, lo_message message)
{
	float weight;
	const char *name = read_arguments(message, &weight, 1);
	if (name)
		json_put_number(with_room(&source->upcoming), name, weight);
}

static void apply_expressions(struct vmc_source *source)
{
	g_autoptr(json_object) upcoming = g_steal_pointer(&source->upcoming);
	if (!upcoming)
		return;

	json_object_object_foreach(upcoming, name, weight)
		json_put(with_room(&source->expressions), name, json_object_get(weight));
	source->new_expressions = true;
}

static void receive_message(struct vmc_source *source, char *packet, size_t size)
{
	lo_message message = lo_message_deserialise(packet, size, NULL);
	if (!message)
		return;

	const char *address = packet;
	if (!strcmp(address, "/VMC/Ext/Bone/Pos"))
		receive_bone(source, message, false);
	else if (!strcmp(address, "/VMC/Ext/Root/Pos"))
		receive_bone(source, message, true);
	else if (!strcmp(address, "/VMC/Ext/Blend/Val"))
		receive_expression(source, message);
	else if (!strcmp(address, "/VMC/Ext/Blend/Apply"))
		apply_expressions(source);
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
