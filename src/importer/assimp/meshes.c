/* Geometry, skins and morphs. assimp's own validation is not used: it refuses many a usable file.
 */
#include "importer/assimp/conversion.h"
#include "importer/assimp/pivots.h"
#include "importer/normals.h"
#include "importer/polygon.h"
#include "math/color.h"

struct coat {
	bool is_made; /* only when a mesh wears it, so that no other's texture is missed */
	int model_material;
	struct assimp_material paint;
};

static vec2s convert_uv(const struct assimp_material *paint, struct aiVector3D uv)
{
	const struct aiUVTransform *by = &paint->uv_transform;
	const vec2s scaled = {{uv.x * by->mScaling.x, uv.y * by->mScaling.y}};
	return glms_vec2_add(glms_vec2_rotate(scaled, by->mRotation),
	                     (vec2s){{by->mTranslation.x, by->mTranslation.y}});
}

/* They take the place of a plain colour. Beside a texture they are mostly a game's own data. */
static bool shows_colors(const struct aiMesh *mesh, const struct model_material *model_material)
{
	bool any_light = false;
	for (unsigned i = 0; mesh->mColors[0] && i < mesh->mNumVertices; i++)
		any_light |= mesh->mColors[0][i].r + mesh->mColors[0][i].g + mesh->mColors[0][i].b > 0;
	return any_light && !model_material->texture;
}

static void add_corners(struct primitive *primitive, const struct aiMesh *mesh,
                        const struct assimp_material *paint, bool colored)
{
	const struct aiVector3D *uvs = mesh->mTextureCoords[paint->uv_set] ?: mesh->mTextureCoords[0];

	array_reserve(&primitive->corners, (int)mesh->mNumVertices);
	for (unsigned i = 0; i < mesh->mNumVertices; i++) {
		struct import_vertex corner = {convert_vector(mesh->mVertices[i]), .color = paint->color};
		if (mesh->mNormals)
			corner.normal = glms_vec3_normalize(convert_vector(mesh->mNormals[i]));
		if (uvs)
			corner.uv = convert_uv(paint, uvs[i]);
		if (colored) {
			const struct aiColor4D own = mesh->mColors[0][i];
			corner.color = glms_vec4(
				color_to_linear(glms_vec3_clamp(VEC3(own.r, own.g, own.b), 0, 1)), paint->color.a);
		}
		array_append(&primitive->corners, corner);
	}
}

static enum primitive_mode mode_of(const struct aiFace *face)
{
	return CLAMP(face->mNumIndices, 1, 3) - 1;
}

/* A mesh with no faces at all is a cloud of points. */
static bool has_mode(const struct aiMesh *mesh, enum primitive_mode mode)
{
	for (unsigned i = 0; i < mesh->mNumFaces; i++)
		if (mode_of(&mesh->mFaces[i]) == mode)
			return true;
	return !mesh->mNumFaces && mode == PRIMITIVE_POINTS;
}

static bool add_face(struct primitive *primitive, const struct aiFace *face)
{
	for (unsigned i = 0; i < face->mNumIndices; i++) {
		if (face->mIndices[i] >= (unsigned)primitive->corners.count)
			return false;
		if (primitive->mode != PRIMITIVE_TRIANGLES)
			array_append(&primitive->indices, (int)face->mIndices[i]);
	}
	if (primitive->mode == PRIMITIVE_TRIANGLES) {
		g_autofree int *ring = g_memdup2(face->mIndices, face->mNumIndices * sizeof(*ring));
		polygon_add(primitive, ring, (int)face->mNumIndices);
	}
	return true;
}

static bool add_indices(struct primitive *primitive, const struct aiMesh *mesh)
{
	for (int i = 0; !mesh->mNumFaces && i < primitive->corners.count; i++)
		array_append(&primitive->indices, i);
	for (unsigned i = 0; i < mesh->mNumFaces; i++)
		if (mode_of(&mesh->mFaces[i]) == primitive->mode && !add_face(primitive, &mesh->mFaces[i]))
			return false;
	return true;
}

static void add_skin(const struct conversion *conversion, struct primitive *primitive,
                     const struct aiMesh *mesh)
{
	const mat4s mend = conversion->dialect->has_pivots && mesh->mNumBones
	                       ? pivots_mend_bind(conversion->nodes.items[primitive->joint].source)
	                       : (mat4s)GLMS_MAT4_IDENTITY_INIT;

	for (unsigned i = 0; i < mesh->mNumBones; i++) {
		const struct aiBone *bone = mesh->mBones[i];
		const int joint = convert_find_joint(conversion, bone->mName.data);
		if (joint == NO_JOINT || !bone->mWeights)
			continue;

		for (unsigned k = 0; k < bone->mNumWeights; k++)
			if (bone->mWeights[k].mVertexId < mesh->mNumVertices)
				corner_add_weight(&primitive->corners.items[bone->mWeights[k].mVertexId],
				                  primitive->skin.count, bone->mWeights[k].mWeight);
		array_append(
			&primitive->skin,
			(struct skin_joint){joint, glms_mat4_mul(convert_matrix(&bone->mOffsetMatrix), mend)});
	}
}

static vec3s *differences(const struct aiVector3D *from, const struct aiVector3D *to,
                          unsigned count)
{
	vec3s *steps = g_new(vec3s, count);
	for (unsigned i = 0; i < count; i++)
		steps[i] = glms_vec3_sub(convert_vector(to[i]), convert_vector(from[i]));
	return steps;
}

static void add_targets(struct primitive *primitive, const struct aiMesh *mesh, int first_weight)
{
	for (unsigned i = 0; i < mesh->mNumAnimMeshes; i++) {
		const struct aiAnimMesh *shape = mesh->mAnimMeshes[i];
		if (shape->mNumVertices != mesh->mNumVertices || !shape->mVertices)
			continue;

		struct target target = {first_weight + (int)i,
		                        differences(mesh->mVertices, shape->mVertices, mesh->mNumVertices)};
		if (primitive->has_normals && shape->mNormals)
			target.normals = differences(mesh->mNormals, shape->mNormals, mesh->mNumVertices);
		array_append(&primitive->targets, target);
	}
}

static bool has_normals(const struct aiMesh *mesh)
{
	for (unsigned i = 0; mesh->mNormals && i < mesh->mNumVertices; i++)
		if (glms_vec3_norm2(convert_vector(mesh->mNormals[i])) > 0)
			return true;
	return false;
}

static bool add_primitive(struct conversion *conversion, int joint, const struct aiMesh *mesh,
                          const struct coat *coat, enum primitive_mode mode)
{
	struct import_scene *imported = conversion->imported;
	struct primitive primitive = {mode, joint, coat->model_material, coat->paint.gloss,
	                              .has_normals =
	                                  !conversion->dialect->poor_normals && has_normals(mesh)};

	add_corners(&primitive, mesh, &coat->paint,
	            shows_colors(mesh, &imported->model->materials.items[coat->model_material]));
	add_skin(conversion, &primitive, mesh);
	add_targets(&primitive, mesh, conversion->nodes.items[joint].first_weight);

	const bool sound = add_indices(&primitive, mesh);
	if (mode == PRIMITIVE_TRIANGLES && !primitive.has_normals && !primitive.targets.count)
		normals_work_out(&primitive);
	array_append(&imported->primitives, primitive);
	return sound;
}

static bool add_mesh(struct conversion *conversion, int joint, const struct aiMesh *mesh,
                     struct coat *coats)
{
	const struct aiScene *scene = conversion->scene;
	if (!mesh->mVertices || mesh->mMaterialIndex >= scene->mNumMaterials)
		return !mesh->mNumFaces;

	struct coat *coat = &coats[mesh->mMaterialIndex];
	if (!coat->is_made) {
		coat->is_made = true;
		coat->model_material = conversion->imported->model->materials.count;
		coat->paint = convert_material(conversion, scene->mMaterials[mesh->mMaterialIndex]);
	}
	for (enum primitive_mode mode = PRIMITIVE_POINTS; mode <= PRIMITIVE_TRIANGLES; mode++)
		if (has_mode(mesh, mode) && !add_primitive(conversion, joint, mesh, coat, mode))
			return false;
	return true;
}

bool convert_meshes(struct conversion *conversion, struct error *error)
{
	const struct aiScene *scene = conversion->scene;
	g_autofree struct coat *coats = g_new0(struct coat, scene->mNumMaterials);

	for (int joint = 0; joint < conversion->nodes.count; joint++) {
		const struct aiNode *node = conversion->nodes.items[joint].source;
		for (unsigned i = 0; i < node->mNumMeshes; i++)
			if (!add_mesh(conversion, joint, scene->mMeshes[node->mMeshes[i]], coats))
				return fail(error, ERROR_BAD_FILE, "a face has a vertex that the file lacks");
	}
	return true;
}
