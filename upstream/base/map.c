/* Open addressing with linear probing, in a table that is a power of two and at most half full. */
#include "base/map.h"

#include "base/codec.h"

/* The slot that holds `key`, or the empty one where it belongs. */
static struct map_entry *find(const struct map *map, const char *key)
{
    size_t at = hash_bytes(slice_of(key)) & (map->cap - 1);

    while (map->slots[at].key && strcmp(map->slots[at].key, key) != 0)
        at = (at + 1) & (map->cap - 1);
    return &map->slots[at];
}

static void grow(struct map *map)
{
    struct map old = *map;

    map->cap = MAX_OF(old.cap * 2, 8);
    map->slots = xcalloc(map->cap, sizeof(*map->slots));
    MAP_EACH (entry, &old)
        *find(map, entry->key) = *entry;
    free(old.slots);
}

void *map_get(const struct map *map, const char *key)
{
    return map->len && key ? find(map, key)->value : NULL;
}

void *map_put(struct map *map, const char *key, void *value)
{
    if (map->len * 2 >= map->cap)
        grow(map);
    struct map_entry *entry = find(map, key);
    void *old = entry->value;

    if (!entry->key) {
        entry->key = xstrdup(key);
        map->len++;
    }
    entry->value = value;
    return old;
}

void *map_remove(struct map *map, const char *key)
{
    struct map_entry *entry = map->len ? find(map, key) : NULL;

    if (!entry || !entry->key)
        return NULL;
    void *old = entry->value;
    free(entry->key);
    *entry = (struct map_entry){0};
    map->len--;

    /* The rest of the run may have probed past the gap, so it is placed again. */
    for (size_t at = entry - map->slots; map->slots[at = (at + 1) & (map->cap - 1)].key;) {
        struct map_entry moved = map->slots[at];

        map->slots[at] = (struct map_entry){0};
        *find(map, moved.key) = moved;
    }
    return old;
}

struct map_entry *map_next(const struct map *map, struct map_entry *previous)
{
    for (size_t at = previous ? previous - map->slots + 1 : 0; at < map->cap; at++)
        if (map->slots[at].key)
            return &map->slots[at];
    return NULL;
}

void map_release(struct map *map, void (*free_value)(void *))
{
    MAP_EACH (entry, map) {
        if (free_value)
            free_value(entry->value);
        free(entry->key);
    }
    free(map->slots);
    *map = (struct map){0};
}
