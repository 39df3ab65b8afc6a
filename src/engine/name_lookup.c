#include "engine/name_lookup.h"

#include <inttypes.h>
#include <string.h>

#include "base/did_you_mean.h"
#include "rig/hand_grip.h"

char *lookup_owner_name(const char *name)
{
	return g_strndup(name, strcspn(name, "/"));
}

struct figure *lookup_figure(const struct world *world, const char *name, struct error *error)
{
	const int node = scene_find_node(&world->scene, name);
	struct figure *figure =
		node == NO_NODE ? NULL : motion_figure_of(&world->motion, &world->scene, node);
	if (figure && figure->node == node)
		return figure;
	if (!error)
		return NULL;

	struct suggestion nearest = {.typed = name};
	array_for_each(candidate, &world->motion.figures)
		suggestion_consider(&nearest, world->scene.nodes.items[candidate->node].name);
	return fail_null(error, ERROR_UNKNOWN_NODE, "no figure '%.200s'%s", name,
	                 suggestion_text(&nearest));
}

struct figure *lookup_morph_figure(const struct world *world, const char *name)
{
	const char *slash = strchr(name, '/');
	g_autofree char *owner = lookup_owner_name(name);
	struct figure *figure = slash ? lookup_figure(world, owner, NULL) : NULL;
	return figure && model_find_morph(figure->body.model, slash + 1) != NO_MORPH ? figure : NULL;
}

/* Searches sections, not nodes, so that it works on a half-built scene and is quick in a crowd. */
static void suggest_node(const struct world *world, const char *name, struct error *error)
{
	struct suggestion nearest = {.typed = name};
	const char *slash = strchr(name, '/'), *part = slash ? slash + 1 : name;

	array_for_each(section, &world->settings->sections) {
		const struct figure *figure =
			section_is_figure(*section) ? lookup_figure(world, (*section)->name, NULL) : NULL;
		if (figure && (model_find_joint(figure->body.model, part) != NO_JOINT ||
		               model_find_morph(figure->body.model, part) != NO_MORPH)) {
			g_autofree char *joint = g_strconcat((*section)->name, "/", part, NULL);
			suggestion_consider(&nearest, joint);
		} else if (section_kind_is_node((*section)->kind)) {
			suggestion_consider(&nearest, (*section)->name);
		}
	}
	error_set(error, ERROR_UNKNOWN_NODE, "no node '%.200s'%s", name, suggestion_text(&nearest));
}

static void explain_missing_joint(const struct model *model, const char *name, struct error *error)
{
	if (grip_side_by_name(name) == SIDE_COUNT)
		model_need_joint(model, name, error);
	else if (model->is_humanoid)
		error_set(error, ERROR_UNKNOWN_NODE, "a grip exists only while it is a node's parent");
	else
		error_set(error, ERROR_UNKNOWN_NODE, "only a humanoid has grips, and this model is none");
}

int lookup_node(const struct world *world, const char *name, struct error *error)
{
	const int node = scene_find_node(&world->scene, name);
	if (node != NO_NODE)
		return node;

	const char *slash = strchr(name, '/');
	g_autofree char *owner = slash ? lookup_owner_name(name) : NULL;
	const struct figure *figure = owner ? lookup_figure(world, owner, NULL) : NULL;
	const int joint = figure ? model_find_joint(figure->body.model, slash + 1) : NO_JOINT;
	if (joint != NO_JOINT)
		return figure_joint_node(figure, joint);

	if (error && figure) {
		explain_missing_joint(figure->body.model, slash + 1, error);
		error_prefix(error, "%.200s", name);
	} else if (error) {
		suggest_node(world, name, error);
	}
	return NO_NODE;
}

struct model *lookup_model(const struct world *world, const struct section *section,
                           struct error *error)
{
	struct model *model = humanoid_maps_apply(
		&world->builtins->humanoid_maps, section_model(section) ?: builtins_boxer(world->builtins),
		section->values.humanoid, error);
	if (!model)
		section_prefix_error(section, "humanoid", error);
	return model;
}

static void consider_clips(struct suggestion *nearest, const struct model *model)
{
	array_for_each(clip, &model->clips)
		suggestion_consider(nearest, clip->name);
}

const struct clip *lookup_clip_at(const struct model *model, int64_t index, struct error *error)
{
	if (index >= 0 && index < model->clips.count)
		return &model->clips.items[index];
	return fail_null(error, ERROR_UNKNOWN_CLIP,
	                 "no clip %" PRId64 ": the model has %d, counted from 0", index,
	                 model->clips.count);
}

const struct clip *lookup_clip(const struct model *model, const char *take, const char *label,
                               struct error *error)
{
	const struct clip *named = model_find_clip(model, take ?: label);
	int64_t index = 0;
	if (named)
		return named;
	if (!take || g_ascii_string_to_signed(take, 10, 0, INT_MAX, &index, NULL))
		return lookup_clip_at(model, index, error);

	struct suggestion nearest = {.typed = take};
	consider_clips(&nearest, model);
	return fail_null(error, ERROR_UNKNOWN_CLIP, "the file has no clip '%.200s'%s", take,
	                 suggestion_text(&nearest));
}

const struct clip *lookup_section_clip(const struct world *world, const struct section *section,
                                       struct model **model, struct error *error)
{
	*model = lookup_model(world, section, error);
	const struct clip *clip =
		*model ? lookup_clip(*model, section->values.take, section->name, error) : NULL;
	if (*model && !clip)
		section_prefix_error(section, "take", error);
	return clip;
}

static void suggest_clip(const struct world *world, const char *name, struct error *error)
{
	struct suggestion nearest = {.typed = name};
	g_autoptr(GHashTable) models = g_hash_table_new(NULL, NULL);

	array_for_each(section, &world->settings->sections) {
		if (section_model(*section) && g_hash_table_add(models, section_model(*section)))
			consider_clips(&nearest, section_model(*section));
		if ((*section)->kind == SECTION_CLIP)
			suggestion_consider(&nearest, (*section)->name);
	}
	consider_clips(&nearest, builtins_boxer(world->builtins));
	error_set(error, ERROR_UNKNOWN_CLIP, "no clip '%.200s'%s", name, suggestion_text(&nearest));
}

const struct section *lookup_clip_owner(const struct world *world, const char *name)
{
	const int id = multimap_find(&world->references.clip_owners, name, 0);
	return id == MULTIMAP_END ? NULL : settings_by_id(world->settings, id);
}

/* A figure may play a clip from any file in the scene, or from the built-in boxer. */
static struct model *find_model_with_clip(const struct world *world, const char *name, bool suggest,
                                          struct error *error)
{
	const struct section *section = lookup_clip_owner(world, name);
	if (section)
		return lookup_model(world, section, error);
	if (model_find_clip(builtins_boxer(world->builtins), name))
		return builtins_boxer(world->builtins);
	if (suggest)
		suggest_clip(world, name, error);
	return NULL;
}

bool lookup_clip_binding(const struct world *world, const struct body *body, const char *name,
                         struct clip_binding *binding, struct error *error)
{
	g_autofree char *title = g_strconcat(section_kind_names[SECTION_CLIP], " ", name, NULL);
	const struct section *section = settings_find(world->settings, title);
	struct model *model = body->model;
	struct error unreported;
	struct error *cause = error ?: &unreported;

	if (section) {
		const struct clip *clip = lookup_section_clip(world, section, &model, cause);
		return clip && clip_binding_init(binding, body, model, clip, cause);
	}
	if (!model_find_clip(model, name))
		model = find_model_with_clip(world, name, error != NULL, cause);
	return model && clip_binding_init(binding, body, model, model_find_clip(model, name), cause);
}

void lookup_saved_clip(const struct world *world, struct saved_figure *saved)
{
	const struct figure *figure = lookup_figure(world, saved->name, NULL);
	struct playback *playback = &saved->playback;

	if (figure && saved->driver == DRIVER_CLIP && !playback->binding.model)
		lookup_clip_binding(world, &figure->body, playback->name, &playback->binding, NULL);
}
