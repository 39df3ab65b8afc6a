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

static void divide_into_runs(struct binding *binding, const struct world *world, int space)
{
	const bool by_name = space == SPACE_BY_NAME;

	binding->space = space;
	binding->runs.count = 0;
	for (int i = 0; i < binding->count; i++) {
		const int node = binding->nodes[i];
		const struct packed_rotations packed = {&binding->nodes[i], &binding->rotations[i],
		                                        by_name ? &binding->spaces[i] : NULL};
		if (i == 0 || begins_run(world, node, binding->nodes[i - 1]))
			array_append(
				&binding->runs,
				(struct node_pose){node, by_name ? SPACE_LOCAL : space, {PART_ROTATION}, packed});

		struct node_pose *run = &binding->runs.items[binding->runs.count - 1];
		if (by_name && binding->spaces[i] == SPACE_REST)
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
	for (int i = 0; i < binding->count; i++)
		binding->spaces[i] = pose_default_space(
			engine->world, binding->names[binding->packed_indices[i]], binding->nodes[i]);
	divide_into_runs(binding, engine->world, binding->space);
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
static bool binding_unpack(struct binding *binding, const char *bytes, size_t size,
                           struct error *error)
{
	const int count = binding->count, *packed_indices = binding->packed_indices;
	versors *rotations = binding->rotations;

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

/* What a packed pose's line says. The line's JSON keeps it, so that a repeat is not read again. */
struct packed_header {
	int layout;
	int space;
	bool reset;
	nanoseconds over;
};

static void free_header(json_object *request, void *header)
{
	g_free(header);
}

static bool apply_packed(struct binding *binding, struct engine *engine, struct pose_request pose,
                         int space, const void *bytes, size_t size, struct error *error)
{
	if (!binding_resolve(binding, engine, error) || !binding_unpack(binding, bytes, size, error))
		return false;

	if (space != binding->space)
		divide_into_runs(binding, engine->world, space);
	pose.items = binding->runs.items;
	pose.count = binding->runs.count;
	motion_pose(&engine->world->motion, &engine->world->scene, &pose, engine->now);
	return true;
}

bool pose_packed(struct call *call, struct engine *engine, struct pose_request pose, int space,
                 struct error *error)
{
	json_object *request = call->request.json;
	struct packed_header header = {0, space, pose.reset, pose.over};

	if (!read_number(request, &header.layout, error))
		return false;
	if (!header.layout || json_member(request, "joints"))
		return fail(error, ERROR_BAD_REQUEST, "a pose has 'joints', or else 'layout' and 'bytes'");

	struct binding *binding = bindings_find(call->bindings, header.layout);
	if (!binding)
		return fail(error, ERROR_BAD_VALUE, "no layout %d on this connection; send 'bind' first",
		            header.layout);

	size_t size = 0;
	const void *bytes =
		call->request.payload ? g_bytes_get_data(call->request.payload, &size) : NULL;
	if (!apply_packed(binding, engine, pose, space, bytes, size, error))
		return false;

	call->binding = binding_ref(binding);
	if (!pose.figure && !json_object_get_userdata(request))
		json_object_set_userdata(request, g_memdup2(&header, sizeof(header)), free_header);
	return true;
}

struct binding *pose_repeat(const struct repeat *repeat, const struct bindings *bindings,
                            struct engine *engine)
{
	const struct packed_header *header = json_object_get_userdata(repeat->json);
	struct binding *binding = header ? bindings_find(bindings, header->layout) : NULL;
	if (!binding)
		return NULL;

	const struct pose_request pose = {.reset = header->reset, .over = header->over};
	struct error unused;
	return apply_packed(binding, engine, pose, header->space, repeat->payload, repeat->payload_size,
	                    &unused)
	           ? binding
	           : NULL;
}
