#include "interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "visviva.h"

// `timeout` and `mpirun` may deliver one request twice.
enum { SAME_REQUEST_MS = 500 };

static volatile int request;
static atomic_bool is_searching, was_asked;
static atomic_llong first_signalled; // ms; 0 until then

static long long milliseconds(void) {
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    return 1 + 1000LL * clock.tv_sec + clock.tv_nsec / 1000000;
}

bool interrupt_was_asked(void) {
    return was_asked;
}

void interrupt_ask(void) {
    static const char NOTICE[] =
        "\nvisviva: stopping with the best result so far; press Ctrl-C again to quit without it\n";
    if (!atomic_exchange(&was_asked, true)) {
        request = is_searching ? VV_STOP_SOON : VV_GO_ON;
        (void)!write(STDERR_FILENO, NOTICE, sizeof NOTICE - 1);
    }
}

static void on_signal(int number) {
    long long first = 0, now = milliseconds();
    interrupt_ask();
    if (!atomic_compare_exchange_strong(&first_signalled, &first, now) &&
        now - first > SAME_REQUEST_MS) {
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
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGUSR1, &action, NULL); // mpirun passes it on, and does not follow it with a kill
}

bool interrupt_end_search(void) {
    is_searching = false;
    request = VV_GO_ON;
    return was_asked;
}
