/* Converts assimp's meshes, skins and morph targets into primitives. assimp's own validation is not
 * used, because it refuses many usable files. */
#include "importer/assimp/conversion.h"
#include "math/color.h"

/* COLLADA's numbers for UV sets are often not assimp's, so a missing set means the first. */
static vec2s convert_uv(const struct aiMesh *mesh, unsigned vertex,
                        const struct texture_mapping *source)
{
	const unsigned set = source->uv_set < AI_MAX_NUMBER_OF_TEXTURECOORDS ? source->uv_set : 0;
	const struct aiVector3D *uvs = mesh->mTextureCoords[set] ?: mesh->mTextureCoords[0];

	return uvs ? mapping_transform(source, (vec2s){{uvs[vertex].x, uvs[vertex].y}})
	           : GLMS_VEC2_ZERO;
}

/* Vertex colours replace a plain colour. On a textured mesh they are usually a game's own data. */
static bool uses_vertex_colors(const struct aiMesh *mesh, const struct material *material)
{
	bool any_not_black = false;
	for (unsigned i = 0; mesh->mColors[0] && i < mesh->mNumVertices; i++)
		any_not_black |= mesh->mColors[0][i].r + mesh->mColors[0][i].g + mesh->mColors[0][i].b > 0;
	return any_not_black && !material->textures[SLOT_COLOR];
}

static void add_vertices(struct primitive *primitive, const struct aiMesh *mesh,
                         const struct assimp_material *converted, bool colored)
{
	array_reserve(&primitive->vertices, (int)mesh->mNumVertices);
	for (unsigned i = 0; i < mesh->mNumVertices; i++) {
		struct import_vertex vertex = {convert_vector(mesh->mVertices[i]),
		                               .color = GLMS_VEC4_ONE_INIT};
		if (mesh->mNormals)
			vertex.normal = glms_vec3_normalize(convert_vector(mesh->mNormals[i]));
		for (int set = 0; set < converted->uvs.count; set++)
			*import_vertex_uv(&vertex, set) = convert_uv(mesh, i, &converted->uvs.sets[set]);
		if (colored) {
			const struct aiColor4D own = mesh->mColors[0][i];
			vertex.color =
				glms_vec4(color_to_linear(glms_vec3_clamp(VEC3(own.r, own.g, own.b), 0, 1)), 1);
		}
		array_append(&primitive->vertices, vertex);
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

static bool add_indices(struct primitive *primitive, const struct aiMesh *mesh)
{
	for (int i = 0; !mesh->mNumFaces && i < primitive->vertices.count; i++)
		array_append(&primitive->indices, i);
	for (unsigned i = 0; i < mesh->mNumFaces; i++) {
		const struct aiFace *face = &mesh->mFaces[i];
		if (mode_of(face) != primitive->mode)
			continue;

		g_autofree int *ring = g_memdup2(face->mIndices, face->mNumIndices * sizeof(*ring));
		for (unsigned k = 0; k < face->mNumIndices; k++)
			if (face->mIndices[k] >= mesh->mNumVertices)
				return false;
		primitive_add_face(primitive, ring, (int)face->mNumIndices);
	}
	return true;
}

static void add_skin(const struct conversion *conversion, struct primitive *primitive,
                     const struct aiMesh *mesh)
{
	const mat4s correction =
		conversion->dialect->has_pivots && mesh->mNumBones
			? pivots_bind_correction(conversion->nodes.items[primitive->joint].source)
			: (mat4s)GLMS_MAT4_IDENTITY_INIT;

	for (unsigned i = 0; i < mesh->mNumBones; i++) {
		const struct aiBone *bone = mesh->mBones[i];
		const int joint = convert_find_joint(conversion, bone->mName.data);
		if (joint == NO_JOINT || !bone->mWeights)
			continue;

		for (unsigned k = 0; k < bone->mNumWeights; k++)
			if (bone->mWeights[k].mVertexId < mesh->mNumVertices)
				import_vertex_add_weight(&primitive->vertices.items[bone->mWeights[k].mVertexId],
				                         primitive->skin.count, bone->mWeights[k].mWeight);
		array_append(&primitive->skin,
		             (struct skin_joint){
						 joint, glms_mat4_mul(convert_matrix(&bone->mOffsetMatrix), correction)});
	}
	import_scene_add_bind_pose(conversion->imported, primitive->skin.items, primitive->skin.count);
}

static vec3s *differences(const struct aiVector3D *from, const struct aiVector3D *to,
                          unsigned count)
{
	vec3s *deltas = g_new(vec3s, count);
	for (unsigned i = 0; i < count; i++)
		deltas[i] = glms_vec3_sub(convert_vector(to[i]), convert_vector(from[i]));
	return deltas;
}

static void add_targets(struct primitive *primitive, const struct aiMesh *mesh, int first_morph)
{
	for (unsigned i = 0; i < mesh->mNumAnimMeshes; i++) {
		const struct aiAnimMesh *shape = mesh->mAnimMeshes[i];
		if (shape->mNumVertices != mesh->mNumVertices || !shape->mVertices)
			continue;

		struct morph_target target = {
			first_morph + (int)i,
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
                          const struct assimp_material *converted, enum primitive_mode mode)
{
	struct import_scene *imported = conversion->imported;
	struct material material = imported->model->materials.items[converted->index];
	const bool colored = uses_vertex_colors(mesh, &material);
	struct primitive primitive = {mode, joint, converted->index,
	                              !conversion->dialect->poor_normals && has_normals(mesh)};

	if (colored) {
		material.color = GLMS_VEC3_ONE;
		primitive.material = import_scene_copy_material(imported, material);
	}
	add_vertices(&primitive, mesh, converted, colored);
	add_skin(conversion, &primitive, mesh);
	add_targets(&primitive, mesh, conversion->nodes.items[joint].first_morph);

	const bool valid = add_indices(&primitive, mesh);
	normals_generate(&primitive);
	array_append(&imported->primitives, primitive);
	return valid;
}

static bool add_mesh(struct conversion *conversion, int joint, const struct aiMesh *mesh,
                     struct assimp_material *cache)
{
	const struct aiScene *scene = conversion->scene;
	if (!mesh->mVertices || mesh->mMaterialIndex >= scene->mNumMaterials)
		return !mesh->mNumFaces;

	struct assimp_material *material = &cache[mesh->mMaterialIndex];
	if (!material->is_converted)
		*material = convert_material(conversion, scene->mMaterials[mesh->mMaterialIndex]);
	for (enum primitive_mode mode = PRIMITIVE_POINTS; mode <= PRIMITIVE_TRIANGLES; mode++)
		if (has_mode(mesh, mode) && !add_primitive(conversion, joint, mesh, material, mode))
			return false;
	return true;
}

bool convert_meshes(struct conversion *conversion, struct error *error)
{
	const struct aiScene *scene = conversion->scene;
	g_autofree struct assimp_material *cache = g_new0(struct assimp_material, scene->mNumMaterials);

	for (int joint = 0; joint < conversion->nodes.count; joint++) {
		const struct aiNode *node = conversion->nodes.items[joint].source;
		for (unsigned i = 0; i < node->mNumMeshes; i++)
			if (!add_mesh(conversion, joint, scene->mMeshes[node->mMeshes[i]], cache))
				return fail(error, ERROR_BAD_FILE, "a face has a vertex that the file lacks");
	}
	return true;
}
