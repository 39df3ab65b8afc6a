#include "asset/import.h"

#include "asset/bvh.h"
#include "asset/mannequin.h"
#include "asset/survey.h"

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
