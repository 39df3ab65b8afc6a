/* Text files compiled into the program by scripts/embed.py. Each table ends with a NULL name. */
#pragma once

#include <string.h>

struct embedded_file {
	const char *name; /* without its folder */
	const char *text;
};

static inline const char *embedded_find(const struct embedded_file *files, const char *name)
{
	for (; files->name; files++)
		if (!strcmp(files->name, name))
			return files->text;
	return NULL;
}
