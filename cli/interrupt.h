// Ctrl-C, and the SIGTERM or SIGUSR1 of a batch system. In a command that has a best result so far,
// the first ends the search and a second ends the program. Elsewhere the first does, since every
// output is replaced whole.
#pragma once

#include <stdbool.h>

const volatile int *interrupt_request(void); // for vv_context_options.stop
void interrupt_begin_search(void);
bool interrupt_was_asked(void);
void interrupt_ask(void); // as the first signal does
// Withdraws the request, so that the result can be written. Returns whether there was one.
bool interrupt_end_search(void);
