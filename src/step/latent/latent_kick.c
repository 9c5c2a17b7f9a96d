// Forces on a latent body's points, and the change of its rates that they make.
#include "math/dense.h"
#include "step/latent/latent_step.h"

enum { MOST_RELEASES = 8 };

// Of the way back in one step, for a mode that is beyond its range.
static const double RECOVERY = 0.05;

void gathering_begin(Tape *tape, const Latent *latent, Gathering *gathering) {
    gathering->tape = tape;
    gathering->latent = latent;
    gathering->slot = tape_slots(tape, true, latent->freedoms);
    memset(gathering->loads, 0, 3 * (size_t)latent->body->columns * sizeof(double));
    latent_chart(tape, latent);
}

static void link_force(const Gathering *gathering, const double *basis, Slot force) {
    const Latent *latent = gathering->latent;
    Vec3 slopes[MOST_LATENT_FREEDOMS];
    chart_point_slopes(latent->model->chart, basis, slopes);
    tape_link(gathering->tape, gathering->slot, latent->freedoms, force, 3, slopes);
}

void gathering_add(Gathering *gathering, const double *basis, Real3 force) {
    add_weighted_rows(&force.value, basis, 1, gathering->latent->body->columns, gathering->loads);
    if (gathering->tape && force.slot)
        link_force(gathering, basis, force.slot);
}

void gathering_add_nodes(Gathering *gathering, Vectors forces) {
    const Latent *latent = gathering->latent;
    add_weighted_rows(forces.values, latent->body->bases, forces.count, latent->body->columns,
                      gathering->loads);
    for (int i = 0; gathering->tape && forces.slot && i < forces.count; i++)
        link_force(gathering, node_basis(latent, i), vectors_at(forces, i).slot);
}

Efforts gathering_end(const Gathering *gathering) {
    const Latent *latent = gathering->latent;
    const Chart *chart = latent->model->chart;
    int n = latent->freedoms;
    Efforts efforts = {.slot = gathering->slot};
    multiply_rows(chart->slopes, n, gathering->loads, 1, chart->length, efforts.values);
    if (gathering->tape) {
        FreedomMatrix slopes;
        chart_load_slopes(chart, gathering->loads, slopes);
        tape_link(gathering->tape, efforts.slot, n, latent->place_slot, n, slopes);
    }
    return efforts;
}

Efforts efforts_add_scaled(Tape *tape, int freedoms, const Efforts *a, Real s, const Efforts *b) {
    Efforts sum = {.slot = tape_slots(tape, true, freedoms)};
    for (int i = 0; i < freedoms; i++)
        sum.values[i] = a->values[i] + s.value * b->values[i];
    if (tape) {
        tape_link_scaled(tape, sum.slot, a->slot, freedoms, 1);
        tape_link_scaled(tape, sum.slot, b->slot, freedoms, s.value);
        tape_link(tape, sum.slot, freedoms, s.slot, 1, b->values);
    }
    return sum;
}

// mass change = push, but for the modes that their range stops.
typedef struct {
    const Latent *latent;
    Chart *chart;
    double h;
    double push[MOST_LATENT_FREEDOMS], change[MOST_LATENT_FREEDOMS];
    bool stopped[MOST_LATENT_FREEDOMS];
    int sides[MOST_LATENT_FREEDOMS]; // of a stopped one: 1 or -1
} LatentKick;

// The fastest that a freedom may go towards one end of its range, times h; and that by the gap.
static double find_room(const Latent *latent, int freedom, int side, double *slope) {
    int m = freedom - FRAME_FREEDOMS;
    double gap =
        side * ((side > 0 ? latent->body->high : latent->body->low)[m] - latent->state->at.z[m]);
    *slope = gap > 0 ? 1 : RECOVERY;
    return *slope * gap;
}

static void solve_kick(LatentKick *kick) {
    int n = kick->latent->freedoms;
    double known[MOST_LATENT_FREEDOMS] = {0}, slope;
    FreedomMatrix factor;
    for (int i = FRAME_FREEDOMS; i < n; i++)
        if (kick->stopped[i])
            known[i] =
                kick->sides[i] * find_room(kick->latent, i, kick->sides[i], &slope) / kick->h -
                kick->latent->state->rates[i];
    for (int i = 0; i < n; i++)
        kick->change[i] =
            kick->stopped[i]
                ? known[i]
                : kick->push[i] - dense_dot(&kick->chart->mass[(ptrdiff_t)i * n], known, n);
    bool any_stopped = memchr(kick->stopped, true, (size_t)n);
    if (any_stopped)
        chart_factor_mass(kick->chart, kick->stopped, factor);
    cholesky_solve(any_stopped ? factor : kick->chart->factor, n, kick->change);
}

// Stops the modes that go too far, and lets go of those that a stop would have to pull.
static bool update_stops(LatentKick *kick, bool releases) {
    int n = kick->latent->freedoms;
    bool changed = false;
    for (int i = FRAME_FREEDOMS; i < n; i++) {
        double rate = kick->latent->state->rates[i] + kick->change[i], slope;
        double reaction =
            dense_dot(&kick->chart->mass[(ptrdiff_t)i * n], kick->change, n) - kick->push[i];
        bool was_stopped = kick->stopped[i];
        if (was_stopped)
            kick->stopped[i] = !(releases && kick->sides[i] * reaction > 0);
        for (int side = -1; !was_stopped && side <= 1; side += 2)
            if (side * rate * kick->h > find_room(kick->latent, i, side, &slope)) {
                kick->stopped[i] = true;
                kick->sides[i] = side;
            }
        changed |= kick->stopped[i] != was_stopped;
    }
    return changed;
}

// A stopped mode's row says that its change is its room less its rate.
static Slot link_kick(Tape *tape, LatentKick *kick, const Efforts *efforts) {
    const Latent *latent = kick->latent;
    int n = latent->freedoms, first = first_freedom(latent->body);
    Real mass = latent->tissue->mass;
    Slot right = tape_slots(tape, true, 2 * n), out = right + n;
    FreedomMatrix slopes, matrix;
    chart_momentum_slopes(kick->chart, kick->change, NULL, slopes);
    for (int i = 0; i < n; i++) {
        bool is_free = i >= first && !kick->stopped[i];
        for (int j = 0; j < n; j++) {
            slopes[i * n + j] = is_free ? -slopes[i * n + j] : 0;
            matrix[i * n + j] = is_free ? kick->chart->mass[i * n + j] : i == j;
        }
        if (is_free) {
            tape_link_scaled(tape, right + i, slot_at(efforts->slot, i), 1, kick->h / mass.value);
            tape_link_scaled(tape, right + i, mass.slot, 1, -kick->push[i] / mass.value);
        } else if (i >= first) {
            find_room(latent, i, kick->sides[i], &slopes[i * n + i]);
            slopes[i * n + i] /= -kick->h;
            tape_link_scaled(tape, right + i, latent->rate_slot + i, 1, -1);
        }
    }
    tape_link(tape, right, n, latent->place_slot, n, slopes);
    link_solution(tape, n, matrix, out, right);
    return out;
}

static LatentKick kick_freely(Tape *tape, const Latent *latent, const Efforts *efforts, double h) {
    LatentKick kick = {latent, latent_chart(tape, latent), .h = h};
    for (int i = first_freedom(latent->body); i < latent->freedoms; i++)
        kick.push[i] = h * efforts->values[i] / latent->tissue->mass.value;
    solve_kick(&kick);
    return kick;
}

Rates latent_kick(Tape *tape, const Latent *latent, const Efforts *efforts, double h,
                  double *memory) {
    LatentKick kick = kick_freely(tape, latent, efforts, h);
    for (int round = 0; update_stops(&kick, round < MOST_RELEASES); round++)
        solve_kick(&kick);
    for (int i = 0; i < latent->freedoms; i++)
        memory[i] = latent->state->rates[i] + kick.change[i];
    Rates rates = {memory, tape ? link_kick(tape, &kick, efforts) : 0};
    if (tape)
        tape_link_scaled(tape, rates.slot, latent->rate_slot, latent->freedoms, 1);
    return rates;
}

Efforts latent_response(Tape *tape, const Latent *latent, const Efforts *impulses) {
    LatentKick kick = kick_freely(tape, latent, impulses, 1);
    Efforts change = {.slot = tape ? link_kick(tape, &kick, impulses) : 0};
    memcpy(change.values, kick.change, sizeof change.values);
    return change;
}
