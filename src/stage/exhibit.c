#include "stage/exhibit.h"

#include <string.h>

#include "base/limit.h"
#include "stage/dress.h"
#include "stage/lookup.h"

enum progress { NOT_BUILT, WAITING_FOR_PARENT, BUILT };

struct builder {
	struct exhibit *exhibit;
	const struct section *changed;
	nanoseconds now;
	unsigned char *progress; /* by section; NULL when all the others are built already */
	struct error *error;
};

/* Turns a failure to find what a section names into an orphan, if that section may be one. */
static bool forgive(const struct builder *builder, const struct section *section, const char *key)
{
	if (!section_by_client(section) || section == builder->changed)
		return section_blame(section, key, builder->error);
	builder->exhibit->has_orphans = true;
	return true;
}

static bool choose_anchor(const struct section *section, struct figure *figure, struct error *error)
{
	const char *name = section->values.anchor;
	const struct model *model = figure->body.model;
	if (!name)
		return true;

	if (!g_ascii_strcasecmp(name, "auto")) {
		figure->anchor.mode = ANCHOR_LOWER_FOOT;
		return model->is_humanoid ||
		       fail(error, ERROR_BAD_VALUE,
		            "auto needs a humanoid, and this model is none; name a joint");
	}
	figure->anchor.mode = ANCHOR_JOINT;
	figure->anchor.joint = lookup_joint(model, name, error);
	return figure->anchor.joint != NO_JOINT;
}

static bool prepare_figure(const struct builder *builder, const struct section *section,
                           struct figure *figure)
{
	const struct values *values = &section->values;
	const struct exhibit *exhibit = builder->exhibit;

	body_init(&figure->body, section->model ? section->model : stock_boxer(exhibit->stock),
	          values->scale, values->up);
	if (!choose_anchor(section, figure, builder->error))
		return section_blame(section, "anchor", builder->error);

	for (char **name = values->idle; name && *name; name++) {
		struct take take;
		if (lookup_take(exhibit->settings, &figure->body, *name, &take, builder->error))
			array_append(&figure->player.idle, take);
		else if (!forgive(builder, section, "idle"))
			return false;
	}
	return true;
}

static int deepest_joint(const struct model *model)
{
	g_autofree int *depths = g_new(int, model->joints.count);
	int deepest = depths[0] = 1;
	for (int joint = 1; joint < model->joints.count; joint++) {
		depths[joint] = depths[model->parents.items[joint]] + 1;
		deepest = MAX(deepest, depths[joint]);
	}
	return deepest;
}

static bool fail_too_deep(struct error *error)
{
	return fail(error, ERROR_LIMIT, "the tree is past the limit of %d deep", LIMIT_TREE_DEPTH);
}

/* `model` is a figure's, or NULL. */
static bool check_room(const struct scene *scene, const struct section *section, int parent,
                       const struct model *model, struct error *error)
{
	const int depth = parent == NO_NODE ? 0 : scene->nodes.items[parent].depth;

	if (scene_find_node(scene, section->name) != NO_NODE)
		return fail(error, ERROR_BAD_VALUE, "another section already has the name '%s'",
		            section->name);
	if (scene->nodes.count + (model ? model->joints.count : 0) >= LIMIT_NODES)
		return fail(error, ERROR_LIMIT, "the scene is past the limit of %d nodes", LIMIT_NODES);
	if (depth + (model ? deepest_joint(model) : 0) >= LIMIT_TREE_DEPTH)
		return fail_too_deep(error);
	if (section->kind == SECTION_LIGHT && scene->lights.count == LIMIT_LIGHTS)
		return fail(error, ERROR_LIMIT, "the scene is past the limit of %d lights", LIMIT_LIGHTS);
	return true;
}

static void add_drawable(struct scene *scene, int node, int rank, struct mesh *mesh)
{
	if (scene->nodes.items[node].drawable == NO_INDEX)
		scene->nodes.items[node].drawable = scene->drawables.count;
	array_append(&scene->drawables, (struct drawable){.node = node, .rank = rank, .mesh = mesh});
}

static void add_node(const struct builder *builder, const struct section *section, int parent,
                     int rank, const struct figure *figure)
{
	struct exhibit *exhibit = builder->exhibit;
	struct scene *scene = &exhibit->scene;
	const int node = scene_add_node(scene, g_strdup(section->name), parent, TRANSFORM_IDENTITY);

	if (section->kind == SECTION_CAMERA) {
		scene->camera = node;
	} else if (section->kind == SECTION_LIGHT) {
		scene->nodes.items[node].light = scene->lights.count;
		array_append(&scene->lights, (struct scene_light){.node = node, .rank = rank});
	} else if (section->kind == SECTION_NODE) {
		add_drawable(scene, node, rank, NULL);
	} else {
		motion_add_figure(&exhibit->motion, scene, *figure);
		array_for_each(mesh, &figure->body.model->meshes)
			add_drawable(scene, node, rank, mesh_ref(*mesh));
	}
	dress_section(exhibit, section, PART_ALL, builder->now);
	if (section->values.parent && parent == NO_NODE && section->kind != SECTION_CAMERA)
		scene->nodes.items[node].hidden = true;
}

static bool build_node(const struct builder *builder, const struct section *section, int rank)
{
	const struct exhibit *exhibit = builder->exhibit;
	const char *parent_name = section->values.parent;
	const int parent = parent_name ? lookup_node(exhibit, parent_name, builder->error) : NO_NODE;
	if (parent_name && parent == NO_NODE && !forgive(builder, section, "parent"))
		return false;

	struct figure figure = {0};
	const bool sound =
		(section->kind != SECTION_FIGURE || prepare_figure(builder, section, &figure)) &&
		(check_room(&exhibit->scene, section, parent, figure.body.model, builder->error) ||
	     section_blame(section, NULL, builder->error));
	if (sound)
		add_node(builder, section, parent, rank, &figure);
	else
		figure_finish(&figure);
	return sound;
}

static bool build_section(const struct builder *builder, int index, int depth);

/* A section may name a parent that comes later, but the scene needs parents first. */
static bool build_parent(const struct builder *builder, const struct section *section, int depth)
{
	const struct settings *settings = builder->exhibit->settings;
	const char *name = section->values.parent;
	g_autofree char *owner_name = g_strndup(name, strcspn(name, "/"));
	const struct section *owner = settings_find_node(settings, owner_name);
	if (!owner)
		return true;

	const int index = settings_index(settings, owner->title);
	if (builder->progress[index] == WAITING_FOR_PARENT)
		error_set(builder->error, ERROR_PARENT_CYCLE, "a cycle: '%s' hangs from '%s'", name,
		          section->name);
	else if (depth == LIMIT_TREE_DEPTH)
		fail_too_deep(builder->error);
	else
		return build_section(builder, index, depth + 1);
	return section_blame(section, "parent", builder->error);
}

static bool build_section(const struct builder *builder, int index, int depth)
{
	const struct section *section = builder->exhibit->settings->sections.items[index];
	if (builder->progress[index] == BUILT)
		return true;

	builder->progress[index] = WAITING_FOR_PARENT;
	if (!section_kind_is_node(section->kind))
		dress_section(builder->exhibit, section, PART_ALL, builder->now);
	else if ((section->values.parent && !build_parent(builder, section, depth)) ||
	         !build_node(builder, section, index))
		return false;
	builder->progress[index] = BUILT;
	return true;
}

static bool build_all(const struct builder *builder)
{
	struct exhibit *exhibit = builder->exhibit;
	for (int index = 0; index < exhibit->settings->sections.count; index++)
		if (!build_section(builder, index, 0))
			return false;
	scene_sort_by_rank(&exhibit->scene);
	return true;
}

struct exhibit *exhibit_build(struct settings *settings, struct stock *stock,
                              const struct section *changed, struct error *error)
{
	struct exhibit *exhibit = g_new0(struct exhibit, 1);
	exhibit->settings = settings;
	exhibit->stock = stock;
	scene_init(&exhibit->scene);

	g_autofree unsigned char *progress = g_malloc0(settings->sections.count);
	if (!build_all(&(struct builder){exhibit, changed, 0, progress, error}))
		g_clear_pointer(&exhibit, exhibit_destroy);
	return exhibit;
}

void exhibit_destroy(struct exhibit *exhibit)
{
	if (!exhibit)
		return;
	motion_finish(&exhibit->motion);
	scene_finish(&exhibit->scene);
	settings_destroy(exhibit->settings);
	g_free(exhibit);
}

bool exhibit_extend(struct exhibit *exhibit, struct section *section, nanoseconds now,
                    struct error *error)
{
	const struct builder builder = {exhibit, section, now, NULL, error};
	const int rank = exhibit->settings->sections.count;

	if (rank >= LIMIT_NODES)
		return fail(error, ERROR_LIMIT, "past the limit of %d sections", LIMIT_NODES);
	if (section_kind_is_node(section->kind) && !build_node(&builder, section, rank))
		return false;
	settings_put(exhibit->settings, section_ref(section));
	return true;
}
