#include "base/sort.h"

#include <string.h>

// Shell's sort, which is quick on the nearly ordered lists of a step.
void sort_in_place(void *items, size_t count, size_t size,
                   int (*compare)(const void *, const void *)) {
    _Alignas(max_align_t) char held[SORT_LARGEST_ITEM];
    char *bytes = items;
    for (size_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : (5 * gap - 1) / 11;
        for (size_t next = gap; next < count; next++) {
            size_t place = next;
            memcpy(held, bytes + next * size, size);
            for (; place >= gap && compare(bytes + (place - gap) * size, held) > 0; place -= gap)
                memcpy(bytes + place * size, bytes + (place - gap) * size, size);
            memcpy(bytes + place * size, held, size);
        }
    }
}
