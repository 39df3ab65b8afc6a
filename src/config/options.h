/* Declares the option table, which drives the config file, --set, the `set` command, their error
 * messages and the reference of keys. */
#pragma once

#include <stdio.h>

#include "scene/material.h"
#include "scene/model.h"
#include "scene/overlay.h"
#include "scene/placement.h"
#include "scene/shape.h"

#define BUILT_IN_MODEL "boxer"

enum section_trait {
	HAS_NAME = 1 << 0, /* A scene has exactly one section of each kind that has no name. */
	IS_NODE = 1 << 1,
};

/* Each row is a kind of section, its word in a heading, and its traits. Those with no name come
 * first, because the kind is then the section's index. engine/section_ops.c says what each does. */
#define SECTION_KINDS(X) \
	X(DISPLAY, "display", 0) \
	X(RENDER, "render", 0) \
	X(FOG, "fog", 0) \
	X(ASSETS, "assets", 0) \
	X(CAMERA, "camera", IS_NODE) \
	X(LIGHT, "light", HAS_NAME | IS_NODE) \
	X(NODE, "node", HAS_NAME | IS_NODE) \
	X(FIGURE, "figure", HAS_NAME | IS_NODE) \
	X(CLIP, "clip", HAS_NAME) \
	X(OVERLAY, "overlay", HAS_NAME) \
	X(CONTACT, "contact", HAS_NAME) \
	X(PART, "part", HAS_NAME)

#define SECTION_ENUMERATOR(kind, ...) SECTION_##kind,
enum section_kind { SECTION_KINDS(SECTION_ENUMERATOR) SECTION_KIND_COUNT };

extern const char *const section_kind_names[SECTION_KIND_COUNT + 1];
extern const unsigned section_kind_traits[SECTION_KIND_COUNT];

static inline bool section_kind_is_named(enum section_kind kind)
{
	return section_kind_traits[kind] & HAS_NAME;
}

/* Returns what follows the kind's word in a heading, as help texts write it. */
static inline const char *section_name_form(enum section_kind kind)
{
	if (kind == SECTION_PART)
		return " FIGURE/NAME";
	return section_kind_is_named(kind) ? " NAME" : "";
}

static inline bool section_kind_is_node(enum section_kind kind)
{
	return section_kind_traits[kind] & IS_NODE;
}

/* An origin says where a setting was written. A zeroed origin means the socket. */
struct origin {
	const char *file;   /* The file's interned name, or "--set", which has no line. */
	const char *folder; /* The interned folder against which relative paths resolve. */
	int line;
};

/* A section has at most one file in each role. Each row gives a role, how its file is loaded, and
 * the member that refers to the file in a stored state. */
#define FILE_ROLES(X) \
	X(MODEL, FILE_MODEL, "file") \
	X(IMAGE, FILE_IMAGE, "image") \
	X(NORMAL_MAP, FILE_NORMAL_MAP, "normal_map") \
	X(FONT, FILE_FONT, "font") \
	X(SHADER, FILE_SHADER, "shader") \
	X(ENVIRONMENT, FILE_ENVIRONMENT, "environment")

#define ROLE_ENUMERATOR(role, ...) ROLE_##role,
enum file_role { FILE_ROLES(ROLE_ENUMERATOR) ROLE_COUNT };

extern const enum file_kind file_role_kinds[ROLE_COUNT];

/* The value of a key that names a file. Both members are NULL for the key's blank word. */
struct named_file {
	char *path;
	const char *word; /* The one of the key's `choices` that was given in place of a path. */
};

/* This holds the values that a section's keys set. Each kind of section uses the members that the
 * table gives it. Strings and lists are owned, and NULL stands for none or auto. */
struct values {
	struct display_options display;
	struct render_options render;
	struct fog fog;
	char **folders;
	float memory, max_texture; /* 0 means auto. */

	char *parent;
	struct placement placement;
	vec3s spin;
	bool visible;
	struct projection projection;
	struct light light;
	struct material material;
	vec4s color; /* The material's colour. Its alpha multiplies the material's opacity. */
	struct geometry geometry;
	struct named_file files[ROLE_COUNT];
	char *follow;
	float orbit;
	struct {
		float seconds, width;
		vec4s color;
	} trail;

	struct overlay overlay;
	struct {
		char **nodes, **against;
		float margin;
	} contact;

	float scale;
	vec3s fit; /* Zeros mean none. */
	enum up_axis up;
	char *variant;
	char **humanoid;
	char *take;
	char *anchor;
	char **idle;
	enum toggle smoothing, self_contact;
	float timeout;
	struct {
		float after;
		char *text;
	} stale;
};

enum option_type {
	OPTION_BOOL,
	OPTION_CHOICE, /* The value is an enum, in the order of `choices`. */
	OPTION_TOGGLE,
	OPTION_FLAGS, /* The value is a mask with a bit for each of `choices`. */
	OPTION_NUMBER,
	OPTION_WHOLE_NUMBER,
	OPTION_NUMBERS, /* The value is as many floats as the member holds. */
	OPTION_COLOR,
	OPTION_OPTIONAL_COLOR,
	OPTION_RGBA, /* The value is a colour with an alpha. */
	OPTION_OPTIONAL_RGBA,
	OPTION_PICTURE_SIZE,
	OPTION_SIZES, /* The value is positive floats, and those left out equal the first. */
	OPTION_PLANES,
	OPTION_POINTS,
	OPTION_UNIFORM, /* This option matches every key that begins with u_. */
	OPTION_TEXT,
	OPTION_FIELD_OF_VIEW, /* `variant` says whether the angle is vertical. */
	OPTION_PLACEMENT,     /* `variant` is the key's enum placement_key. */
	OPTION_NAME,
	OPTION_PATH, /* `variant` is the enum file_role. Any `choices` are words, and not paths. */
	OPTION_NAMES,
	OPTION_PATHS,
	OPTION_TYPE_COUNT,
};

struct option_spec {
	unsigned sections; /* The sections that have the key, as bits 1 << enum section_kind. */
	const char *key;
	enum option_type type;
	size_t offset, size;  /* The member's place within struct values. */
	const char *fallback; /* The default as a user would write it, or NULL for none. */
	const char *help;

	double min, max;
	const char *const *choices;
	int variant;
	const char *blank_word; /* A word that stands for no value, such as "auto". */
	float blank_number;     /* The number that is stored for `blank_word`. */
	bool no_tween;          /* The value cannot be tweened, though it is a number. */
	uint64_t overrides;     /* The properties of a model's materials that the key replaces. */
	bool reshapes;          /* A change alters the node tree or its figures, not just appearance. */
};

/* The table ends with a NULL key. */
extern const struct option_spec option_table[];

static inline bool option_applies(const struct option_spec *option, enum section_kind kind)
{
	return option->sections & 1U << kind;
}

/* Returns whether the key's value is free text, in whichever section has it. */
bool option_is_text(const char *key);

/* Finds a key in any letter case. The error suggests the nearest key, or the section that has
 * it. */
const struct option_spec *option_find(enum section_kind kind, const char *key, struct error *error);

/* Prints the reference as Markdown tables, which read well enough on a terminal. */
void reference_print(FILE *out);
