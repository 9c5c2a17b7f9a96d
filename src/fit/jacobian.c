#include "fit/jacobian.h"

#include <cblas.h>

#include "fit/start_state.h"
#include "math/dense.h"

enum { STACK_ROWS = 48 };

bool jacobian_create(Worker *worker, const Estimate *estimate, int cells, Jacobian *jacobian) {
    Arena *arena = &worker->scratch;
    size_t weights = (size_t)selected_count(estimate->unknowns), widest = 0;
    for (int r = 0; r < estimate->data->run_count; r++)
        widest = (size_t)larger((double)widest, estimate->data->runs[r].width);
    size_t lanes = (size_t)estimate->state_count + widest;
    size_t columns = (size_t)estimate->unknowns->count + weights + 1;
    size_t rows = (size_t)cells + (size_t)estimate->freedom_count;
    *jacobian = (Jacobian){.worker = worker,
                           .estimate = estimate,
                           .columns = (int)columns,
                           .rows = ARENA_TAKE(arena, double, (rows * columns)),
                           .by_start = ARENA_TAKE(arena, double, rows * estimate->freedom_count),
                           .carried = ARENA_TAKE(arena, Slot, estimate->state_count),
                           .lanes = ARENA_TAKE(arena, Slot, lanes),
                           .factors = ARENA_TAKE(arena, double, lanes),
                           .slopes = ARENA_TAKE(arena, double, (lanes * weights)),
                           .previous = ARENA_TAKE(arena, double, (lanes * weights)),
                           .stack = ARENA_TAKE(arena, double, (STACK_ROWS * weights)),
                           .pulls = ARENA_TAKE(arena, double, (STACK_ROWS + lanes) * lanes)};
    return (jacobian->rows && jacobian->by_start && jacobian->carried && jacobian->lanes &&
            jacobian->factors && jacobian->slopes && jacobian->previous && jacobian->stack &&
            jacobian->pulls) ||
           worker_lacks_memory(worker);
}

static double *row_at(const Jacobian *jacobian, int row) {
    return &jacobian->rows[(ptrdiff_t)row * jacobian->columns];
}

void jacobian_add_cell(Jacobian *jacobian, Slot slot, double weight, double residual) {
    const Unknowns *unknowns = jacobian->estimate->unknowns;
    const double *tangents = tangents_of(&jacobian->worker->tangents, slot);
    int n = jacobian->estimate->freedom_count;
    double factor = sqrt(weight), *row = row_at(jacobian, jacobian->count);
    for (int i = 0; i < n; i++)
        jacobian->by_start[(jacobian->count - jacobian->first) * n + i] = factor * tangents[i];
    memset(row, 0, (size_t)unknowns->count * sizeof(double));
    for (int k = 0; k < unknowns->free_count; k++)
        row[jacobian->run->unknowns[k]] = factor * tangents[n + k];
    row[jacobian->columns - 1] = factor * residual;
    jacobian->lanes[jacobian->lane_count] = slot;
    jacobian->factors[jacobian->lane_count++] = factor;
    jacobian->count++;
}

static Slot state_slot(const Jacobian *jacobian, int k) {
    const Freedom *freedom = &jacobian->estimate->freedoms[k];
    Frame *frame = &jacobian->worker->simulation->state.frames[freedom->body];
    return slot_at(*frame_slot(frame, freedom->vector), freedom->axis);
}

static const double *adjoints_of(const Jacobian *jacobian, Slot slot) {
    return &jacobian->worker->sweep.adjoints[(ptrdiff_t)slot * tape_lanes(jacobian->lane_count)];
}

static bool pull_lanes(Jacobian *jacobian) {
    Sweep *sweep = &jacobian->worker->sweep;
    const Tape *tape = &jacobian->worker->tangents.tape;
    size_t lanes = (size_t)tape_lanes(jacobian->lane_count), size = lanes * (size_t)tape->end.slots;
    if (tape->out_of_memory || !vectors_reserve(&sweep->adjoints, &sweep->capacity, size))
        return false;
    memset(sweep->adjoints, 0, size * sizeof(double));
    for (int lane = 0; lane < jacobian->lane_count; lane++)
        if (jacobian->lanes[lane])
            sweep->adjoints[(size_t)jacobian->lanes[lane] * lanes + (size_t)lane] = 1;
    tape_pull_lanes(tape, sweep->adjoints, (int)lanes);
    return true;
}

// slopes[all lanes][`width` columns from `first`] = keep slopes + pulls' stack
static void add_stack(const Jacobian *jacobian, const double *stack, int rows, int first, int width,
                      double keep) {
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, jacobian->lane_count, width, rows, 1,
                jacobian->pulls, jacobian->lane_count, stack, width, keep, &jacobian->slopes[first],
                selected_count(jacobian->estimate->unknowns));
}

static bool take_pulls(const Jacobian *jacobian, Slot slot, int row) {
    const double *adjoints = adjoints_of(jacobian, slot);
    bool felt = false;
    for (int lane = 0; lane < jacobian->lane_count; lane++) {
        jacobian->pulls[row * jacobian->lane_count + lane] = slot ? adjoints[lane] : 0;
        felt |= adjoints[lane] != 0;
    }
    return felt;
}

// What one network's answers in this row add to every lane's slopes.
static void add_notes(const Jacobian *jacobian, int network) {
    const WeightSelection *selection = jacobian->estimate->unknowns->selection;
    const Tape *tape = &jacobian->worker->tangents.tape;
    Pass *pass = &jacobian->worker->simulation->model->passes[network];
    int first = selection->firsts[network], width = selection->firsts[network + 1] - first,
        rows = 0;
    for (const Link *link = tape->links; width && link < tape->links + tape->end.links; link++) {
        if (link->kind != LINK_NOTE || tape->numbers[link->offset] != network)
            continue;
        const double *note = &tape->numbers[link->offset];
        int parts = note[1] != 0 ? 1 + pass->network->features.input_count : 1;
        pass_evaluate(pass, &note[2], parts > 1);
        for (int output = 0; output < pass->network->outputs; output++) {
            pass_pull(pass, output, parts);
            for (int part = 0; part < parts; part++) {
                if (take_pulls(jacobian, link->out + output * parts + part, rows))
                    pass_weight_slopes(pass, output, part, selection->rows[network],
                                       &jacobian->stack[rows++ * width]);
                if (rows == STACK_ROWS)
                    add_stack(jacobian, jacobian->stack, rows, first, width, 1);
                rows %= STACK_ROWS;
            }
        }
    }
    if (rows)
        add_stack(jacobian, jacobian->stack, rows, first, width, 1);
}

static void add_sites(const Jacobian *jacobian) {
    const Tape *tape = &jacobian->worker->tangents.tape;
    Sites *sites = jacobian->sites;
    int n = jacobian->estimate->data->scene->networks[sites->network].features.input_count;
    int columns = selected_count(jacobian->estimate->unknowns);
    size_t size = (size_t)n * sizeof(double);
    for (const Link *link = tape->links; link < tape->links + tape->end.links; link++) {
        if (link->kind != LINK_NOTE || tape->numbers[link->offset] != sites->network ||
            tape->numbers[link->offset + 1] == 0)
            continue;
        const double *inputs = &tape->numbers[link->offset + 2];
        if (!sites->count || memcmp(inputs, &sites->inputs[(sites->count - 1) * n], size) != 0) {
            sites->overflowed |= (sites->count + 1) * n > columns;
            if (sites->overflowed)
                return;
            memcpy(&sites->inputs[sites->count++ * n], inputs, size);
        }
        for (int k = 0; k < n; k++)
            for (int lane = 0; lane < jacobian->lane_count; lane++)
                jacobian->slopes[lane * columns + (sites->count - 1) * n + k] +=
                    adjoints_of(jacobian, link->out + 1 + k)[lane];
    }
}

bool jacobian_end_row(Jacobian *jacobian) {
    const Estimate *estimate = jacobian->estimate;
    Worker *worker = jacobian->worker;
    int n = estimate->state_count, weights = selected_count(estimate->unknowns);
    for (int k = 0; k < n; k++)
        jacobian->lanes[k] = state_slot(jacobian, k);
    if (!pull_lanes(jacobian))
        return false;
    for (int k = 0; k < n; k++)
        take_pulls(jacobian, jacobian->carried[k], k);
    add_stack(jacobian, jacobian->previous, n, 0, weights, 0);
    if (jacobian->sites)
        add_sites(jacobian);
    for (int network = 0; !jacobian->sites && network < estimate->data->scene->network_count;
         network++)
        add_notes(jacobian, network);
    for (int lane = n; lane < jacobian->lane_count; lane++) {
        double *row = row_at(jacobian, jacobian->count - jacobian->lane_count + lane);
        for (int k = 0; k < weights; k++)
            row[estimate->unknowns->count + k] =
                jacobian->factors[lane] * jacobian->slopes[lane * weights + k];
    }
    double *spare = jacobian->previous;
    jacobian->previous = jacobian->slopes;
    jacobian->slopes = spare;
    jacobian->lane_count = n;
    if (!tangents_carry(&worker->tangents, worker->simulation))
        return false;
    for (int k = 0; k < n; k++) {
        Slot slot = state_slot(jacobian, k);
        jacobian->carried[k] = slot >= worker->tangents.model.slots ? slot : 0;
    }
    return true;
}

// J += J_start X, where X is the start's response to each column. Unlike a Schur complement, this
// cannot lose its definiteness to rounding. The pull on the start adds a row for each freedom.
static bool eliminate_start(Jacobian *jacobian, const Window *window, float *by_weights) {
    const Estimate *estimate = jacobian->estimate;
    Arena *arena = &jacobian->worker->scratch;
    int n = estimate->freedom_count, columns = jacobian->columns;
    int count = jacobian->count - jacobian->first;
    double *factor = ARENA_TAKE(arena, double, n *n), *rows = row_at(jacobian, jacobian->first);
    double *response = ARENA_TAKE(arena, double, columns *n);
    if (!factor || !response)
        return worker_lacks_memory(jacobian->worker);
    if (!factor_start(estimate, window, 0, 1, factor))
        return false;
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, columns, count, -1, jacobian->by_start,
                n, rows, columns, 0, response, columns);
    for (int i = 0; i < n; i++)
        response[i * columns + columns - 1] = -window->gradient[i];
    for (int back = 0; back < 2; back++)
        cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, back ? CblasTrans : CblasNoTrans,
                    CblasNonUnit, n, columns, 1, factor, n, response, columns);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, count, columns, n, 1, jacobian->by_start,
                n, response, columns, 1, rows, columns);
    for (int i = 0; i < n; i++) {
        double *own = &response[i * columns], *row = row_at(jacobian, jacobian->count++);
        for (int k = 0; k < selected_count(estimate->unknowns); k++)
            by_weights[k * n + i] = (float)own[estimate->unknowns->count + k];
        own[columns - 1] += window->offset[i];
        for (int k = 0; k < columns; k++)
            row[k] = own[k] / estimate->freedoms[i].scale;
    }
    return true;
}

void jacobian_add_window(Jacobian *jacobian, Window *window, float *by_weights) {
    const Estimate *estimate = jacobian->estimate;
    size_t n = (size_t)estimate->state_count, weights = (size_t)selected_count(estimate->unknowns);
    jacobian->run = window->run;
    jacobian->first = jacobian->count;
    jacobian->lane_count = (int)n;
    memset(jacobian->carried, 0, n * sizeof(Slot));
    memset(jacobian->previous, 0, n * weights * sizeof(double));
    memset(by_weights, 0, (size_t)estimate->freedom_count * weights * sizeof(float));
    Trial trial = {estimate->unknowns->coordinates, window->offset, .linearize = true,
                   .jacobian = jacobian};
    window->cost = window_cost(jacobian->worker, estimate, window, &trial);
    ArenaMark mark = arena_mark(&jacobian->worker->scratch);
    double size = cblas_dasum((jacobian->count - jacobian->first) * jacobian->columns,
                              row_at(jacobian, jacobian->first), 1);
    if (!(window->cost + size < 1e100) || // it then has no say in this step
        (has_free_start(estimate, window) && !eliminate_start(jacobian, window, by_weights)))
        jacobian->count = jacobian->first;
    arena_release(&jacobian->worker->scratch, mark);
}
