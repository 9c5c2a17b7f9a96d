// libFuzzer's entry points. FUZZ_READER names the reader, and FUZZ_SECONDS is the processor time
// after which it ends. libFuzzer's own limits are in wall time, which a busy machine stretches.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

#include "base/random.h"
#include "fuzz/readers.h"

enum { SECONDS_FOR_AN_INPUT = 10 };

static const FuzzedReader *reader = FUZZED_READERS;
static vv_context *context;
static double seconds = INFINITY;

static void on_hang(int number) {
    (void)number;
    abort();
}

int LLVMFuzzerInitialize(const int *count, char ***words) {
    (void)count, (void)words;
    const char *name = getenv("FUZZ_READER"), *limit = getenv("FUZZ_SECONDS");
    while (reader->name && !(name && strcmp(reader->name, name) == 0))
        reader++;
    if (!reader->name) {
        fputs("FUZZ_READER must name a reader of tests/fuzz/readers.c\n", stderr);
        exit(2);
    }
    if (limit)
        seconds = strtod(limit, NULL);
    vv_context_options options = VV_CONTEXT_DEFAULTS;
    options.threads = 1;
    context = vv_context_create();
    signal(SIGPROF, on_hang);
    return vv_context_configure(context, &options);
}

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

static bool is_of_number(uint8_t byte) {
    return (byte >= '0' && byte <= '9') || byte == '.';
}

// Changed bytes seldom make an extreme number, so every third change puts one in another's place.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    static const char *const EXTREMES[] = {
        "0",     "-1",    "1e-9",  "1e-160", "1e-320",     "1e15",       "1e99",
        "1e160", "1e308", "1e999", "-1e308", "2147483647", "4294967296", "18446744073709551615"};
    Random random = {seed};
    const char *extreme = EXTREMES[random_below(&random, sizeof EXTREMES / sizeof *EXTREMES)];
    size_t length = strlen(extreme), start = size ? (size_t)random_below(&random, (int)size) : 0;
    while (start < size && !is_of_number(bytes[start]))
        start++;
    if (random_below(&random, 3) || start == size || size + length > room)
        return LLVMFuzzerMutate(bytes, size, room);
    size_t end = start;
    while (end < size && is_of_number(bytes[end]))
        end++;
    while (start > 0 && is_of_number(bytes[start - 1]))
        start--;
    memmove(bytes + start + length, bytes + end, size - end);
    for (size_t k = 0; k < length; k++)
        bytes[start + k] = (uint8_t)extreme[k];
    return start + length + size - end;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = SECONDS_FOR_AN_INPUT}, NULL);
    vv_status status = fuzz_read(reader, context, (Bytes){(const char *)bytes, size});
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    if (status == VV_FAILED || (status == VV_BAD_INPUT && !*vv_context_message(context))) {
        fprintf(stderr, "SUMMARY: status %d: %s\n", status, vv_context_message(context));
        abort();
    }
    if ((double)clock() > seconds * CLOCKS_PER_SEC)
        raise(SIGUSR1); // asks libFuzzer to end
    return 0;
}
