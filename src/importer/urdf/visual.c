/* Converts the <visual> and <collision> elements of URDF links into primitives. */
#include "base/file.h"
#include "importer/urdf/robot.h"
#include "load/builtins.h"

#define PLAIN_COLOR ((vec4s){{0.6f, 0.6f, 0.6f, 1}})

static bool is_definition(const struct element *material)
{
	return element_child(material, "color") || element_child(material, "texture");
}

static void define_material(struct robot *robot, const struct element *material)
{
	const char *name = element_text(material, "name");
	if (name && is_definition(material) && !g_hash_table_contains(robot->materials, name))
		g_hash_table_insert(robot->materials, (void *)name, (void *)material);
}

/* A material that one link defines serves the others too, unless the robot has one of that name. */
static void define_materials(struct robot *robot, const struct element *root)
{
	array_for_each(child, &root->children) {
		if (element_is(*child, "material"))
			define_material(robot, *child);
	}
	array_for_each(link, &root->children) {
		array_for_each(visual, &(*link)->children)
			define_material(robot, element_child(*visual, "material"));
	}
}

static const struct element *find_material(struct robot *robot, const struct element *visual)
{
	const struct element *material = element_child(visual, "material");
	const char *name = element_text(material, "name");
	if (is_definition(material))
		return material;
	if (!name || !*name)
		return NULL;

	material = g_hash_table_lookup(robot->materials, name);
	if (!material)
		input_warn(robot->input, "the material '%.80s' is not defined", name);
	return material;
}

static void transform_primitive(struct primitive *primitive, mat4s matrix)
{
	mat4s inverse;
	primitive->has_normals &= affine_invert(matrix, &inverse);
	const mat4s for_normals = glms_mat4_transpose(inverse);
	const float handedness = mat4_mirrors(matrix) ? -1 : 1;

	array_for_each(vertex, &primitive->vertices) {
		vertex->position = mat4_point(matrix, vertex->position);
		vertex->normal = glms_vec3_normalize(mat4_direction(for_normals, vertex->normal));
		vertex->tangent = glms_vec4(mat4_direction(matrix, glms_vec3(vertex->tangent)),
		                            handedness * vertex->tangent.w);
	}
	if (primitive->mode != PRIMITIVE_TRIANGLES || !mat4_mirrors(matrix))
		return;
	for (int *triangle = primitive->indices.items, i = 0; i < primitive->indices.count; i += 3) {
		const int first = triangle[i];
		triangle[i] = triangle[i + 1];
		triangle[i + 1] = first;
	}
}

/* Built-in shapes get no LODs. They often touch at a tangent, as a dome meets its cylinder, and
 * there the smallest error makes a ragged seam. */
static void add_shape(struct import_scene *imported, enum shape shape, vec3s size, mat4s frame)
{
	struct builtins builtins = {0};
	struct drawable drawable = {0};
	struct primitive primitive = {
		.mode = PRIMITIVE_TRIANGLES,
		.material = imported->model->materials.count,
		.has_normals = true,
		.is_exact = true,
	};
	import_scene_add_material(imported, NULL);
	builtins_shape(&builtins, &(struct geometry){.shape = shape, .size = size}, &drawable);

	array_for_each(vertex, &drawable.mesh->vertices)
		array_append(&primitive.vertices, (struct import_vertex){vertex->position, vertex->normal,
		                                                         vertex->uv, PLAIN_COLOR});
	array_for_each(index, &drawable.mesh->indices)
		array_append(&primitive.indices, *index);
	transform_primitive(&primitive, glms_scale(frame, drawable.size));
	array_append(&imported->primitives, primitive);
	resource_unref(drawable.mesh);
	builtins_finish(&builtins);
}

static bool read_lengths(const struct element *shape, const char *attribute, float *lengths,
                         int count, struct error *error)
{
	if (!element_require(shape, attribute, error) ||
	    !element_numbers(shape, attribute, lengths, count, error))
		return false;
	for (int i = 0; i < count; i++)
		if (lengths[i] < 0)
			return element_fail(shape, error, "<%s> has a negative %s", shape->tag, attribute);
	return true;
}

static bool read_box(struct import_scene *imported, const struct element *box, mat4s frame,
                     struct error *error)
{
	vec3s size;
	if (!read_lengths(box, "size", size.raw, 3, error))
		return false;
	if (glms_vec3_max(size) > 0)
		add_shape(imported, SHAPE_BOX, size, frame);
	return true;
}

/* URDF's cylinders and capsules lie along Z, and a capsule's length excludes its end caps. */
static bool read_round_shape(struct import_scene *imported, const struct element *element,
                             enum shape shape, mat4s frame, struct error *error)
{
	float radius = 0, length = 0;
	if (!read_lengths(element, "radius", &radius, 1, error) ||
	    (shape != SHAPE_SPHERE && !read_lengths(element, "length", &length, 1, error)))
		return false;

	const float height = shape == SHAPE_CYLINDER ? length : length + 2 * radius;
	if (radius > 0)
		add_shape(imported, shape, VEC3(2 * radius, height, 2 * radius),
		          glms_rotate_x(frame, GLM_PI_2f));
	return true;
}

/* Takes a part's geometry in its rest pose, without its skins and morphs. */
static void merge_part(struct import_scene *imported, struct import_scene *part, mat4s frame)
{
	const struct model *model = part->model;
	g_autofree mat4s *worlds = g_new(mat4s, model->joints.count);
	chain_resolve(model->rest.items, model->parents.items, model->joints.count, worlds);

	array_for_each(from, &part->primitives) {
		struct primitive primitive = {
			.mode = from->mode,
			.material =
				import_scene_copy_material(imported, model->materials.items[from->material]),
			.has_normals = from->has_normals,
		};
		primitive.vertices = from->vertices;
		primitive.indices = from->indices;
		from->vertices.items = NULL;
		from->indices.items = NULL;
		transform_primitive(&primitive, affine_mul(&frame, &worlds[from->joint]));
		array_append(&imported->primitives, primitive);
	}
}

static bool is_gltf(const char *name)
{
	return file_has_ending(name, "glb") || file_has_ending(name, "gltf");
}

/* Like RViz, this turns glTF from Y-up to Z-up, and applies COLLADA's units but not its up axis. */
static bool read_mesh(struct robot *robot, const struct element *mesh, mat4s frame,
                      struct error *error)
{
	const char *name = element_require(mesh, "filename", error);
	vec3s scale = GLMS_VEC3_ONE;
	struct import_scene part;
	if (!name || !element_numbers(mesh, "scale", scale.raw, 3, error))
		return false;
	if (!input_read_part(robot->input, name, &part, error))
		return element_prefix_error(mesh, error);

	frame = glms_scale(frame, glms_vec3_scale(scale, part.model->metres_per_unit));
	merge_part(robot->imported, &part, is_gltf(name) ? glms_rotate_x(frame, GLM_PI_2f) : frame);
	import_scene_finish(&part);
	return true;
}

static bool read_geometry(struct robot *robot, const struct element *visual, struct error *error)
{
	const struct element *geometry = element_child(visual, "geometry");
	struct transform origin;
	if (!geometry || !geometry->children.count)
		return element_fail(visual, error, "<%s> has no <geometry> with a shape in it",
		                    visual->tag);
	if (!element_origin(visual, &origin, error))
		return false;

	const struct element *shape = geometry->children.items[0];
	const mat4s frame = transform_matrix(&origin);
	if (element_is(shape, "mesh"))
		return read_mesh(robot, shape, frame, error);
	if (element_is(shape, "box"))
		return read_box(robot->imported, shape, frame, error);
	if (element_is(shape, "sphere"))
		return read_round_shape(robot->imported, shape, SHAPE_SPHERE, frame, error);
	if (element_is(shape, "cylinder"))
		return read_round_shape(robot->imported, shape, SHAPE_CYLINDER, frame, error);
	if (element_is(shape, "capsule"))
		return read_round_shape(robot->imported, shape, SHAPE_CAPSULE, frame, error);
	return element_fail(shape, error, "<%.60s> is not a box, sphere, cylinder, capsule or mesh",
	                    shape->tag);
}

/* Whether the primitives from `first` on have no texture and all one colour. */
static bool is_plain(const struct import_scene *imported, int first)
{
	const struct material *materials = imported->model->materials.items, *one = NULL;
	const vec4s *color = NULL;

	for (int i = first; i < imported->primitives.count; i++) {
		const struct primitive *primitive = &imported->primitives.items[i];
		const struct material *material = &materials[primitive->material];

		one = one ?: material;
		if (material->textures[SLOT_COLOR] || !glms_vec3_eqv(material->color, one->color) ||
		    material->opacity != one->opacity)
			return false;
		array_for_each(vertex, &primitive->vertices) {
			color = color ?: &vertex->color;
			if (!glms_vec4_eqv(*color, vertex->color))
				return false;
		}
	}
	return true;
}

/* Adds a material with the finish of the one at `index`: all but its colour, opacity and emission.
 * The next material invalidates the pointer. */
static struct material *add_with_finish(struct import_scene *imported, const char *name, int index)
{
	struct material *own = import_scene_add_material(imported, name);
	const struct material *replaced = &imported->model->materials.items[index];

	own->sides = replaced->sides;
	own->roughness = replaced->roughness;
	own->metalness = replaced->metalness;
	own->normal_scale = replaced->normal_scale;
	own->pbr = replaced->pbr;
	for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++) {
		if (replaced->shading == SHADING_PBR && slot != SLOT_COLOR && slot != SLOT_EMISSION) {
			own->textures[slot] = resource_ref(replaced->textures[slot]);
			own->mappings[slot] = replaced->mappings[slot];
		}
	}
	return own;
}

static void apply_material(struct robot *robot, const struct element *material, int first)
{
	struct import_scene *imported = robot->imported;
	const char *image = element_text(element_child(material, "texture"), "filename");
	vec4s rgba = GLMS_VEC4_ONE;
	struct error error;
	if (!element_numbers(element_child(material, "color"), "rgba", rgba.raw, 4, &error)) {
		input_warn(robot->input, "a material is left out: %s", error.message);
		return;
	}

	rgba = glms_vec4_clamp(rgba, 0, 1);
	for (int i = first; i < imported->primitives.count; i++) {
		struct primitive *primitive = &imported->primitives.items[i];
		struct material *own =
			add_with_finish(imported, element_text(material, "name"), primitive->material);
		struct material *replaced = &imported->model->materials.items[primitive->material];

		own->color = glms_vec3(rgba);
		own->opacity = rgba.w;
		own->alpha = rgba.w < 1 ? ALPHA_BLEND : ALPHA_OPAQUE;
		own->textures[SLOT_COLOR] = image && *image ? input_texture(robot->input, image) : NULL;
		g_clear_pointer(&replaced->name, g_free);
		primitive->material = imported->model->materials.count - 1;
		array_for_each(vertex, &primitive->vertices)
			vertex->color = GLMS_VEC4_ONE;
	}
}

/* Exporters give every link a material, which must not override a mesh's own materials. */
static bool read_visual(struct robot *robot, const struct element *visual, int joint,
                        struct error *error)
{
	struct import_scene *imported = robot->imported;
	const int first = imported->primitives.count;
	if (!read_geometry(robot, visual, error))
		return false;

	for (int i = first; i < imported->primitives.count; i++)
		imported->primitives.items[i].joint = joint;
	const struct element *material = find_material(robot, visual);
	if (material && is_plain(imported, first))
		apply_material(robot, material, first);
	return true;
}

/* Unless `first_error` is NULL, it keeps the first failure there, and stops at a limit. */
static bool read_shapes(struct robot *robot, const char *tag, const char *noun,
                        struct error *first_error)
{
	struct error error;

	array_for_each(member, &robot->members) {
		array_for_each(child, &member->element->children) {
			if (!is_link(member) || !element_is(*child, tag) ||
			    read_visual(robot, *child, member->joint, &error))
				continue;
			if (first_error && (!first_error->code || error.code == ERROR_LIMIT))
				*first_error = error;
			if (first_error && error.code == ERROR_LIMIT)
				return false;
			input_warn(robot->input, "a %s is left out: %s", noun, error.message);
		}
	}
	return true;
}

/* Bad visuals fail the import only if nothing is left to show, and never while files are being
 * gathered for a daemon that may have the rest. */
bool robot_read_visuals(struct robot *robot, const struct element *root, struct error *error)
{
	define_materials(robot, root);
	error->code = ERROR_NONE;
	if (!read_shapes(robot, "visual", "visual", error))
		return false;
	if (!robot->imported->primitives.count)
		read_shapes(robot, "collision", "collision shape", NULL);
	return robot->imported->primitives.count || !error->code || robot->input->context->only_gathers;
}
