// A term of the energy or of the dissipation. Each kind is a file in term/ that fills a TermKind.
#pragma once

#include "model/scene.h"

typedef struct Model Model;
typedef struct Frame Frame;
typedef struct Load Load;

typedef struct {
    const char *key, *unit;
    Domain domain;
    bool required; // otherwise it defaults to 0
} TermField;

typedef enum {
    TERM_BETWEEN, // `between: [a, b]` with optional `at`: it ties the two together
    TERM_EACH,    // `of: [a, ...]`, by default every moving body: it acts on each alone
    TERM_TOGETHER // `of` too, which may name joints: a network reads them all
} TermScope;

// `body` is the one acted on, for TERM_EACH.
struct TermKind {
    const char *name;
    TermScope scope;
    TermField fields[MOST_TERM_NUMBERS]; // unused ones have no key
    // Adds its forces to `loads` and returns the power that it dissipates, W.
    double (*apply)(Tape *tape, const Model *model, const SceneTerm *term, int body,
                    const Frame *frames, Load *loads);
    // J; NULL when it stores none.
    double (*energy)(const Model *model, const SceneTerm *term, const Frame *frames);
    // 1/s: the fastest frequency or decay that it causes, which bounds the time step.
    double (*rate)(const Model *model, const SceneTerm *term, int body, const Frame *frames);
};

extern const TermKind TERM_SPRING, TERM_DRAG, TERM_POTENTIAL, TERM_DISSIPATION;
extern const TermKind *const TERM_KINDS[]; // ends with NULL
