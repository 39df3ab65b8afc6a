/* Gives C the few calls that it needs from the Draco library, whose only interface is C++. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

struct draco_mesh;

/* A point cloud has no triangles. */
struct draco_size {
	uint32_t vertices, triangles;
};

/* Reads the size that a stream declares, without decoding it. Decoding may add vertices at seams.
 * Returns false unless it is a stream of version 2.2 or later, as glTF requires. */
bool draco_peek_size(GBytes *stream, struct draco_size *size);

/* Returns NULL if the stream is damaged, or if memory runs out. */
struct draco_mesh *draco_mesh_decode(GBytes *stream);
void draco_mesh_destroy(struct draco_mesh *mesh);

struct draco_size draco_mesh_size(const struct draco_mesh *mesh);

/* Writes three vertex indices for each triangle. */
void draco_mesh_copy_indices(const struct draco_mesh *mesh, float *out);

/* Returns how many numbers an attribute has for each vertex, or 0 if there is no such attribute. */
int draco_mesh_attribute_width(const struct draco_mesh *mesh, uint32_t id);

/* Writes an attribute that exists. With `normalized`, integers are divided by their type's largest
 * value. Returns false if the attribute is damaged. */
bool draco_mesh_copy_attribute(struct draco_mesh *mesh, uint32_t id, bool normalized, float *out);

G_END_DECLS
