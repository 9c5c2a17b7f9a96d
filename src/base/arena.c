#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 16, SMALLEST_BLOCK = 1 << 15 };

struct ArenaBlock {
    ArenaBlock *next;
    size_t capacity;
    _Alignas(ALIGNMENT) unsigned char bytes[];
};

// Moves on to a block of at least `bytes`, dropping kept blocks that are too small.
static bool open_block(Arena *arena, size_t bytes) {
    ArenaBlock **link = arena->current ? &arena->current->next : &arena->first;
    while (*link && (*link)->capacity < bytes) {
        ArenaBlock *small = *link;
        *link = small->next;
        free(small);
    }
    if (!*link) {
        size_t capacity = bytes > SMALLEST_BLOCK ? bytes + bytes / 4 : SMALLEST_BLOCK;
        ArenaBlock *block = malloc(sizeof *block + capacity);
        if (!block)
            return false;
        block->next = NULL;
        block->capacity = capacity;
        *link = block;
    }
    arena->current = *link;
    arena->used = 0;
    return true;
}

void *arena_take(Arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        return NULL;
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    bool fits = arena->current && arena->used + bytes <= arena->current->capacity;
    if (!fits && !open_block(arena, bytes))
        return NULL;
    void *memory = arena->current->bytes + arena->used;
    arena->used += bytes;
    return memory;
}

void *arena_lines(Arena *arena, size_t count, size_t size) {
    const size_t line = 64;
    char *memory = arena_take(arena, count + (line + size - 1) / size, size);
    return memory ? memory + -(uintptr_t)memory % line : NULL;
}

void *arena_zeroed(Arena *arena, size_t count, size_t size) {
    void *memory = arena_take(arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : arena_take(arena, (size_t)length + 1, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    return text;
}

void arena_free(Arena *arena) {
    ArenaBlock *block = arena->first;
    *arena = (Arena){0}; // first, since the arena may itself live in one of its blocks
    while (block) {
        ArenaBlock *next = block->next;
        free(block);
        block = next;
    }
}

bool array_grow(void *address_of_array, size_t *capacity, size_t count, size_t size) {
    if (count > SIZE_MAX / 4 / size)
        return false;
    size_t wanted = count + count / 2 + 16;
    void *array;
    memcpy(&array, address_of_array, sizeof array);
    array = realloc(array, wanted * size);
    if (!array)
        return false;
    memcpy(address_of_array, &array, sizeof array);
    *capacity = wanted;
    return true;
}

bool vectors_grow(double **array, size_t *capacity, size_t count) {
    size_t wanted = (count + count / 2 + 16) / 8 * 8;
    double *grown = count < SIZE_MAX / 32 ? aligned_alloc(64, wanted * sizeof(double)) : NULL;
    if (!grown)
        return false;
    if (*capacity)
        memcpy(grown, *array, *capacity * sizeof(double));
    free(*array);
    *array = grown;
    *capacity = wanted;
    return true;
}

void *arena_copy(Arena *arena, const void *items, int count, int room, size_t size) {
    void *copy = arena_zeroed(arena, (size_t)room, size);
    return copy && count ? memcpy(copy, items, (size_t)count * size) : copy;
}
