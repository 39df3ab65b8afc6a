#include "load/bvh.h"

#include <string.h>

#include "base/file.h"
#include "base/limit.h"
#include "base/log.h"
#include "base/text.h"
#include "load/unique_names.h"

#define BLANKS " \t\v\f"

struct bvh_channel {
	int joint, axis;
	bool is_rotation;
};

struct bvh_parser {
	const char *path;
	char *unread;   /* The lines after the current one. */
	const char *at; /* The position in the current line. */
	int line;
	const struct memory_limits *limits;
	struct error *error;

	struct model *model;
	GHashTable *names;
	ARRAY(struct bvh_channel) channels;
};

/* Moves to the next word, across lines if need be. Returns false at the end of the file. */
static bool find_word(struct bvh_parser *parser)
{
	for (;;) {
		parser->at += strspn(parser->at, BLANKS);
		if (*parser->at)
			return true;
		const char *line = text_next_line(&parser->unread);
		if (!line)
			return false;
		parser->at = line;
		parser->line++;
	}
}

static bool accept(struct bvh_parser *parser, const char *keyword)
{
	const size_t length = strlen(keyword);
	if (!find_word(parser) || g_ascii_strncasecmp(parser->at, keyword, length) != 0 ||
	    (g_ascii_isalpha(*keyword) && g_ascii_isalpha(parser->at[length])))
		return false;
	parser->at += length;
	return true;
}

static bool unexpected(struct bvh_parser *parser, const char *wanted)
{
	if (!find_word(parser))
		return fail(parser->error, ERROR_BAD_FILE, "the file ends where %s should be", wanted);
	return fail(parser->error, ERROR_BAD_FILE, "expected %s, not '%.*s'", wanted,
	            (int)MIN(strcspn(parser->at, BLANKS), 40), parser->at);
}

static bool expect(struct bvh_parser *parser, const char *keyword)
{
	return accept(parser, keyword) || unexpected(parser, keyword);
}

static bool read_number(struct bvh_parser *parser, double *number)
{
	const char *end = find_word(parser) ? text_scan_number(parser->at, number) : NULL;
	if (end && *end == ',')
		return unexpected(parser, "a number with a decimal point and no comma");
	if (!end || (*end > ' ' && *end != '}') || fabs(*number) > LIMIT_MAGNITUDE)
		return unexpected(parser, "a number");
	parser->at = end;
	return true;
}

static bool read_offset(struct bvh_parser *parser, vec3s *offset)
{
	if (!expect(parser, "OFFSET"))
		return false;
	for (int axis = 0; axis < 3; axis++) {
		double number = 0;
		if (!read_number(parser, &number))
			return false;
		offset->raw[axis] = (float)number;
	}
	return true;
}

/* Reads the rest of the line up to any brace, because names may contain spaces. */
static char *read_name(struct bvh_parser *parser)
{
	const size_t length = strcspn(parser->at, "{");
	char *name = g_strstrip(g_strndup(parser->at, MIN(length, LIMIT_NAME_BYTES)));
	parser->at += length;
	text_make_printable(name);
	return name;
}

static bool read_channels(struct bvh_parser *parser, int joint)
{
	static const char *const names[] = {"Xposition", "Yposition", "Zposition",
	                                    "Xrotation", "Yrotation", "Zrotation"};
	double count = 0;
	if (accept(parser, "CHANNELS") && !read_number(parser, &count))
		return false;
	if (count < 0 || count > 6 || count != floor(count))
		return fail(parser->error, ERROR_BAD_FILE, "a joint has 0 to 6 channels, not %g", count);

	for (int i = 0; i < count; i++) {
		int kind = 0;
		while (kind < COUNT_OF(names) && !accept(parser, names[kind]))
			kind++;
		if (kind == COUNT_OF(names))
			return unexpected(parser, "a channel such as Xposition or Zrotation");
		array_append(&parser->channels, (struct bvh_channel){joint, kind % 3, kind >= 3});
	}
	return true;
}

static bool read_end_site(struct bvh_parser *parser, int joint)
{
	g_free(read_name(parser));
	return expect(parser, "{") && read_offset(parser, &parser->model->joints.items[joint].tip) &&
	       expect(parser, "}");
}

static bool read_joint(struct bvh_parser *parser, int parent, int depth)
{
	if (parser->model->joints.count == LIMIT_JOINTS || depth == LIMIT_TREE_DEPTH)
		return fail(parser->error, ERROR_LIMIT, "past the limit of %d joints, %d deep",
		            LIMIT_JOINTS, LIMIT_TREE_DEPTH);

	g_autofree char *name = read_name(parser);
	vec3s offset;
	if (!expect(parser, "{") || !read_offset(parser, &offset))
		return false;

	const int joint = model_add_joint(
		parser->model, names_claim(parser->names, *name ? name : "joint"), parent, offset);
	bool ok = read_channels(parser, joint);
	while (ok && !accept(parser, "}")) {
		if (accept(parser, "JOINT"))
			ok = read_joint(parser, joint, depth + 1);
		else if (accept(parser, "End"))
			ok = read_end_site(parser, joint);
		else
			ok = unexpected(parser, "JOINT, End Site or }");
	}
	return ok;
}

/* Returns the most rows that the rest of the file can hold, whatever its header claims. */
static int most_rows(const struct bvh_parser *parser)
{
	size_t line_ends = 1;
	const char *end = parser->unread;
	for (; *(end += strcspn(end, "\r\n")); end++)
		line_ends += !(end[0] == '\r' && end[1] == '\n');

	const size_t shortest_row = 2 * (size_t)parser->channels.count;
	return (int)MIN(line_ends, (size_t)(end - parser->unread) / shortest_row) + 1;
}

static bool allocate_tracks(const struct bvh_parser *parser, struct clip *clip, int rows)
{
	int64_t bytes = 0;

	array_for_each(channel, &parser->channels) {
		struct track *track = &clip->tracks[channel->joint];
		if (channel->is_rotation ? track->rotations != NULL : track->positions != NULL)
			continue;

		bytes += rows * (int64_t)(channel->is_rotation ? sizeof(versors) : sizeof(vec3s));
		if (!memory_fits(parser->limits, bytes, parser->error))
			return false;
		if (channel->is_rotation)
			track->rotations = g_new(versors, rows);
		else
			track->positions = g_new(vec3s, rows);
	}
	return true;
}

static void store_row(const struct bvh_parser *parser, const double *values, struct clip *clip)
{
	const int frame = clip->frame_count++;
	int joint = NO_JOINT;

	array_for_each(channel, &parser->channels) {
		const struct track *track = &clip->tracks[channel->joint];
		const float value = (float)*values++;
		if (channel->joint != joint && track->rotations)
			track->rotations[frame] = NO_ROTATION;
		if (channel->joint != joint && track->positions)
			track->positions[frame] = parser->model->rest.items[channel->joint].position;
		joint = channel->joint;

		g_assert(channel->is_rotation ? track->rotations != NULL : track->positions != NULL);
		if (channel->is_rotation)
			track->rotations[frame] = rotation_mul(track->rotations[frame],
			                                       rotation_about(channel->axis, glm_rad(value)));
		else
			track->positions[frame].raw[channel->axis] = value;
	}
}

static bool at_line_end(struct bvh_parser *parser)
{
	while (*parser->at == ' ' || *parser->at == '\t')
		parser->at++;
	return !*parser->at;
}

static bool on_last_line(const struct bvh_parser *parser)
{
	return !parser->unread[strspn(parser->unread, BLANKS "\r\n")];
}

/* A recording that was cut off ends between two numbers, or inside one. */
static bool is_cut_off(const struct bvh_parser *parser)
{
	return on_last_line(parser) && !parser->at[strspn(parser->at, "0123456789+-.eE")];
}

static bool read_rows(struct bvh_parser *parser, struct clip *clip)
{
	const int wanted = parser->channels.count;
	g_autofree double *values = g_new0(double, wanted);
	if (!allocate_tracks(parser, clip, most_rows(parser)))
		return false;

	while (find_word(parser)) {
		int count = 0;
		while (count < wanted && !at_line_end(parser) && read_number(parser, &values[count]))
			count++;

		if (count == wanted && at_line_end(parser))
			store_row(parser, values, clip);
		else if (count < wanted && clip->frame_count > 0 && is_cut_off(parser))
			return true;
		else if (count < wanted && !at_line_end(parser))
			return false;
		else
			return fail(parser->error, ERROR_BAD_FILE,
			            "this frame has too %s values for the skeleton's %d channels",
			            count < wanted ? "few" : "many", wanted);
	}
	return true;
}

/* Scores how much better the bones keep their lengths if position channels add to OFFSET than if
 * they replace it. Exporters disagree, and the file does not say. */
static double bones_favour_adding(const struct model *model, const struct clip *clip)
{
	double favour = 0;
	for (int joint = 1; joint < model->joints.count; joint++) {
		const vec3s offset = model->rest.items[joint].position;
		const vec3s *keys = clip->tracks[joint].positions;
		const float length = glms_vec3_norm(offset);

		for (int frame = 0; keys && frame < clip->frame_count; frame++)
			favour += fabsf(glms_vec3_norm(keys[frame]) - length) -
			          fabsf(glms_vec3_norm(glms_vec3_add(keys[frame], offset)) - length);
	}
	return favour;
}

/* If the bones give no evidence, the root decides. The score is positive if adding keeps the root
 * nearer the height of its own OFFSET. */
static double root_favours_adding(const struct model *model, const struct clip *clip)
{
	vec3s extent = GLMS_VEC3_ZERO;
	for (int joint = 1; joint < model->joints.count; joint++)
		extent = glms_vec3_add(extent, glms_vec3_abs(model->rest.items[joint].position));

	const int up = extent.z > extent.y ? 2 : 1;
	const float height = model->rest.items[0].position.raw[up];
	const vec3s *keys = clip->tracks[0].positions;
	double favour = 0;
	for (int frame = 0; keys && frame < clip->frame_count; frame++)
		favour += fabsf(keys[frame].raw[up] - height) - fabsf(keys[frame].raw[up]);
	return favour;
}

static void resolve_position_channels(const struct bvh_parser *parser, struct clip *clip)
{
	const struct model *model = parser->model;
	const double by_bones = bones_favour_adding(model, clip);
	if ((by_bones != 0 ? by_bones : root_favours_adding(model, clip)) <= 0)
		return;

	array_for_each(channel, &parser->channels) {
		const float offset = model->rest.items[channel->joint].position.raw[channel->axis];
		for (int frame = 0; !channel->is_rotation && frame < clip->frame_count; frame++)
			clip->tracks[channel->joint].positions[frame].raw[channel->axis] += offset;
	}
}

static bool read_motion(struct bvh_parser *parser)
{
	double claimed = 0, frame_time = 0;
	if (!expect(parser, "MOTION") || !expect(parser, "Frames") || !expect(parser, ":") ||
	    !read_number(parser, &claimed) || !expect(parser, "Frame") || !expect(parser, "Time") ||
	    !expect(parser, ":") || !read_number(parser, &frame_time))
		return false;
	if (!at_line_end(parser))
		return unexpected(parser, "the end of the line");
	if (parser->channels.count == 0 || on_last_line(parser))
		return true;
	if (frame_time < 1e-6)
		return fail(parser->error, ERROR_BAD_FILE, "Frame Time must be above zero");

	g_autofree char *name = file_stem(parser->path);
	struct clip *clip = model_add_clip(parser->model, name, 0, frame_time);
	clip->captured = parser->model->named_after_file = true;
	if (!read_rows(parser, clip))
		return false;
	if (clip->frame_count != claimed)
		log_warning("%s says Frames: %.0f but holds %d; playing those", parser->path, claimed,
		            clip->frame_count);
	resolve_position_channels(parser, clip);
	return true;
}

static bool read_file(struct bvh_parser *parser)
{
	if (!accept(parser, "HIERARCHY"))
		return fail(parser->error, ERROR_BAD_FILE, "not a BVH file: it must begin with HIERARCHY");
	if (!expect(parser, "ROOT") || !read_joint(parser, NO_PARENT, 0))
		return false;
	if (accept(parser, "ROOT"))
		return fail(parser->error, ERROR_BAD_FILE, "a second ROOT; export one skeleton a file");
	return !find_word(parser) || read_motion(parser);
}

struct model *bvh_parse(char *text, const char *path, const struct memory_limits *limits,
                        struct error *error)
{
	g_autoptr(GHashTable) names = names_create();
	struct bvh_parser parser = {
		.path = path,
		.at = "",
		.limits = limits,
		.error = error,
		.model = model_create(),
		.names = names,
	};
	parser.unread = text;
	if (!read_file(&parser)) {
		error_prefix(error, "%s:%d", path, MAX(parser.line, 1));
		g_clear_pointer(&parser.model, resource_unref);
	}
	g_free(parser.channels.items);
	return parser.model;
}
