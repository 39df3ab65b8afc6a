#include "importer/formats.h"

#include "base/file.h"
#include "base/text.h"
#include "importer/assimp/readers.h"
#include "importer/gltf/gltf.h"
#include "importer/ply/ply.h"
#include "importer/urdf/urdf.h"

/* The patterns are matched against text_opening(). */
static const struct format {
	reader *read;
	const char *endings[5];
	const char *signature, *loose_pattern;
} formats[] = {
	{gltf_read, {"glb", "gltf", "vrm", "vrma"}, "^glTF", "^\\{"},
	{fbx_read, {"fbx"}, "^(Kaydara FBX Binary|; FBX )", "FBXHeaderExtension"},
	{collada_read, {"dae"}, "(?s)^<.*<COLLADA\\s", "<COLLADA"},
	{urdf_read, {"urdf", "xacro"}, "(?s)^(?=<).*<robot[\\s>]"},
	{ply_read, {"ply"}, "^(?i)ply\\s+(format|comment)"},
	{stl_read, {"stl"}, "^(?i)solid.*\\s+facet\\s+normal"},
	{dxf_read, {"dxf"}, "^(AutoCAD Binary DXF|0\\s+SECTION\\s)", "(?m)^\\s*0\\s+SECTION\\s"},
	{obj_read, {"obj"}, NULL, "(?m)^\\s*(v\\s+[-+.0-9]|mtllib\\s)"},
};

static bool matches(const char *pattern, const char *opening)
{
	return pattern && g_regex_match_simple(pattern, opening, 0, 0);
}

reader *format_reader(const struct input *input, struct error *error)
{
	const struct format *const end = formats + COUNT_OF(formats);
	g_autofree char *opening = text_opening(input->bytes);

	if (!g_bytes_get_size(input->bytes)) {
		error_set(error, ERROR_BAD_FILE, "the file is empty");
		return NULL;
	}
	if (stl_is_whole_binary(input->bytes))
		return stl_read;
	for (const struct format *format = formats; format < end; format++)
		if (matches(format->signature, opening))
			return format->read;
	for (const struct format *format = formats; format < end; format++)
		for (const char *const *ending = format->endings; *ending; ending++)
			if (file_has_ending(input->path, *ending))
				return format->read;
	for (const struct format *format = formats; format < end; format++)
		if (matches(format->loose_pattern, opening))
			return format->read;

	error_set(error, ERROR_BAD_FILE,
	          "not a BVH, glTF, VRM, URDF, FBX, COLLADA, OBJ, STL, PLY or DXF file");
	return NULL;
}
