#include "interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "visviva.h"

// `timeout` and `mpirun` may deliver one request twice.
enum { SAME_REQUEST_MS = 500 };

static volatile int request;
static atomic_bool is_searching;
static atomic_llong first_asked; // ms; 0 until then

static void on_signal(int number) {
    static const char NOTICE[] =
        "\nvisviva: stopping with the best result so far; press Ctrl-C again to quit without it\n";
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    long long now = 1 + 1000LL * clock.tv_sec + clock.tv_nsec / 1000000, first = 0;
    if (atomic_compare_exchange_strong(&first_asked, &first, now)) {
        request = is_searching ? VV_STOP_SOON : VV_GO_ON;
        (void)!write(STDERR_FILENO, NOTICE, sizeof NOTICE - 1);
    } else if (now - first > SAME_REQUEST_MS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

const volatile int *interrupt_request(void) {
    return &request;
}

void interrupt_begin_search(void) {
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    is_searching = true;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool interrupt_end_search(void) {
    is_searching = false;
    request = VV_GO_ON;
    return first_asked;
}
