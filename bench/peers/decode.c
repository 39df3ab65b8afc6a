/* Usage: decode json|osc FILE. Decodes the one message in the file, from memory. */
#include <json.h>
#include <lo/lo.h>

#include "rounds.h"

struct input {
	char *bytes;
	size_t size;
	json_tokener *tokener;
	float numbers[1024];
};

static void parse_json(void *data)
{
	const struct input *input = data;

	json_tokener_reset(input->tokener);
	json_object *json = json_tokener_parse_ex(input->tokener, input->bytes, (int)input->size);
	if (!json)
		g_error("not JSON");
	json_object_put(json);
}

/* With no server, which would add the matching of addresses. */
static void parse_osc(void *data)
{
	struct input *input = data;
	lo_message message = lo_message_deserialise(input->bytes, input->size, NULL);
	if (!message)
		g_error("not OSC");

	lo_arg **arguments = lo_message_get_argv(message);
	const int count = MIN(lo_message_get_argc(message), (int)G_N_ELEMENTS(input->numbers));
	for (int i = 0; i < count; i++)
		input->numbers[i] = arguments[i]->f;
	lo_message_free(message);
}

int main(int argc, char **argv)
{
	struct input input = {.tokener = json_tokener_new()};

	input.bytes = must_read(argv[2], &input.size);
	serve_rounds(g_str_equal(argv[1], "osc") ? parse_osc : parse_json, &input);
	return 0;
}
