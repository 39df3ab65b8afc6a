/* Handles the commands for recordings: `record`, `dump` and `restore`. */
#include "control/handlers.h"

bool handle_record(struct call *call, struct engine *engine, struct error *error)
{
	call->need = NEED_LIVE_RECORDING;
	return true;
}

bool handle_dump(struct call *call, struct engine *engine, struct error *error)
{
	call->need = NEED_HISTORY;
	return true;
}

bool handle_restore(struct call *call, struct engine *engine, struct error *error)
{
	if (call->loading.done)
		return snapshot_restore(call->loading.snapshot, engine, error);
	call->loading.file_settings = settings_copy(engine->file_settings);
	call->need = NEED_FILES;
	return true;
}
