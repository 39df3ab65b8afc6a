/* Preloaded, this counts the heap allocations that the program's own code asks for, directly or
 * through a library, but not those of the GL driver. The count is a native integer in the file that
 * ALLOC_CENSUS names, and the next integer is the last caller's offset in the program. */
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): these are glibc's. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

enum { FRAMES = 16 };

static int *census;

__attribute__((constructor)) static void map_census(void)
{
	const char *path = getenv("ALLOC_CENSUS");
	const int fd = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;

	if (fd < 0 || ftruncate(fd, 2 * sizeof(int)) < 0)
		abort();
	census = mmap(NULL, 2 * sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	unsetenv("LD_PRELOAD");
}

static bool is_driver(const char *library)
{
	static const char *const parts[] = {"_dri.", "gallium", "EGL", "GLES", "glapi", "LLVM"};

	for (size_t i = 0; i < sizeof(parts) / sizeof(*parts); i++)
		if (strstr(library, parts[i]))
			return true;
	return false;
}

/* The program itself is the object with no name. */
static void note_allocation(void)
{
	static __thread bool is_noting;
	void *frames[FRAMES];
	struct dl_find_object object;

	if (!census || is_noting)
		return;
	is_noting = true;
	for (int i = 0, count = backtrace(frames, FRAMES); i < count; i++) {
		if (_dl_find_object(frames[i], &object) < 0 || is_driver(object.dlfo_link_map->l_name))
			break;
		if (!*object.dlfo_link_map->l_name) {
			census[0]++;
			census[1] = (int)((char *)frames[i] - (char *)object.dlfo_map_start);
			break;
		}
	}
	is_noting = false;
}

void *malloc(size_t size)
{
	note_allocation();
	return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
	note_allocation();
	return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	note_allocation();
	return __libc_realloc(ptr, size);
}
