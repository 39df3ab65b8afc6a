#include "importer/urdf/visual.h"

#include "asset/stock.h"
#include "base/file.h"
#include "math/color.h"

#define PLAIN_COLOR ((vec4s){{0.6f, 0.6f, 0.6f, 1}})
#define PLAIN_GLOSS 0.3f

static bool is_definition(const struct element *material)
{
	return element_child(material, "color") || element_child(material, "texture");
}

static void define_material(struct wardrobe *wardrobe, const struct element *material)
{
	const char *name = element_text(material, "name");
	if (name && is_definition(material) && !g_hash_table_contains(wardrobe->materials, name))
		g_hash_table_insert(wardrobe->materials, (void *)name, (void *)material);
}

/* A material that one link defines serves the others too, unless the robot has one of that name. */
void wardrobe_init(struct wardrobe *wardrobe, struct input *input, struct sketch *sketch,
                   const struct element *robot)
{
	*wardrobe = (struct wardrobe){input, sketch, g_hash_table_new(g_str_hash, g_str_equal)};

	array_for_each(child, &robot->children) {
		if (element_is(*child, "material"))
			define_material(wardrobe, *child);
	}
	array_for_each(link, &robot->children) {
		array_for_each(visual, &(*link)->children)
			define_material(wardrobe, element_child(*visual, "material"));
	}
}

void wardrobe_finish(struct wardrobe *wardrobe)
{
	g_hash_table_destroy(wardrobe->materials);
}

static const struct element *find_material(struct wardrobe *wardrobe, const struct element *visual)
{
	const struct element *material = element_child(visual, "material");
	const char *name = element_text(material, "name");
	if (is_definition(material))
		return material;
	if (!name || !*name)
		return NULL;

	material = g_hash_table_lookup(wardrobe->materials, name);
	if (!material)
		input_warn(wardrobe->input, "the material '%.80s' is not defined", name);
	return material;
}

static void place_primitive(struct primitive *primitive, mat4s matrix)
{
	mat4s inverse;
	primitive->has_normals &= affine_invert(matrix, &inverse);
	const mat4s for_normals = glms_mat4_transpose(inverse);

	array_for_each(corner, &primitive->corners) {
		corner->position = mat4_point(matrix, corner->position);
		corner->normal = glms_vec3_normalize(mat4_direction(for_normals, corner->normal));
	}
	if (primitive->mode != PRIMITIVE_TRIANGLES || !mat4_mirrors(matrix))
		return;
	for (int *triangle = primitive->indices.items, i = 0; i < primitive->indices.count; i += 3) {
		const int first = triangle[i];
		triangle[i] = triangle[i + 1];
		triangle[i + 1] = first;
	}
}

/* Shapes often touch at a tangent, as a dome does its cylinder, where the least error frays. */
static void add_shape(struct sketch *sketch, enum shape shape, vec3s size, mat4s frame)
{
	struct stock stock = {0};
	struct drawable drawable = {0};
	struct primitive primitive = {
		.mode = PRIMITIVE_TRIANGLES,
		.coating = sketch_add_coating(sketch, &(struct coating){0}),
		.gloss = PLAIN_GLOSS,
		.has_normals = true,
		.is_exact = true,
	};
	stock_shape(&stock, &(struct geometry){.shape = shape, .size = size}, &drawable);

	array_for_each(vertex, &drawable.mesh->vertices)
		array_append(&primitive.corners,
		             (struct corner){vertex->position, vertex->normal, vertex->uv, PLAIN_COLOR});
	array_for_each(index, &drawable.mesh->indices)
		array_append(&primitive.indices, *index);
	place_primitive(&primitive, glms_scale(frame, drawable.size));
	array_append(&sketch->primitives, primitive);
	resource_unref(drawable.mesh);
	stock_finish(&stock);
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

static bool read_box(struct sketch *sketch, const struct element *box, mat4s frame,
                     struct error *error)
{
	vec3s size;
	if (!read_lengths(box, "size", size.raw, 3, error))
		return false;
	if (glms_vec3_max(size) > 0)
		add_shape(sketch, SHAPE_BOX, size, frame);
	return true;
}

/* URDF's lie along Z, and a capsule's length leaves out its ends. */
static bool read_round_shape(struct sketch *sketch, const struct element *element, enum shape shape,
                             mat4s frame, struct error *error)
{
	float radius = 0, length = 0;
	if (!read_lengths(element, "radius", &radius, 1, error) ||
	    (shape != SHAPE_SPHERE && !read_lengths(element, "length", &length, 1, error)))
		return false;

	const float height = shape == SHAPE_CYLINDER ? length : length + 2 * radius;
	if (radius > 0)
		add_shape(sketch, shape, VEC3(2 * radius, height, 2 * radius),
		          glms_rotate_x(frame, GLM_PI_2f));
	return true;
}

/* Takes a part's geometry as it stands at rest, without its skins and morphs. */
static void absorb_part(struct sketch *sketch, struct sketch *part, mat4s frame)
{
	const struct model *model = part->model;
	g_autofree mat4s *worlds = g_new(mat4s, model->joints.count);
	chain_resolve(model->rest.items, model->parents.items, model->joints.count, worlds);

	array_for_each(from, &part->primitives) {
		struct primitive primitive = {
			.mode = from->mode,
			.coating = sketch_add_coating(sketch, &model->coatings.items[from->coating]),
			.gloss = from->gloss,
			.has_normals = from->has_normals,
		};
		array_for_each(corner, &from->corners)
			array_append(&primitive.corners, (struct corner){corner->position, corner->normal,
			                                                 corner->uv, corner->color});
		array_for_each(index, &from->indices)
			array_append(&primitive.indices, *index);
		place_primitive(&primitive, affine_mul(&frame, &worlds[from->joint]));
		array_append(&sketch->primitives, primitive);
	}
}

static bool is_gltf(const char *name)
{
	return file_has_ending(name, "glb") || file_has_ending(name, "gltf");
}

/* As RViz does, it turns glTF's Y to Z, and takes COLLADA's units but not its up axis. */
static bool read_mesh(struct wardrobe *wardrobe, const struct element *mesh, mat4s frame,
                      struct error *error)
{
	const char *name = element_require(mesh, "filename", error);
	vec3s scale = GLMS_VEC3_ONE;
	struct sketch part;
	if (!name || !element_numbers(mesh, "scale", scale.raw, 3, error))
		return false;
	if (!input_read_part(wardrobe->input, name, &part, error))
		return element_blame(mesh, error);

	frame = glms_scale(frame, glms_vec3_scale(scale, part.model->metres_per_unit));
	absorb_part(wardrobe->sketch, &part, is_gltf(name) ? glms_rotate_x(frame, GLM_PI_2f) : frame);
	sketch_finish(&part);
	return true;
}

static bool read_geometry(struct wardrobe *wardrobe, const struct element *visual,
                          struct error *error)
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
		return read_mesh(wardrobe, shape, frame, error);
	if (element_is(shape, "box"))
		return read_box(wardrobe->sketch, shape, frame, error);
	if (element_is(shape, "sphere"))
		return read_round_shape(wardrobe->sketch, shape, SHAPE_SPHERE, frame, error);
	if (element_is(shape, "cylinder"))
		return read_round_shape(wardrobe->sketch, shape, SHAPE_CYLINDER, frame, error);
	if (element_is(shape, "capsule"))
		return read_round_shape(wardrobe->sketch, shape, SHAPE_CAPSULE, frame, error);
	return element_fail(shape, error, "<%.60s> is not a box, sphere, cylinder, capsule or mesh",
	                    shape->tag);
}

/* Whether the primitives from `first` on have no texture and all one colour. */
static bool is_plain(const struct sketch *sketch, int first)
{
	const vec4s *color = NULL;

	for (int i = first; i < sketch->primitives.count; i++) {
		const struct primitive *primitive = &sketch->primitives.items[i];
		if (sketch->model->coatings.items[primitive->coating].texture)
			return false;
		array_for_each(corner, &primitive->corners) {
			if (color && !glms_vec4_eqv(*color, corner->color))
				return false;
			color = &corner->color;
		}
	}
	return true;
}

static void paint(struct wardrobe *wardrobe, const struct element *material, int first)
{
	struct sketch *sketch = wardrobe->sketch;
	const char *image = element_text(element_child(material, "texture"), "filename");
	vec4s rgba = GLMS_VEC4_ONE;
	struct error error;
	if (!element_numbers(element_child(material, "color"), "rgba", rgba.raw, 4, &error)) {
		input_warn(wardrobe->input, "a material is left out: %s", error.message);
		return;
	}

	rgba = glms_vec4_clamp(rgba, 0, 1);
	const vec4s color = glms_vec4(color_to_linear(glms_vec3(rgba)), rgba.w);
	struct texture *texture = image && *image ? input_texture(wardrobe->input, image) : NULL;

	for (int i = first; i < sketch->primitives.count; i++) {
		struct primitive *primitive = &sketch->primitives.items[i];
		const struct coating coating = {
			.texture = texture,
			.wraps = {WRAP_REPEAT, WRAP_REPEAT},
			.alpha = rgba.w < 1 ? ALPHA_BLEND : ALPHA_OPAQUE,
			.two_sided = sketch->model->coatings.items[primitive->coating].two_sided,
		};
		primitive->coating = sketch_add_coating(sketch, &coating);
		array_for_each(corner, &primitive->corners)
			corner->color = color;
	}
	resource_unref(texture);
}

/* Exporters give every link a material, which must not paint over a mesh's own. */
static bool read_visual(struct wardrobe *wardrobe, const struct element *visual, int joint,
                        struct error *error)
{
	struct sketch *sketch = wardrobe->sketch;
	const int first = sketch->primitives.count;
	if (!read_geometry(wardrobe, visual, error))
		return false;

	for (int i = first; i < sketch->primitives.count; i++)
		sketch->primitives.items[i].joint = joint;
	const struct element *material = find_material(wardrobe, visual);
	if (material && is_plain(sketch, first))
		paint(wardrobe, material, first);
	return true;
}

/* A flawed visual costs the robot only that part. A limit refuses all of it. */
bool wardrobe_dress(struct wardrobe *wardrobe, const struct element *link, int joint,
                    struct error *error)
{
	array_for_each(child, &link->children) {
		if (!element_is(*child, "visual") || read_visual(wardrobe, *child, joint, error))
			continue;
		if (error->code == ERROR_LIMIT)
			return false;
		if (wardrobe->first_loss.code == ERROR_NONE)
			wardrobe->first_loss = *error;
		input_warn(wardrobe->input, "a visual is left out: %s", error->message);
	}
	return true;
}

void wardrobe_add_collisions(struct wardrobe *wardrobe, const struct element *link, int joint)
{
	struct error error;
	array_for_each(child, &link->children) {
		if (element_is(*child, "collision") && !read_visual(wardrobe, *child, joint, &error))
			input_warn(wardrobe->input, "a collision shape is left out: %s", error.message);
	}
}
