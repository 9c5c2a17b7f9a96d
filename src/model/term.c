#include "model/term.h"

const TermKind *const TERM_KINDS[] = {&TERM_SPRING, &TERM_DRAG, NULL};
