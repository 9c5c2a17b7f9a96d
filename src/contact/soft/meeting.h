// One pair of the contact graph, during one kick.
#pragma once

#include "contact/soft/pinch.h"

// What the candidates of one pair share.
typedef struct {
    const NearPair *pair;
    const Tissue *prober, *surface; // either may be NULL
    Law law;
    Real radius;
    Shape shape;
    double travel, imminent;
} Meeting;

static inline ProbeHistory *history_of(const Squeeze *squeeze, const Meeting *meeting, int probe) {
    return &squeeze->histories[meeting->prober->soft->first_probe + probe];
}
