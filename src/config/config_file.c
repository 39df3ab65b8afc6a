#include "config/config_file.h"

#include <string.h>

#include "base/did_you_mean.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/limit.h"
#include "base/log.h"
#include "base/text.h"
#include "config/ini.h"
#include "config/section.h"
#include "install_paths.h"

extern const struct embedded_file embedded_scenes[];

struct config_reader {
	struct settings *settings;
	GSList *open_files; /* The interned absolute paths of the current chain of includes. */
	int files_read;
	bool lenient; /* Reading goes on past an error. */
	struct error *error;
	const struct settings *running; /* The settings being reloaded, or NULL. */
};

static bool read_config(struct config_reader *reader, const char *name, struct origin from);

static struct section *open_section(struct config_reader *reader, const char *heading,
                                    struct origin origin)
{
	g_autofree char *title = section_parse_title(heading, reader->error);
	if (!title) {
		origin_prefix_error(origin, reader->error);
		return NULL;
	}

	struct section *section = settings_find(reader->settings, title);
	if (!section && reader->settings->sections.count >= LIMIT_NODES) {
		origin_fail(origin, reader->error, ERROR_LIMIT, "past the limit of %d sections",
		            LIMIT_NODES);
	} else if (!section) {
		section = section_create(title, origin);
		settings_put(reader->settings, section);
	}
	return section;
}

static bool read_line(struct config_reader *reader, char *text, struct origin origin,
                      struct section **section)
{
	struct error *error = reader->error;
	struct ini_line line;

	if (!ini_parse_line(text, true, &line, error))
		return origin_prefix_error(origin, error);
	if (line.heading) {
		*section = open_section(reader, line.heading, origin);
		return *section;
	}
	if (!line.key)
		return true;
	if (line.cut_off && log_is_new("%s:%d %.80s", origin.file, origin.line, line.cut_off))
		log_warning("%s:%d: '%.80s' is taken as a comment; put quotes around the text to say where "
		            "it ends",
		            origin.file, origin.line, line.cut_off);

	const bool includes = !g_ascii_strcasecmp(line.key, "include");
	if (includes && !*section)
		return read_config(reader, line.value, origin);
	if (!includes && *section)
		return section_assign(*section, line.key, line.value, origin, error);

	if (includes)
		return origin_fail(origin, error, ERROR_UNKNOWN_KEY,
		                   "'include' must come before the first section");
	return origin_fail(origin, error, ERROR_UNKNOWN_KEY,
	                   "'%.80s' is outside any [section], where only 'include' may be", line.key);
}

/* Joins continuation lines in place: a line that ends in a space and a backslash goes on in the
 * next. Returns how many lines were appended. */
static int join_continued(char *line, char **rest)
{
	int joined = 0;
	for (char *end = strchr(g_strchomp(line), '\0'), *next;
	     end - line >= 2 && end[-1] == '\\' && g_ascii_isspace(end[-2]) &&
	     (next = text_next_line(rest));
	     joined++) {
		const size_t length = strlen(g_strstrip(next));
		end = (char *)memmove(end - 1, next, length + 1) + length;
	}
	return joined;
}

static bool read_text(struct config_reader *reader, char *text, struct origin origin)
{
	struct section *section = NULL;
	for (char *line; (line = text_next_line(&text));) {
		const int continued = join_continued(line, &text);
		origin.line++;
		if (!read_line(reader, line, origin, &section) && !reader->lenient)
			return false;
		origin.line += continued;
	}
	return true;
}

static const char *built_in_scene(const char *name)
{
	g_autofree char *file = g_strconcat(name, ".ini", NULL);
	return embedded_find(embedded_scenes, file);
}

static void suggest_scene(const char *name, struct error *error)
{
	struct suggestion nearest = {.typed = name};
	for (const struct embedded_file *scene = embedded_scenes; scene->name; scene++) {
		g_autofree char *stem = g_strndup(scene->name, strcspn(scene->name, "."));
		suggestion_consider(&nearest, stem);
	}
	error_set(error, ERROR_BAD_FILE, "'%.80s' is neither a file nor a built-in scene%s", name,
	          suggestion_text(&nearest));
}

static char *load_text(const char *name, const char *path, struct error *error)
{
	g_autoptr(GBytes) bytes = file_read(path, error);
	if (!bytes && !strpbrk(name, "./") && !g_file_test(path, G_FILE_TEST_EXISTS))
		suggest_scene(name, error);

	char *text = bytes ? text_decode_verbatim(bytes, error) : NULL;
	if (bytes && !text)
		error_prefix(error, "%s", path);
	return text;
}

static bool had_text(const struct settings *settings, const char *interned_path)
{
	array_for_each(file, &settings->files)
		if (*file == interned_path)
			return true;
	return false;
}

/* An editor or a shell empties a file before it writes it, and a full disk leaves it so. An include
 * that was empty all along is only a placeholder. */
static bool check_not_emptied(struct config_reader *reader, const char *text,
                              const char *interned_path, bool is_included)
{
	if (text[strspn(text, " \t\r\n\f\v")]) {
		array_append(&reader->settings->files, interned_path);
		return true;
	}
	return !reader->running || (is_included && !had_text(reader->running, interned_path)) ||
	       fail(reader->error, ERROR_BAD_FILE,
	            "%s is empty, perhaps because it is still being written. If it is meant to set "
	            "nothing, put a comment in it",
	            interned_path);
}

static bool read_file(struct config_reader *reader, const char *name, struct origin from)
{
	const bool beside = from.folder && strcmp(from.folder, ".") != 0 && !g_path_is_absolute(name);
	g_autofree char *path = g_build_filename(beside ? from.folder : "", name, NULL);
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *canonical = g_canonicalize_filename(path, NULL);
	const char *absolute = g_intern_string(canonical);

	if (g_slist_find(reader->open_files, absolute))
		return origin_fail(from, reader->error, ERROR_BAD_FILE, "%s includes itself", path);
	g_autofree char *text = load_text(name, path, reader->error);
	if (!text || !check_not_emptied(reader, text, g_intern_string(path), from.file))
		return origin_prefix_error(from, reader->error);

	const struct origin origin = {.file = g_intern_string(path), .folder = g_intern_string(folder)};
	if (!from.file)
		reader->settings->folder = origin.folder;

	reader->open_files = g_slist_prepend(reader->open_files, (char *)absolute);
	const bool ok = read_text(reader, text, origin);
	reader->open_files = g_slist_remove(reader->open_files, absolute);
	return ok;
}

static bool read_config(struct config_reader *reader, const char *name, struct origin from)
{
	if (reader->files_read++ > LIMIT_INCLUDES)
		return origin_fail(from, reader->error, ERROR_LIMIT, "past the limit of %d includes",
		                   LIMIT_INCLUDES);

	g_autofree char *text = g_strdup(built_in_scene(name));
	if (!text)
		return read_file(reader, name, from);
	g_autofree char *label = g_strdup_printf("<%s>", name);
	return read_text(reader, text, (struct origin){.file = g_intern_string(label)});
}

static bool read_override(struct config_reader *reader, const char *override)
{
	const struct origin origin = {.file = "--set", .folder = "."};
	g_autofree char *heading = g_strdup(override);
	const char *equals = strchr(heading, '=');
	char *dot = equals ? g_strrstr_len(heading, equals - heading, ".") : NULL;
	struct ini_line line = {0};

	if (!dot || !ini_parse_line(dot + 1, false, &line, reader->error) || !line.key)
		return fail(reader->error, ERROR_BAD_VALUE, "--set needs SECTION.KEY=VALUE, not '%.80s'",
		            override);
	*dot = '\0';

	struct section *section = open_section(reader, heading, origin);
	return section && section_assign(section, line.key, line.value, origin, reader->error);
}

static bool add_model(struct config_reader *reader, const char *path)
{
	const struct origin origin = {.file = "ringside", .folder = "."};
	struct section *section = open_section(reader, "figure " SHOWN_FIGURE, origin);
	return section && section_assign(section, "model", path, origin, reader->error);
}

const char *source_config(const struct source *source)
{
	if (source->config)
		return source->config;
	return g_file_test(SYSTEM_CONFIG, G_FILE_TEST_EXISTS) ? SYSTEM_CONFIG : DEFAULT_SCENE;
}

struct settings *source_read(const struct source *source, const struct settings *running,
                             struct error *error)
{
	struct config_reader reader = {settings_create(), .error = error, .running = running};
	bool ok = read_config(&reader, source_config(source), (struct origin){0}) &&
	          (!source->model || add_model(&reader, source->model));

	for (const char *const *override = source->overrides; ok && override && *override; override++)
		ok = read_override(&reader, *override);
	array_for_each(section, &reader.settings->sections)
		ok = ok && section_check(*section, error);

	if (!ok)
		g_clear_pointer(&reader.settings, settings_destroy);
	return reader.settings;
}

struct settings *source_salvage(const struct source *source)
{
	struct error ignored;
	struct config_reader reader = {settings_create(), .lenient = true, .error = &ignored};

	read_config(&reader, source_config(source), (struct origin){0});
	for (const char *const *override = source->overrides; override && *override; override++)
		read_override(&reader, *override);
	return reader.settings;
}
