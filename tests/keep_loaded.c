/* Preloaded in sanitizer runs. EGL unloads Mesa's driver at the end, after which LeakSanitizer
 * takes all that the driver's globals held for leaks, and cannot name the library to suppress them.
 */
#include <dlfcn.h>

int dlclose(void *handle)
{
	return 0;
}
