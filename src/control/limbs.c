/* The commands that work out a pose: `imu`, `zero` and `reach`. */
#include "control/handlers.h"

bool handle_imu(struct call *call, struct stage *stage, struct error *error)
{
	return fail(error, ERROR_BAD_REQUEST, "imu is not implemented yet");
}

bool handle_zero(struct call *call, struct stage *stage, struct error *error)
{
	return fail(error, ERROR_BAD_REQUEST, "zero is not implemented yet");
}

bool handle_reach(struct call *call, struct stage *stage, struct error *error)
{
	return fail(error, ERROR_BAD_REQUEST, "reach is not implemented yet");
}
