/* Handles `imu`, `zero` and `reach`, which compute a pose from IMU sensors or by two-bone IK. */
#include "control/handlers.h"
#include "engine/name_lookup.h"
#include "motion/evaluate_ancestors.h"
#include "motion/ik_pose.h"

/* Advances one figure, and returns its node's world matrix. A figure that is attached to the camera
 * needs the whole scene to be posed. */
static mat4s figure_to_world(struct engine *engine, const struct figure *figure)
{
	struct scene *scene = &engine->world->scene;
	if (chain_descends(scene->parents.items, figure->node, scene->camera))
		return engine_posed(engine)->worlds.items[figure->node];

	ancestors_advance(&engine->world->motion, scene, figure_joint_node(figure, 0), engine->now);
	return chain_relative(scene->locals.items, scene->parents.items, figure->node, NO_PARENT);
}

static bool read_sensor(const struct model *model, const char *name, json_object *value,
                        enum human_joint *part, versors *reading, struct error *error)
{
	const int joint = model_need_joint(model, name, error);
	struct placement placement = {0};
	if (joint == NO_JOINT || !pose_read_transform(value, &placement, error))
		return false;

	*part = model->joints.items[joint].part;
	*reading = placement_apply(&placement, TRANSFORM_IDENTITY).rotation;
	if (*part >= HUMAN_JOINT_COUNT)
		return fail(error, ERROR_BAD_VALUE,
		            "sensors go on the trunk, the head and the limbs; turn other joints with pose");
	return placement.parts == PART_ROTATION ||
	       json_wrong_type(value, "only a rotation, such as {\"wxyz\":[1,0,0,0]}", error);
}

bool handle_imu(struct call *call, struct engine *engine, struct error *error)
{
	static const char *const verticals[] = {"z", "y", NULL};
	json_object *request = call->request.json;
	struct figure *figure = call->figure;
	const int up =
		check_humanoid(figure, error) ? read_choice(request, "up", verticals, error) : -1;
	if (up < 0)
		return false;

	struct sensors sensors = figure->sensors ? *figure->sensors : (struct sensors){0};
	uint32_t named = 0;
	json_object_object_foreach(json_member(request, "joints"), name, value) {
		enum human_joint part = 0;
		versors reading;
		if (!read_sensor(figure->body.model, name, value, &part, &reading, error))
			return fail_within(error, "%.200s", name);
		sensors_update(&sensors, part, reading, up == 0);
		named |= 1U << part;
	}

	figure->sensors = figure->sensors ?: g_new(struct sensors, 1);
	*figure->sensors = sensors;
	call->is_empty = !named;
	pose_from_sensors(&engine->world->motion, &engine->world->scene, figure,
	                  figure_to_world(engine, figure), named, engine->now, read_ease(request));
	return true;
}

bool handle_zero(struct call *call, struct engine *engine, struct error *error)
{
	static const char *const stances[] = {"t_pose", "crouch", NULL};
	json_object *request = call->request.json;
	struct figure *figure = call->figure;
	const int stance =
		check_humanoid(figure, error) ? read_choice(request, "stance", stances, error) : -1;
	if (stance < 0)
		return false;

	struct sensors *sensors = figure->sensors;
	if (!sensors || !sensors->heard)
		return fail(error, ERROR_BAD_REQUEST, "no sensor has been heard from; send imu first");
	if (stance == 1 && !sensors->zeroed)
		return fail(error, ERROR_BAD_REQUEST, "zero the sensors in a T-pose before the crouch");

	const uint32_t set = stance == 0 ? sensors_zero(sensors) : sensors_find_headings(sensors);
	if (!set)
		return fail(error, ERROR_BAD_REQUEST,
		            "no sensor has tilted since the T-pose; bend the knees, lean forwards and let "
		            "the arms hang");

	json_object *joints = json_put_array(call_reply(call), "joints");
	for (enum human_joint part = 0; part < HUMAN_JOINT_COUNT; part++)
		if (set >> part & 1)
			json_object_array_add(joints, json_object_new_string(human_joint_names[part]));

	/* Reusing old readings must not make the figure's feed fresh. */
	const mat4s to_world = figure_to_world(engine, figure);
	const struct feed feed = figure->feed;
	if (!figure_is_stale(figure, engine->now))
		pose_from_sensors(&engine->world->motion, &engine->world->scene, figure, to_world,
		                  sensors->heard, engine->now, -1);
	figure->feed = feed;
	return true;
}

static bool read_position(json_object *request, const char *key, vec3s *position,
                          struct error *error)
{
	json_object *value = json_member(request, key);
	double numbers[3] = {0};
	const int count = value ? json_to_numbers(value, numbers, 3, error) : 3;

	*position = VEC3((float)numbers[0], (float)numbers[1], (float)numbers[2]);
	if (count >= 0 && count != 3)
		json_wrong_type(value, "[X, Y, Z]", error);
	return count == 3 || fail_within(error, "%s", key);
}

static bool find_limb(const struct world *world, const char *name, struct reach_request *request,
                      struct error *error)
{
	const int node = lookup_node(world, name, error);
	if (node == NO_NODE)
		return false;

	struct figure *figure = request->figure =
		motion_figure_with_joint(&world->motion, &world->scene, node);
	const struct model *model = figure ? figure->body.model : NULL;
	request->end = model && model->is_humanoid ? figure_joint_of(figure, node)->part : HUMAN_PELVIS;

	const enum human_joint left =
		request->end < HUMAN_JOINT_COUNT ? human_joint_left(request->end) : HUMAN_PELVIS;
	if (left != HUMAN_LEFT_WRIST && left != HUMAN_LEFT_ANKLE)
		return fail(error, ERROR_BAD_VALUE, "'%.200s' is not a humanoid's wrist or ankle", name);
	if (figure->anchor.mode == ANCHOR_JOINT &&
	    anchor_hangs_from(&figure->anchor, model, model->humanoid.joints[request->end - 2]))
		return fail(error, ERROR_BAD_VALUE,
		            "the figure's anchor holds that limb; set it to auto or to another joint");
	return true;
}

bool handle_reach(struct call *call, struct engine *engine, struct error *error)
{
	json_object *request = call->request.json;
	struct world *world = engine->world;
	struct reach_request reach = {.has_pole = json_member(request, "pole"),
	                              .over = read_ease(request)};

	if (!find_limb(world, json_string(request, "node"), &reach, error) ||
	    !read_position(request, "position", &reach.position, error) ||
	    !read_position(request, "pole", &reach.pole, error))
		return false;

	reach.to_world = figure_to_world(engine, reach.figure);
	const float miss = pose_to_reach(&world->motion, &world->scene, &reach, engine->now);
	json_put_number(call_reply(call), "miss", round(miss * 1e4) / 1e4);
	return true;
}
