#include "geometry/lattice/key_map.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"

enum { VACANT = -1, FIRST_CAPACITY = 1024, RUN = 4 };

// Linear probing. A run of keys along the last axis shares a cache line.
static KeyEntry *slot_of(const KeyMap *map, GridKey key) {
    size_t slot = random_bits(&(Random){(uint64_t)key / RUN}) * RUN + (uint64_t)key % RUN;
    for (;; slot++) {
        KeyEntry *entry = &map->slots[slot & (map->capacity - 1)];
        if (entry->key == key || entry->key == VACANT)
            return entry;
    }
}

static bool grow(KeyMap *map) {
    KeyMap grown = {NULL, map->capacity ? 2 * map->capacity : FIRST_CAPACITY, map->count};
    if (!(grown.slots = malloc(grown.capacity * sizeof(KeyEntry))))
        return false;
    memset(grown.slots, VACANT, grown.capacity * sizeof(KeyEntry));
    for (size_t k = 0; k < map->capacity; k++)
        if (map->slots[k].key != VACANT)
            *slot_of(&grown, map->slots[k].key) = map->slots[k];
    free(map->slots);
    *map = grown;
    return true;
}

int key_map_get(const KeyMap *map, GridKey key) {
    return map->count ? slot_of(map, key)->value : VACANT;
}

int *key_map_place(KeyMap *map, GridKey key) {
    if (2 * (size_t)map->count >= map->capacity && !grow(map))
        return NULL;
    KeyEntry *entry = slot_of(map, key);
    if (entry->key == VACANT) {
        *entry = (KeyEntry){key, 0};
        map->count++;
    }
    return &entry->value;
}

static int compare_entries(const void *a, const void *b) {
    GridKey first = ((const KeyEntry *)a)->key, second = ((const KeyEntry *)b)->key;
    return (first > second) - (first < second);
}

KeyEntry *key_map_sorted(Arena *arena, const KeyMap *map) {
    KeyEntry *entries = ARENA_TAKE(arena, KeyEntry, map->count);
    if (!entries)
        return NULL;
    size_t count = 0;
    for (size_t k = 0; k < map->capacity; k++)
        if (map->slots[k].key != VACANT)
            entries[count++] = map->slots[k];
    qsort(entries, count, sizeof *entries, compare_entries);
    return entries;
}

void key_map_free(KeyMap *map) {
    free(map->slots);
    *map = (KeyMap){0};
}
