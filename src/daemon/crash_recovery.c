#include "daemon/crash_recovery.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/log.h"
#include "base/spool.h"
#include "daemon/crash_file_store.h"
#include "daemon/systemd_service.h"
#include "engine/load_files.h"
#include "output/timer.h"
#include "protocol/script.h"
#include "record/snapshot_json.h"

#define SAVE_DELAY (400 * MILLISECOND)

/* A state that lasts this long after a crash was not its cause. */
#define PROBATION (60 * SECOND)
enum { MOST_STRIKES = 2 };

/* Saves alternate between two files, so that one is whole whenever the daemon dies. */
enum { SLOT_COUNT = 2 };

struct recovery {
	struct engine *engine;
	struct workers *workers;
	int slots[SLOT_COUNT], next_slot;
	struct file_store *files;
	struct event *save_timer, *probation_timer;

	struct snapshot *saving;
	nanoseconds saving_since;
	bool changed;
};

/* This file's length counts the daemons in a row that the restored state has crashed. A length is
 * used because a signal handler can safely set it. */
static int strikes_fd = -1;
static volatile sig_atomic_t strikes_if_crashed;

static void set_strikes(int count)
{
	if (ftruncate(strikes_fd, count) < 0)
		_exit(EXIT_FAILURE);
}

static void on_crash(int number)
{
	set_strikes(strikes_if_crashed);
	raise(number);
}

/* SIGKILL is not counted, as it says nothing about the state. The watchdog sends SIGABRT. */
static void count_crashes(void)
{
	static const int numbers[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
	const struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_RESETHAND};

	for (int i = 0; i < COUNT_OF(numbers); i++)
		sigaction(numbers[i], &action, NULL);
}

static void on_probation_passed(evutil_socket_t fd, short events, void *data)
{
	strikes_if_crashed = 0;
	set_strikes(0);
}

static int inherit_or_create(const char *name, bool on_disk)
{
	int fd = service_inherit(name);
	if (fd < 0) {
		fd = on_disk ? spool_open_file() : -1;
		fd = fd < 0 ? memfd_create(name, MFD_CLOEXEC) : fd;
		service_store(name, fd);
	}
	return fd;
}

static void empty_slot(int fd)
{
	if (ftruncate(fd, 0) < 0)
		log_warning("cannot drop the saved state: %m");
}

/* Stores the files. Returns their offsets, or NULL if the store has no room for them. */
static json_object *store_files(struct file_store *store, const GPtrArray *files)
{
	g_autoptr(json_object) offsets = json_object_new_array();

	for (guint i = 0; i < files->len; i++) {
		const int64_t offset = file_store_put(store, files->pdata[i]);
		if (offset < 0)
			return NULL;
		json_object_array_add(offsets, json_object_new_int64(offset));
	}
	return g_steal_pointer(&offsets);
}

static bool write_slot(int fd, const struct message *request, nanoseconds at)
{
	GByteArray *text = g_byte_array_new();
	script_append_line(text, request, at);

	g_autoptr(GBytes) line = g_byte_array_free_to_bytes(text);
	empty_slot(fd);
	return spool_write(fd, line, 0) &&
	       (!request->payload ||
	        spool_write(fd, request->payload, (int64_t)g_bytes_get_size(line)));
}

/* A slot holds a one-line script, timestamped on the monotonic clock. Its files follow the line,
 * unless the line has their "offsets" in the store. */
static void save(void *data)
{
	const struct recovery *recovery = data;
	g_autoptr(GPtrArray) files = bytes_array_new();
	struct message request = {state_describe(recovery->saving, 0, files)};
	json_object *offsets = store_files(recovery->files, files);

	if (offsets)
		json_put(request.json, "offsets", offsets);
	else
		request.payload = spool_join(files);
	if (write_slot(recovery->slots[recovery->next_slot], &request, recovery->saving_since))
		file_store_sweep(recovery->files);
	else
		log_warning("cannot save the state: %m");
	message_finish(&request);
}

static void on_saved(void *data)
{
	struct recovery *recovery = data;
	g_clear_pointer(&recovery->saving, snapshot_unref);
	recovery->next_slot = (recovery->next_slot + 1) % SLOT_COUNT;
	if (recovery->changed)
		timer_start(recovery->save_timer, recovery->saving_since + SAVE_DELAY - monotonic_now());
}

static void on_save_due(evutil_socket_t fd, short events, void *data)
{
	struct recovery *recovery = data;

	recovery->changed = false;
	recovery->saving_since = monotonic_now();
	engine_set_time(recovery->engine, recovery->saving_since);
	recovery->saving = snapshot_take(recovery->engine);
	workers_submit(recovery->workers, save, on_saved, recovery);
}

void recovery_note_change(struct recovery *recovery)
{
	if (!recovery || recovery->changed)
		return;
	recovery->changed = true;
	if (!recovery->saving)
		timer_start(recovery->save_timer, recovery->saving_since + SAVE_DELAY - monotonic_now());
}

/* Reads the newest complete save into `newest` and returns its time. The next save will use the
 * other slot. */
static nanoseconds read_slots(struct recovery *recovery, struct message *newest)
{
	nanoseconds newest_at = 0;

	for (int slot = 0; slot < SLOT_COUNT; slot++) {
		lseek(recovery->slots[slot], 0, SEEK_SET);
		struct script *script = script_adopt(dup(recovery->slots[slot]), "the saved state");
		struct message request;
		struct error torn;
		nanoseconds at = 0;

		if (script_next(script, &request, &at, &torn) == SCRIPT_REQUEST && at >= newest_at) {
			message_finish(newest);
			*newest =
				(struct message){g_steal_pointer(&request.json), g_steal_pointer(&request.payload)};
			newest_at = at;
			recovery->next_slot = (slot + 1) % SLOT_COUNT;
		}
		message_finish(&request);
		script_close(script);
	}
	return newest_at;
}

/* Files that the store has lost are left out, and state_read() then reports the damage. */
static void fetch_files(const struct file_store *store, struct message *saved)
{
	json_object *offsets = json_member(saved->json, "offsets");
	json_object *files = json_member(json_member(saved->json, "state"), "files");
	g_autoptr(GPtrArray) chunks = bytes_array_new();

	for (size_t i = 0; i < MIN(json_length(offsets), json_length(files)); i++) {
		GBytes *bytes = file_store_get(
			store, json_object_get_int64(json_object_array_get_idx(offsets, i)),
			json_object_get_int64(json_member(json_object_array_get_idx(files, i), "size")));
		if (bytes)
			g_ptr_array_add(chunks, bytes);
	}
	saved->payload = saved->payload ?: spool_join(chunks);
}

/* Clips go on from where they would be by now. */
static bool restore(struct recovery *recovery, const struct message *saved, nanoseconds saved_at,
                    struct error *error)
{
	const int strikes = (int)lseek(strikes_fd, 0, SEEK_END);
	if (strikes >= MOST_STRIKES)
		return fail(error, ERROR_SYSTEM, "the daemon crashed with it %d times more", strikes);

	/* The strike is counted in advance, because running out of memory leaves no chance later. */
	strikes_if_crashed = strikes + 1;
	set_strikes(strikes + 1);
	const struct memory_limits limits = load_limits(recovery->engine->file_settings);
	struct snapshot *snapshot = state_read(saved, &limits, error);
	if (snapshot)
		snapshot->later = scaled_time(MAX(monotonic_now() - saved_at, 0), snapshot->speed);
	const bool restored = snapshot && snapshot_restore(snapshot, recovery->engine, error);

	snapshot_unref(snapshot);
	set_strikes(strikes);
	return restored;
}

static void forget(const struct recovery *recovery)
{
	for (int slot = 0; slot < SLOT_COUNT; slot++)
		empty_slot(recovery->slots[slot]);
	file_store_sweep(recovery->files);
	on_probation_passed(-1, 0, NULL);
}

static void recover(struct recovery *recovery)
{
	struct message saved = {0};
	struct error error;
	const nanoseconds saved_at = read_slots(recovery, &saved);

	fetch_files(recovery->files, &saved);
	if (saved.json && restore(recovery, &saved, saved_at, &error)) {
		log_info("restored what clients had done before the restart");
		timer_start(recovery->probation_timer, PROBATION);
	} else if (saved.json) {
		log_warning("dropped the saved state: %s", error.message);
		forget(recovery);
	}
	message_finish(&saved);
}

struct recovery *recovery_create(struct event_base *loop, struct engine *engine,
                                 struct workers *workers)
{
	if (!service_is_supervised())
		return NULL;

	struct recovery *recovery = g_new(struct recovery, 1);
	*recovery = (struct recovery){
		.engine = engine,
		.workers = workers,
		.slots = {inherit_or_create("state0", false), inherit_or_create("state1", false)},
		.files = file_store_create(inherit_or_create("state-files", true)),
		.save_timer = evtimer_new(loop, on_save_due, recovery),
		.probation_timer = evtimer_new(loop, on_probation_passed, NULL),
	};
	strikes_fd = inherit_or_create("strikes", false);
	count_crashes();
	recover(recovery);
	return recovery;
}

void recovery_destroy(struct recovery *recovery, bool keep)
{
	if (!recovery)
		return;
	if (keep)
		set_strikes(strikes_if_crashed); /* A start that fails on this state counts as a crash. */
	else
		forget(recovery);
	for (int slot = 0; slot < SLOT_COUNT; slot++)
		close(recovery->slots[slot]);
	file_store_destroy(recovery->files);
	snapshot_unref(recovery->saving);
	event_free(recovery->probation_timer);
	event_free(recovery->save_timer);
	g_free(recovery);
}
