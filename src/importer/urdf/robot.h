/* Holds a URDF robot while its joints and then its visuals are read. */
#pragma once

#include "importer/urdf/xml_tree.h"

/* A URDF link or joint. Each becomes a joint of the model, and the two alternate down the tree. */
struct member {
	const struct element *element;
	const char *name;
	struct member *parent;
	int joint; /* The index of its joint in the model, or NO_JOINT. */
};

struct robot {
	struct input *input;
	struct import_scene *imported;
	ARRAY(struct member) members;
	GHashTable *links, *joints; /* Both map a name to its member. */
	GHashTable *materials;      /* Maps each name to the <material> that defines it. */
};

static inline bool is_link(const struct member *member)
{
	return element_is(member->element, "link");
}

/* Adds primitives for the links' <visual> elements, or for their <collision> elements if that gives
 * none. One that cannot be read is left out with a warning. */
bool robot_read_visuals(struct robot *robot, const struct element *root, struct error *error);
