/* Preloaded in the guest, so that a real kernel is driven through its legacy calls. */
#include <errno.h>
#include <xf86drm.h>

int drmSetClientCap(int fd, uint64_t capability, uint64_t value)
{
	errno = EOPNOTSUPP;
	return -1;
}
