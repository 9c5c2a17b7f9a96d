#include "base/ranks.h"

#include <stdlib.h>

#include "base/arena.h"
#include "base/random.h"

// Leads each rank's parcel.
typedef struct {
    size_t size; // of what follows
    int count;
    unsigned flags;
} Label;

// It is being packed while `next` is NULL.
struct Parcel {
    const Ranks *ranks;
    char *packed;
    size_t size, capacity;
    const char *next, *end;
};

static const char OUT_OF_STEP[] =
    "the ranks are out of step: one lacks memory, or they read different files";

int ranks_deal(const Ranks *ranks, int item) {
    if (!ranks)
        return 0;
    Random turn = {(uint64_t)(item / ranks->count)};
    return (item + (item < ranks->count ? 0 : random_below(&turn, ranks->count))) % ranks->count;
}

void parcel_move(Parcel *parcel, void *bytes, size_t size) {
    if (!size)
        return;
    if (parcel->next && size <= (size_t)(parcel->end - parcel->next)) {
        memcpy(bytes, parcel->next, size);
        parcel->next += size;
    } else if (!parcel->next &&
               ARRAY_RESERVE(parcel->packed, parcel->capacity, parcel->size + size)) {
        memcpy(parcel->packed + parcel->size, bytes, size);
        parcel->size += size;
    } else {
        parcel->ranks->quit(parcel->ranks->self, parcel->next ? OUT_OF_STEP : "out of memory");
    }
}

// Sends what was packed after a blank label, and gives the first rank's parcel.
static const char *send_parcel(Parcel *parcel, int count, unsigned flags) {
    Label label = {parcel->size - sizeof label, count, flags};
    if (parcel->packed)
        memcpy(parcel->packed, &label, sizeof label);
    const char *all = parcel->ranks->gather(parcel->ranks->self, parcel->packed, parcel->size);
    free(parcel->packed);
    return all;
}

static Parcel new_parcel(const Ranks *ranks) {
    Parcel parcel = {.ranks = ranks};
    parcel_move(&parcel, &(Label){0}, sizeof(Label));
    return parcel;
}

// Moves `all` on to the next rank's. Its flags are added to `flags`.
static Parcel open_parcel(const Ranks *ranks, const char **all, int count, unsigned *flags) {
    Label label;
    memcpy(&label, *all, sizeof label);
    if (label.count != count)
        ranks->quit(ranks->self, OUT_OF_STEP);
    *flags |= label.flags;
    *all += sizeof label + label.size;
    return (Parcel){ranks, .next = *all - label.size, .end = *all};
}

static int rank_of(const Ranks *ranks, const Handover *handover, int item) {
    return handover->rank_of ? handover->rank_of(item, handover->self) : ranks_deal(ranks, item);
}

bool is_own_item(const Ranks *ranks, const Handover *handover, int item) {
    return !ranks || rank_of(ranks, handover, item) == ranks->rank;
}

static void move_items(Parcel *parcel, const Handover *handover, int rank) {
    for (int item = 0; handover->move && item < handover->count; item++)
        if (rank_of(parcel->ranks, handover, item) == rank)
            handover->move(parcel, item, handover->self);
    if (parcel->next != parcel->end)
        parcel->ranks->quit(parcel->ranks->self, OUT_OF_STEP);
}

unsigned ranks_hand_over(const Ranks *ranks, const Handover *handover, unsigned flags) {
    if (!ranks)
        return flags;
    Parcel own = new_parcel(ranks);
    move_items(&own, handover, ranks->rank);
    const char *all = send_parcel(&own, handover->count, flags);
    for (int rank = 0; rank < ranks->count; rank++) {
        Parcel parcel = open_parcel(ranks, &all, handover->count, &flags);
        if (rank != ranks->rank)
            move_items(&parcel, handover, rank);
    }
    return flags;
}

static void combine(const Ranks *ranks, double *values, int count, bool adds) {
    if (!ranks)
        return;
    Parcel own = new_parcel(ranks);
    parcel_move(&own, values, (size_t)count * sizeof *values);
    const char *all = send_parcel(&own, -count, 0);
    for (int rank = 0; rank < ranks->count; rank++) {
        Parcel parcel = open_parcel(ranks, &all, -count, &(unsigned){0});
        for (int k = 0; k < count; k++) {
            double value = 0;
            PARCEL_MOVE(&parcel, value);
            values[k] = rank == 0 ? value : adds ? values[k] + value : fmax(values[k], value);
        }
    }
}

double ranks_largest(const Ranks *ranks, double own) {
    combine(ranks, &own, 1, false);
    return own;
}

void ranks_sum(const Ranks *ranks, double *values, int count) {
    combine(ranks, values, count, true);
}

typedef struct {
    void *bytes;
    size_t size;
} Block;

static void move_block(Parcel *parcel, int item, void *self) {
    (void)item;
    const Block *block = self;
    parcel_move(parcel, block->bytes, block->size);
}

void ranks_follow_first(const Ranks *ranks, void *bytes, size_t size) {
    ranks_hand_over(ranks, &(Handover){1, move_block, .self = &(Block){bytes, size}}, 0);
}
