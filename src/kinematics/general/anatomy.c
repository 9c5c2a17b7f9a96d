#include "kinematics/general/anatomy.h"

// Unlikely kinds count for more than their chance, since the mesh may be unlike any that was seen.
static const double HEDGE = 0.5;
static const double UNLIKELY = 0.1; // against the likeliest kind: such a one is never drawn
static const double SURE = -4;      // a logit
// A floor and a lid can look alike but for which way is up, and the transformers are not told that.
static const double FOOT_BIAS = 2, FOOT_HEIGHT = 0.12; // a logit; a share of the mesh's height

static bool run_network(Arena *arena, const float *network, const Seams *seams, bool wants_prior,
                        Heads *heads) {
    const SeamView **views = ARENA_TAKE(arena, const SeamView *, seams->count);
    KeyRange *ranges = ARENA_TAKE(arena, KeyRange, seams->count);
    if (!views || !ranges)
        return false;
    for (int k = 0; k < seams->count; k++) {
        views[k] = &seams->views[k];
        ranges[k] = (KeyRange){0, seams->count};
    }
    Trace trace = {arena, .weights = (float *)network}; // only read, as there is no `random`
    return transformer_run(
        &trace, &(Tokens){seams->count, views, ranges, .wants_prior = wants_prior}, heads);
}

static const float *decoder_row(const Heads *heads, int seam) {
    return &heads->decoder->values[seam * DECODER_OUTPUTS];
}

static Belief read_belief(const Seams *seams, const Heads *heads, int index, SeamLevel level) {
    Belief belief = {.seam = seams->items[index]};
    const float *prior = &heads->prior->values[index * heads->prior->columns];
    double gain = output_gain(decoder_row(heads, index)) / twist_unit(level);
    double hedge = level == LEVEL_PARTS ? HEDGE : 1, top = -INFINITY, sum = 0, likely_sum = 0;
    ScrewKind kinds[SCREW_KINDS];
    for (int k = 0; k < SCREW_KINDS; k++) {
        kinds[k] = screw_kind(NULL, prior, 0, k, belief.seam.half, belief.seam.contact);
        top = larger(top, kinds[k].logit.value);
    }
    for (int k = 0; k < SCREW_KINDS; k++) {
        sum += belief.chances[k] = exp(hedge * (kinds[k].logit.value - top));
        likely_sum += belief.chances[k] > UNLIKELY ? belief.chances[k] : 0;
    }
    for (int k = 0; k < SCREW_KINDS; k++) {
        double share = belief.chances[k] / sum, *screw = belief.screws[k];
        belief.chances[k] = belief.chances[k] > UNLIKELY ? belief.chances[k] / likely_sum : 0;
        belief.spreads[k] = sqrt(kinds[k].spread_square.value);
        for (int i = 0; i < TWIST_NUMBERS; i++)
            screw[i] = gain * kinds[k].screw[i].value;
        for (int i = 0; i < TWIST_NUMBERS; i++)
            for (int j = 0; j < TWIST_NUMBERS; j++)
                belief.moments[i * TWIST_NUMBERS + j] +=
                    share * ((1 + kinds[k].spread_square.value) * screw[i] * screw[j] +
                             (i == j ? gain * gain * kinds[k].noise_squares[i].value : 0));
    }
    return belief;
}

// Whether each piece lies wholly at the foot of the mesh.
static void find_feet(const Anatomy *anatomy, bool *feet) {
    const Samples *samples = &anatomy->samples;
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < samples->count; i++) {
        low = smaller(low, samples->places[i].z);
        high = larger(high, samples->places[i].z);
    }
    for (int k = 0; k < anatomy->parts.count; k++)
        feet[k] = true;
    for (int i = 0; i < samples->count; i++)
        feet[anatomy->parts.pieces[i]] &= samples->places[i].z < low + FOOT_HEIGHT * (high - low);
}

// The two groups whose seams, on average, are least likely to move, and that mean logit.
static double stillest_pair(const Seams *seams, const Heads *heads, const bool *feet,
                            const int *group_of, int pair[2]) {
    double sums[MOST_PIECES][MOST_PIECES] = {0}, least = INFINITY;
    int counts[MOST_PIECES][MOST_PIECES] = {0};
    for (int k = 0; k < seams->count; k++) {
        int a = group_of[seams->items[k].a], b = group_of[seams->items[k].b];
        sums[a < b ? a : b][a < b ? b : a] +=
            decoder_row(heads, k)[OUT_VERDICT] -
            FOOT_BIAS * (feet[seams->items[k].a] || feet[seams->items[k].b]);
        counts[a < b ? a : b][a < b ? b : a]++;
    }
    for (int b = 1; b < MOST_PIECES; b++)
        for (int a = 0; a < b; a++)
            if (counts[a][b] && !(sums[a][b] / counts[a][b] >= least))
                least = sums[a][b] / counts[a][b], pair[0] = a, pair[1] = b;
    return least;
}

// Joins the stillest pair of parts, unless it moves, and any others of which it is sure.
// Something moves: what does not bend keeps two parts at least.
static void join_parts(const Seams *seams, const Heads *heads, Anatomy *anatomy) {
    int group_of[MOST_PIECES], pair[2] = {0}, *count = &anatomy->parts.count, before = *count;
    bool feet[MOST_PIECES];
    find_feet(anatomy, feet);
    for (int k = 0; k < MOST_PIECES; k++)
        group_of[k] = k;
    while (*count > (anatomy->bending_chance > 0.5 ? 1 : 2)) {
        double logit = stillest_pair(seams, heads, feet, group_of, pair);
        if (logit > (*count < before ? SURE : 0) && *count <= MOST_PARTS)
            break;
        groups_join(group_of, pair[0], pair[1]);
        --*count;
    }
    for (int k = 0; k < anatomy->samples.component_count; k++)
        anatomy->part_of[k] = group_of[anatomy->part_of[k]];
}

static void label_samples(Anatomy *anatomy) {
    for (int i = 0; i < anatomy->samples.count; i++)
        anatomy->parts.pieces[i] = anatomy->part_of[anatomy->samples.components[i]];
}

// Components are joined into parts in passes, each of which sees those that were joined as one.
static bool find_parts(Arena *arena, const float *network, Random *random, Anatomy *anatomy) {
    const Samples *samples = &anatomy->samples;
    Partition *parts = &anatomy->parts;
    *parts = (Partition){ARENA_TAKE(arena, int, samples->count), samples->component_count};
    if (!parts->pieces)
        return false;
    for (int k = 0; k < parts->count; k++)
        anatomy->part_of[k] = k;
    for (int before = 0; before != parts->count;) {
        ArenaMark mark = arena_mark(arena);
        Seams seams;
        Heads heads;
        label_samples(anatomy);
        if (!seams_find(arena, samples, parts, LEVEL_COMPONENTS, NULL, random, &seams) ||
            !run_network(arena, network, &seams, false, &heads))
            return false;
        const float *own = decoder_row(&heads, seams.count - 1);
        if (!before) {
            anatomy->bending_chance = clamp(1 / (1 + exp(-(double)own[OUT_VERDICT])), 1e-3, 1);
            anatomy->bending_size = clamp(output_bending(own), 1e-3, 0.5);
        }
        before = parts->count;
        join_parts(&seams, &heads, anatomy);
        arena_release(arena, mark);
    }
    if (parts->count == 1)
        anatomy->bending_chance = 1;
    return true;
}

// The base is the part from which the joints most plausibly lead outwards.
static int choose_base(const Seams *seams, const Heads *heads, const double *costs, int count) {
    int base = 0, order[MOST_PIECES], through[MOST_PIECES];
    double best = -INFINITY;
    for (int root = 0; root < count; root++) {
        seams_span(seams, costs, count, root, order, through);
        double score = 0;
        for (int k = 1; k < count; k++)
            if (seams->items[through[order[k]]].a == order[k])
                score += decoder_row(heads, through[order[k]])[OUT_MOVER];
        base = score > best ? root : base;
        best = larger(best, score);
    }
    return base;
}

static bool find_joints(Arena *arena, const float *network, Random *random, Anatomy *anatomy) {
    int count = anatomy->parts.count, order[MOST_PIECES], through[MOST_PIECES], ranks[MOST_PIECES];
    Seams seams;
    Heads heads;
    anatomy->parents[0] = -1;
    if (count == 1)
        return true;
    if (!seams_find(arena, &anatomy->samples, &anatomy->parts, LEVEL_PARTS, NULL, random, &seams) ||
        !run_network(arena, network, &seams, true, &heads))
        return false;
    double costs[MOST_SEAMS];
    for (int k = 0; k < seams.count; k++)
        costs[k] = -decoder_row(&heads, k)[OUT_VERDICT];
    seams_span(&seams, costs, count, choose_base(&seams, &heads, costs, count), order, through);
    for (int k = 0; k < count; k++)
        ranks[order[k]] = k;
    for (int k = 1; k < count; k++) {
        const Seam *seam = &seams.items[through[order[k]]];
        anatomy->joints[k] = read_belief(&seams, &heads, through[order[k]], LEVEL_PARTS);
        anatomy->signs[k] = seam->a == order[k] ? 1 : -1;
        anatomy->parents[k] = ranks[seam->a == order[k] ? seam->b : seam->a];
    }
    for (int k = 0; k < anatomy->samples.component_count; k++)
        anatomy->part_of[k] = ranks[anatomy->part_of[k]];
    label_samples(anatomy);
    return true;
}

static bool find_bends(Arena *arena, const float *network, Random *random, Anatomy *anatomy) {
    const Samples *samples = &anatomy->samples;
    Patches *patches = &anatomy->patches;
    Seams seams;
    Heads heads;
    anatomy->bending_part = partition_largest(samples, &anatomy->parts);
    if (!patches_cut(arena, samples, &anatomy->parts, anatomy->bending_part, patches) ||
        !seams_find(arena, samples, &patches->partition, LEVEL_PATCHES, patches, random, &seams) ||
        !run_network(arena, network, &seams, true, &heads))
        return false;
    anatomy->bend_count = seams.count;
    anatomy->bends = ARENA_TAKE(arena, Belief, seams.count);
    for (int k = 0; anatomy->bends && k < seams.count; k++)
        anatomy->bends[k] = read_belief(&seams, &heads, k, LEVEL_PATCHES);
    return anatomy->bends;
}

bool anatomy_find(Arena *arena, const float *network, const Poses *mesh, Anatomy *anatomy) {
    Random random = {0}; // a mesh has one decoder, whatever the seed
    if (!samples_take(arena, mesh, &random, &anatomy->samples))
        return false;
    return anatomy->samples.component_count == 0 ||
           (find_parts(arena, network, &random, anatomy) &&
            find_joints(arena, network, &random, anatomy) &&
            find_bends(arena, network, &random, anatomy));
}
