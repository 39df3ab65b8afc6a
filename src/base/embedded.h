/* Looks up the text files that scripts/embed.py compiles into the program. Each table of files ends
 * with a NULL name. */
#pragma once

#include <string.h>

struct embedded_file {
	const char *name; /* The file's name, without its folder. */
	const char *text;
};

static inline const char *embedded_find(const struct embedded_file *files, const char *name)
{
	for (; files->name; files++)
		if (!strcmp(files->name, name))
			return files->text;
	return NULL;
}
