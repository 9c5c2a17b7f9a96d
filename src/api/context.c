#include <cblas.h>
#include <stdlib.h>

#include "api/call.h"
#include "base/text.h"

enum { MOST_THREADS = 1024 };

const char *vv_version(void) {
    return VISVIVA_VERSION;
}

const char *vv_nearest_name(const char *word, const char *const *names, size_t count) {
    Suggestion nearest = {.word = word};
    for (size_t i = 0; word && names && i < count; i++)
        if (names[i])
            suggestion_offer(&nearest, names[i]);
    return nearest.name;
}

vv_context *vv_context_create(void) {
    // Threads share out trajectories; a threaded BLAS would make results depend on their number.
    if (openblas_get_num_threads() != 1)
        openblas_set_num_threads(1);
    return calloc(1, sizeof(vv_context));
}

vv_status vv_context_configure(vv_context *context, const vv_context_options *options) {
    Context *call = call_begin(context);
    vv_context_options chosen = VV_CONTEXT_DEFAULTS;
    if (!call || !call_take_options(call, &chosen, options) ||
        !call_check_range(call, "the number of threads", chosen.threads, 0, MOST_THREADS))
        return VV_BAD_INPUT; // call_end would read the former `stop`, which may be gone
    call->threads = chosen.threads;
    call->seed = chosen.seed;
    call->on_warning = chosen.on_warning;
    call->on_progress = chosen.on_progress;
    call->listener = chosen.listener;
    call->stop.request = chosen.stop;
    return call_end(call, true);
}

const char *vv_context_message(const vv_context *context) {
    return context ? context->inner.message : "there is no context";
}

void vv_context_free(vv_context *context) {
    if (context)
        sweeps_free(&context->sweeps);
    free(context);
}
