/* Handles the `bind` command, and the packed binary form of `pose`. */
#include <string.h>

#include "base/limit.h"
#include "control/handlers.h"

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
	if (!number || json_member(request, "joints")) {
		error_set(error, ERROR_BAD_REQUEST, "a pose has 'joints', or else 'layout' and 'bytes'");
		return NULL;
	}

	struct binding *binding = bindings_find(call->bindings, number);
	if (!binding)
		error_set(error, ERROR_BAD_VALUE, "no layout %d on this connection; send 'bind' first",
		          number);
	return binding;
}

bool pose_packed(struct call *call, struct engine *engine, struct pose_request pose, int space,
                 struct error *error)
{
	struct binding *binding = find_binding(call, error);
	if (!binding || !binding_resolve(binding, engine, error) ||
	    !binding_unpack(binding, call->request.payload, error))
		return false;

	g_autofree struct node_pose *in_space = NULL;
	pose.poses = binding->runs.items;
	pose.count = binding->runs.count;
	if (space != SPACE_BY_NAME) {
		pose.poses = in_space = g_memdup2(pose.poses, sizeof(*pose.poses) * pose.count);
		for (int i = 0; i < pose.count; i++) {
			in_space[i].space = space;
			in_space[i].packed.spaces = NULL;
		}
	}

	call->binding = binding_ref(binding);
	motion_pose(&engine->world->motion, &engine->world->scene, &pose, engine->now);
	return true;
}
