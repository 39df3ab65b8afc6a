/* The `landmarks` command. */
#include "control/handlers.h"

bool handle_landmarks(struct call *call, struct stage *stage, struct error *error)
{
	return fail(error, ERROR_BAD_REQUEST, "landmarks is not implemented yet");
}
