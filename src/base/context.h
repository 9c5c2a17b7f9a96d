// What one call into the library carries along: its settings, its error and its listeners.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    STATUS_OK = 0,
    STATUS_FAILED = 1,   // the run failed: it diverged, memory or the disk is full
    STATUS_BAD_INPUT = 2 // the caller can mend it; the message says how
} Status;

enum { MESSAGE_SIZE = 2048 };

// Not shared between threads: a worker gets its own, and its error is copied back.
typedef struct {
    Status status;
    char message[MESSAGE_SIZE];
    int threads; // 0: every core
    uint64_t seed;
    void (*on_warning)(void *listener, const char *text);
    void (*on_progress)(void *listener, const char *stage, double fraction);
    void *listener;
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
