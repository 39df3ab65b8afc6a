/* Reads COLLADA, DXF, FBX, OBJ and STL files through assimp. Each reader prepares its file for
 * assimp, and finds the units and the up axis. */
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <string.h>

#include "base/file.h"
#include "importer/assimp/conversion.h"

/* It matches the start of each version of Blender whose materials are physically based. */
#define SINCE_2_8 "(2\\.[89]|[3-9]\\.)"

enum { STL_HEADER = 80, STL_FACETS = STL_HEADER + 4, STL_FACET = 50 };

static int count_nodes(const struct aiNode *node)
{
	int count = !is_pivot(node);
	for (unsigned i = 0; i < node->mNumChildren; i++)
		count += count_nodes(node->mChildren[i]);
	return count;
}

static bool convert_scene(struct conversion *conversion, struct error *error)
{
	const struct aiScene *scene = conversion->scene;

	/* A static drawing may have more nodes than the joint limit, and needs none, so flatten it. */
	if (scene->mRootNode && !scene->mNumAnimations &&
	    count_nodes(scene->mRootNode) > LIMIT_JOINTS) {
		if (!conversion->dialect->keeps_root)
			aiIdentityMatrix4(&scene->mRootNode->mTransformation);
		scene = conversion->scene = aiApplyPostProcessing(scene, aiProcess_PreTransformVertices);
	}
	if (!scene || !scene->mRootNode || (!scene->mNumMeshes && !scene->mRootNode->mNumChildren))
		return fail(error, ERROR_BAD_FILE, "it holds no shapes that can be read as %s",
		            conversion->dialect->name);

	convert_nodes(conversion);
	convert_clips(conversion);
	return convert_meshes(conversion, error);
}

static double metadata_number(const struct aiScene *scene, const char *key, double otherwise)
{
	const struct aiMetadata *metadata = scene->mMetaData;

	for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++) {
		const struct aiMetadataEntry *entry = &metadata->mValues[i];
		if (strcmp(metadata->mKeys[i].data, key) != 0)
			continue;
		if (entry->mType == AI_INT32)
			return *(const int32_t *)entry->mData;
		if (entry->mType == AI_FLOAT)
			return *(const float *)entry->mData;
	}
	return otherwise;
}

/* assimp reports units and axes only for FBX. */
static void read_units_and_axes(const struct aiScene *scene, struct model *model)
{
	const double centimetres = metadata_number(scene, "UnitScaleFactor", 0);
	const double up = metadata_number(scene, "UpAxis", 0) * metadata_number(scene, "UpAxisSign", 1);

	if (centimetres > 0) {
		model->has_units = true;
		model->metres_per_unit = (float)(centimetres / 100);
	}
	if (up > 0)
		model->up = up == 2 ? UP_Z : UP_Y;
}

static bool read_as(const struct dialect *dialect, GBytes *bytes, struct input *input,
                    struct import_scene *imported, struct error *error)
{
	g_autoptr(GHashTable) joints = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) transforms =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	struct conversion conversion = {input, dialect, .imported = imported,
	                                .mtl_transforms = transforms, .joints = joints};

	conversion.scene = convert_load(&conversion, bytes, error);
	const bool read = conversion.scene && convert_scene(&conversion, error);
	if (read)
		read_units_and_axes(conversion.scene, imported->model);

	aiReleaseImport(conversion.scene);
	g_free(conversion.nodes.items);
	g_free(conversion.materials_folder);
	return read;
}

/* Returns the text that the pattern's first group matches, or NULL. The caller frees it. */
static char *first_match(GBytes *text, const char *pattern)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	return g_regex_match_full(regex, g_bytes_get_data(text, NULL) ?: "",
	                          (gssize)g_bytes_get_size(text), 0, 0, &match, NULL)
	           ? g_match_info_fetch(match, 1)
	           : NULL;
}

bool fbx_read(struct input *input, struct import_scene *imported, struct error *error)
{
	g_autoptr(GBytes) bytes = input_plain_text(input->bytes);
	g_autofree char *blender = first_match(bytes, "Blender \\(stable FBX IO\\) - " SINCE_2_8);
	const struct dialect fbx = {"FBX", "fbx", .has_pivots = true, .inverts_uv_scale = blender,
	                            .blender_shininess = blender ? 100 : 0};

	return read_as(&fbx, bytes, input, imported, error);
}

/* assimp cannot parse a number that follows white space at the start of an element. */
static GBytes *without_leading_blanks(GBytes *xml)
{
	size_t size = 0;
	const char *data = g_bytes_get_data(xml, &size);
	GString *tight = g_string_sized_new(size);

	for (size_t i = 0; i < size; i++)
		if (!g_ascii_isspace(data[i]) || !tight->len || tight->str[tight->len - 1] != '>')
			g_string_append_c(tight, data[i]);
	return g_string_free_to_bytes(tight);
}

/* assimp scales the root to metres. */
bool collada_read(struct input *input, struct import_scene *imported, struct error *error)
{
	g_autoptr(GBytes) plain = input_plain_text(input->bytes);
	g_autoptr(GBytes) baked = samplers_bake_steps(input, plain);
	g_autoptr(GBytes) text = without_leading_blanks(baked);
	g_autofree char *up = first_match(text, "<up_axis>\\s*(\\w)");
	g_autofree char *clip = first_match(text, "(<animation_clip)\\s");

	imported->model->has_units = true;
	imported->model->up = g_strcmp0(up, "Z") ? UP_Y : UP_Z;
	return read_as(&(struct dialect){"COLLADA", "dae", .keeps_root = true, .one_clip = !clip,
	                                 .names_shading = true},
	               text, input, imported, error);
}

bool obj_read(struct input *input, struct import_scene *imported, struct error *error)
{
	g_autoptr(GBytes) text = input_plain_text(input->bytes);
	g_autofree char *blender = first_match(text, "\\A# Blender v?" SINCE_2_8);
	struct dialect obj = {"OBJ", "obj", .two_sided = true, .tints = true, .has_pbr_keys = true};

	if (blender)
		obj.blender_shininess = *blender == '2' ? 900 : 1000;
	return read_as(&obj, text, input, imported, error);
}

static float dxf_metres_per_unit(GBytes *text)
{
	static const float units[] = {[1] = 0.0254f, [2] = 0.3048f, [4] = 0.001f, [5] = 0.01f, [6] = 1};
	g_autofree char *code = first_match(text, "^\\$INSUNITS\\s+70\\s+([0-6])\\s");
	return code ? units[*code - '0'] : 0;
}

bool dxf_read(struct input *input, struct import_scene *imported, struct error *error)
{
	g_autoptr(GBytes) text = input_plain_text(input->bytes);
	const float unit = dxf_metres_per_unit(text);

	imported->model->up = UP_Z;
	imported->model->has_units = unit > 0;
	imported->model->metres_per_unit = unit > 0 ? unit : 1;
	return read_as(&(struct dialect){"DXF", "dxf", .two_sided = true}, text, input, imported,
	               error);
}

static uint32_t stl_claimed_facets(GBytes *bytes)
{
	uint32_t count = 0;
	if (g_bytes_get_size(bytes) >= STL_FACETS)
		memcpy(&count, (const char *)g_bytes_get_data(bytes, NULL) + STL_HEADER, sizeof(count));
	return GUINT32_FROM_LE(count);
}

bool stl_is_whole_binary(GBytes *bytes)
{
	return g_bytes_get_size(bytes) == STL_FACETS + (uint64_t)STL_FACET * stl_claimed_facets(bytes);
}

/* assimp accepts binary STL only if its triangle count agrees exactly with its size. */
static GBytes *stl_recounted(struct input *input)
{
	const uint32_t claimed = stl_claimed_facets(input->bytes);
	const uint32_t held = (g_bytes_get_size(input->bytes) - STL_FACETS) / STL_FACET;
	const uint32_t count = claimed ? MIN(claimed, held) : held;
	const size_t size = STL_FACETS + (size_t)STL_FACET * count;
	char *copy = g_memdup2(g_bytes_get_data(input->bytes, NULL), size);

	if (held < claimed)
		input_warn(input, "it is cut short, after %u of %u triangles", held, claimed);
	memcpy(copy + STL_HEADER, &(uint32_t){GUINT32_TO_LE(count)}, sizeof(count));
	return g_bytes_new_take(copy, size);
}

/* assimp reads past the end of a facet that is cut off. */
static GBytes *stl_whole_facets(struct input *input, GBytes *text)
{
	static const char facet_end[] = "endfacet";
	const char *data = g_bytes_get_data(text, NULL) ?: "";
	const char *last = g_strrstr_len(data, (gssize)g_bytes_get_size(text), facet_end);
	const size_t size = last ? (size_t)(last - data) + strlen(facet_end) : 0;

	if (last && !g_strstr_len(last, (gssize)g_bytes_get_size(text) - (last - data), "endsolid"))
		input_warn(input, "it is cut short");
	return g_string_free_to_bytes(
		g_string_append(g_string_new_len(data, (gssize)size), "\nendsolid\n"));
}

/* assimp recognizes STL's keywords only in lower case. */
static GBytes *stl_text(struct input *input, GBytes *text)
{
	char *lower =
		g_ascii_strdown(g_bytes_get_data(text, NULL) ?: "", (gssize)g_bytes_get_size(text));
	g_autoptr(GBytes) lowered = g_bytes_new_take(lower, strlen(lower));
	return stl_whole_facets(input, file_begins_with(text, "solid") ? text : lowered);
}

bool stl_read(struct input *input, struct import_scene *imported, struct error *error)
{
	g_autoptr(GBytes) text = input_plain_text(input->bytes);
	const bool binary = text == input->bytes && g_bytes_get_size(text) >= STL_FACETS;
	g_autoptr(GBytes) bytes = binary ? stl_recounted(input) : stl_text(input, text);

	if (g_bytes_get_size(bytes) <= STL_FACETS)
		return fail(error, ERROR_BAD_FILE, "cannot be read as STL: it has no whole triangle");
	imported->model->up = UP_Z;
	return read_as(&(struct dialect){"STL", "stl", .two_sided = true, .poor_normals = true}, bytes,
	               input, imported, error);
}
