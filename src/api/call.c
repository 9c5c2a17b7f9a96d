#include "api/call.h"

#include <string.h>

_Static_assert((int)VV_FAILED == (int)STATUS_FAILED && (int)VV_BAD_INPUT == (int)STATUS_BAD_INPUT,
               "statuses cross the interface unchanged");
_Static_assert((int)VV_STOP_SOON == STOP_SOON && (int)VV_STOP_NOW == STOP_NOW, "as do stops");

Context *call_begin(vv_context *context) {
    if (!context)
        return NULL;
    context->inner.status = STATUS_OK;
    context->inner.message[0] = '\0';
    context->inner.stage_told = NULL;
    context->inner.stop.keeps_best = false;
    context->inner.ranks = NULL;
    return &context->inner;
}

Context *call_begin_search(vv_context *context) {
    Context *call = call_begin(context);
    if (call) {
        call->stop.keeps_best = true;
        call->ranks = context->ranks.count > 1 ? &context->ranks : NULL;
    }
    return call;
}

vv_status call_end(Context *context, bool done) {
    if (!context)
        return VV_BAD_INPUT;
    if (done) { // an error that was recovered from is not the caller's concern
        context->message[0] = '\0';
        return VV_OK;
    }
    if (is_halted(context->stop))
        context_set_error(context, STATUS_FAILED, "stopped at the caller's request");
    return context->status == STATUS_BAD_INPUT ? VV_BAD_INPUT : VV_FAILED;
}

bool call_check_range(Context *context, const char *name, double value, double low, double high) {
    if (value >= low && value <= high)
        return true;
    if (value > high)
        return FAIL_INPUT(context, "%s is %g; it must be at most %g", name, value, high);
    return FAIL_INPUT(context, "%s is %g; it must be %g or more", name, value, low);
}

bool call_check_positive(Context *context, const char *name, double value, double high) {
    if (!(value > 0))
        return FAIL_INPUT(context, "%s is %g; it must be more than 0", name, value);
    return call_check_range(context, name, value, 0, high);
}

bool call_check_size(Context *context, double rows, double columns) {
    const double most_values = 1e9;
    return rows * columns <= most_values ||
           FAIL_INPUT(context,
                      "%.3g rows of %.0f columns are more than the %.0e values that a recording "
                      "can hold; lower the duration or the rate",
                      rows, columns, most_values);
}

bool call_take_options(Context *context, void *filled, const void *given) {
    if (!given)
        return true;
    size_t known = *(const size_t *)filled, size = *(const size_t *)given;
    if (size < sizeof size || size > known || size % sizeof size != 0)
        return FAIL_INPUT(context,
                          "the options have size %zu, where this library knows %zu: start them "
                          "from their VV_..._DEFAULTS, and use a library as new as the header",
                          size, known);
    memcpy(filled, given, size);
    return true;
}
