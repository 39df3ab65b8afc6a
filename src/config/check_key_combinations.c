/* Validates the keys of a section that depend on one another. */
#include "config/section.h"

#include <string.h>

/* Checks that low < high. The error blames whichever of the two keys was set later. */
static bool check_order(const struct section *section, const char *low_key, float low,
                        const char *high_key, float high, struct error *error)
{
	const struct assignment *first = section_assignment(section, low_key),
							*second = section_assignment(section, high_key);

	return low < high ||
	       section_fail(section, first && (!second || first > second) ? low_key : high_key, error,
	                    ERROR_BAD_VALUE, "%s (%g) must be less than %s (%g)", low_key, low,
	                    high_key, high);
}

static bool require(bool holds, const struct section *section, const char *key,
                    const char *complaint, struct error *error)
{
	return holds || section_fail(section, key, error, ERROR_BAD_VALUE, "%s", complaint);
}

static bool check_points(const struct section *section, struct error *error)
{
	static const struct {
		int least, step;
		const char *complaint;
	} needs[SHAPE_COUNT] = {
		[SHAPE_LINES] = {2, 2, "needs points, two for each line"},
		[SHAPE_CURVE] = {4, 3, "needs four points, and three more for each further span"},
		[SHAPE_PATCH] = {16, 16, "needs points, sixteen for each patch"},
		[SHAPE_TRIANGLES] = {3, 3, "needs points, three for each triangle"},
	};
	const enum shape shape = section->values.geometry.shape;
	int count = 0;

	geometry_points(&section->values.geometry, &count);
	return needs[shape].step == 0 || count == 0 ||
	       require(count >= needs[shape].least &&
	                   (count - needs[shape].least) % needs[shape].step == 0,
	               section, "points", needs[shape].complaint, error);
}

/* A size of 0 is read as the least positive one, and would make the model vanish. */
static bool check_fit(const struct section *section, struct error *error)
{
	const struct values *values = &section->values;

	return glms_vec3_eq(values->fit, 0) ||
	       (require(values->geometry.shape == SHAPE_NONE, section, "fit",
	                "only a model is fitted; a shape has a size", error) &&
	        require(glms_vec3_min(values->fit) >= 1e-6f, section, "fit",
	                "each side must be at least 0.000001", error));
}

static bool check_lettering(const struct section *section, struct error *error)
{
	const struct geometry *geometry = &section->values.geometry;

	if (!geometry->text)
		return true;
	if (g_utf8_strlen(geometry->text, -1) > LIMIT_LETTERING_CHARACTERS)
		return section_fail(section, "text", error, ERROR_LIMIT, "past the limit of %d characters",
		                    LIMIT_LETTERING_CHARACTERS);
	return require(geometry->shape == SHAPE_BOXING_RING || geometry->shape == SHAPE_STANDS, section,
	               "text", "only boxing_ring and stands have text; an [overlay] can label any node",
	               error);
}

static bool is_identifier(const char *word)
{
	return !g_ascii_isdigit(*word) &&
	       !word[strspn(word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")];
}

static bool check_material(const struct section *section, struct error *error)
{
	const struct material *material = &section->values.material;
	const struct stencil *stencil = &material->stencil;

	for (char **keyword = material->keywords; keyword && *keyword; keyword++)
		if (!require(is_identifier(*keyword), section, "keywords",
		             "each has only letters, digits and _", error))
			return false;
	return require(
		stencil->write == 0 || stencil->test == DEPTH_AUTO || stencil->write == stencil->reference,
		section, "stencil_write",
		"with a stencil_test, it must equal stencil_ref: the GPU has one value for both", error);
}

static bool check_rectangle(const struct section *section, const char *key, struct rectangle area,
                            struct error *error)
{
	const bool whole = area.x == 0 && area.y == 0 && area.width == 0 && area.height == 0;
	return require(whole || (area.width >= 1 && area.height >= 1), section, key,
	               "needs x, y, and a width and a height of a pixel or more", error);
}

static bool check_camera(const struct section *section, struct error *error)
{
	const struct projection *projection = &section->values.projection;
	const vec4s sides = projection->frustum;

	return check_order(section, "near", projection->near, "far", projection->far, error) &&
	       require(glms_vec4_eq(sides, 0) || (sides.x < sides.y && sides.z < sides.w), section,
	               "frustum", "needs left less than right, then bottom less than top", error);
}

static bool check_contact(const struct section *section, const char *key, char **names,
                          struct error *error)
{
	return require(names && *names && g_strv_length(names) <= LIMIT_CONTACT_NODES, section, key,
	               "needs the names of 1 to 32 nodes", error);
}

bool section_check(const struct section *section, struct error *error)
{
	const struct values *values = &section->values;

	switch (section->kind) {
	case SECTION_RENDER:
		return check_rectangle(section, "viewport", values->render.viewport, error) &&
		       check_rectangle(section, "scissor", values->render.scissor, error);
	case SECTION_FOG:
		return values->fog.mode != FOG_LINEAR ||
		       check_order(section, "start", values->fog.start, "end", values->fog.end, error);
	case SECTION_CAMERA:
		return check_camera(section, error);
	case SECTION_LIGHT:
		return require(isnormal(glms_vec3_norm2(values->light.direction)), section, "direction",
		               "must not be zero", error);
	case SECTION_NODE:
	case SECTION_FIGURE:
		return require(!values->files[ROLE_MODEL].path || values->geometry.shape == SHAPE_NONE,
		               section, "model", "a node has a shape or a model, not both", error) &&
		       require(!values->variant || values->geometry.shape == SHAPE_NONE, section, "variant",
		               "only a model has material variants", error) &&
		       check_fit(section, error) && check_points(section, error) &&
		       check_lettering(section, error) && check_material(section, error);
	case SECTION_PART:
		return check_material(section, error);
	case SECTION_CLIP:
		return require(values->files[ROLE_MODEL].path, section, NULL, "needs a file", error);
	case SECTION_CONTACT:
		return check_contact(section, "nodes", values->contact.nodes, error) &&
		       check_contact(section, "against", values->contact.against, error);
	default:
		return true;
	}
}

bool section_check_files(const struct section *section, struct error *error)
{
	if (section->kind == SECTION_CLIP)
		return require(section_model(section)->clips.count > 0, section, "file", "it has no frames",
		               error);

	const struct shader *shader = (const struct shader *)section->files[ROLE_SHADER];

	/* A part's uniforms may be for its figure's shader. */
	if (section->kind == SECTION_PART && !section_gives(section, "shader"))
		return true;
	array_for_each(assignment, &section->assignments) {
		/* A uniform that a client set before it changed the shader may stay unused. */
		const bool outlived = section_outlives(section, assignment->key, "shader");
		if (assignment->option->type == OPTION_UNIFORM && assignment->text && !outlived &&
		    !require(shader && strstr(shader->text, assignment->key), section, assignment->key,
		             shader ? "the shader has no such uniform" : "a uniform needs a shader", error))
			return false;
	}
	return true;
}
