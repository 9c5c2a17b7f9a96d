#include "base/context.h"

#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const double PROGRESS_PERIOD = 0.05; // s; a listener may cost far more than a row does

// Quotes are cut to a length in bytes, which may split a character.
static void mend_cut_characters(char *text) {
    for (char *lead = text; *lead; lead++) {
        unsigned char byte = (unsigned char)*lead;
        int wanted = 1 + (byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0), length = 1;
        while (length < wanted && (lead[length] & 0xc0) == 0x80)
            length++;
        if (length < wanted)
            memset(lead, '?', (size_t)length);
    }
}

void context_set_error(Context *context, Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context->message, sizeof context->message, format, arguments);
    va_end(arguments);
    mend_cut_characters(context->message);
    context->status = status;
}

void context_warn(Context *context, const char *format, ...) {
    if (!context->on_warning)
        return;
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    mend_cut_characters(text);
    context->on_warning(context->listener, text);
}

void context_progress(Context *context, const char *stage, double fraction) {
    if (!context->on_progress)
        return;
    double now = wall_seconds();
    if (stage == context->stage_told && fraction < 1 && now < context->time_told + PROGRESS_PERIOD)
        return;
    context->stage_told = stage;
    context->time_told = now;
    context->on_progress(context->listener, stage, fraction);
}

int context_threads(const Context *context) {
    return context->threads > 0 ? context->threads : omp_get_max_threads();
}

double wall_seconds(void) {
    return omp_get_wtime();
}

bool is_past(Stop stop, double deadline) {
    return (stop_request(stop) && deadline < INFINITY) || wall_seconds() > deadline;
}
