/* Converts assimp's scene into an import scene. The conversion's steps share this state. */
#pragma once

#include <assimp/scene.h>

#include "importer/uv_sets.h"
#include "math/transform.h"

/* The quirks of one file format. */
struct dialect {
	const char *name;   /* The format's name in messages. */
	const char *ending; /* The file extension, which selects assimp's reader. */
	bool two_sided;     /* The format's faces may be wound either way. */
	bool poor_normals;  /* The file's normals are ignored and regenerated. */
	bool tints;         /* A material's colour multiplies its texture. */
	bool keeps_root;    /* The root's transform is the file's, not a correction by assimp. */
	bool has_pivots;
	bool one_clip;         /* The file's animations all play together. */
	bool names_shading;    /* A material says whether it has a highlight. */
	bool has_pbr_keys;     /* Any roughness or metalness that assimp reports is the file's own. */
	bool inverts_uv_scale; /* A texture's scale is its size, and not how often it repeats. */

	/* Blender 2.8 and later write this times (1 - roughness)² as the specular exponent. It is 0 for
	 * any other exporter. */
	float blender_shininess;
};

struct source_node {
	const struct aiNode *source;
	int first_morph, morph_count; /* The range of the model's morphs that are its own. */
};

struct conversion {
	struct input *input;
	const struct dialect *dialect;
	const struct aiScene *scene;
	struct import_scene *imported;
	char *materials_folder;     /* The base folder of texture paths, or NULL. */
	GHashTable *mtl_transforms; /* mtl_prepare() fills it. */

	ARRAY(struct source_node) nodes; /* Indexed by joint. */
	GHashTable *joints;              /* Maps a name to its joint's index plus one. */
};

/* How to read the vertices of a mesh that has the material. */
struct assimp_material {
	bool is_converted; /* It is converted on first use, so unused ones cause no texture warnings. */
	int index;         /* An index into the model's materials. */
	struct uv_sources uvs;
};

/* Has assimp parse `bytes` as the input file. Returns a scene that the caller releases, or NULL. */
const struct aiScene *convert_load(struct conversion *conversion, GBytes *bytes,
                                   struct error *error);

/* Call convert_nodes() first, because the other two need its joints. */
void convert_nodes(struct conversion *conversion);
bool convert_meshes(struct conversion *conversion, struct error *error);
void convert_clips(struct conversion *conversion);

/* Adds the material to the model. */
struct assimp_material convert_material(struct conversion *conversion,
                                        const struct aiMaterial *source);

/* Returns a reference to an MTL file for assimp to read, and moves its textures' transforms into a
 * table that frees its keys and values with g_free(). */
GBytes *mtl_prepare(GBytes *mtl, bool from_blender, GHashTable *transforms);

/* Sets the mapping's transform, if the table has one for that texture of that material. */
void mtl_find_transform(GHashTable *transforms, const char *material, const char *path,
                        struct texture_mapping *mapping);

/* Returns NO_JOINT if no node has that name. */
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

/* Accepts NULL. */
bool is_pivot(const struct aiNode *node);

/* Combines the node's transform with the pivots above it, as `count` curves pose them at a time. A
 * curve's `target` is how many levels above the node its pivot is, or 0 for the node itself. */
struct transform pivots_fold(const struct aiNode *node, const struct curve *curves, int count,
                             float seconds);

/* Returns the matrix to post-multiply assimp's inverse bind matrices by, for a mesh on `node`. */
mat4s pivots_bind_correction(const struct aiNode *node);

/* Returns a reference to a COLLADA document with extra keyframes that hold the value of each STEP
 * key. Warns of any other interpolation that will be lost. */
GBytes *samplers_bake_steps(struct input *input, GBytes *xml);
