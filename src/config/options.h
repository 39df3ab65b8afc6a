/* The option table. It drives the config file, --set, the `set` command, their error messages and
 * the reference of keys. */
#pragma once

#include <stddef.h>

#include "scene/material.h"
#include "scene/model.h"
#include "scene/overlay.h"
#include "scene/placement.h"
#include "scene/shape.h"

#define BUILT_IN_MODEL "boxer"

enum section_kind {
	/* There is always one of each of these. */
	SECTION_DISPLAY,
	SECTION_RENDER,
	SECTION_FOG,
	SECTION_ASSETS,
	SECTION_CAMERA,
	/* These have names. */
	SECTION_LIGHT,
	SECTION_NODE,
	SECTION_FIGURE,
	SECTION_CLIP,
	SECTION_OVERLAY,
	SECTION_CONTACT,
	SECTION_KIND_COUNT,
};

extern const char *const section_kind_names[SECTION_KIND_COUNT + 1];

static inline bool section_kind_is_named(enum section_kind kind)
{
	return kind >= SECTION_LIGHT;
}

static inline bool section_kind_is_node(enum section_kind kind)
{
	return kind >= SECTION_CAMERA && kind <= SECTION_FIGURE;
}

/* A zeroed one is the socket. */
struct origin {
	const char *file;   /* interned; "--set" has no line */
	const char *folder; /* interned; what relative paths are relative to */
	int line;
};

/* What a section's keys set. Each kind of section uses the members that the table gives it.
 * Strings and lists are owned, and NULL stands for none or auto. */
struct values {
	struct display_options display;
	struct render_options render;
	struct fog fog;
	char **folders;
	float memory, max_texture; /* 0 for auto */

	char *parent;
	struct placement placement;
	vec3s spin;
	bool visible;
	struct projection projection;
	struct light light;
	struct material material;
	vec4s color; /* for the material, whose opacity its alpha multiplies */
	struct geometry geometry;
	char *paths[FILE_KIND_COUNT];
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
	enum up_axis up;
	char **humanoid;
	char *take;
	char *anchor;
	char **idle;
	enum toggle smoothing;
	float timeout;
	struct {
		float after;
		char *text;
	} stale;
};

enum option_type {
	OPTION_BOOL,
	OPTION_CHOICE, /* an enum, in the order of `choices` */
	OPTION_TOGGLE,
	OPTION_FLAGS, /* any of `choices`, each a bit */
	OPTION_NUMBER,
	OPTION_WHOLE_NUMBER,
	OPTION_NUMBERS, /* as many as it has room for */
	OPTION_COLOR,
	OPTION_OPTIONAL_COLOR,
	OPTION_RGBA, /* a colour whose alpha has a meaning */
	OPTION_OPTIONAL_RGBA,
	OPTION_PICTURE_SIZE,
	OPTION_SIZES, /* the same, above zero, where those left out equal the first */
	OPTION_PLANES,
	OPTION_POINTS,
	OPTION_UNIFORM, /* every key that begins with u_ */
	OPTION_TEXT,
	OPTION_FIELD_OF_VIEW, /* `variant` is whether it is vertical */
	OPTION_PLACEMENT,     /* `variant` is its enum placement_key */
	OPTION_NAME,
	OPTION_PATH, /* `variant` is its enum file_kind */
	OPTION_NAMES,
	OPTION_PATHS,
	OPTION_TYPE_COUNT,
};

struct option_spec {
	unsigned sections; /* a mask of 1 << enum section_kind */
	const char *key;
	enum option_type type;
	size_t offset, size;  /* within struct values */
	const char *fallback; /* the default, as a user would write it; NULL for none */
	const char *help;

	double min, max;
	const char *const *choices;
	int variant;
	const char *blank_word; /* a word that stands for no value */
	float blank_number;     /* what a number then holds */
	bool jumps;             /* it cannot be eased, though it is a number */
	bool reshapes;          /* a change alters the tree or its figures, not just their looks */
};

/* Ends with a NULL key. */
extern const struct option_spec option_table[];

static inline bool option_applies(const struct option_spec *option, enum section_kind kind)
{
	return option->sections & 1U << kind;
}

/* Whether the key's value is free text, in whichever section has it. */
bool option_is_text(const char *key);

/* In any letter case. The error suggests the nearest key, or the section that has this one. */
const struct option_spec *option_find(enum section_kind kind, const char *key, struct error *error);
