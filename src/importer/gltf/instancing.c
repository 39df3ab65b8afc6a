/* Bakes the instances of EXT_mesh_gpu_instancing into their node's primitives. GLES 2.0 has no
 * instanced draws, and a joint for each instance would soon pass the limit on joints. */
#include "importer/gltf/buffer.h"
#include "math/matrix_chain.h"

/* An attribute that the file leaves out has no rows. */
struct instances {
	int count;
	struct rows translations, rotations, scales, colors;
};

struct instance {
	mat4s matrix, normal_matrix;
	bool mirrors;
	vec4s color;
};

static struct rows instance_rows(struct gltf *gltf, json_object *index, int width, int count)
{
	return gltf_expect_rows(gltf, index, gltf_rows(gltf, index, width), count);
}

/* The first attribute gives the count, even if it is one of the exporter's own. */
static int instance_count(struct gltf *gltf, json_object *attributes)
{
	if (json_object_is_type(attributes, json_type_object)) {
		json_object_object_foreach(attributes, name, index) {
			(void)name;
			return gltf_rows_of_any_width(gltf, index).count;
		}
	}
	return 1;
}

static struct instances read_instances(struct gltf *gltf, json_object *attributes)
{
	const int count = instance_count(gltf, attributes);
	json_object *color = json_member(attributes, "_COLOR_0");
	const int color_width = gltf_rows_of_any_width(gltf, color).width == 3 ? 3 : 4;

	return (struct instances){
		.count = count,
		.translations = instance_rows(gltf, json_member(attributes, "TRANSLATION"), 3, count),
		.rotations = instance_rows(gltf, json_member(attributes, "ROTATION"), 4, count),
		.scales = instance_rows(gltf, json_member(attributes, "SCALE"), 3, count),
		.colors = instance_rows(gltf, color, color_width, count),
	};
}

/* Leaves `out` as it is if there are no rows. */
static void copy_row(struct rows rows, int row, float *out)
{
	if (rows.count)
		memcpy(out, rows_at(rows, row), sizeof(float) * rows.width);
}

static struct instance instance_at(const struct instances *instances, int index)
{
	struct transform local = TRANSFORM_IDENTITY;
	struct instance instance = {.color = GLMS_VEC4_ONE_INIT};

	copy_row(instances->translations, index, local.position.raw);
	copy_row(instances->rotations, index, local.rotation.raw);
	copy_row(instances->scales, index, local.scale.raw);
	copy_row(instances->colors, index, instance.color.raw);
	local.rotation = glms_quat_normalize(local.rotation);
	instance.matrix = transform_matrix(&local);

	/* The cofactors turn normals as the inverse transpose does, and exist for a scale of zero. */
	const vec3s scale = local.scale;
	instance.mirrors = scale.x * scale.y * scale.z < 0;
	local.scale = glms_vec3_scale(VEC3(scale.y * scale.z, scale.x * scale.z, scale.x * scale.y),
	                              instance.mirrors ? -1 : 1);
	instance.normal_matrix = transform_matrix(&local);
	return instance;
}

/* Appends an instance's copy of one vertex, with its morph deltas. */
static void add_vertex(struct primitive *out, const struct primitive *source, int index,
                       const struct instance *instance)
{
	struct import_vertex vertex = source->vertices.items[index];
	const vec3s normal = glms_mat4_mulv3(instance->normal_matrix, vertex.normal, 0);
	const vec3s tangent = glms_mat4_mulv3(instance->matrix, glms_vec3(vertex.tangent), 0);
	const float length = glms_vec3_norm(normal), to_unit = length > 0 ? 1 / length : 0;

	for (int i = 0; i < source->targets.count; i++) {
		const struct morph_target *from = &source->targets.items[i], *to = &out->targets.items[i];
		to->positions[out->vertices.count] =
			glms_mat4_mulv3(instance->matrix, from->positions[index], 0);
		if (from->normals)
			to->normals[out->vertices.count] = glms_vec3_scale(
				glms_mat4_mulv3(instance->normal_matrix, from->normals[index], 0), to_unit);
	}
	vertex.position = glms_mat4_mulv3(instance->matrix, vertex.position, 1);
	vertex.normal = glms_vec3_scale(normal, to_unit);
	vertex.tangent = glms_vec4(glms_vec3_normalize(tangent),
	                           instance->mirrors ? -vertex.tangent.w : vertex.tangent.w);
	vertex.color = glms_vec4_mul(vertex.color, instance->color);
	array_append(&out->vertices, vertex);
}

static void add_instance(struct primitive *out, const struct primitive *source,
                         const struct instance *instance)
{
	const bool reverses = instance->mirrors && source->mode == PRIMITIVE_TRIANGLES;

	for (int i = 0; i < source->indices.count; i++) {
		const int corner = reverses ? i + 2 - 2 * (i % 3) : i;
		array_append(&out->indices, out->vertices.count + source->indices.items[corner]);
	}
	for (int i = 0; i < source->vertices.count; i++)
		add_vertex(out, source, i, instance);
}

static void bake_instances(struct primitive *primitive, const struct instances *instances)
{
	struct primitive source = *primitive;
	const int vertices = instances->count * source.vertices.count;

	memset(&source.skin, 0, sizeof(source.skin));
	memset(&primitive->vertices, 0, sizeof(primitive->vertices));
	memset(&primitive->indices, 0, sizeof(primitive->indices));
	memset(&primitive->targets, 0, sizeof(primitive->targets));
	array_reserve(&primitive->vertices, vertices);
	array_reserve(&primitive->indices, instances->count * source.indices.count);
	array_for_each(target, &source.targets)
		array_append(&primitive->targets,
		             (struct morph_target){target->channel, g_new(vec3s, vertices),
		                                   target->normals ? g_new(vec3s, vertices) : NULL});

	for (int i = 0; i < instances->count; i++) {
		const struct instance instance = instance_at(instances, i);
		add_instance(primitive, &source, &instance);
	}
	primitive_finish(&source);
}

/* Counts a morph's position and normal deltas as a quarter of a vertex. */
static bool may_bake(struct gltf *gltf, json_object *extension, const struct primitive *primitive,
                     int64_t count)
{
	const int64_t vertices =
		(int64_t)primitive->vertices.count * (4 + primitive->targets.count) / 4;
	return gltf_may_add_geometry(gltf, extension, count * vertices,
	                             count * primitive->indices.count);
}

/* With `bakes` false, it only checks that the instances will fit. */
static void visit_instances(struct gltf *gltf, bool bakes)
{
	array_for_each(node, &gltf->nodes) {
		json_object *extension = gltf_extension(node->json, "EXT_mesh_gpu_instancing");
		if (!extension || !node->mesh)
			continue;

		const struct instances instances =
			read_instances(gltf, json_member(extension, "attributes"));
		array_for_each(primitive, &gltf->imported->primitives) {
			if (gltf->failed || primitive->joint != node->joint || !primitive->indices.count ||
			    gltf->input->context->only_gathers)
				continue;
			if (bakes)
				bake_instances(primitive, &instances);
			else
				may_bake(gltf, extension, primitive, instances.count);
		}
	}
}

void gltf_read_instances(struct gltf *gltf)
{
	visit_instances(gltf, false);
	visit_instances(gltf, true);
}
