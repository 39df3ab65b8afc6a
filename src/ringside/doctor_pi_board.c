/* Checks a Raspberry Pi's CMA (contiguous memory), temperature and power for `ringside doctor`. */
#include <stdio.h>
#include <string.h>
#include <sys/klog.h>

#include "base/limit.h"
#include "base/memory.h"
#include "output/kms/card.h"
#include "ringside/doctor.h"

/* On VC4 every GPU buffer is in CMA. V3D needs it only for scanout: at 1080p, three buffers and the
 * console's. */
enum { LEAST_CMA_FOR_VC4 = 128, LEAST_CMA_FOR_SCANOUT = 48 };

/* A Pi's firmware slows the CPU from here, and the GPU too from 85 degrees. */
enum { THROTTLING_CELSIUS = 80 };

/* glibc does not name klogctl's actions. */
enum { KLOG_READ_ALL = 3, KLOG_SIZE_BUFFER = 10 };

/* Returns NULL if this user may not read the log. */
static char *read_kernel_log(void)
{
	const int size = klogctl(KLOG_SIZE_BUFFER, NULL, 0);
	g_autofree char *log = size > 0 ? g_malloc0((size_t)size + 1) : NULL;
	return log && klogctl(KLOG_READ_ALL, log, size) >= 0 ? g_steal_pointer(&log) : NULL;
}

static int count_logged(const char *kernel_log, const char *text)
{
	int count = 0;
	for (const char *at = kernel_log; at && (at = strstr(at, text)); at++)
		count++;
	return count;
}

static char *read_attribute(const char *device, const char *name)
{
	g_autofree char *path = g_build_filename(device, name, NULL);
	char *text = NULL;
	return g_file_get_contents(path, &text, NULL, NULL) ? g_strchomp(text) : NULL;
}

/* Sensors are numbered as their drivers load, so one is found by the attribute that names it. */
static bool read_sensor(const char *pattern, const char *label, const char *name,
                        const char *attribute, int64_t *value)
{
	g_auto(GStrv) devices = glob_paths(pattern);

	for (char **device = devices; *device; device++) {
		g_autofree char *found = read_attribute(*device, label);
		g_autofree char *text = g_strcmp0(found, name) ? NULL : read_attribute(*device, attribute);
		if (text) {
			*value = g_ascii_strtoll(text, NULL, 10);
			return true;
		}
	}
	return false;
}

/* Raspberry Pi OS offers up to 512 MiB, which needs a board of 1 GiB. */
static void suggest_more_cma(int total)
{
	const int wanted = total >= 256 && memory_info("MemTotal") / MIB > 768 ? 512 : 256;

	if (wanted > total)
		cure("set dtoverlay=vc4-kms-v3d,cma-%d in config.txt, or on Debian cma=%dM on the kernel's "
		     "command line, and reboot",
		     wanted, wanted);
	else
		cure("lower [display] size or [assets] max_texture, or stop other programs that use the "
		     "GPU or the camera");
}

/* Little free CMA is no fault: the kernel lends it to the page cache, and takes it back. */
static void check_cma(struct doctor *doctor, const char *kernel_log)
{
	const int total = (int)(memory_info("CmaTotal") / MIB);
	const int least =
		g_hash_table_contains(doctor->drivers, "v3d") ? LEAST_CMA_FOR_SCANOUT : LEAST_CMA_FOR_VC4;

	if (total)
		fact("CMA: %d MiB, of which %d are free", total, (int)(memory_info("CmaFree") / MIB));
	else
		fact("CMA: none");
	if (!g_hash_table_contains(doctor->drivers, "vc4"))
		return;

	if (total < least) {
		problem(doctor, "this Pi's graphics need at least %d MiB of CMA", least);
		suggest_more_cma(total);
	} else if (count_logged(kernel_log, "alloc failed, req-size") ||
	           count_logged(kernel_log, "Failed to allocate from GEM DMA helper")) {
		problem(doctor, "CMA has run out since the boot");
		suggest_more_cma(total);
	}
}

static void check_temperature(struct doctor *doctor)
{
	int64_t millidegrees = 0;
	if (!read_sensor("/sys/class/thermal/thermal_zone*", "type", "cpu-thermal", "temp",
	                 &millidegrees)) {
		fact("temperature: unknown, as there is no Raspberry Pi sensor");
		return;
	}
	fact("temperature: %.1f °C", (double)millidegrees / 1000);
	if (millidegrees / 1000 >= THROTTLING_CELSIUS) {
		problem(doctor, "the board is too hot: a Pi slows down from %d °C", THROTTLING_CELSIUS);
		cure("fit a heat sink or a fan, and let air through the enclosure");
	}
}

/* The alarm covers only the last two seconds, so earlier dips are counted in the kernel's log. The
 * firmware's own get_throttled file is deprecated, and reading it makes the kernel warn. */
static void check_power(struct doctor *doctor, const char *kernel_log)
{
	const int dips = count_logged(kernel_log, "Undervoltage detected");
	int64_t alarm = 0;

	if (!read_sensor("/sys/class/hwmon/hwmon*", "name", "rpi_volt", "in0_lcrit_alarm", &alarm)) {
		fact("power: unknown, as there is no Raspberry Pi sensor");
		return;
	}
	if (!alarm && !dips) {
		fact("power: no undervoltage %s",
		     kernel_log ? "in the kernel's log" : "now; run this with sudo to see earlier dips");
		return;
	}
	if (alarm)
		problem(doctor, "undervoltage now, which slows the board and can corrupt the SD card");
	else
		problem(doctor, "undervoltage %d time%s since the boot", dips, dips == 1 ? "" : "s");
	cure("use the official power supply for this Pi with a short cable, not a TV's USB port, and "
	     "power the screen and USB devices separately");
}

void doctor_check_board(struct doctor *doctor)
{
	g_autofree char *kernel_log = read_kernel_log();

	puts("Board");
	check_cma(doctor, kernel_log);
	check_temperature(doctor);
	check_power(doctor, kernel_log);
}
