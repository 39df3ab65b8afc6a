#include "rounds.h"

#include <stdio.h>
#include <stdlib.h>

void serve_rounds(void (*work)(void *data), void *data)
{
	char line[32];

	while (fgets(line, sizeof(line), stdin)) {
		if (line[0] == '\n') {
			work(data);
			continue;
		}
		for (long left = strtol(line, NULL, 10); left > 0; left--)
			work(data);
		puts("done");
		fflush(stdout);
	}
}

char *must_read(const char *path, size_t *size)
{
	char *contents;
	GError *error = NULL;

	if (!g_file_get_contents(path, &contents, size, &error))
		g_error("%s", error->message);
	return contents;
}
