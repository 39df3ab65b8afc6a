#include "asset/import.h"

#include "asset/bvh.h"
#include "asset/font.h"
#include "asset/mannequin.h"
#include "asset/shader.h"
#include "asset/survey.h"
#include "asset/texture.h"

struct model *import_model(GBytes *bytes, const char *path, struct error *error)
{
	struct model *model = bvh_parse(bytes, path, error);
	if (!model)
		return NULL;

	survey_skeleton(model, MANNEQUIN_SOLE);
	array_for_each(clip, &model->clips)
		survey_clip(model, clip);
	mannequin_dress(model);
	return model;
}

struct resource *import_file(enum file_kind kind, GBytes *bytes, const char *path,
                             struct error *error)
{
	switch (kind) {
	case FILE_MODEL:
		return (struct resource *)import_model(bytes, path, error);
	case FILE_IMAGE:
		return (struct resource *)texture_import(bytes, path, error);
	case FILE_FONT:
		return (struct resource *)font_import(bytes, path, error);
	case FILE_SHADER:
		return (struct resource *)shader_import(bytes, path, error);
	case FILE_KIND_COUNT:
		break;
	}
	g_assert_not_reached();
}
