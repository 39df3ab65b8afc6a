#include "config/section.h"

#include <string.h>

#include "base/limit.h"
#include "base/text.h"
#include "config/value.h"

/* Only uniforms, which may have any name, could come near this limit. */
enum { MOST_ASSIGNMENTS = 256 };

static bool check_name(enum section_kind kind, const char *name, struct error *error)
{
	const char *kind_name = section_kind_names[kind];
	g_autofree char *printable = g_strdup(name);
	text_make_printable(printable);

	if (!section_kind_is_named(kind))
		return !*name || fail(error, ERROR_BAD_VALUE, "[%s] takes no name", kind_name);
	if (!*name)
		return fail(error, ERROR_BAD_VALUE, "[%s] needs a name: [%s NAME]", kind_name, kind_name);
	if (strlen(name) > LIMIT_NAME_BYTES)
		return fail(error, ERROR_LIMIT, "a name is past the limit of %d bytes", LIMIT_NAME_BYTES);
	if (strcmp(name, printable) != 0)
		return fail(error, ERROR_BAD_VALUE, "the name '%s' is not printable UTF-8", name);
	if (kind != SECTION_PART && strchr(name, '/'))
		return fail(error, ERROR_BAD_VALUE, "the name '%s' has a '/', which only joints have",
		            name);
	if (kind != SECTION_PART && !g_ascii_strcasecmp(name, "none"))
		return fail(error, ERROR_BAD_VALUE, "'none' cannot be a name: it means no node or clip");
	return true;
}

/* The figure's name ends at the first slash. A model's own names may have more. */
static bool check_part_name(const char *name, struct error *error)
{
	const char *slash = strchr(name, '/');
	g_autofree char *figure = slash ? g_strndup(name, slash - name) : NULL;

	if (!slash || slash == name || !slash[1])
		return fail(error, ERROR_BAD_VALUE,
		            "[part] needs a figure and one of its links, nodes or materials: [part%s]",
		            section_name_form(SECTION_PART));
	return check_name(SECTION_FIGURE, figure, error) && check_name(SECTION_PART, slash + 1, error);
}

char *section_parse_title(const char *heading, struct error *error)
{
	g_autofree char *word = g_strstrip(g_strdup(heading));
	char *name = word + strcspn(word, " \t");
	if (*name)
		*name++ = '\0';
	g_strchug(name);

	const int kind = text_parse_choice(word, section_kind_names, error);
	if (kind < 0) {
		error_prefix(error, "unknown section");
		error->code = ERROR_UNKNOWN_SECTION;
		return NULL;
	}
	if (kind == SECTION_PART ? !check_part_name(name, error) : !check_name(kind, name, error))
		return NULL;
	return g_strconcat(section_kind_names[kind], *name ? " " : NULL, name, NULL);
}

enum section_kind section_kind_of(const char *title)
{
	enum section_kind kind = 0;
	while (!g_str_has_prefix(title, section_kind_names[kind]))
		kind++;
	return kind;
}

static void set_title(struct section *section, const char *title)
{
	section->title = g_strdup(title);
	const char *space = strchr(section->title, ' ');
	section->name = space ? space + 1 : section->title;
}

struct section *section_create(const char *title, struct origin origin)
{
	static int sections_made;
	struct section *section = g_atomic_rc_box_new0(struct section);
	struct error error;

	set_title(section, title);
	section->origin = origin;
	section->kind = section_kind_of(title);
	section->serial = g_atomic_int_add(&sections_made, 1);

	for (const struct option_spec *option = option_table; option->key; option++)
		if (option_applies(option, section->kind) && option->fallback &&
		    !value_parse(option, option->key, NULL, &origin, &section->values, &error))
			g_error("the default of '%s' is wrong: %s", option->key, error.message);
	return section;
}

struct assignment assignment_copy(const struct assignment *assignment)
{
	return (struct assignment){assignment->option, assignment->origin, g_strdup(assignment->key),
	                           g_strdup(assignment->text)};
}

void assignment_finish(struct assignment *assignment)
{
	g_free(assignment->key);
	g_free(assignment->text);
}

struct section *section_copy(const struct section *section)
{
	struct section *copy = g_atomic_rc_box_new(struct section);
	*copy = *section;

	set_title(copy, section->title);
	for (enum file_role role = 0; role < ROLE_COUNT; role++)
		resource_ref(copy->files[role]);
	copy->assignments.items = g_memdup2(section->assignments.items,
	                                    sizeof(struct assignment) * section->assignments.capacity);
	array_for_each(assignment, &copy->assignments)
		*assignment = assignment_copy(assignment);
	for (const struct option_spec *option = option_table; option->key; option++)
		if (option_applies(option, copy->kind))
			value_unshare(option, &copy->values);
	return copy;
}

struct section *section_ref(struct section *section)
{
	return g_atomic_rc_box_acquire(section);
}

static void section_finish(void *data)
{
	struct section *section = data;
	for (const struct option_spec *option = option_table; option->key; option++)
		if (option_applies(option, section->kind))
			value_free(option, &section->values);
	for (enum file_role role = 0; role < ROLE_COUNT; role++)
		resource_unref(section->files[role]);
	array_finish_each(&section->assignments, assignment_finish);
	g_free(section->title);
}

void section_unref(struct section *section)
{
	if (section)
		g_atomic_rc_box_release_full(section, section_finish);
}

const struct assignment *section_assignment(const struct section *section, const char *key)
{
	array_for_each(assignment, &section->assignments)
		if (key && !strcmp(assignment->key, key))
			return assignment;
	return NULL;
}

const char *section_file_key(const struct section *section, enum file_role role)
{
	const struct option_spec *option = option_table;
	while (option->key && !(option_applies(option, section->kind) && option->type == OPTION_PATH &&
	                        option->variant == (int)role))
		option++;
	return option->key;
}

bool section_gives(const struct section *section, const char *key)
{
	const struct assignment *assignment = section_assignment(section, key);
	return assignment && assignment->text;
}

bool section_outlives(const struct section *section, const char *key, const char *file_key)
{
	const struct assignment *file = section_assignment(section, file_key);
	return file && !file->origin.file && section_assignment(section, key) < file;
}

bool origin_prefix_error(struct origin origin, struct error *error)
{
	if (origin.line)
		return fail_within(error, "%s:%d", origin.file, origin.line);
	return origin.file ? fail_within(error, "%s", origin.file) : false;
}

static bool prefix_error_at(const struct section *section, const char *key, struct origin origin,
                            struct error *error)
{
	error_prefix(error, "[%s]%s%s", section->title, key ? " " : "", key ? key : "");
	return origin_prefix_error(origin, error);
}

bool section_prefix_error(const struct section *section, const char *key, struct error *error)
{
	const struct assignment *assignment = section_assignment(section, key);
	return prefix_error_at(section, key, assignment ? assignment->origin : section->origin, error);
}

bool section_assign(struct section *section, const char *key, const char *text,
                    struct origin origin, struct error *error)
{
	const struct option_spec *option = option_find(section->kind, key, error);
	if (!option)
		return origin_prefix_error(origin, error);
	key = option->type == OPTION_UNIFORM ? key : option->key;
	const struct assignment *old = section_assignment(section, key);
	if (!old && section->assignments.count >= MOST_ASSIGNMENTS) {
		error_set(error, ERROR_LIMIT, "too many different uniforms have been set");
		return prefix_error_at(section, key, origin, error);
	}
	if (!value_parse(option, key, text, &origin, &section->values, error))
		return prefix_error_at(section, key, origin, error);

	if (option->type == OPTION_PATH)
		g_clear_pointer(&section->files[option->variant], resource_unref);
	if (old) {
		const int index = (int)(old - section->assignments.items);
		assignment_finish(&section->assignments.items[index]);
		array_remove(&section->assignments, index);
	}

	array_append(&section->assignments,
	             (struct assignment){option, origin, g_strdup(key), g_strdup(text)});
	return true;
}

bool section_differs(const struct section *a, const struct section *b, bool reshaping)
{
	for (const struct option_spec *option = option_table; option->key; option++)
		if (option_applies(option, a->kind) && (option->reshapes || !reshaping) &&
		    !value_equal(option, &a->values, &b->values))
			return true;
	for (enum file_role role = 0; role < ROLE_COUNT; role++)
		if (a->files[role] != b->files[role] && (role == ROLE_MODEL || !reshaping))
			return true;

	/* A key that is set to its default still replaces what a model or a figure gives. */
	for (int i = 0; !reshaping && i < b->assignments.count; i++)
		if (section_gives(a, b->assignments.items[i].key) != (b->assignments.items[i].text != NULL))
			return true;
	return false;
}
