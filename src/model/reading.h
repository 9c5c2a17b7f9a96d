// The value of a signal in a state.
#pragma once

#include "model/model.h"
#include "model/signal.h"

typedef struct {
    double value[4]; // as its columns hold it
    Slot slot;       // the first of signal_freedoms(); an orientation's are a turn in world axes
} Reading;

typedef struct Nodes Nodes;

// Not for inputs. With NULL `nodes`, a soft body's own signals are read from its entry of `frames`.
Reading signal_read(Tape *tape, const Model *model, const Frame *frames, const Nodes *nodes,
                    const Signal *signal);

static inline int signal_freedoms(const Signal *signal) {
    return signal->kind == SIGNAL_ORIENTATION ? 3 : signal->width;
}
