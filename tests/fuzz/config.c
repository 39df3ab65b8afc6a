#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const int fd = input_file(data, size);
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
	const struct source source = {path};
	struct error error = {0};
	struct stage *stage = stage_create(&source, &error);

	if (stage)
		run_for_a_while(stage);
	else
		check_error(&error);
	stage_destroy(stage);
	close(fd);
	return 0;
}
