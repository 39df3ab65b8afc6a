/* The interface that each format's reader implements. Readers run only in ringside-import. */
#pragma once

#include "image/downscale.h"
#include "importer/import_scene.h"
#include "subprocess/importer_channel.h"

/* The sRGB colour of a surface for which the file gives none. */
#define DEFAULT_COLOR VEC3(0.8f, 0.8f, 0.8f)

/* A texture of the import, and how it was decoded. Both pointers are borrowed from `textures`. */
struct import_texture {
	struct texture *texture;
	GBytes *key; /* For a texture that has alpha, this is its file. */
	enum alpha_use alpha;
};

/* The state of one run of the importer, which a model shares with its parts. */
struct import_context {
	struct channel channel;
	struct memory_limits limits;
	int64_t pixel_bytes;  /* The total size of all the textures. */
	bool only_gathers;    /* The files are only listed, for an upload, so no picture is decoded. */
	GHashTable *answers;  /* Maps a referrer and a reference to the parent's packet. */
	GHashTable *textures; /* Maps a picture's bytes, or a derivation, to its texture or NULL. */
	GHashTable *warnings;
	ARRAY(struct import_texture) decoded; /* Those textures, in the order of their reading. */
};

void import_context_init(struct import_context *context, bool only_gathers);
void import_context_finish(struct import_context *context);

/* A file being read. Every member is borrowed. */
struct input {
	GBytes *bytes;
	const char *path; /* Used in messages and names; only input_open() may look for files. */
	struct import_context *context;
	bool is_part; /* Another model refers to it. */
};

/*
 * Fills an import scene that has an empty model and no primitives; the caller finishes it either
 * way. The error need not name the file.
 *
 * A reader puts parents before their children, and gives every joint a name. The caller then makes
 * names printable and unique, adds a common root if there are several, and refuses values that are
 * past a limit, out of range or not finite.
 */
typedef bool reader(struct input *input, struct import_scene *imported, struct error *error);

reader collada_read, dxf_read, fbx_read, gltf_read, obj_read, ply_read, stl_read, urdf_read;

/* Reads a file of any format into a valid import scene, which the caller finishes on success. */
reader input_read;

/* Opens a file that the input refers to. `reference` is spelled as in the input but with no
 * %-escapes: a relative path, with either kind of slash and in any letter case; a path on the
 * author's machine; or a package:// address. Returns a reference to the bytes, or NULL. */
GBytes *input_open(struct input *input, const char *reference, struct error *error);

/* Both return a reference to a texture that is decoded once, however often it is asked for. One
 * that is missing or damaged gives NULL and a warning that names it, and the reader carries on. */
struct texture *input_texture(struct input *input, const char *reference);
struct texture *input_embedded_texture(struct input *input, GBytes *bytes, const char *name);

/* Takes ownership of a texture, or NULL, and keeps it under a copy of `key`. This may scale any of
 * the import's textures down, so that they fit in the memory budget together. */
void input_add_texture(struct input *input, GBytes *key, struct texture *texture);

/* A picture's alpha is first taken as opacity, which changes the colours of its transparent texels.
 * A reader calls this before it reads a texture's colours as numbers. It accepts NULL. */
void input_use_as_data(struct input *input, const struct texture *texture);

/* Reads a model that the input refers to, in any format. On success the caller finishes `part`. Its
 * joints are as the file has them: neither `metres_per_unit` nor `up` has been applied. */
bool input_read_part(struct input *input, const char *reference, struct import_scene *part,
                     struct error *error);

/* Converts text to UTF-8 with no byte order mark, trims each line and ends it with a bare newline.
 * A file that is not text is left as it is. Returns a reference. */
GBytes *input_plain_text(GBytes *bytes);

/* Warns the user, once, that something is left out. The message need not name the input. */
void input_warn(struct input *input, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Detects binary STL by whether the file's size matches its triangle count. The format has no
 * signature, and may even begin like text STL. */
bool stl_is_whole_binary(GBytes *bytes);

/* Gives the scene one root, unique names and unit quaternions, and drops empty primitives. Then
 * checks every invariant that the rest of the program relies on. */
bool import_scene_normalize(struct import_scene *imported, const struct input *input,
                            struct error *error);
