// Memory that is handed out in order and given back all at once, or back to a mark.
// Released blocks are kept, so a loop that marks and releases stops allocating once it is warm.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/context.h"

typedef struct ArenaBlock ArenaBlock;

// A zeroed Arena is empty and ready.
typedef struct {
    ArenaBlock *first, *current;
    size_t used; // bytes of `current`
} Arena;

typedef struct {
    ArenaBlock *block;
    size_t used;
} ArenaMark;

// Both return NULL only when memory runs out; a count of zero is allowed.
void *arena_take(Arena *arena, size_t count, size_t size); // not initialised
void *arena_zeroed(Arena *arena, size_t count, size_t size);
// Room for `room` items: first a copy of `count` of them, and then zeros.
void *arena_copy(Arena *arena, const void *items, int count, int room, size_t size);
#define ARENA_TAKE(arena, type, count) ((type *)arena_take(arena, (size_t)(count), sizeof(type)))
#define ARENA_NEW(arena, type, count) ((type *)arena_zeroed(arena, (size_t)(count), sizeof(type)))

// As arena_take, for vector loops: it starts on a cache line.
void *arena_lines(Arena *arena, size_t count, size_t size);
#define ARENA_LINES(arena, type, count) ((type *)arena_lines(arena, (size_t)(count), sizeof(type)))

char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
void arena_free(Arena *arena);

static inline ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->current, arena->used};
}

static inline void arena_release(Arena *arena, ArenaMark mark) {
    arena->current = mark.block;
    arena->used = mark.used;
}

// Makes a malloc'd array hold `count` items, growing geometrically. On failure it is unchanged.
bool array_grow(void *address_of_array, size_t *capacity, size_t count, size_t size);
#define ARRAY_RESERVE(array, capacity, count)                                                      \
    ((size_t)(count) <= (capacity) ||                                                              \
     array_grow(&(array), &(capacity), (size_t)(count), sizeof *(array)))

// The same for numbers that are read a vector register at a time: they start on a cache line.
bool vectors_grow(double **array, size_t *capacity, size_t count);
static inline bool vectors_reserve(double **array, size_t *capacity, size_t count) {
    return count <= *capacity || vectors_grow(array, capacity, count);
}
