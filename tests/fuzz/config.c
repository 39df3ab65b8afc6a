#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const int fd = input_file(data, size);
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
	const struct source source = {path};
	struct error error = {0};
	struct engine *engine = engine_create(&source, &error);

	if (engine)
		run_for_a_while(engine);
	else
		check_error(&error);
	engine_destroy(engine);
	close(fd);
	return 0;
}
