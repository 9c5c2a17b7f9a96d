// Drag in still air, at the centre of mass: force = -(linear + quadratic |v|) v.
#include "model/model.h"
#include "model/term.h"

enum { LINEAR, QUADRATIC };

static Real resistance(Tape *tape, const Model *model, const SceneTerm *term, Real3 velocity) {
    Real speed = real3_length(tape, velocity);
    return real_add(tape, model->numbers[term->numbers[LINEAR]],
                    real_mul(tape, model->numbers[term->numbers[QUADRATIC]], speed));
}

static double drag_apply(Tape *tape, const Model *model, const SceneTerm *term, int body,
                         const Frame *frames, Load *loads) {
    Real3 velocity = frames[body].velocity;
    Real factor = resistance(tape, model, term, velocity);
    loads[body].force =
        real3_add_scaled(tape, loads[body].force, real_times(tape, -1, factor), velocity);
    return factor.value * vec3_dot(velocity.value, velocity.value);
}

static double drag_rate(const Model *model, const SceneTerm *term, int body, const Frame *frames) {
    return 2 * resistance(NULL, model, term, frames[body].velocity).value *
           model->bodies[body].inverse_mass.value;
}

const TermKind TERM_DRAG = {
    .name = "drag",
    .scope = TERM_EACH,
    .fields = {[LINEAR] = {"linear", "kg/s", DOMAIN_NOT_NEGATIVE, false},
               [QUADRATIC] = {"quadratic", "kg/m", DOMAIN_NOT_NEGATIVE, false}},
    .apply = drag_apply,
    .rate = drag_rate,
};
