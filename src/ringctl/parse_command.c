/* Parses the command-line words after a command's name into a JSON request. */
#include <string.h>

#include "base/did_you_mean.h"
#include "base/file.h"
#include "base/text.h"
#include "ringctl/invocation.h"

struct parser {
	struct invocation *invocation;
	const struct command *command;
	char **words; /* The words that are still to be parsed. */
	int positionals;
	json_object *transform; /* The transform of the last node that the words named. */
	GString *section;
	struct error *error;
};

static bool is_file(const char *path)
{
	return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static bool fill_numbers(json_object *array, const char *key, const char *text, struct error *error)
{
	double numbers[16];
	const int count = text_parse_numbers(text, numbers, G_N_ELEMENTS(numbers), error);
	if (count < 0)
		return fail_within(error, "--%s", key);
	if (count > (int)G_N_ELEMENTS(numbers))
		return fail(error, ERROR_BAD_VALUE, "--%s has too many numbers", key);

	for (int i = 0; i < count; i++)
		json_object_array_add(array, json_object_new_double(numbers[i]));
	return true;
}

/* A clip that names a local file is uploaded, because the daemon may not be allowed to read it. */
static void put_clip(struct invocation *invocation, const char *key, const char *text)
{
	uint64_t index = 0;
	if (g_ascii_string_to_unsigned(text, 10, 0, INT32_MAX, &index, NULL)) {
		json_put_integer(invocation->request, key, (int64_t)index);
		return;
	}
	if (strpbrk(text, "./") && is_file(text))
		json_put_string(invocation->uploads, key, text);
	json_put_string(invocation->request, key, text);
}

static bool put_data(json_object *request, const char *key, const char *text, struct error *error)
{
	g_autoptr(GBytes) file = is_file(text) ? file_read(text, error) : NULL;
	if (is_file(text) && !file)
		return false;

	g_autofree char *json = file ? g_strndup(g_bytes_get_data(file, NULL), g_bytes_get_size(file))
	                             : g_strdup_printf(strpbrk(text, "[{") ? "%s" : "[%s]", text);
	json_put(request, key, json_tokener_parse(json ? json + strcspn(json, "[{") : ""));
	return json_member(request, key) ||
	       fail(error, ERROR_BAD_VALUE,
	            "%s needs JSON, numbers with commas, or a file of JSON, not '%.80s'", key, text);
}

static bool put_argument(struct parser *parser, const struct argument *argument, const char *text)
{
	json_object *request = parser->invocation->request;
	double number = 0;

	if (argument->type == ARGUMENT_STAMP) {
		json_put(request, argument->name, json_tokener_parse(text) ?: json_object_new_string(text));
	} else if (argument->type == ARGUMENT_DATA) {
		return put_data(request, argument->name, text, parser->error);
	} else if (argument->type == ARGUMENT_NUMBER) {
		if (text_parse_numbers(text, &number, 1, parser->error) != 1)
			return fail(parser->error, ERROR_BAD_VALUE, "%s needs a number such as 1.5, not '%s'",
			            argument->name, text);
		json_put_number(request, argument->name, number);
	} else if (argument->type == ARGUMENT_NUMBERS) {
		return fill_numbers(json_put_array(request, argument->name), argument->name, text,
		                    parser->error);
	} else if (argument->type == ARGUMENT_WORDS) {
		json_object_array_add(json_member(request, argument->name)
		                          ?: json_put_array(request, argument->name),
		                      json_object_new_string(text));
		parser->positionals = 0;
	} else if (argument->type == ARGUMENT_LISTS) {
		json_object *list = json_object_new_array();
		json_object_array_add(
			json_member(request, argument->name) ?: json_put_array(request, argument->name), list);
		return fill_numbers(list, argument->name, text, parser->error);
	} else if (argument->type == ARGUMENT_NAME_OR_INDEX) {
		put_clip(parser->invocation, argument->name, text);
	} else {
		json_put_string(request, argument->name, text);
	}
	return true;
}

/* Returns whether words now name joints, and options give their transforms. */
static bool takes_transforms(const struct parser *parser)
{
	return parser->command->id == COMMAND_POSE ||
	       (parser->command->id == COMMAND_IMU && parser->positionals > 0);
}

static bool is_transform_key(const struct parser *parser, const char *name)
{
	return takes_transforms(parser) && g_strv_contains(transform_keys, name);
}

static bool put_transform_part(struct parser *parser, const char *name, const char *text)
{
	if (!parser->transform)
		return fail(parser->error, ERROR_BAD_VALUE, "--%s must follow the node that it moves",
		            name);
	if (strcmp(name, transform_keys[TRANSFORM_ORDER]) != 0)
		return fill_numbers(json_put_array(parser->transform, name), name, text, parser->error);
	json_put_string(parser->transform, name, text);
	return true;
}

/* On the command line, a transform's members are options too. */
static bool fail_unknown_option(const struct parser *parser, const char *name)
{
	const struct command *command = parser->command;
	struct suggestion nearest = {.typed = name};

	for (const struct argument *argument = command->arguments; argument->name; argument++)
		suggestion_consider(&nearest, argument->name);
	for (const char *const *key = transform_keys; takes_transforms(parser) && *key; key++)
		suggestion_consider(&nearest, *key);
	return fail(parser->error, ERROR_BAD_VALUE, "%s has no option --%.80s%s", command->name, name,
	            suggestion_text(&nearest));
}

/* Parses "--name value", "--name=value" or a flag. */
static bool parse_option(struct parser *parser, const char *word)
{
	const char *equals = strchr(word, '=');
	g_autofree char *name = g_strndup(word, strcspn(word, "="));
	const struct argument *argument = NULL;

	if (!is_transform_key(parser, name)) {
		argument = command_find_argument(parser->command, name, parser->error);
		if (!argument)
			return fail_unknown_option(parser, name);
	}
	if (argument && argument->type == ARGUMENT_BOOL) {
		json_put(parser->invocation->request, name, json_object_new_boolean(true));
		return !equals || fail(parser->error, ERROR_BAD_VALUE, "--%s takes no value", name);
	}
	if (!equals && !*parser->words)
		return fail(parser->error, ERROR_BAD_VALUE, "--%s needs a value", name);

	const char *text = equals ? equals + 1 : *parser->words++;
	return argument ? put_argument(parser, argument, text) : put_transform_part(parser, name, text);
}

static json_object *member_object(json_object *object, const char *key)
{
	json_object *member = json_member(object, key);
	return json_object_is_type(member, json_type_object) ? member : json_put_object(object, key);
}

/* "KEY=" restores the default. */
static void put_setting(struct invocation *invocation, const char *word)
{
	g_autofree char *key = g_strndup(word, strcspn(word, "="));
	const char *value = word + strlen(key) + 1;

	static const char *const file_keys[] = {
		"model",       "file", "texture", "normal_map", "image", "background_image",
		"environment", "font", "shader",  NULL};
	g_autofree char *lower = g_ascii_strdown(key, -1);

	if (g_strv_contains(file_keys, lower) && strpbrk(value, "./") && is_file(value))
		json_put_string(invocation->uploads, key, value);
	json_put_string(member_object(invocation->request, "values"), key, *value ? value : NULL);
}

static bool parse_word(struct parser *parser, const char *word)
{
	struct invocation *invocation = parser->invocation;
	const struct command *command = parser->command;

	if (takes_transforms(parser)) {
		parser->transform = member_object(member_object(invocation->request, "joints"), word);
	} else if (command->id == COMMAND_SET && strchr(word, '=')) {
		put_setting(invocation, word);
	} else if ((command->id == COMMAND_SET || command->id == COMMAND_REMOVE) &&
	           !json_member(invocation->request, "values")) {
		g_string_append_printf(parser->section, "%s%s", parser->section->len ? " " : "", word);
		json_put_string(invocation->request, "section", parser->section->str);
	} else if (command->saves && !invocation->save_as) {
		invocation->save_as = word;
	} else if (parser->positionals < command->positional) {
		return put_argument(parser, &command->arguments[parser->positionals++], word);
	} else {
		return fail(parser->error, ERROR_BAD_VALUE, "unexpected '%s'%s", word,
		            command->id == COMMAND_SET ? "; quote a value that has spaces, or use commas"
		                                       : "");
	}
	return true;
}

/* With --reset, a node with no transform goes back to rest. Without --reset, it is an error. */
static bool check_pose(json_object *request, struct error *error)
{
	json_object *joints = json_member(request, "joints");
	if (json_flag(request, "reset"))
		return true;
	if (!json_object_is_type(joints, json_type_object))
		return fail(error, ERROR_BAD_VALUE, "pose needs a node, and how to move it");

	json_object_object_foreach(joints, name, transform)
		if (json_object_object_length(transform) == 0)
			return fail(error, ERROR_BAD_VALUE, "say how to move '%.200s', such as --deg 0,90,0",
			            name);
	return true;
}

bool parse_command(struct invocation *invocation, const struct command *command, char **words)
{
	struct error *error = invocation->error;
	g_autoptr(GString) section = g_string_new(NULL);
	struct parser parser = {invocation, command, words, .section = section, .error = error};

	json_put_string(invocation->request, "cmd", command->name);
	while (*parser.words) {
		const char *word = *parser.words++;
		if (!(g_str_has_prefix(word, "--") ? parse_option(&parser, word + 2)
		                                   : parse_word(&parser, word)))
			return false;
	}

	if (command->saves && !invocation->save_as)
		return fail(error, ERROR_BAD_VALUE, "%s needs a file to write", command->name);
	if (command->id == COMMAND_POSE && !check_pose(invocation->request, error))
		return false;
	return command_check(command, invocation->request, error);
}
