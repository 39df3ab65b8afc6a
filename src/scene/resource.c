#include "scene/resource.h"

#include <string.h>

static int alive[RESOURCE_KIND_COUNT];

/* The table holds no references, so it keeps nothing alive. */
static GHashTable *interned;
static GMutex interned_lock;

void *resource_create(enum resource_kind kind, size_t size, void (*finish)(void *resource))
{
	static unsigned made;
	struct resource *resource = g_malloc0(size);

	*resource = (struct resource){1, kind, size, finish, .serial = g_atomic_int_add(&made, 1) + 1};
	g_atomic_int_inc(&alive[kind]);
	return resource;
}

void *resource_ref(void *resource)
{
	if (resource)
		g_atomic_int_inc(&((struct resource *)resource)->references);
	return resource;
}

/* A new resource may have taken the key since this one lost its last reference. */
static void forget_key(struct resource *resource)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&interned_lock);
	if (g_hash_table_lookup(interned, resource->key) == resource)
		g_hash_table_remove(interned, resource->key);
	g_free(resource->key);
}

void resource_unref(void *resource)
{
	struct resource *base = resource;
	if (!base || !g_atomic_int_dec_and_test(&base->references))
		return;

	if (base->key)
		forget_key(base);
	base->finish(resource);
	resource_charge(resource, 0);
	g_atomic_int_add(&alive[base->kind], -1);
	g_free(resource);
}

bool resource_is_shared(const void *resource)
{
	return g_atomic_int_get(&((struct resource *)resource)->references) > 1;
}

int resource_count(enum resource_kind kind)
{
	return g_atomic_int_get(&alive[kind]);
}

void resource_charge(void *resource, int64_t bytes)
{
	struct resource *base = resource;
	memory_charge(MEMORY_FIXED, bytes - base->charge);
	base->charge = bytes;
}

/* A resource with no references is being freed by another thread, and must not come back. */
static struct resource *find_locked(const char *key)
{
	struct resource *found = interned ? g_hash_table_lookup(interned, key) : NULL;

	for (int count; found && (count = g_atomic_int_get(&found->references)) > 0;)
		if (g_atomic_int_compare_and_exchange(&found->references, count, count + 1))
			return found;
	return NULL;
}

void *resource_find(const char *key)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&interned_lock);
	return find_locked(key);
}

void *resource_intern(void *resource, const char *key)
{
	struct resource *base = resource;

	g_mutex_lock(&interned_lock);
	struct resource *twin = find_locked(key);
	if (!twin) {
		interned = interned ?: g_hash_table_new(g_str_hash, g_str_equal);
		base->key = g_strdup(key);
		g_hash_table_replace(interned, base->key, base);
	}
	g_mutex_unlock(&interned_lock);

	if (twin)
		resource_unref(resource);
	return twin ?: resource;
}

static void alias_finish(void *data)
{
	const struct resource *alias = data;
	resource_unref(alias->owner);
	resource_unref(alias->source);
}

void *resource_alias(void *owner, struct client_file *source)
{
	const struct resource *original = owner;
	struct resource *alias = resource_create(RESOURCE_OTHER, original->size, alias_finish);

	memcpy(alias + 1, original + 1, original->size - sizeof(*original));
	alias->owner = resource_ref(owner);
	alias->source = resource_ref(source);
	return alias;
}
