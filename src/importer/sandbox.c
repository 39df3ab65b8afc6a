#include "importer/sandbox.h"

#include <glib.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/limit.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

/* AddressSanitizer's own mappings exceed any rlimit, so its options limit the memory instead. */
static const rlim_t memory = RLIM_INFINITY;

const char *__asan_default_options(void)
{
	return "hard_rss_limit_mb=2048:max_allocation_size_mb=1024:allocator_may_return_null=1";
}

const char *__lsan_default_suppressions(void)
{
	return "leak:libassimp.so";
}
#else
static const rlim_t memory = LIMIT_IMPORT_MEMORY;
#endif

/* A limit that is already lower stays as it is. */
static bool lower_limit(int resource, rlim_t soft, rlim_t hard)
{
	struct rlimit limit = {0};
	return getrlimit(resource, &limit) == 0 &&
	       setrlimit(resource,
	                 &(struct rlimit){MIN(soft, limit.rlim_cur), MIN(hard, limit.rlim_max)}) == 0;
}

bool sandbox_self(void)
{
	/* If memory runs out before the limit is reached, the OOM killer should choose the importer and
	 * not the daemon. */
	g_file_set_contents_full("/proc/self/oom_score_adj", "1000", -1, G_FILE_SET_CONTENTS_NONE, 0,
	                         NULL);
	/* `systemctl kill` sends the daemon's reload signal to all of the service's processes. */
	signal(SIGHUP, SIG_IGN);

	return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && lower_limit(RLIMIT_DATA, memory, memory) &&
	       lower_limit(RLIMIT_CPU, LIMIT_IMPORT_SECONDS, LIMIT_IMPORT_SECONDS + 1) &&
	       lower_limit(RLIMIT_FSIZE, MIB, MIB) && lower_limit(RLIMIT_CORE, 0, 0);
}
