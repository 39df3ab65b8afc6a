/* Holds the files of the saved state in one descriptor, which outlives a crash, with first-fit
 * allocation and mark-and-sweep freeing. A file is written once, however many saves refer to it.
 * One thread at a time may use a store. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct file_store;

/* Takes ownership of the descriptor, and leaves its contents as they are. */
struct file_store *file_store_create(int fd);
void file_store_destroy(struct file_store *store);

/* Writes the bytes unless the store has them already. Returns their offset, or -1 if there is no
 * room. */
int64_t file_store_put(struct file_store *store, GBytes *bytes);

/* Returns bytes that an earlier daemon stored, or NULL. Those are kept until the first sweep. */
GBytes *file_store_get(const struct file_store *store, int64_t offset, int64_t size);

/* Frees the space of every file that has not been put since the last sweep. */
void file_store_sweep(struct file_store *store);
