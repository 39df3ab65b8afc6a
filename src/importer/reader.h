/* What a reader of one format is given, and what it must do. Readers run only in ringside-import.
 */
#pragma once

#include "base/error.h"
#include "importer/import_scene.h"

/* Of a surface that its file says nothing about. The colour is sRGB. */
#define UNPAINTED_COLOR VEC3(0.8f, 0.8f, 0.8f)
#define UNPAINTED_GLOSS 0.3f

/* A file being read. All of it is borrowed. */
struct input {
	GBytes *bytes;
	const char *path; /* for messages and for names; only input_open() may look for files */
	struct job *job;  /* private */
	int depth;        /* private */
};

/*
 * Fills a sketch that has an empty model and no primitives; the caller finishes it either way. The
 * error need not name the file.
 *
 * A reader puts parents before their children, and gives every joint a name. Afterwards names are
 * made printable and unique, a root is put above several, and what is past a limit, out of range or
 * not finite is refused.
 */
typedef bool reader(struct input *input, struct import_scene *imported, struct error *error);

/*
 * The file that `reference` means, as the input spells it but with no %-escapes: relative to the
 * input, with either kind of slash and in any letter case; a path on the author's machine; or a
 * package:// address. Returns a reference, or NULL.
 */
GBytes *input_open(struct input *input, const char *reference, struct error *error);

/* Both return a reference to a texture that is decoded once, however often it is asked for. One
 * that is missing or damaged gives NULL and a warning that names it, and the reader carries on. */
struct texture *input_texture(struct input *input, const char *reference);
struct texture *input_embedded_texture(struct input *input, GBytes *bytes, const char *name);

/* Reads a model that the input refers to, in any format. On success the caller finishes `part`. Its
 * joints are as the file has them: neither `metres_per_unit` nor `up` has been applied. */
bool input_read_part(struct input *input, const char *reference, struct import_scene *part,
                     struct error *error);

/* Whether the import only lists the files that the model refers to, for an upload. */
bool input_only_gathers(const struct input *input);

/* Text as UTF-8 with no mark, no blanks around lines, and a newline alone after every line. Any
 * other file is left as it is. Returns a reference. */
GBytes *input_plain_text(GBytes *bytes);

/* Tells the user of something that is left out, once. It need not name the input. */
void input_warn(struct input *input, const char *format, ...) G_GNUC_PRINTF(2, 3);
