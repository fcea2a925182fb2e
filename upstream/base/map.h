/* A hash table from strings, which it copies, to pointers. All zeroes is empty. */
#pragma once

#include "base/buf.h"

struct map_entry {
    char *key;
    void *value;
};

struct map {
    struct map_entry *slots;
    size_t len, cap;
};

void *map_get(const struct map *map, const char *key);
/* Both return the value that the key had, or NULL. */
void *map_put(struct map *map, const char *key, void *value);
void *map_remove(struct map *map, const char *key);
/* `free_value` may be NULL. */
void map_release(struct map *map, void (*free_value)(void *));

/* In no particular order. The map must not change meanwhile. */
#define MAP_EACH(entry, map)                                                                       \
    for (struct map_entry *entry = map_next(map, NULL); entry; entry = map_next(map, entry))
struct map_entry *map_next(const struct map *map, struct map_entry *previous);
