#include "model/term.h"

const TermKind *const TERM_KINDS[] = {&TERM_SPRING, &TERM_DRAG, &TERM_POTENTIAL, &TERM_DISSIPATION,
                                      NULL};
