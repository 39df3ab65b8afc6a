#include "protocol/commands.h"

#include <math.h>
#include <string.h>

#include "base/did_you_mean.h"
#include "base/limit.h"
#include "protocol/json.h"

#define REQUIRED .required = true
#define LAYOUT .min = 1, .max = LIMIT_LAYOUTS
#define SECONDS .min = 0, .max = 1e7
#define CLIP_SPEED .min = -1000, .max = 1000

/* clang-format off */
const struct command commands[COMMAND_COUNT] = {
	{COMMAND_POSE, "pose", "NODE --deg X,Y,Z [NODE ...] [--figure NAME] [--over SECONDS] [--reset]",
		"Move nodes. The command also takes --position, --scale, --rad, --order, --xyzw, --wxyz,\n"
		"      --matrix and --space. --value sets a robot's joint or a morph's weight.",
		{{"joints", .type = ARGUMENT_OBJECT}, {"figure", .type = ARGUMENT_STRING},
		 {"space", .type = ARGUMENT_STRING}, {"over", ARGUMENT_NUMBER, SECONDS},
		 {"reset", .type = ARGUMENT_BOOL}, {"layout", ARGUMENT_NUMBER, LAYOUT},
		 {"morphs", .type = ARGUMENT_OBJECT}},
		.takes_bytes = true, .changes = true, .quiet = true,
		.example = "red/left_elbow --deg 0,-90,0 --over 0.5"},
	{COMMAND_BIND, "bind", NULL,
		"Name the joints that later packed poses will rotate, in order.",
		{{"joints", ARGUMENT_WORDS, REQUIRED}, {"layout", ARGUMENT_NUMBER, LAYOUT},
		 {"reset", .type = ARGUMENT_BOOL}}},
	{COMMAND_LANDMARKS, "landmarks", "FIGURE LAYOUT POINTS|FILE.json [--image_points POINTS] [--mirror]",
		"Pose a humanoid from a body tracker's keypoints.\n"
		"      The command also takes --scores, --min_score, --size, --box and --time.",
		{{"figure", ARGUMENT_STRING, REQUIRED}, {"layout", ARGUMENT_STRING, REQUIRED},
		 {"points", ARGUMENT_DATA, REQUIRED}, {"image_points", .type = ARGUMENT_DATA},
		 {"scores", .type = ARGUMENT_DATA}, {"min_score", ARGUMENT_NUMBER, .min = 0, .max = 1},
		 {"size", .type = ARGUMENT_SIZE}, {"box", .type = ARGUMENT_NUMBERS},
		 {"time", .type = ARGUMENT_STAMP}, {"mirror", .type = ARGUMENT_BOOL}},
		.positional = 3, .changes = true, .quiet = true,
		.example = "red body25 frame.json --mirror"},
	{COMMAND_RETARGET, "retarget", NULL,
		"Pose a figure from the bones and expressions of any other humanoid.",
		{{"figure", ARGUMENT_STRING, REQUIRED}, {"bones", .type = ARGUMENT_OBJECT},
		 {"expressions", .type = ARGUMENT_OBJECT}, {"over", ARGUMENT_NUMBER, SECONDS}},
		.changes = true, .quiet = true},
	{COMMAND_IMU, "imu", "FIGURE JOINT --wxyz W,X,Y,Z [JOINT ...] [--up z|y] [--over SECONDS]",
		"Rotate a humanoid's joints to match the orientation sensors that a person wears.\n"
		"      A reading may also be given as --xyzw, --deg or --rad.",
		{{"figure", ARGUMENT_STRING, REQUIRED}, {"joints", ARGUMENT_OBJECT, REQUIRED},
		 {"up", .type = ARGUMENT_STRING}, {"over", ARGUMENT_NUMBER, SECONDS}},
		.positional = 1, .changes = true, .quiet = true,
		.example = "red left_elbow --wxyz 1,0,0,0"},
	{COMMAND_ZERO, "zero", "FIGURE [t_pose|crouch]",
		"Calibrate the sensors while their wearer holds a T-pose, and then a crouch.",
		{{"figure", ARGUMENT_STRING, REQUIRED}, {"stance", .type = ARGUMENT_STRING}},
		.positional = 2, .changes = true,
		.example = "red t_pose"},
	{COMMAND_REACH, "reach", "FIGURE/JOINT X,Y,Z [--pole X,Y,Z] [--over SECONDS]",
		"Bend an arm or a leg so that its wrist or ankle reaches a world position.",
		{{"node", ARGUMENT_STRING, REQUIRED}, {"position", ARGUMENT_NUMBERS, REQUIRED},
		 {"pole", .type = ARGUMENT_NUMBERS}, {"over", ARGUMENT_NUMBER, SECONDS}},
		.positional = 2, .changes = true, .quiet = true,
		.example = "red/left_wrist 0,1.5,0.3"},
	{COMMAND_GET, "get", "NODE",
		"Show a node's position, and the chain of matrices from the node to the world.",
		{{"node", ARGUMENT_STRING, REQUIRED}}, .positional = 1,
		.example = "red/right_glove"},
	{COMMAND_LIST, "list", "[FIGURE]",
		"List the nodes and animation clips of the scene, or of one figure.",
		{{"figure", .type = ARGUMENT_STRING}}, .positional = 1,
		.example = "red"},
	{COMMAND_SET, "set", "SECTION KEY=VALUE... [--over SECONDS]",
		"Change a section's config keys, and create the section if it is new.",
		{{"section", ARGUMENT_STRING, REQUIRED}, {"values", .type = ARGUMENT_OBJECT},
		 {"over", ARGUMENT_NUMBER, SECONDS}, {"uploads", .type = ARGUMENT_OBJECT}},
		.takes_bytes = true, .changes = true,
		.example = "fog mode=exp2 density=0.08"},
	{COMMAND_REMOVE, "remove", "SECTION",
		"Remove a section and all its descendants.",
		{{"section", ARGUMENT_STRING, REQUIRED}}, .changes = true,
		.example = "figure blue"},
	{COMMAND_RELOAD, "reload", "",
		"Read the config file again.", .changes = true},
	{COMMAND_PLAY, "play", "FIGURE [CLIP|FILE] [--time SECONDS] [--speed X] [--fade SECONDS] [--loop]",
		"Play an animation clip or a file on a figure. --take NAME chooses a file's clip.",
		{{"figure", ARGUMENT_STRING, REQUIRED}, {"clip", .type = ARGUMENT_NAME_OR_INDEX},
		 {"time", ARGUMENT_NUMBER, SECONDS}, {"speed", ARGUMENT_NUMBER, CLIP_SPEED},
		 {"loop", .type = ARGUMENT_BOOL}, {"fade", ARGUMENT_NUMBER, SECONDS},
		 {"take", .type = ARGUMENT_NAME_OR_INDEX}},
		.positional = 2, .takes_bytes = true, .changes = true,
		.example = "red jab --loop"},
	{COMMAND_SPEED, "speed", "FIGURE SPEED",
		"Change the speed of the clip that a figure is playing. 0 holds it, and below 0 reverses it.",
		{{"figure", ARGUMENT_STRING, REQUIRED}, {"speed", ARGUMENT_NUMBER, REQUIRED, CLIP_SPEED}},
		.positional = 2, .changes = true,
		.example = "red 0.5"},
	{COMMAND_STOP, "stop", "FIGURE [--fade SECONDS]",
		"Return a figure to its idle clips.",
		{{"figure", ARGUMENT_STRING, REQUIRED}, {"fade", ARGUMENT_NUMBER, SECONDS}},
		.positional = 1, .changes = true,
		.example = "red --fade 1"},
	{COMMAND_CLOCK, "clock", "[SPEED]",
		"Show the scene's time, or set its speed. A speed of 0 pauses it, and 1 resumes it.",
		{{"speed", ARGUMENT_NUMBER, .min = 0, .max = 100}}, .positional = 1, .changes = true,
		.example = "0"},
	{COMMAND_CAPTURE, "capture", "FILE [--size WxH] [--format png|rgb]",
		"Save what the screen shows. A FILE of - means standard output.",
		{{"size", .type = ARGUMENT_SIZE}, {"format", .type = ARGUMENT_STRING},
		 {"name", .type = ARGUMENT_STRING}, {"compare", .type = ARGUMENT_OBJECT}},
		.saves = true,
		.example = "now.png --size 640x360"},
	{COMMAND_PICK, "pick", "X,Y",
		"Show the node, the point and the triangle under a pixel.",
		{{"pixel", ARGUMENT_NUMBERS, REQUIRED}}, .positional = 1,
		.example = "640,360"},
	{COMMAND_SUBSCRIBE, "subscribe", "[clip_end] [contact] [display] [found] [lost] [stale] [fresh]",
		"Print the named events, or all events, as JSON lines until interrupted.",
		{{"events", .type = ARGUMENT_WORDS}}, .positional = 1,
		.example = "contact"},
	{COMMAND_STATUS, "status", "",
		.help = "Show the state of the output and the renderer, and the frame timings."},
	{COMMAND_RECORD, "record", "FILE",
		"Save the scene's state and all later requests as a script, until interrupted.",
		.saves = true, .example = "show.jsonl"},
	{COMMAND_DUMP, "dump", "FILE",
		"Save the last minute of requests as a script, as record does.", .saves = true,
		.example = "fault.jsonl"},
	{COMMAND_RESTORE, "restore", NULL,
		"Replace all changes that clients have made with a recorded state.",
		{{"version", ARGUMENT_NUMBER, REQUIRED, .min = 1, .max = 1e9},
		 {"state", ARGUMENT_OBJECT, REQUIRED}},
		.takes_bytes = true, .changes = true},
};
/* clang-format on */

const char *const event_names[EVENT_KIND_COUNT + 1] = {"clip_end", "contact", "display", "found",
                                                       "lost",     "stale",   "fresh"};

const char *const transform_keys[] = {"position", "scale",  "deg",   "rad",   "xyzw",
                                      "wxyz",     "matrix", "order", "value", NULL};

const struct argument *command_find_argument(const struct command *command, const char *name,
                                             struct error *error)
{
	for (const struct argument *argument = command->arguments; argument->name; argument++)
		if (!strcmp(name, argument->name))
			return argument;

	struct suggestion nearest = {.typed = name};
	for (const struct argument *argument = command->arguments; argument->name; argument++)
		suggestion_consider(&nearest, argument->name);
	return fail_null(error, ERROR_BAD_REQUEST, "%s has no argument '%.80s'%s", command->name, name,
	                 suggestion_text(&nearest));
}

json_object *command_request(enum command_id id)
{
	json_object *request = json_object_new_object();
	json_put_string(request, "cmd", commands[id].name);
	return request;
}

const struct command *command_of(json_object *request, struct error *error)
{
	if (!json_is_text(json_member(request, "cmd")))
		return fail_null(error, ERROR_BAD_REQUEST,
		                 "a request needs a \"cmd\", such as {\"cmd\":\"status\"}");

	const char *name = json_string(request, "cmd");
	for (int i = 0; i < COMMAND_COUNT; i++)
		if (!strcmp(name, commands[i].name))
			return &commands[i];

	struct suggestion nearest = {.typed = name};
	for (int i = 0; i < COMMAND_COUNT; i++)
		suggestion_consider(&nearest, commands[i].name);
	return fail_null(error, ERROR_UNKNOWN_COMMAND, "no command '%.80s'%s", name,
	                 suggestion_text(&nearest));
}

#define IS(type) (1U << json_type_##type)

/* Each type of argument accepts these JSON types. */
static const struct {
	unsigned accepted;
	const char *name;
} types[] = {
	[ARGUMENT_STRING] = {IS(string), "a string"},
	[ARGUMENT_NUMBER] = {IS(int) | IS(double), "a number"},
	[ARGUMENT_BOOL] = {IS(boolean), "true or false"},
	[ARGUMENT_OBJECT] = {IS(object), "an object"},
	[ARGUMENT_NAME_OR_INDEX] = {IS(string) | IS(int), "a name or an index"},
	[ARGUMENT_SIZE] = {IS(string) | IS(array), "\"WxH\" or [W, H]"},
	[ARGUMENT_NUMBERS] = {IS(array), "an array"},
	[ARGUMENT_WORDS] = {IS(array), "an array"},
	[ARGUMENT_DATA] = {IS(array) | IS(object), "an array or an object"},
	[ARGUMENT_STAMP] = {IS(int) | IS(double), "a finite number"},
	[ARGUMENT_LISTS] = {IS(array), "an array"},
};

static bool check_argument(const struct argument *argument, json_object *value, struct error *error)
{
	const json_type type = json_object_get_type(value);
	double number = 0;

	if (!(types[argument->type].accepted & 1U << type) ||
	    (type == json_type_string && !json_is_text(value)) ||
	    (argument->type == ARGUMENT_STAMP && !isfinite(json_object_get_double(value))))
		return json_wrong_type(value, types[argument->type].name, error);
	if (argument->type != ARGUMENT_NUMBER)
		return true;
	return json_to_number(value, &number, error) &&
	       ((number >= argument->min && number <= argument->max) ||
	        fail(error, ERROR_BAD_VALUE, "%g is not between %g and %g", number, argument->min,
	             argument->max));
}

/* `at` belongs to scripts. The daemon ignores it, so that a script can be streamed unchanged. */
static bool is_envelope(const struct command *command, const char *key)
{
	return !strcmp(key, "cmd") || !strcmp(key, "id") || !strcmp(key, "at") ||
	       (command->takes_bytes && !strcmp(key, "bytes"));
}

bool command_check(const struct command *command, json_object *request, struct error *error)
{
	json_object_object_foreach(request, key, value) {
		if (is_envelope(command, key))
			continue;
		const struct argument *argument = command_find_argument(command, key, error);
		if (!argument)
			return false;
		if (value && !check_argument(argument, value, error))
			return fail_within(error, "%s", key);
	}
	for (const struct argument *argument = command->arguments; argument->name; argument++)
		if (argument->required && !json_member(request, argument->name))
			return fail(error, ERROR_BAD_REQUEST, "%s needs '%s'", command->name, argument->name);
	return true;
}
