/* Loads a file's bytes as a model, picture, environment, font or shader. Resources are interned by
 * content: while one lives, the same bytes return it again, whoever sends them. It is safe on any
 * thread. */
#pragma once

#include "base/error.h"
#include "scene/model.h"

/* A file to be loaded. Every member is borrowed. */
struct file_input {
	enum file_kind kind;
	GBytes *bytes;
	const char *path; /* It is used in messages, as a clip's name, and to find a model's files. */

	bool from_client;

	/* A model's packages are looked for in these folders, and a client's model may refer only to
	 * files beneath them. It may be NULL. */
	char *const *folders;
};

/* Returns a reference, or NULL. For a client's file the result has a `source`, from which the same
 * resource can be loaded again without any folders. */
struct resource *import_file(struct file_input input, const struct memory_limits *limits,
                             struct error *error);
