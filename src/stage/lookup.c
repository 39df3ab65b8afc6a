#include "stage/lookup.h"

#include <inttypes.h>
#include <string.h>

#include "base/suggest.h"

int lookup_joint(const struct model *model, const char *name, struct error *error)
{
	const int joint = model_find_joint(model, name);
	if (joint != NO_JOINT)
		return joint;

	struct suggestion nearest = {.typed = name};
	array_for_each(candidate, &model->joints)
		suggestion_consider(&nearest, candidate->name);
	for (enum human_joint part = 0; model->is_humanoid && part < HUMAN_JOINT_COUNT; part++)
		if (model->humanoid.joints[part] != NO_JOINT)
			suggestion_consider(&nearest, human_joint_names[part]);
	error_set(error, ERROR_UNKNOWN_NODE, "no joint '%.200s'%s", name, suggestion_text(&nearest));
	return NO_JOINT;
}

static struct figure *find_figure(const struct exhibit *exhibit, const char *name)
{
	const int node = scene_find_node(&exhibit->scene, name);
	struct figure *figure =
		node == NO_NODE ? NULL : motion_figure_of(&exhibit->motion, &exhibit->scene, node);
	return figure && figure->node == node ? figure : NULL;
}

struct figure *lookup_figure(const struct exhibit *exhibit, const char *name, struct error *error)
{
	struct figure *figure = find_figure(exhibit, name);
	if (figure)
		return figure;

	struct suggestion nearest = {.typed = name};
	array_for_each(candidate, &exhibit->motion.figures)
		suggestion_consider(&nearest, exhibit->scene.nodes.items[candidate->node].name);
	error_set(error, ERROR_UNKNOWN_NODE, "no figure '%.200s'%s", name, suggestion_text(&nearest));
	return NULL;
}

/* Sections, not nodes, so that it serves while the scene is half built and stays short in a crowd.
 */
static void suggest_node(const struct exhibit *exhibit, const char *name, struct error *error)
{
	struct suggestion nearest = {.typed = name};
	const char *slash = strchr(name, '/');

	array_for_each(section, &exhibit->settings->sections) {
		const struct figure *figure =
			(*section)->kind == SECTION_FIGURE ? find_figure(exhibit, (*section)->name) : NULL;
		if (figure && model_find_joint(figure->body.model, slash ? slash + 1 : name) != NO_JOINT) {
			g_autofree char *joint =
				g_strconcat((*section)->name, slash ? "" : "/", slash ? slash : name, NULL);
			suggestion_consider(&nearest, joint);
		} else if (section_kind_is_node((*section)->kind)) {
			suggestion_consider(&nearest, (*section)->name);
		}
	}
	error_set(error, ERROR_UNKNOWN_NODE, "no node '%.200s'%s", name, suggestion_text(&nearest));
}

int lookup_node(const struct exhibit *exhibit, const char *name, struct error *error)
{
	const int node = scene_find_node(&exhibit->scene, name);
	if (node != NO_NODE)
		return node;

	const char *slash = strchr(name, '/');
	g_autofree char *owner = slash ? g_strndup(name, slash - name) : NULL;
	const struct figure *figure = owner ? find_figure(exhibit, owner) : NULL;
	if (!figure) {
		suggest_node(exhibit, name, error);
		return NO_NODE;
	}

	const int joint = lookup_joint(figure->body.model, slash + 1, error);
	if (joint != NO_JOINT)
		return figure_joint_node(figure, joint);
	error_prefix(error, "%.200s", name);
	return NO_NODE;
}

bool lookup_take_at(struct model *model, const struct body *body, int64_t index, struct take *take,
                    struct error *error)
{
	if (index < 0 || index >= model->clips.count)
		return fail(error, ERROR_UNKNOWN_CLIP,
		            "no clip %" PRId64 ": the model has %d, counted from 0", index,
		            model->clips.count);
	return take_init(take, body, model, &model->clips.items[index], error);
}

bool lookup_take(const struct settings *settings, const struct body *body, const char *name,
                 struct take *take, struct error *error)
{
	g_autofree char *title = g_strconcat(section_kind_names[SECTION_CLIP], " ", name, NULL);
	const struct section *section = settings_find(settings, title);
	if (section)
		return lookup_take_at(section_model(section), body, 0, take, error);
	array_for_each(clip, &body->model->clips)
		if (!strcmp(clip->name, name))
			return take_init(take, body, body->model, clip, error);

	struct suggestion nearest = {.typed = name};
	array_for_each(clip, &body->model->clips)
		suggestion_consider(&nearest, clip->name);
	array_for_each(candidate, &settings->sections)
		if ((*candidate)->kind == SECTION_CLIP)
			suggestion_consider(&nearest, (*candidate)->name);
	return fail(error, ERROR_UNKNOWN_CLIP, "no clip '%.200s'%s", name, suggestion_text(&nearest));
}
