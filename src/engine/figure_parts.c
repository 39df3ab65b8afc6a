#include "engine/figure_parts.h"

#include "config/value.h"
#include "engine/name_lookup.h"
#include "engine/part_coverage.h"
#include "math/color.h"

#define STALE_OPACITY 0.35f

/* A section with the values that were last applied, since a figure and its parts tween apart. */
struct applied {
	struct section *section; /* A reference. */
	struct scratch_values latest;
	ARRAY(const struct assignment *) keys; /* For a part, the section's keys that are in effect. */
};

/* Only a figure that has parts has this. */
struct figure_parts {
	struct applied own;
	uint64_t own_overrides;
	ARRAY(struct applied *) parts;     /* They are in the order of their sections. */
	ARRAY(struct part_target) targets; /* There is one for each part. */
	struct part_coverage coverage;     /* It has a mesh for each of the figure's drawables. */
};

/* The figure's keys, with those of some parts on top. */
struct merged {
	struct appearance appearance;
	struct scratch_values scratch;
};

static void applied_set(struct applied *applied, const struct section *section,
                        const struct values *values)
{
	struct section *old = applied->section;

	applied->section = section_ref((struct section *)section);
	scratch_values_init(&applied->latest, values);
	applied->keys.count = 0;
	section_unref(old);
}

static void applied_destroy(struct applied *applied)
{
	section_unref(applied->section);
	g_free((void *)applied->keys.items);
	g_free(applied);
}

void figure_parts_destroy(void *data)
{
	struct figure_parts *parts = data;

	section_unref(parts->own.section);
	array_release_each(&parts->parts, applied_destroy);
	g_free(parts->targets.items);
	part_coverage_finish(&parts->coverage);
	g_free(parts);
}

/* Where a part is attached. `parts` is NULL if it is not. */
struct attachment {
	const struct figure *figure;
	struct figure_parts *parts;
	int index;
};

static struct attachment find_part(const struct world *world, const char *name)
{
	g_autofree char *owner = lookup_owner_name(name);
	struct figure_parts *parts = g_hash_table_lookup(world->parts_by_figure, owner);

	for (int i = 0; parts && i < parts->parts.count; i++)
		if (!strcmp(parts->parts.items[i]->section->name, name))
			return (struct attachment){lookup_figure(world, owner, NULL), parts, i};
	return (struct attachment){0};
}

static struct drawable *first_drawable(struct scene *scene, const struct figure *figure)
{
	return &scene->drawables.items[scene->nodes.items[figure->node].drawable];
}

/* Merges the first `count` of the parts that cover a mesh. */
static void merge(struct merged *merged, const struct figure_parts *parts,
                  const struct covered_mesh *covered, int count)
{
	scratch_values_init(&merged->scratch, &parts->own.latest.values);
	merged->appearance = section_appearance(parts->own.section, &merged->scratch.values);
	merged->appearance.overrides = parts->own_overrides;

	/* A figure hides as a node does, with all its parts. */
	merged->scratch.values.visible = true;
	for (int i = 0; i < count; i++) {
		const struct applied *part = parts->parts.items[covered->parts.items[i]];

		array_for_each(key, &part->keys) {
			const struct option_spec *option = (*key)->option;
			scratch_values_copy(&merged->scratch, *key, &part->latest.values);
			merged->appearance.overrides |= option->overrides;
			if (option->type == OPTION_PATH)
				merged->appearance.files[option->variant] = part->section->files[option->variant];
		}
	}
}

static struct material material_for(const struct figure *figure, const struct mesh *mesh,
                                    const struct appearance *appearance)
{
	return appearance_material(appearance, mesh,
	                           model_material(figure->body.model, mesh->material, figure->variant));
}

static void paint(struct scene *scene, const struct figure *figure, int index,
                  const struct appearance *appearance)
{
	struct drawable *drawable = first_drawable(scene, figure) + index;
	struct material material = material_for(figure, drawable->mesh, appearance);

	if (figure->drawn_stale)
		material.opacity *= STALE_OPACITY;
	drawable->size = glms_vec3_broadcast(figure->body.scale);
	scene_set_material(scene, drawable, &material);
}

static void paint_covered(struct scene *scene, const struct figure *figure,
                          const struct figure_parts *parts, int index)
{
	const struct covered_mesh *covered = &parts->coverage.meshes.items[index];
	struct drawable *drawable = first_drawable(scene, figure) + index;
	struct merged merged;

	merge(&merged, parts, covered, covered->parts.count);
	drawable->hidden = !merged.scratch.values.visible;
	if (drawable->hidden)
		merged.scratch.values.material.opacity = 0;
	paint(scene, figure, index, &merged.appearance);
}

/* A key that has been unset stays in effect until its tween has reached the value beneath. */
static bool is_in_effect(const struct assignment *key, const struct values *values,
                         const struct values *settled)
{
	return key->text || !value_equal(key->option, values, settled);
}

void figure_apply_materials(struct world *world, const struct section *section,
                            const struct values *values)
{
	const struct figure *figure = lookup_figure(world, section->name, NULL);
	struct figure_parts *parts = g_hash_table_lookup(world->parts_by_figure, section->name);
	struct scratch_values settled;

	section_shown_values(world, section, &settled);
	values = values == &section->values ? &settled.values : values;

	struct appearance appearance = section_appearance(section, values);
	array_for_each(key, &section->assignments)
		if (key->option->overrides && is_in_effect(key, values, &settled.values))
			appearance.overrides |= key->option->overrides;

	if (parts) {
		applied_set(&parts->own, section, values);
		parts->own_overrides = appearance.overrides;
		for (int i = 0; i < parts->coverage.meshes.count; i++)
			paint_covered(&world->scene, figure, parts, i);
		return;
	}
	for (int i = 0; i < figure->body.model->meshes.count; i++)
		paint(&world->scene, figure, i, &appearance);
}

/* Replaces the figure's drawables, and leaves them without materials. The old coverage lives until
 * the new one has found the splits that they have in common. */
static void split_meshes(struct world *world, const struct figure *figure, int rank)
{
	const struct model *model = figure->body.model;
	struct figure_parts *parts = g_hash_table_lookup(world->parts_by_figure, figure->name);

	if (parts) {
		struct part_coverage old = parts->coverage;
		parts->coverage = part_coverage_create(model, figure->variant, parts->targets.items,
		                                       parts->targets.count);
		part_coverage_finish(&old);
	}

	const int count = parts ? parts->coverage.meshes.count : model->meshes.count;
	scene_reset_drawables(&world->scene, figure->node, rank, count);
	for (int i = 0; i < count; i++)
		first_drawable(&world->scene, figure)[i].mesh =
			resource_ref(parts ? parts->coverage.meshes.items[i].mesh : model->meshes.items[i]);
}

static void update_drawables(struct world *world, const struct figure *figure)
{
	const struct section *section = settings_find_node(world->settings, figure->name);
	if (figure->body.model->meshes.count == 0)
		return;

	split_meshes(world, figure, first_drawable(&world->scene, figure)->rank);
	figure_apply_materials(world, section, &section->values);
}

/* The part has no effect until it is applied. */
static bool add_part(struct world *world, const struct figure *figure,
                     const struct section *section, struct error *error)
{
	struct figure_parts *parts = g_hash_table_lookup(world->parts_by_figure, figure->name);
	struct part_target target;
	if (!model_find_part(figure->body.model, strchr(section->name, '/') + 1, &target, error))
		return false;

	if (!parts) {
		parts = g_new0(struct figure_parts, 1);
		g_hash_table_insert(world->parts_by_figure, g_strdup(figure->name), parts);
	}
	array_append(&parts->targets, target);
	array_append(&parts->parts, g_new0(struct applied, 1));
	applied_set(parts->parts.items[parts->parts.count - 1], section, &section->values);
	return true;
}

/* A part with an unknown name is left for part_attach() to report. */
void figure_add_drawables(struct world *world, const struct figure *figure, int rank)
{
	struct error unreported;

	multimap_for_each(id, &world->references.nodes, figure->name) {
		const struct section *user = settings_by_id(world->settings, id);
		if (user->kind == SECTION_PART)
			add_part(world, figure, user, &unreported);
	}
	split_meshes(world, figure, rank);
}

bool part_attach(struct world *world, const struct section *section, struct error *error)
{
	if (find_part(world, section->name).parts)
		return true;

	g_autofree char *owner = lookup_owner_name(section->name);
	const struct figure *figure = lookup_figure(world, owner, error);
	if (!figure && scene_find_node(&world->scene, owner) != NO_NODE)
		return fail(error, ERROR_BAD_VALUE, "'%s' has no model, and so has no parts", owner);
	if (!figure || !add_part(world, figure, section, error))
		return false;
	update_drawables(world, figure);
	return true;
}

void part_detach(struct world *world, const char *name)
{
	const struct attachment found = find_part(world, name);
	if (!found.parts)
		return;

	applied_destroy(found.parts->parts.items[found.index]);
	array_remove(&found.parts->parts, found.index);
	array_remove(&found.parts->targets, found.index);
	if (found.parts->parts.count == 0)
		g_hash_table_remove(world->parts_by_figure, found.figure->name);
	update_drawables(world, found.figure);
}

/* Returns the part's place among those that cover the mesh, or NO_INDEX. */
static int place_in(const struct covered_mesh *covered, int part)
{
	for (int i = 0; i < covered->parts.count; i++)
		if (covered->parts.items[i] == part)
			return i;
	return NO_INDEX;
}

/* Writes the keys that would keep a mesh's first triangle as it is, of those that replace a file's
 * values. An emission map is taken to be mostly black. */
static void read_back(struct scratch_values *shown, const struct figure *figure,
                      const struct mesh *mesh, const struct appearance *appearance)
{
	const struct material material = material_for(figure, mesh, appearance);
	const struct vertex *vertex = &mesh->vertices.items[mesh->indices.items[0]];
	struct values *values = &shown->values;

	scratch_values_init(shown, appearance->values);
	if (!(material.overrides & OVERRIDE(COLOR)))
		values->color = glms_vec4(color_to_srgb(material_tint(&material, vertex, material.color)),
		                          values->color.w);
	values->material.metalness = material.overrides & OVERRIDE(METALNESS)
	                                 ? material.metalness
	                                 : (float)vertex->metalness / UINT8_MAX;
	values->material.roughness = material.overrides & OVERRIDE(ROUGHNESS)
	                                 ? material.roughness
	                                 : 1 - (float)vertex->params.gloss / UINT8_MAX;
	values->material.emission =
		material.textures[SLOT_EMISSION] ? GLMS_VEC3_ZERO : material.emission;
	values->material.cutout = material.cutout;
}

static void read_back_part(struct scratch_values *shown, const struct world *world,
                           const struct section *section)
{
	const struct attachment found = find_part(world, section->name);

	for (int i = 0; found.parts && i < found.parts->coverage.meshes.count; i++) {
		const struct covered_mesh *covered = &found.parts->coverage.meshes.items[i];
		const int place = place_in(covered, found.index);
		struct merged beneath;

		if (place != NO_INDEX) {
			merge(&beneath, found.parts, covered, place);
			read_back(shown, found.figure, covered->mesh, &beneath.appearance);
			return;
		}
	}
}

static void read_back_figure(struct scratch_values *shown, const struct world *world,
                             const struct section *section)
{
	const struct figure *figure = lookup_figure(world, section->name, NULL);
	const struct appearance appearance = section_appearance(section, &section->values);

	if (figure && figure->body.model->meshes.count > 0)
		read_back(shown, figure, figure->body.model->meshes.items[0], &appearance);
}

void section_shown_values(const struct world *world, const struct section *section,
                          struct scratch_values *shown)
{
	scratch_values_init(shown, &section->values);
	if (section->kind == SECTION_PART)
		read_back_part(shown, world, section);
	else if (section_is_figure(section))
		read_back_figure(shown, world, section);
	else
		return;

	array_for_each(assignment, &section->assignments)
		if (assignment->text)
			scratch_values_copy(shown, assignment, &section->values);
	if (section->kind != SECTION_PART)
		shown->values.color = section_color(section);
}

void part_apply(struct world *world, const struct section *section, const struct values *values)
{
	const struct attachment found = find_part(world, section->name);
	if (!found.parts)
		return;

	struct applied *part = found.parts->parts.items[found.index];
	struct scratch_values settled;

	section_shown_values(world, section, &settled);
	values = values == &section->values ? &settled.values : values;
	applied_set(part, section, values);
	array_for_each(key, &section->assignments)
		if (is_in_effect(key, values, &settled.values))
			array_append(&part->keys, key);
	for (int i = 0; i < found.parts->coverage.meshes.count; i++)
		if (place_in(&found.parts->coverage.meshes.items[i], found.index) != NO_INDEX)
			paint_covered(&world->scene, found.figure, found.parts, i);
}
