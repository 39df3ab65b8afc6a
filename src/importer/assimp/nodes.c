/* Converts assimp's node tree into joints, and adds their morphs. */
#include <string.h>

#include "base/file.h"
#include "importer/assimp/conversion.h"

int convert_find_joint(const struct conversion *conversion, const char *name)
{
	return GPOINTER_TO_INT(g_hash_table_lookup(conversion->joints, name)) - 1;
}

/* assimp makes up names such as "<STL_BINARY>", "$ColladaAutoName$_1" and the file's own. */
static char *name_node(const struct conversion *conversion, const struct aiNode *node, int joint)
{
	const char *name = node->mName.data;
	const bool invented = !*name || strchr("<$", *name) ||
	                      (!joint && file_has_ending(name, conversion->dialect->ending));

	if (!invented)
		return g_strdup(name);
	return joint ? g_strdup_printf("node_%d", joint) : NULL;
}

static int add_joint(struct conversion *conversion, const struct aiNode *node, int parent)
{
	struct model *model = conversion->imported->model;
	g_autofree char *name = name_node(conversion, node, model->joints.count);
	const int joint = model_add_joint(model, name, parent, GLMS_VEC3_ZERO);

	if (joint || conversion->dialect->keeps_root)
		model->rest.items[joint] = pivots_fold(node, NULL, 0, 0);
	array_append(&conversion->nodes, (struct source_node){node});
	if (convert_find_joint(conversion, node->mName.data) == NO_JOINT)
		g_hash_table_insert(conversion->joints, (char *)node->mName.data,
		                    GINT_TO_POINTER(joint + 1));
	return joint;
}

static void add_node(struct conversion *conversion, const struct aiNode *node, int parent)
{
	const int joint = is_pivot(node) ? parent : add_joint(conversion, node, parent);
	for (unsigned i = 0; i < node->mNumChildren; i++)
		add_node(conversion, node->mChildren[i], joint);
}

static bool has_fbx_geometry(GBytes *file, const char *name)
{
	size_t size = 0;
	const char *data = g_bytes_get_data(file, &size);
	g_autofree char *text = g_strdup_printf("\"Geometry::%s\"", name);
	g_autoptr(GString) binary = g_string_new("");

	g_string_append_len(binary, (char *)&(uint32_t){GUINT32_TO_LE(strlen(name) + 10)}, 4);
	g_string_append_len(g_string_append(binary, name), "\0\1Geometry", 10);
	return memmem(data, size, binary->str, binary->len) || memmem(data, size, text, strlen(text));
}

/* assimp calls an FBX blend shape "OWNER.SHAPE", but "smile.L" may be a whole name. Only the file's
 * own bytes can tell the two apart. */
static const char *name_morph(const struct conversion *conversion, const char *name)
{
	for (const char *dot = name; (dot = strchr(dot, '.')); dot++)
		if (has_fbx_geometry(conversion->input->bytes, dot + 1))
			return dot + 1;
	return name;
}

/* A node's meshes come from one mesh that assimp split by material, so they share their morphs. */
static void add_morphs(struct conversion *conversion, int joint)
{
	struct source_node *node = &conversion->nodes.items[joint];

	node->first_morph = conversion->imported->model->morphs.count;
	for (unsigned i = 0; i < node->source->mNumMeshes; i++) {
		const struct aiMesh *mesh = conversion->scene->mMeshes[node->source->mMeshes[i]];

		for (; node->morph_count < (int)mesh->mNumAnimMeshes; node->morph_count++) {
			const char *given =
				name_morph(conversion, mesh->mAnimMeshes[node->morph_count]->mName.data);
			g_autofree char *name =
				*given ? g_strdup(given) : g_strdup_printf("morph_%d", node->morph_count);
			import_scene_add_morph(conversion->imported, joint, name, 0);
		}
	}
}

void convert_nodes(struct conversion *conversion)
{
	add_node(conversion, conversion->scene->mRootNode, NO_PARENT);
	for (int joint = 0; joint < conversion->nodes.count; joint++)
		add_morphs(conversion, joint);
}
