#include "rig/user_bone_map.h"

#include <string.h>

#include "base/did_you_mean.h"
#include "rig/calibrate.h"

static void humanoid_map_finish(struct humanoid_map *entry)
{
	resource_unref(entry->model);
	g_strfreev(entry->map);
}

void humanoid_maps_finish(struct humanoid_maps *maps)
{
	array_finish_each(&maps->all, humanoid_map_finish);
}

void humanoid_maps_prune(struct humanoid_maps *maps)
{
	int kept = 0;
	array_for_each(entry, &maps->all) {
		if (resource_is_shared(entry->model))
			maps->all.items[kept++] = *entry;
		else
			humanoid_map_finish(entry);
	}
	maps->all.count = kept;
}

static bool fail_unknown_part(const char *name, struct error *error)
{
	struct suggestion nearest = {.typed = name};
	for (enum human_joint part = 0; part < HUMAN_PART_COUNT; part++)
		suggestion_consider(&nearest, human_part_name(part));
	return fail(error, ERROR_BAD_VALUE, "a humanoid has no '%.80s'%s", name,
	            suggestion_text(&nearest));
}

static bool read_item(const struct model *model, const char *item, int *joints, struct error *error)
{
	g_auto(GStrv) halves = g_strsplit(item, "=", 2);
	if (!halves[1])
		return fail(error, ERROR_BAD_VALUE,
		            "needs pairs between commas, such as left_wrist=Hand_L, not '%.80s'", item);

	const enum human_joint part = human_part_by_name(g_strstrip(halves[0]));
	if (part == HUMAN_PART_COUNT)
		return fail_unknown_part(halves[0], error);
	const int joint = model_need_joint(model, g_strstrip(halves[1]), error);
	if (joint == NO_JOINT)
		return false;

	for (enum human_joint other = 0; other < HUMAN_PART_COUNT; other++)
		if (joints[other] == joint && other != part)
			return fail(error, ERROR_BAD_VALUE, "'%.80s' is given two parts", halves[1]);
	joints[part] = joint;
	return model->joints.items[joint].kind == JOINT_FREE ||
	       fail(error, ERROR_BAD_VALUE, "'%.80s' cannot turn freely", halves[1]);
}

static struct model *calibrate_by(struct model *original, char **map, struct error *error)
{
	int joints[HUMAN_PART_COUNT];
	for (enum human_joint part = 0; part < HUMAN_PART_COUNT; part++)
		joints[part] = NO_JOINT;
	for (char **item = map; *item; item++)
		if (!read_item(original, *item, joints, error))
			return NULL;

	struct model *model = rig_calibrate_with_map(original, joints);
	if (model->is_humanoid)
		return model;
	resource_unref(model);
	return fail_null(error, ERROR_BAD_VALUE,
	                 "that gives no two arms and two legs. Name at least left_wrist, right_wrist, "
	                 "left_ankle and right_ankle; each must hang from the rest of its limb");
}

struct model *humanoid_maps_apply(struct humanoid_maps *maps, struct model *model, char **map,
                                  struct error *error)
{
	if (!map)
		return model;
	array_for_each(entry, &maps->all)
		if (entry->model->original == model &&
		    g_strv_equal((const char *const *)entry->map, (const char *const *)map))
			return entry->model;

	struct model *mapped = calibrate_by(model, map, error);
	if (mapped)
		array_append(&maps->all, (struct humanoid_map){mapped, g_strdupv(map)});
	return mapped;
}
