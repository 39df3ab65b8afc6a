/* Implements `ringside inspect`, which lists a model's joints, clips, morphs and size as Ringside
 * reads them, and estimates whether a Pi can draw it at 60 Hz. */
#include <stdio.h>

#include "base/limit.h"
#include "engine/engine.h"
#include "engine/name_lookup.h"
#include "frame/draw_list.h"
#include "rig/check_map.h"
#include "ringside/subcommands.h"
#include "scene/model_parts.h"
#include "scene/skinning.h"

enum { DEEPEST_INDENT = 40 };

/* A model that looks smaller is drawn at a coarser LOD, so it is judged at each of these sizes. */
static const struct size screens[] = {{1920, 1080}, {1280, 720}, {800, 480}};

struct render_load {
	double triangles, vertices, deformed_vertices, draw_calls, texture_mib;
	int textures, shrunk_textures;
};

/* Each budget is what one figure may take of a frame at 60 Hz. They are estimates from the GPUs'
 * published rates; docs/models.md says how. */
static const struct board_budget {
	const char *boards;
	struct render_load most;
} budgets[] = {
	{"Pi 3 or Zero 2",
     {.triangles = 50e3, .deformed_vertices = 25e3, .draw_calls = 50, .texture_mib = 64}},
	{"Pi 4 or 5",
     {.triangles = 200e3, .deformed_vertices = 100e3, .draw_calls = 200, .texture_mib = 256}},
};

static void count_texture(struct render_load *load, GHashTable *counted, struct texture *texture)
{
	const double with_mipmaps = 4.0 / 3;
	if (!texture || !g_hash_table_add(counted, texture))
		return;
	load->textures++;
	load->shrunk_textures += !size_equal(texture->size, texture->full_size);
	load->texture_mib += with_mipmaps * 4 * texture->size.width * texture->size.height / MIB;
}

static void count_mesh(struct render_load *load, const struct mesh *mesh)
{
	const int triangles = mesh->indices.count / 3;

	load->draw_calls++;
	load->triangles += triangles;
	load->vertices += mesh->vertices.count;
	if (mesh->influences > 1 || mesh->morphs.count)
		load->deformed_vertices += mesh->vertices.count;
}

static struct render_load load_in_file(const struct model *model)
{
	g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
	struct render_load load = {0};

	array_for_each(mesh, &model->meshes)
		count_mesh(&load, *mesh);
	array_for_each(material, &model->materials)
		for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++)
			count_texture(&load, counted, material->textures[slot]);
	return load;
}

/* Counts the meshes that the renderer would draw, at the LODs that it would choose. */
static struct render_load load_drawn(struct engine *engine, struct size picture)
{
	const struct gpu_caps caps = {.max_bones = MESH_MAX_BONES};
	struct view view = {0};
	struct draw_list list = {0};
	struct render_load load = {0};

	engine_build_view(engine, picture, &view);
	draw_list_build(&list, &view, 0, (struct viewport){picture}, &caps);
	array_for_each(item, &list.queue.opaque)
		count_mesh(&load, item->mesh);
	array_for_each(item, &list.queue.transparent)
		count_mesh(&load, item->mesh);
	draw_list_finish(&list);
	view_finish(&view);
	return load;
}

static void print_size(const struct scene *scene, const struct figure *figure)
{
	const struct bounds bounds = scene_node_bounds(scene, figure->node);
	if (bounds_empty(bounds))
		return;

	const vec3s size = glms_vec3_scale(bounds_half_size(bounds), 2);
	printf("size: %.3g m wide, %.3g m high, %.3g m deep", size.x, size.y, size.z);
	if (!figure->body.model->has_units)
		printf(" (the file has no units; scale = %.4g)", figure->body.scale);
	putchar('\n');
}

static void print_type(const struct joint *joint)
{
	printf("%s(%s", joint->kind == JOINT_FREE ? "   " : " ", joint_type_names[joint->type]);
	if (joint->has_limits)
		printf(", %g to %g", joint->lower, joint->upper);
	putchar(')');
}

static void print_joint(const struct model *model, int index, int depth)
{
	const struct joint *joint = &model->joints.items[index];

	printf("  %*s%s", MIN(depth, DEEPEST_INDENT), "", joint->name);
	if (joint->kind != JOINT_FREE)
		printf("   %s %g %g %g", joint->kind == JOINT_HINGE ? "turns about" : "slides along",
		       joint->axis.x, joint->axis.y, joint->axis.z);
	if (model->in_file.count && model->in_file.items[index].parent != model->parents.items[index])
		printf("   (in the file it hangs from %s)",
		       model->joints.items[model->in_file.items[index].parent].name);
	if (joint->mimic.leader != NO_JOINT)
		printf(", with %s", model->joints.items[joint->mimic.leader].name);
	if (joint->type != JOINT_TYPE_NONE)
		print_type(joint);
	putchar('\n');
}

/* Prints the joints depth first, which may differ from their order in the file. */
static void print_tree(const struct model *model, int joint, int depth)
{
	print_joint(model, joint, depth);
	for (int child = joint + 1; child < model->joints.count; child++)
		if (model->parents.items[child] == joint)
			print_tree(model, child, depth + 1);
}

static void print_humanoid(const struct model *model)
{
	puts(model->is_humanoid
	         ? "\nhumanoid:"
	         : "\nhumanoid: no. If it is one, the key 'humanoid' can name its joints");
	for (enum human_joint part = 0; model->is_humanoid && part < HUMAN_PART_COUNT; part++)
		if (model->humanoid.joints[part] != NO_JOINT)
			printf("  %-24s %s\n", human_part_name(part),
			       model->joints.items[model->humanoid.joints[part]].name);
}

static void print_map_check(const struct model *model)
{
	static const char *const sources[] = {[NEUTRAL_FROM_REST] = "the file's rest pose",
	                                      [NEUTRAL_FROM_BIND] = "the skin's bind pose",
	                                      [NEUTRAL_FROM_CLIP] = "its first clip's first frame",
	                                      [NEUTRAL_GUESSED] = "guessed from its bones and clips"};
	g_auto(GStrv) faults = rig_check_map(model);

	printf("\nneutral pose: %s\n", sources[model->neutral_source]);
	printf("map: %s\n", *faults ? "doubtful; the key 'humanoid' can correct it"
	                    : model_has_own_meshes(model)
	                        ? "each joint moves its own skin"
	                        : "no fault found, but there is no skin to check");
	for (char **fault = faults; *fault; fault++)
		printf("  warning: %s\n", *fault);
}

static void print_clips(const struct model *model)
{
	printf("\nclips: %d\n", model->clips.count);
	array_for_each(clip, &model->clips)
		printf("  %3d %7.2f s  %s\n", (int)(clip - model->clips.items), clip_end(clip), clip->name);
}

/* Prints each name once, under a heading that counts them. It frees the array. */
static void print_names(const char *heading, GPtrArray *names)
{
	g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GString) lines = g_string_new(NULL);

	for (guint i = 0; i < names->len; i++)
		if (names->pdata[i] && g_hash_table_add(listed, names->pdata[i]))
			g_string_append_printf(lines, "  %s\n", (char *)names->pdata[i]);
	printf("\n%s: %u\n%s", heading, g_hash_table_size(listed), lines->str);
	g_ptr_array_unref(names);
}

static void print_morphs_and_materials(const struct model *model)
{
	GPtrArray *morphs = g_ptr_array_new(), *materials = g_ptr_array_new();

	array_for_each(morph, &model->morphs)
		g_ptr_array_add(morphs, morph->label);
	array_for_each(material, &model->materials)
		g_ptr_array_add(materials, material->name);
	print_names("morphs", morphs);
	print_names("named materials", materials);
}

static void note_if(GString *notes, bool condition, const char *what)
{
	if (condition)
		g_string_append_printf(notes, ", %s", what);
}

static void note_maps(GString *notes, const struct material *material)
{
#define SLOT_NAME(name, ...) #name,
	static const char *const names[] = {TEXTURE_SLOT_TABLE(SLOT_NAME)};
	const char *separator = "; maps: ";

	for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++) {
		if (!material->textures[slot])
			continue;
		g_autofree char *name = g_ascii_strdown(names[slot], -1);
		g_string_append_printf(notes, "%s%s", separator, g_strdelimit(name, "_", ' '));
		separator = ", ";
	}
}

/* Names the shading model and all that the material adds to it. The caller frees the text. */
static char *describe_shading(const struct material *material)
{
	static const char *const models[] = {[SHADING_UNLIT] = "unlit",
	                                     [SHADING_BLINN_PHONG] = "Blinn-Phong",
	                                     [SHADING_PBR] = "PBR",
	                                     [SHADING_MTOON] = "MToon"};
	const struct mtoon *mtoon = &material->mtoon;
	GString *notes = g_string_new(models[material->shading]);

	note_if(notes, material->metalness > 0, "metal");
	note_if(notes, glms_vec3_max(material->emission) > 0, "emission");
	note_if(notes, glms_vec3_max(material->pbr.sheen_color) > 0, "sheen");
	note_if(notes, material->pbr.clearcoat > 0, "clearcoat");
	note_if(notes, material->pbr.transmission > 0, "transmission");
	note_if(notes, glms_vec3_max(mtoon->rim_color) > 0, "rim");
	note_if(notes, mtoon->outline_metres > 0 || mtoon->outline_screen_heights > 0, "outline");
	note_if(notes, material_animates_uvs(material), "moving UVs");
	note_if(notes, material->alpha == ALPHA_BLEND, "blended");
	note_if(notes, material->cutout > 0, "cutout");
	note_if(notes, material->sides == SIDES_TWO, "two-sided");
	note_maps(notes, material);
	return g_string_free(notes, false);
}

/* Prints each kind of shading once, with the materials that have it. */
static void print_shading(const struct model *model)
{
	g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const char *previous = "";

	array_for_each(material, &model->materials) {
		g_autofree char *shading = describe_shading(material);
		g_hash_table_add(lines,
		                 g_strconcat(shading, "\n    ", material->name ?: "(unnamed)", NULL));
	}

	g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(lines), (GCompareFunc)strcmp);
	if (sorted)
		puts("\nshading:");
	for (const GList *item = sorted; item; previous = item->data, item = item->next) {
		const char *line = item->data;
		const size_t heading = strcspn(line, "\n") + 1;

		if (strncmp(line, previous, heading) != 0)
			printf("  %s\n", line);
		else
			puts(line + heading);
	}
}

static void print_parts_and_variants(const struct model *model)
{
	GPtrArray *parts = g_ptr_array_new(), *variants = g_ptr_array_new();
	g_auto(GStrv) names = model_part_names(model);

	for (char **name = names; *name; name++)
		g_ptr_array_add(parts, *name);
	array_for_each(variant, &model->variants)
		g_ptr_array_add(variants, variant->name);
	print_names("parts", parts);
	print_names("variants", variants);
}

static void note_excess(GString *notes, double amount, double most, const char *what)
{
	if (amount > most)
		g_string_append_printf(notes, "\n    %.0f %s, where about %.0f fit", amount, what, most);
}

/* Returns a line for each limit that the load exceeds. The caller frees them. */
static char *describe_excess(const struct render_load *load, const struct render_load *most)
{
	GString *notes = g_string_new(NULL);

	note_excess(notes, load->triangles, most->triangles, "triangles");
	note_excess(notes, load->deformed_vertices, most->deformed_vertices,
	            "skinned or morphed vertices");
	note_excess(notes, load->draw_calls, most->draw_calls, "draw calls");
	note_excess(notes, load->texture_mib, most->texture_mib, "MiB of textures");
	return g_string_free(notes, false);
}

/* `drawn` holds a load for each screen. */
static void print_verdict(const struct render_load *drawn, const struct board_budget *budget)
{
	for (int i = 0; i < COUNT_OF(screens); i++) {
		g_autofree char *excess = describe_excess(&drawn[i], &budget->most);
		if (*excess && i < COUNT_OF(screens) - 1)
			continue;

		printf("  %s: %s", budget->boards, *excess ? "too heavy" : "light enough");
		if (!*excess && i > 0)
			printf(" if it looks no larger than at %dx%d", screens[i].width, screens[i].height);
		puts(excess);
		return;
	}
}

static void print_load(struct engine *engine, const struct model *model)
{
	const struct render_load load = load_in_file(model);
	struct render_load drawn[COUNT_OF(screens)];

	printf("triangles: %.0f\nvertices: %.0f\ndraw calls: %.0f\ntextures: %d, %.1f MiB",
	       load.triangles, load.vertices, load.draw_calls, load.textures, load.texture_mib);
	if (load.shrunk_textures)
		printf(", %d scaled down", load.shrunk_textures);

	puts("\n\ndrawn, when it fills the screen:");
	for (int i = 0; i < COUNT_OF(screens); i++) {
		drawn[i] = load_drawn(engine, screens[i]);
		drawn[i].texture_mib = load.texture_mib;
		printf("  %dx%d: %.0f triangles\n", screens[i].width, screens[i].height,
		       drawn[i].triangles);
	}

	puts("\nat 60 Hz, by estimate (`ringside bench` on the Pi measures it):");
	for (int i = 0; i < COUNT_OF(budgets); i++)
		print_verdict(drawn, &budgets[i]);
}

bool run_inspect(const struct command_line *options, struct error *error)
{
	struct engine *engine = engine_create(&options->source, error);
	if (!engine)
		return false;

	const struct figure *figure = lookup_figure(engine->world, SHOWN_FIGURE, error);
	const struct model *model = figure->body.model;

	printf("joints: %d\n", model->joints.count);
	print_tree(model, 0, 0);
	print_humanoid(model);
	if (model->is_humanoid)
		print_map_check(model);
	print_clips(model);
	print_morphs_and_materials(model);
	print_parts_and_variants(model);
	print_shading(model);
	putchar('\n');
	print_size(engine_posed(engine), figure);
	print_load(engine, model);
	engine_destroy(engine);
	return true;
}
