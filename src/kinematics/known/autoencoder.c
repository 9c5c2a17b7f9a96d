// z = the leading scores, whitened, + encoder(scores); scores = those of z + decoder(z). So it
// starts as the principal components. It trains on blends of poses that are alike, and now and then
// on the first few z alone, which puts the coordinates in order of use.
#include <stdlib.h>

#include "kinematics/known/known.h"
#include "math/dense.h"

enum { SHARD_ROWS = 64, CUT_ROWS = 4, MOST_NEIGHBORS = 16 };
static const double CUT_WEIGHT = 0.3; // of a row whose last coordinates are left out

typedef struct {
    const Components *components;
    KnownMesh *known;
    Arena scratch;
    int neighbor_count;
    int *neighbors; // [frame][neighbor]
    int freedoms;   // as many as the poses may have
} Problem;

int autoencoder_width(int modes) {
    return modes > 3 ? MOST_HIDDEN : 32 * modes;
}

static int half_size(int inputs, int width, int outputs) {
    return (inputs + 1) * width + (width + 1) * (width + outputs);
}

int autoencoder_size(int modes, int component_count) {
    int width = autoencoder_width(modes);
    return half_size(modes, width, component_count) + half_size(component_count, width, modes);
}

static Tensor *run_half(Trace *trace, const Tensor *x, int width, int outputs) {
    x = tensor_bend(trace, tensor_dense(trace, x, width, 1.5));
    x = tensor_bend(trace, tensor_dense(trace, x, width, 1.5));
    return tensor_dense(trace, x, outputs, 0);
}

static int skipped(const KnownMesh *known) {
    return known->modes < known->component_count ? known->modes : known->component_count;
}

// Weak components are not whitened all the way, lest their noise drown the rest.
double autoencoder_unit(const KnownMesh *known, int component) {
    return larger(known->spreads[component], 0.1);
}

static Tensor *encode(Trace *trace, const KnownMesh *known, const Tensor *scores) {
    int width = autoencoder_width(known->modes), count = known->component_count;
    Tensor *scaled = scores ? tensor_input(trace, scores->rows, count) : NULL;
    if (!scaled)
        return NULL;
    for (int i = 0; i < scores->rows * count; i++)
        scaled->values[i] = scores->values[i] / autoencoder_unit(known, i % count);
    trace->used = half_size(known->modes, width, count);
    Tensor *z = run_half(trace, scaled, width, known->modes);
    for (int row = 0; z && row < z->rows; row++)
        for (int k = 0; k < skipped(known); k++)
            z->values[row * known->modes + k] += scaled->values[row * count + k];
    return z;
}

static Tensor *decode(Trace *trace, const KnownMesh *known, const Tensor *z) {
    trace->used = 0;
    Tensor *scores = run_half(trace, z, autoencoder_width(known->modes), known->component_count);
    for (int row = 0; z && scores && row < z->rows; row++)
        for (int k = 0; k < skipped(known); k++)
            scores->values[row * scores->columns + k] +=
                autoencoder_unit(known, k) * z->values[row * z->columns + k];
    return scores;
}

static void draw_blend(const Problem *problem, Random *random, float *blend) {
    const Components *components = problem->components;
    int count = components->count, frame = random_below(random, components->frame_count);
    if (random_below(random, 64) == 0)
        frame = 0; // the rest shape must be reached, however odd it is
    const double *own = &components->scores[frame * count];
    for (int k = 0; k < count; k++)
        blend[k] = (float)own[k];
    if (random_uniform(random, 0, 1) < 0.25)
        return;
    for (int turns = problem->freedoms > 2 ? 1 + random_below(random, 2) : 1; turns > 0; turns--) {
        int place = frame * problem->neighbor_count + random_below(random, problem->neighbor_count);
        const double *other = &components->scores[problem->neighbors[place] * count];
        double share = random_uniform(random, problem->freedoms > 2 ? -0.3 : -0.1, 0.5);
        for (int k = 0; k < count; k++)
            blend[k] += (float)(share * (other[k] - own[k]));
    }
}

// The distance itself, not its square, so that poses that fit well still gain.
static double add_row_loss(const Tensor *wanted, Tensor *made, int row, double weight) {
    int count = made->columns;
    float *slopes = &made->slopes[row * count];
    double square = 1e-8;
    for (int k = 0; k < count; k++) {
        slopes[k] = made->values[row * count + k] - wanted->values[row * count + k];
        square += slopes[k] * slopes[k];
    }
    float scale = (float)(weight / sqrt(square));
    for (int k = 0; k < count; k++)
        slopes[k] *= scale;
    return sqrt(square);
}

static double shard_loss(const void *data, int shard, Trace *trace, Random *random) {
    (void)shard;
    const Problem *problem = data;
    const KnownMesh *known = problem->known;
    int modes = known->modes, count = known->component_count, kept[SHARD_ROWS];
    int whole_rows = modes > 1 ? SHARD_ROWS - CUT_ROWS : SHARD_ROWS;
    Tensor *blends = tensor_input(trace, SHARD_ROWS, count);
    for (int row = 0; blends && row < SHARD_ROWS; row++)
        draw_blend(problem, random, &blends->values[row * count]);
    Tensor *z = encode(trace, known, blends);
    if (!z)
        return NAN;
    double noise = problem->freedoms > 2 ? 0.01 : 0; // it keeps the decoder smooth
    Trace encoding = *trace;
    trace->last = NULL;
    for (int row = 0; row < SHARD_ROWS; row++) {
        kept[row] = row < whole_rows ? modes : 1 + random_below(random, modes - 1);
        for (int k = 0; k < modes; k++) {
            float *own = &z->values[row * modes + k];
            *own = k < kept[row] ? *own + noise * random_uniform(random, -1, 1) : 0;
        }
    }
    Tensor *made = decode(trace, known, z);
    if (!made)
        return NAN;
    double loss = 0;
    for (int row = 0; row < SHARD_ROWS; row++) {
        double error = add_row_loss(blends, made, row, row < whole_rows ? 1 : CUT_WEIGHT);
        loss += row < whole_rows ? error / whole_rows : 0;
    }
    trace_pull(trace);
    for (int i = 0; i < SHARD_ROWS * modes; i++) {
        int row = i / modes, k = i % modes;
        if (k < skipped(known))
            z->slopes[i] += autoencoder_unit(known, k) * made->slopes[row * count + k];
        z->slopes[i] *= k < kept[row];
    }
    trace_pull(&encoding);
    return loss;
}

// Encodes every pose. With `random`, it first draws the weights.
static bool find_codes(Problem *problem, Random *random) {
    KnownMesh *known = problem->known;
    arena_release(&problem->scratch, (ArenaMark){0});
    Trace trace = {&problem->scratch, known->network, .random = random};
    Tensor *scores = tensor_input(&trace, known->code_count, known->component_count);
    for (int i = 0; scores && i < scores->rows * scores->columns; i++)
        scores->values[i] = (float)problem->components->scores[i];
    const Tensor *z = encode(&trace, known, scores);
    for (int i = 0; z && i < z->rows * z->columns; i++)
        known->codes[i] = z->values[i];
    return random ? decode(&trace, known, z) : z;
}

static double judge(void *problem, double loss) {
    return find_codes(problem, NULL) ? log(larger(loss, 2e-4)) : NAN;
}

// The nearest poses, passing over those that are nearly the same as one already taken.
static void find_neighbors(const Components *components, int frame, int wanted, double *distances,
                           int *neighbors) {
    int count = components->count, frames = components->frame_count;
    for (int other = 0; other < frames; other++) {
        distances[other] = 0;
        for (int k = 0; k < count; k++)
            distances[other] += pow(
                components->scores[frame * count + k] - components->scores[other * count + k], 2);
    }
    double beyond = 1e-3; // squared, in deviations of the first component
    for (int n = 0; n < wanted; n++) {
        int best = -1;
        for (int other = 0; other < frames; other++)
            if (distances[other] > beyond && (best < 0 || distances[other] < distances[best]))
                best = other;
        neighbors[n] = best < 0 ? frame : best;
        beyond = best < 0 ? beyond : distances[best] * 1.0001;
    }
}

bool autoencoder_train(Context *context, Arena *arena, const Components *components,
                       const Stint *stint, KnownMesh *known) {
    int frames = components->frame_count, size = autoencoder_size(known->modes, components->count);
    bool is_new = !known->network, is_gentle;
    if (is_new) {
        known->code_count = frames;
        known->network = ARENA_NEW(arena, float, size);
        known->codes = ARENA_NEW(arena, double, frames * known->modes);
        if (!known->network || !known->codes || !gentle_fit(components, known, &is_gentle))
            return FAIL_MEMORY(context);
        known->schedule.finished = is_gentle;
        if (is_gentle)
            return true;
    }
    Arena own = {0};
    // A turn needs two components, and a blend of poses that are far apart cuts across its arc.
    int freedoms = (int)smaller(known->modes, ceil(components->count / 2.));
    Problem problem = {components, known, .freedoms = freedoms,
                       .neighbor_count =
                           (int)clamp(frames / 8., 2, smaller(2 * freedoms, MOST_NEIGHBORS))};
    problem.neighbors = ARENA_TAKE(&own, int, frames *problem.neighbor_count);
    double *distances = ARENA_TAKE(&own, double, frames);
    Random random = random_stream(context->seed, UINT64_MAX);
    // One thread: a step is so short that others would mostly wait.
    Adam adam = {known->network, size, 2, 1, 0.01, shard_loss, .problem = &problem};
    bool done = (problem.neighbors && distances && adam_start(&own, &adam) &&
                 find_codes(&problem, is_new ? &random : NULL)) ||
                FAIL_MEMORY(context);
    for (int frame = 0; done && frame < frames; frame++)
        find_neighbors(components, frame, problem.neighbor_count, distances,
                       &problem.neighbors[frame * problem.neighbor_count]);
    Regime regime = {3e-3, 1000, 3, 0.01, 80, judge, &problem};
    done = done && schedule_run(context, stint, &regime, &adam, &known->schedule);
    adam_free(&adam);
    arena_free(&problem.scratch);
    arena_free(&own);
    return done;
}

bool autoencoder_layers(Arena *arena, const KnownMesh *known, int modes, DecoderLayer *layers) {
    int width = autoencoder_width(known->modes), count = known->component_count;
    int size = half_size(known->modes, width, count), inputs = known->modes;
    double *weights = ARENA_TAKE(arena, double, size);
    double *skip = ARENA_NEW(arena, double, modes *count);
    if (!weights || !skip)
        return false;
    for (int i = 0; i < size; i++)
        weights[i] = known->network[i];
    for (int k = 0; k < modes && k < count; k++)
        skip[k * count + k] = autoencoder_unit(known, k);
    for (int k = 0; k < AUTOENCODER_LAYERS; k++) {
        bool is_last = k == AUTOENCODER_LAYERS - 1;
        int outputs = is_last ? count : width;
        layers[k] =
            (DecoderLayer){k ? inputs : modes,    outputs, weights, &weights[inputs * outputs],
                           is_last ? skip : NULL, !is_last};
        weights += (inputs + 1) * outputs;
        inputs = outputs;
    }
    return true;
}
