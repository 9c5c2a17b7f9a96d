// What every public function does on the way in and on the way out.
#pragma once

#include "base/context.h"
#include "step/batch.h"
#include "visviva.h"

enum { CHECKPOINT_INTERVAL = 2 }; // s

struct vv_context {
    Context inner;
    Sweeps sweeps;
    Ranks ranks; // none, until it joins them
};

// Clears the last error and returns the context for the layers below. NULL stays NULL.
Context *call_begin(vv_context *context);
// Of a call that has a best result so far, and that ranks make together.
Context *call_begin_search(vv_context *context);
vv_status call_end(Context *context, bool done);

// Each is false, with the error set, when the caller's argument cannot be used.
// GIVEN and RESULT also accept a NULL context, so one of them comes first.
#define GIVEN(context, pointer) ((context) && ((pointer) || call_refuse_null(context, #pointer)))
#define RESULT(context, address) ((void)((address) && (*(address) = NULL)), GIVEN(context, address))
bool call_check_range(Context *context, const char *name, double value, double low, double high);
bool call_check_positive(Context *context, const char *name, double value, double high);
bool call_check_size(Context *context, double rows, double columns); // of a recording

// Copies the fields that the caller knows over `filled`, which holds the defaults. So that a new
// field never falls into an older caller's padding, every options struct ends with an 8-byte field.
bool call_take_options(Context *context, void *filled, const void *given);

static inline bool call_refuse_null(Context *context, const char *name) {
    return FAIL_INPUT(context, "the argument `%s` is NULL", name);
}
