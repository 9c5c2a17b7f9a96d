// Friction and restitution at one contact: as its rule writes them, or as a learned law makes them.
#pragma once

#include "contact/contact.h"

typedef struct {
    Real friction, restitution;
} Coefficients;

// A learned law's numbers: the speed (m/s) that its inputs are measured in, and then its weights.
enum { LAW_SPEED, LAW_SLIDING, LAW_IMPACT = LAW_SLIDING + 3, LAW_REBOUND = LAW_IMPACT + 5 };
enum { LAW_NUMBERS = LAW_REBOUND + 7 };

Real learned_sliding_friction(Tape *tape, const Model *model, const Frame *frames,
                              const Contact *contact);
Coefficients learned_impact(Tape *tape, const Model *model, const Frame *frames,
                            const Contact *contact);

static inline Real sliding_friction(Tape *tape, const Model *model, const Frame *frames,
                                    const Contact *contact) {
    return contact->rule->network ? learned_sliding_friction(tape, model, frames, contact)
                                  : model->numbers[contact->rule->friction];
}

// From the velocities just before it.
static inline Coefficients impact_coefficients(Tape *tape, const Model *model, const Frame *frames,
                                               const Contact *contact) {
    const ContactRule *rule = contact->rule;
    return rule->network ? learned_impact(tape, model, frames, contact)
                         : (Coefficients){model->numbers[rule->impact_friction],
                                          model->numbers[rule->restitution]};
}

// Whether no state could give it friction, or a rebound.
static inline bool is_frictionless(const Model *model, const ContactRule *rule) {
    return !rule->network && model->numbers[rule->impact_friction].value == 0;
}

static inline bool is_plastic(const Model *model, const ContactRule *rule) {
    return !rule->network && model->numbers[rule->restitution].value == 0;
}
