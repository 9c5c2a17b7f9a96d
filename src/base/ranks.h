// Several processes that make one call together. Each takes the same decisions from the same
// numbers, works on its own items, and hands their results to the others. Sums are then made in the
// items' order, so results are the same to the bit for any number of ranks.
// Every rank must call these functions in the same order. With NULL ranks, one process has it all.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Ranks {
    int rank, count;
    // Every rank's bytes, one after another, which hold until the next call.
    const void *(*gather)(void *self, const void *bytes, size_t size);
    void (*quit)(void *self, const char *reason); // ends the job
    void *self;
} Ranks;

static inline bool is_own_rank(const Ranks *ranks, int rank) {
    return !ranks || ranks->rank == rank;
}

// Each rank gets one of every `count` items, in an order that no stride keeps step with.
int ranks_deal(const Ranks *ranks, int item);

typedef struct Parcel Parcel;

// Sends these bytes from the item's own rank, and overwrites them on the others.
void parcel_move(Parcel *parcel, void *bytes, size_t size);
#define PARCEL_MOVE(parcel, value) parcel_move(parcel, &(value), sizeof(value))

typedef void Move(Parcel *parcel, int item, void *self);

typedef struct {
    int count;
    Move *move; // names each part of one item's result; NULL: there is none
    void *self;
    int (*rank_of)(int item, const void *self); // NULL: they are dealt
} Handover;

bool is_own_item(const Ranks *ranks, const Handover *handover, int item);
// Returns the union of the ranks' `flags`.
unsigned ranks_hand_over(const Ranks *ranks, const Handover *handover, unsigned flags);

// For decisions that rest on a clock, or on rows that one rank holds.
static inline bool ranks_any(const Ranks *ranks, bool own) {
    return ranks_hand_over(ranks, &(Handover){0}, own);
}

double ranks_largest(const Ranks *ranks, double own);
// Exact only for whole numbers.
void ranks_sum(const Ranks *ranks, double *values, int count);
// The first rank's bytes replace the others'.
void ranks_follow_first(const Ranks *ranks, void *bytes, size_t size);
