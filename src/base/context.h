// What one call into the library carries along: its settings, its error and its listeners.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    STATUS_OK = 0,
    STATUS_FAILED = 1,   // the run failed: it diverged, memory or the disk is full
    STATUS_BAD_INPUT = 2 // the caller can mend it; the message says how
} Status;

enum { MESSAGE_SIZE = 2048 };

enum { STOP_SOON = 1, STOP_NOW = 2 };

// The caller's request to end early, which every worker of a call reads.
typedef struct {
    const volatile int *request; // 0, STOP_SOON or STOP_NOW; or NULL
    bool keeps_best;             // this call has a best result so far, which STOP_SOON lets it give
} Stop;

// Not shared between threads: a worker gets its own, and its error is copied back.
typedef struct {
    Status status;
    char message[MESSAGE_SIZE];
    int threads; // 0: every core
    uint64_t seed;
    void (*on_warning)(void *listener, const char *text);
    void (*on_progress)(void *listener, const char *stage, double fraction);
    void *listener;
    const char *stage_told; // by the latest progress that was passed on
    double time_told;
    Stop stop;
    const struct Ranks *ranks; // that make this call together; NULL: this process is alone
} Context;

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

void context_set_error(Context *context, Status status, const char *format, ...) PRINTF_LIKE(3, 4);
void context_warn(Context *context, const char *format, ...) PRINTF_LIKE(2, 3);
void context_progress(Context *context, const char *stage, double fraction);
int context_threads(const Context *context);

// Each sets the error and is false, so that a function can `return FAIL_INPUT(...)`.
#define FAIL_INPUT(context, ...) (context_set_error(context, STATUS_BAD_INPUT, __VA_ARGS__), false)
#define FAIL_RUN(context, ...) (context_set_error(context, STATUS_FAILED, __VA_ARGS__), false)
#define FAIL_MEMORY(context) FAIL_RUN(context, "out of memory")

// Seconds on a clock that never goes back.
double wall_seconds(void);

static inline int stop_request(Stop stop) {
    return stop.request ? __atomic_load_n(stop.request, __ATOMIC_RELAXED) : 0;
}

// Whether the call is to fail at once. Steps then fail as if they had diverged, and call_end gives
// the message.
static inline bool is_halted(Stop stop) {
    return stop_request(stop) >= (stop.keeps_best ? STOP_NOW : STOP_SOON);
}

// Far off without a limit, yet finite: infinity is for passes that even a late result needs.
static inline double deadline_after(double start, double time_limit) {
    return start + fmin(time_limit, 1e30);
}

// A request to stop brings every finite deadline forward to now.
bool is_past(Stop stop, double deadline);
