#include "fit/latent_start.h"

enum { MOST_SIGHTED_POINTS = 400 };

int list_mode_freedoms(const LatentBody *latent, int body, double brief, Freedom *freedoms) {
    int modes = latent->decoder->modes;
    for (int m = 0; m < modes; m++) {
        double range = latent->high[m] - latent->low[m];
        freedoms[m] = (Freedom){body, VECTOR_OF_MODES, m, range};
        freedoms[modes + m] = (Freedom){body, VECTOR_OF_MODE_RATES, m, 3 * range / brief};
    }
    return 2 * modes;
}

// What one row shows of a body.
typedef struct {
    const Model *model;
    const SoftBody *soft;
    const Run *run;
    double *bases;
    Vec3 *targets;
    bool shows_frame; // by columns of its own
} Look;

static Sightings look_at(Look *look, const double *cells, SignalKind kind) {
    const LatentBody *body = look->soft->latent;
    int count = 0, stride = body->mesh->point_count / MOST_SIGHTED_POINTS + 1, seen = 0;
    for (int c = 0; c < look->run->channel_count; c++) {
        const Signal *signal = look->run->channels[c].signal;
        const Vec3 *target = (const Vec3 *)&cells[look->run->channels[c].offset];
        double *basis = &look->bases[(ptrdiff_t)count * body->columns];
        if (signal->body != look->soft->body || signal->kind != kind ||
            isnan(vec3_dot(*target, *target)) || (signal->node && seen++ % stride))
            continue;
        if (signal->marker < 0 && !signal->node) {
            look->shows_frame = true;
            continue;
        }
        if (signal->node) {
            point_basis(body, signal->node - 1 - look->soft->first_node, basis);
        } else {
            const SceneMarker *marker = &look->model->scene->markers[signal->marker];
            Vec3 at = model_vector(NULL, look->model, marker->at).value;
            marker_basis(body, marker->blend, vec3_sub(at, marker->blended_at), basis);
        }
        look->targets[count++] = *target;
    }
    return (Sightings){look->bases, look->targets, count};
}

// The rigid motion that best takes the present shape to the points, however far it turns.
static void align_frame(Worker *worker, Chart *chart, const Sightings *sightings,
                        Configuration *at) {
    Lattice shape = {.nodes = ARENA_TAKE(&worker->scratch, Vec3, sightings->count),
                     .shares = ARENA_TAKE(&worker->scratch, double, sightings->count),
                     .node_count = sightings->count};
    Frame move;
    if (!shape.nodes || !shape.shares) {
        worker_lacks_memory(worker);
        return;
    }
    for (int i = 0; i < shape.node_count; i++)
        shape.shares[i] = 1;
    chart_make(chart, at, false);
    chart_place(chart, sightings->bases, sightings->count, shape.nodes, NULL);
    if (!fit_frame(&(SoftBody){.lattice = shape}, sightings->targets, &move))
        return;
    at->position = pose_apply(NULL, &move.pose, real3(at->position)).value;
    at->turn = quat_multiply(move.pose.rotation.value, at->turn);
}

// Returns whether the row shows any point. Gaps are bridged in time.
static bool fit_row(Worker *worker, Look *look, int row, bool is_first, Configuration *at) {
    Chart *chart = model_tissue(look->model, look->soft->body)->latent->spare;
    Sightings sightings =
        look_at(look, &look->run->filled[(ptrdiff_t)row * look->run->width], SIGNAL_POSITION);
    bool moves_frame = !look->soft->latent->weld && !look->shows_frame;
    if (sightings.count && moves_frame && is_first)
        align_frame(worker, chart, &sightings, at);
    if (sightings.count)
        chart_find_nearest(chart, &sightings, moves_frame, is_first, at);
    return sightings.count;
}

// Measured velocities have the last word.
static void find_rates(Worker *worker, Look *look, const Window *window, const Configuration *at,
                       double *rates) {
    const Run *run = look->run;
    Chart *chart = model_tissue(look->model, look->soft->body)->latent->spare;
    Configuration next = *at;
    int row = window->first;
    if (row + 1 < run->count && !look->shows_frame &&
        fit_row(worker, look, row + 1, false, &next)) {
        double rate = 1 / (run->time[row + 1] - run->time[row]);
        Vec3 moves[2] = {vec3_sub(next.position, at->position),
                         quat_log(quat_multiply(next.turn, quat_inverse(at->turn)))};
        for (int i = 0, m = -FRAME_FREEDOMS; i < chart->freedoms; i++, m++)
            rates[i] = rate * (m < 0 ? AXIS(moves[i / 3], i % 3) : next.z[m] - at->z[m]);
    }
    Sightings sightings =
        look_at(look, &run->measured[(ptrdiff_t)row * run->width], SIGNAL_VELOCITY);
    chart_make(chart, at, false);
    if (sightings.count)
        chart_match_rates(chart, &sightings, rates);
}

static void keep_modes(const SoftBody *soft, const Configuration *at, const double *rates,
                       Window *window) {
    for (int m = 0; m < soft->latent->decoder->modes; m++)
        window->deformations[soft->first_node + m] =
            (Deformation){{.x = at->z[m]}, {.x = rates[FRAME_FREEDOMS + m]}};
}

void guess_latent_start(Worker *worker, const SoftBody *soft, Window *window) {
    const Model *model = worker->simulation->model;
    int most = MOST_SIGHTED_POINTS + model->scene->marker_count;
    Look look = {model, soft, window->run,
                 ARENA_TAKE(&worker->scratch, double, (size_t)most *(size_t)soft->latent->columns),
                 .targets = ARENA_TAKE(&worker->scratch, Vec3, most)};
    if (!look.bases || !look.targets) {
        worker_lacks_memory(worker);
        return;
    }
    Frame *frame = &window->guess[soft->body];
    Configuration at = {frame->pose.position.value, frame->pose.rotation.value, {0}};
    double rates[MOST_LATENT_FREEDOMS] = {0};
    memcpy(rates, &frame->velocity.value, sizeof(Vec3));
    memcpy(rates + 3, &frame->spin.value, sizeof(Vec3));
    for (int m = 0; m < soft->latent->decoder->modes; m++)
        at.z[m] = window->deformations[soft->first_node + m].offset.x;
    if (window->run->absent[soft->body] || !fit_row(worker, &look, window->first, true, &at))
        return;
    find_rates(worker, &look, window, &at, rates);
    *frame = (Frame){{real3(at.position), rotation(at.turn)},
                     real3(vec3(rates[0], rates[1], rates[2])),
                     real3(vec3(rates[3], rates[4], rates[5])),
                     0};
    keep_modes(soft, &at, rates, window);
}

void take_latent_shape(const Simulation *simulation, const SoftBody *soft, Window *window) {
    const LatentState *state = latent_of(simulation->model, &simulation->state.nodes, soft).state;
    keep_modes(soft, &state->at, state->rates, window);
}

bool place_latent_start(Worker *worker, const Estimate *estimate, const Window *window,
                        const Trial *trial, const SoftBody *soft, const Frame *moved, int *next) {
    Simulation *simulation = worker->simulation;
    Real modes[2][MOST_MODES];
    for (int m = 0; m < soft->latent->decoder->modes; m++) {
        modes[0][m] = real(window->deformations[soft->first_node + m].offset.x);
        modes[1][m] = real(window->deformations[soft->first_node + m].velocity.x);
    }
    for (; *next < estimate->freedom_count && estimate->freedoms[*next].body == soft->body;
         ++*next) {
        const Freedom *freedom = &estimate->freedoms[*next];
        Real *own = &modes[freedom->vector - VECTOR_OF_MODES][freedom->axis];
        own->value += trial->offset[*next];
        if (!trial->linearize)
            continue;
        if (!(own->slot = tangents_input(&worker->tangents, 1)))
            return worker_lacks_memory(worker);
        tangents_of(&worker->tangents, own->slot)[*next] = 1;
    }
    if (window->run->absent[soft->body])
        return true;
    Latent latent = latent_of(simulation->model, &simulation->state.nodes, soft);
    latent_set_state(simulation->tape, &latent,
                     soft->latent->weld ? &simulation->model->bodies[soft->body].start : moved,
                     modes[0], modes[1]);
    return true;
}
