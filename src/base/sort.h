#pragma once

#include <stddef.h>

// As qsort, which in glibc allocates for all but short arrays and so cannot serve inside a step.
// It is not stable, and items are at most SORT_LARGEST_ITEM bytes.
enum { SORT_LARGEST_ITEM = 64 };
void sort_in_place(void *items, size_t count, size_t size,
                   int (*compare)(const void *, const void *));
