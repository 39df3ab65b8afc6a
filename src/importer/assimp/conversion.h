/* From assimp's scene to a sketch. */
#pragma once

#include <assimp/scene.h>

#include "importer/reader.h"

/* What sets one format apart. */
struct dialect {
	const char *name;   /* for people */
	const char *ending; /* which picks assimp's reader */
	bool two_sided;     /* because its faces are wound either way */
	bool poor_normals;  /* so they are worked out afresh */
	bool tints;         /* a material's colour multiplies its texture */
	bool keeps_root;    /* the root's transform is the file's, and no correction of assimp's */
	bool has_pivots;
	bool one_clip; /* its animations all play together */
};

struct source_node {
	const struct aiNode *source;
	int first_weight, weight_count; /* joints */
};

struct conversion {
	struct input *input;
	const struct dialect *dialect;
	const struct aiScene *scene;
	struct import_scene *imported;
	char *materials_folder; /* where the file's textures count from, or NULL */

	ARRAY(struct source_node) nodes; /* in the joints' order */
	GHashTable *joints;              /* from a name to its number, plus one */
};

/* A material's part in each of its vertices. */
struct assimp_material {
	vec4s color;
	float gloss;
	unsigned uv_set;
	struct aiUVTransform uv_transform;
};

/* Reads `bytes` in place of the input's own. Returns the scene, which the caller releases, or NULL.
 */
const struct aiScene *convert_load(struct conversion *conversion, GBytes *bytes,
                                   struct error *error);

/* In this order. */
void convert_nodes(struct conversion *conversion);
bool convert_meshes(struct conversion *conversion, struct error *error);
void convert_clips(struct conversion *conversion);

/* Adds its coating to the model. */
struct assimp_material convert_material(struct conversion *conversion,
                                        const struct aiMaterial *material);

/* Or NO_JOINT. */
int convert_find_joint(const struct conversion *conversion, const char *name);

static inline vec3s convert_vector(struct aiVector3D vector)
{
	return VEC3(vector.x, vector.y, vector.z);
}

static inline mat4s convert_matrix(const struct aiMatrix4x4 *m)
{
	return (mat4s){{{m->a1, m->b1, m->c1, 0},
	                {m->a2, m->b2, m->c2, 0},
	                {m->a3, m->b3, m->c3, 0},
	                {m->a4, m->b4, m->c4, 1}}};
}
