#include "base/memory.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/limit.h"

enum {
	/* The budget is a third of RAM, leaving the rest to the system, scanout, Mesa and importer. */
	BOARD_SHARE = 3,
	TEXTURE_SHARE = 8,
	/* The budget is rounded, since RAM size varies between boots and the cache depends on it. */
	BUDGET_STEP = 16 * MIB,
};

static _Atomic int64_t used[MEMORY_POOL_COUNT];

int64_t memory_info(const char *field)
{
	g_autofree char *text = NULL;
	g_autofree char *label = g_strconcat(field, ":", NULL);
	const char *line =
		g_file_get_contents("/proc/meminfo", &text, NULL, NULL) ? strstr(text, label) : NULL;
	return line ? 1024 * g_ascii_strtoll(line + strlen(label), NULL, 10) : 0;
}

int64_t memory_of_machine(void)
{
	return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

static int64_t automatic_budget(void)
{
	return MAX(memory_of_machine() / BOARD_SHARE / BUDGET_STEP, 1) * BUDGET_STEP;
}

struct memory_limits memory_limits_for(float budget_mib, float max_texture)
{
	return (struct memory_limits){
		.budget = budget_mib > 0 ? (int64_t)budget_mib * MIB : automatic_budget(),
		.max_texture = max_texture > 0 ? (int)max_texture : AUTO_TEXTURE_SIDE,
	};
}

void memory_charge(enum memory_pool pool, int64_t bytes)
{
	atomic_fetch_add(&used[pool], bytes);
}

int64_t memory_used(enum memory_pool pool)
{
	return atomic_load(&used[pool]);
}

bool memory_fits(const struct memory_limits *limits, int64_t bytes, struct error *error)
{
	const int64_t room = limits->budget - limits->budget / TEXTURE_SHARE;
	const int64_t total = limits->taken + bytes;

	return total <= room ||
	       fail(error, ERROR_LIMIT,
	            "the scene would take %.1f MiB of memory besides its textures, and a budget of "
	            "%.0f MiB leaves %.1f for that; use a simpler file, remove something, or raise "
	            "[assets] memory",
	            (double)total / MIB, (double)limits->budget / MIB, (double)room / MIB);
}

int64_t memory_for_textures(const struct memory_limits *limits)
{
	return MAX(limits->budget - memory_used(MEMORY_FIXED), limits->budget / TEXTURE_SHARE);
}
