// Numbers stored at the points of a sparse grid.
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "math/vector.h"

// Three coordinates in [0, KEY_RANGE). Keys sort by the first, then the second, then the third.
typedef int64_t GridKey;
enum { KEY_BITS = 20, KEY_RANGE = 1 << KEY_BITS };

static inline GridKey grid_key(int x, int y, int z) {
    return ((GridKey)x * KEY_RANGE + y) * KEY_RANGE + z;
}

static inline int key_coordinate(GridKey key, int axis) {
    return (int)(key >> (KEY_BITS * (2 - axis))) & (KEY_RANGE - 1);
}

static inline Vec3 key_point(GridKey key) {
    return vec3(key_coordinate(key, 0), key_coordinate(key, 1), key_coordinate(key, 2));
}

// A cube is named by its lowest corner. Bit k of `corner` is a step along axis k.
static inline GridKey key_corner(GridKey cube, int corner) {
    return cube + grid_key(corner & 1, corner >> 1 & 1, corner >> 2);
}

typedef struct {
    GridKey key;
    int value;
} KeyEntry;

// A zeroed KeyMap is empty and ready.
typedef struct {
    KeyEntry *slots;
    size_t capacity;
    int count;
} KeyMap;

int key_map_get(const KeyMap *map, GridKey key); // -1 if it is absent
// The place of the key's value, which starts as 0; NULL when memory runs out.
int *key_map_place(KeyMap *map, GridKey key);
KeyEntry *key_map_sorted(Arena *arena, const KeyMap *map);
void key_map_free(KeyMap *map);
