/*
 * Decodes the primitives that have KHR_draco_mesh_compression, so that they read like any others.
 *
 * The decoded rows stand in for the primitive's accessors. Their counts win over the accessors',
 * because encoders merge and split vertices, and not every exporter writes the new counts.
 */
#include "importer/gltf/buffer.h"
#include "importer/gltf/draco_shim.h"

enum { MODE_POINTS = 0, MODE_TRIANGLES = 4, WIDEST_ATTRIBUTE = 4 };

static void decode_attribute(struct gltf *gltf, struct draco_mesh *mesh, json_object *id_json,
                             json_object *index)
{
	const int id = gltf_integer(gltf, id_json, 0), width = draco_mesh_attribute_width(mesh, id);
	const bool normalized = json_flag(gltf_follow(gltf, index, "accessors"), "normalized");

	if (width < 1 || width > WIDEST_ATTRIBUTE)
		gltf_fail(gltf, id_json, "the Draco data has no attribute %d of 1 to 4 numbers", id);
	float *numbers = gltf_replace_rows(gltf, index, draco_mesh_size(mesh).vertices, width);
	if (numbers && !draco_mesh_copy_attribute(mesh, id, normalized, numbers))
		gltf_fail(gltf, id_json, "the Draco data is damaged");
}

static void decode_attributes(struct gltf *gltf, struct draco_mesh *mesh, json_object *ids,
                              json_object *attributes)
{
	if (!json_object_is_type(ids, json_type_object)) {
		gltf_fail(gltf, ids, "needs an object");
		return;
	}
	json_object_object_foreach(ids, name, id) {
		if (json_member(attributes, name))
			decode_attribute(gltf, mesh, id, json_member(attributes, name));
	}
}

/* Draco gives a list of triangles or a point cloud, whatever the primitive was before. */
static void decode_indices(struct gltf *gltf, const struct draco_mesh *mesh, json_object *primitive)
{
	const uint32_t triangles = draco_mesh_size(mesh).triangles;
	const int mode = gltf_integer(gltf, json_member(primitive, "mode"), MODE_TRIANGLES);
	const bool is_cloud = !triangles || mode == MODE_POINTS;
	json_object *index = is_cloud ? NULL : json_object_new_int(0);

	json_object_object_add(primitive, "indices", index);
	json_object_object_add(primitive, "mode",
	                       json_object_new_int(is_cloud ? MODE_POINTS : MODE_TRIANGLES));
	float *indices = index ? gltf_replace_rows(gltf, index, 3 * (uint64_t)triangles, 1) : NULL;
	if (indices)
		draco_mesh_copy_indices(mesh, indices);
}

static void decode_primitive(struct gltf *gltf, json_object *primitive, json_object *draco,
                             GBytes *stream)
{
	struct draco_mesh *mesh = draco_mesh_decode(stream);
	if (!mesh) {
		gltf_fail(gltf, draco, "the Draco data is damaged");
		return;
	}
	decode_attributes(gltf, mesh, gltf_require(gltf, draco, "attributes"),
	                  json_member(primitive, "attributes"));
	decode_indices(gltf, mesh, primitive);
	draco_mesh_destroy(mesh);
}

static bool may_decode(struct gltf *gltf, json_object *draco, GBytes *stream)
{
	struct draco_size size;

	if (!draco_peek_size(stream, &size))
		return gltf_fail(gltf, draco, "the Draco data is damaged, or older than version 2.2");
	return gltf_may_decode(gltf, draco,
	                       (uint64_t)MAX(size.vertices, size.triangles) * sizeof(vec3s)) &&
	       gltf_may_add_geometry(gltf, draco, size.vertices, 3 * (int64_t)size.triangles);
}

void gltf_decode_draco(struct gltf *gltf)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	array_for_each(node, &gltf->nodes) {
		json_object *primitives = json_member(node->mesh, "primitives");

		for (int i = 0; i < gltf_count(gltf, primitives) && !gltf->failed; i++) {
			json_object *primitive = gltf_at(primitives, i);
			json_object *draco = gltf_extension(primitive, "KHR_draco_mesh_compression");
			GBytes *stream =
				draco ? gltf_view(gltf, gltf_require(gltf, draco, "bufferView")) : NULL;

			/* A mesh is decoded once, but each node that uses it takes memory for a copy. */
			if (stream && !gltf->input->context->only_gathers && may_decode(gltf, draco, stream) &&
			    g_hash_table_add(seen, primitive))
				decode_primitive(gltf, primitive, draco, stream);
		}
	}
}
