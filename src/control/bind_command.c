#include "control/bind_command.h"

#include <float.h>
#include <string.h>

#include "base/limit.h"
#include "control/handlers.h"
#include "engine/name_lookup.h"

/* A packed rotation is copied without conversion. */
G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN && sizeof(versors) == 16);

#define NEVER_RESOLVED UINT_MAX

/* `names` is an array of strings. */
static struct binding *binding_create(json_object *names)
{
	const int count = (int)json_length(names);
	struct binding *binding = g_atomic_rc_box_new(struct binding);

	*binding = (struct binding){
		.names = g_new0(char *, count + 1),
		.count = count,
		.generation = NEVER_RESOLVED,
		.nodes = g_new(int, count),
		.packed_indices = g_new(int, count),
		.spaces = g_malloc(count),
		.rotations = g_new(versors, count),
	};
	for (int i = 0; i < count; i++) {
		binding->names[i] = g_strdup(json_object_get_string(json_object_array_get_idx(names, i)));
		binding->bytes += strlen(binding->names[i]);
	}
	return binding;
}

struct binding *binding_ref(struct binding *binding)
{
	return g_atomic_rc_box_acquire(binding);
}

static void binding_finish(void *data)
{
	struct binding *binding = data;
	g_strfreev(binding->names);
	g_free(binding->nodes);
	g_free(binding->packed_indices);
	g_free(binding->spaces);
	g_free(binding->rotations);
	g_free(binding->runs.items);
}

void binding_unref(void *binding)
{
	if (binding)
		g_atomic_rc_box_release_full(binding, binding_finish);
}

static int by_node(const void *a, const void *b, void *nodes)
{
	return ((const int *)nodes)[*(const int *)a] - ((const int *)nodes)[*(const int *)b];
}

static bool sort_nodes(struct binding *binding, const struct world *world, struct error *error)
{
	g_autofree int *nodes = g_new(int, binding->count);
	int *packed_indices = binding->packed_indices;

	for (int i = 0; i < binding->count; i++) {
		packed_indices[i] = i;
		nodes[i] = lookup_node(world, binding->names[i], error);
		if (nodes[i] == NO_NODE)
			return false;
	}
	qsort_r(packed_indices, binding->count, sizeof(*packed_indices), by_node, nodes);
	for (int i = 0; i < binding->count; i++) {
		binding->nodes[i] = nodes[packed_indices[i]];
		if (i > 0 && nodes[packed_indices[i]] == nodes[packed_indices[i - 1]])
			return fail(error, ERROR_BAD_VALUE, "'%.200s' and '%.200s' are the same node",
			            binding->names[packed_indices[i - 1]], binding->names[packed_indices[i]]);
	}
	return true;
}

/* Only a run's first node is tested as a root, so each that may release an anchor begins a run. */
static bool begins_run(const struct world *world, int node, int previous)
{
	const struct figure *figure = motion_figure_of(&world->motion, &world->scene, node);
	if (!figure)
		return true;

	const struct model *model = figure->body.model;
	const int pelvis = model_pelvis(model);
	return previous <= figure->node || node <= figure_joint_node(figure, pelvis);
}

static void divide_into_runs(struct binding *binding, const struct world *world)
{
	binding->runs.count = 0;
	for (int i = 0; i < binding->count; i++) {
		const int node = binding->nodes[i];
		const struct packed_rotations packed = {&binding->nodes[i], &binding->rotations[i],
		                                        &binding->spaces[i]};
		if (i == 0 || begins_run(world, node, binding->nodes[i - 1]))
			array_append(&binding->runs,
			             (struct node_pose){node, SPACE_LOCAL, {PART_ROTATION}, packed});

		struct node_pose *run = &binding->runs.items[binding->runs.count - 1];
		binding->spaces[i] =
			pose_default_space(world, binding->names[binding->packed_indices[i]], node);
		if (binding->spaces[i] == SPACE_REST)
			run->space = SPACE_REST;
		run->packed.count++;
	}
}

/* Looks the names up, if the scene has been rebuilt since they were last resolved. */
static bool binding_resolve(struct binding *binding, const struct engine *engine,
                            struct error *error)
{
	if (binding->generation == engine->generation)
		return true;
	if (!sort_nodes(binding, engine->world, error))
		return false;
	divide_into_runs(binding, engine->world);
	binding->generation = engine->generation;
	return true;
}

static bool normalize(versors *rotation, const char *name, struct error *error)
{
	const float least = 1e-12f, most = 4 * LIMIT_MAGNITUDE * LIMIT_MAGNITUDE;
	const float square = glm_vec4_norm2(rotation->raw);

	if (!(square >= least && square <= most))
		return fail(error, ERROR_BAD_VALUE, "%.200s: %g, %g, %g, %g is no rotation: %s", name,
		            rotation->x, rotation->y, rotation->z, rotation->w,
		            square < least ? "it is a zero quaternion; w = 1 is no turn"
		                           : "it needs finite little-endian float32 numbers");
	glm_vec4_divs(rotation->raw, sqrtf(square), rotation->raw);
	return true;
}

/* Checks and normalises a packed pose into the rotations of a resolved binding. */
static bool binding_unpack(struct binding *binding, GBytes *packed, struct error *error)
{
	const int count = binding->count, *packed_indices = binding->packed_indices;
	versors *rotations = binding->rotations;
	size_t size = 0;
	const char *bytes = packed ? g_bytes_get_data(packed, &size) : NULL;

	if (!bytes || size != sizeof(versors) * count)
		return fail(error, ERROR_BAD_VALUE,
		            "bytes: %d joints of four float32 numbers are %zu bytes, not %zu", count,
		            sizeof(versors) * count, size);

	/* Most rotations are already of unit length, within rounding. A NaN fails that test. */
	for (int i = 0; i < count; i++) {
		memcpy(&rotations[i], bytes + sizeof(versors) * packed_indices[i], sizeof(versors));
		if (!(fabsf(glm_vec4_norm2(rotations[i].raw) - 1) <= 4 * FLT_EPSILON) &&
		    !normalize(&rotations[i], binding->names[packed_indices[i]], error))
			return false;
	}
	return true;
}

void bindings_clear(struct bindings *bindings)
{
	array_release_each(&bindings->all, binding_unref);
	*bindings = (struct bindings){0};
}

/* Returns the binding with that number, or NULL. */
static struct binding *bindings_find(const struct bindings *bindings, int number)
{
	return number >= 1 && number <= bindings->all.count ? bindings->all.items[number - 1] : NULL;
}

bool bindings_put(struct bindings *bindings, int number, struct binding *binding,
                  struct error *error)
{
	struct binding *old = bindings_find(bindings, number);
	const int joints = bindings->joints + binding->count - (old ? old->count : 0);
	if (number > LIMIT_LAYOUTS || joints > LIMIT_BOUND_JOINTS)
		return fail(error, ERROR_LIMIT,
		            "past the limit of %d layouts, or %d joints in all, on one connection; bind "
		            "each list once",
		            LIMIT_LAYOUTS, LIMIT_BOUND_JOINTS);

	while (bindings->all.count < number)
		array_append(&bindings->all, NULL);
	bindings->all.items[number - 1] = binding_ref(binding);
	bindings->joints = joints;
	binding_unref(old);
	return true;
}

static bool check_names(json_object *names, struct error *error)
{
	const size_t count = json_length(names);
	if (count == 0 || count > LIMIT_NODES)
		return fail(error, count ? ERROR_LIMIT : ERROR_BAD_VALUE, "needs 1 to %d names, not %zu",
		            LIMIT_NODES, count);
	for (size_t i = 0; i < count; i++)
		if (!json_is_text(json_object_array_get_idx(names, i)))
			return json_wrong_type(json_object_array_get_idx(names, i), "a node's full name",
			                       error);
	return true;
}

/* Reads the layout number. `*number` is unchanged if the request gives none. */
static bool read_number(json_object *request, int *number, struct error *error)
{
	const double given = json_number_or(request, "layout", *number);
	*number = (int)given;
	return given == *number || fail(error, ERROR_BAD_VALUE, "layout: %g is no whole number", given);
}

bool handle_bind(struct call *call, struct engine *engine, struct error *error)
{
	json_object *request = call->request.json, *names = json_member(request, "joints");
	const bool reset = json_flag(request, "reset");
	int number = reset ? 1 : call->bindings->all.count + 1;

	if (!check_names(names, error))
		return fail_within(error, "joints");
	call->binding = binding_create(names);
	if (!read_number(request, &number, error) || !binding_resolve(call->binding, engine, error))
		return false;

	/* There is always room for one binding, so nothing can fail after the others are cleared. */
	if (reset)
		bindings_clear(call->bindings);
	if (!bindings_put(call->bindings, number, call->binding, error))
		return false;
	json_put_integer(call_reply(call), "layout", number);
	return true;
}

static struct binding *find_binding(const struct call *call, struct error *error)
{
	json_object *request = call->request.json;
	int number = 0;

	if (!read_number(request, &number, error))
		return NULL;
	if (!number || json_member(request, "joints"))
		return fail_null(error, ERROR_BAD_REQUEST,
		                 "a pose has 'joints', or else 'layout' and 'bytes'");

	return bindings_find(call->bindings, number)
	           ?: fail_null(error, ERROR_BAD_VALUE,
	                        "no layout %d on this connection; send 'bind' first", number);
}

bool pose_packed(struct call *call, struct engine *engine, struct pose_request pose, int space,
                 struct error *error)
{
	struct binding *binding = find_binding(call, error);
	if (!binding || !binding_resolve(binding, engine, error) ||
	    !binding_unpack(binding, call->request.payload, error))
		return false;

	g_autofree struct node_pose *in_space = NULL;
	pose.items = binding->runs.items;
	pose.count = binding->runs.count;
	if (space != SPACE_BY_NAME) {
		pose.items = in_space = g_memdup2(pose.items, sizeof(*pose.items) * pose.count);
		for (int i = 0; i < pose.count; i++) {
			in_space[i].space = space;
			in_space[i].packed.spaces = NULL;
		}
	}

	call->binding = binding_ref(binding);
	motion_pose(&engine->world->motion, &engine->world->scene, &pose, engine->now);
	return true;
}
