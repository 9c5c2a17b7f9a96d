#include <cblas.h>

#include "kinematics/general/general.h"
#include "kinematics/general/subspace.h"

enum { N = TWIST_NUMBERS, RANGE_DRAWS = 256 };
static const double MATTERS = 0.01; // of the first mode's mean square
static const double WIDEST = 2.5;   // draw of a bending mode, in deviations

typedef struct {
    Anatomy anatomy;
    double factors[MOST_PARTS * N * N];
    Subspace joints, bending;
    int modes;
    const Subspace *sources[MOST_MODES];
    const double *mixes[MOST_MODES];
    bool bends; // some mode does
} Emitter;

static double square_at(const Subspace *subspace, int index) {
    return index >= 0 ? subspace->squares[index] : -INFINITY;
}

static void choose_modes(Emitter *emitter, int wanted, int most) {
    int joint = emitter->joints.count - 1, bend = emitter->bending.count - 1;
    double top = larger(square_at(&emitter->joints, joint), square_at(&emitter->bending, bend));
    for (int k = 0; k < (wanted ? wanted : most) && (joint >= 0 || bend >= 0); k++) {
        bool bends = square_at(&emitter->bending, bend) > square_at(&emitter->joints, joint);
        const Subspace *source = bends ? &emitter->bending : &emitter->joints;
        int index = bends ? bend-- : joint--;
        if (!wanted && k > 0 && source->squares[index] < (bends ? 0.1 : 1) * MATTERS * top)
            break;
        emitter->sources[k] = source;
        emitter->mixes[k] = &source->mixes[index * source->count];
        emitter->bends |= bends;
        emitter->modes++;
    }
}

// One kind of screw, by a uniform amount with the kind's mean and deviation.
static void draw_joint(const Belief *joint, const double *factor, const double shares[2],
                       double *latents) {
    int kind = 0;
    for (double left = shares[0]; kind < SCREW_KINDS - 1; kind++)
        if ((left -= joint->chances[kind]) < 0)
            break;
    double spread = joint->spreads[kind];
    double amount = 1 + sqrt(3) * spread * (2 * shares[1] - 1);
    amount = spread < 1 ? fabs(amount) : amount; // it opens one way only
    for (int k = 0; k < N; k++)
        latents[k] = amount * joint->screws[kind][k];
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, N, factor, N, latents, 1);
}

// Each joint's draws follow a lattice from a random start, so that a few of them cover its prior.
static void draw(const Emitter *emitter, Random starts, int index, Random *random, double *z) {
    const Anatomy *anatomy = &emitter->anatomy;
    double latents[N * MOST_PARTS] = {0};
    for (int part = 1; part < anatomy->parts.count; part++) {
        double shares[2] = {0.7548776662466927, 0.5698402909980532};
        for (int k = 0; k < 2; k++)
            shares[k] = fmod(random_uniform(&starts, 0, 1) + shares[k] * sqrt(part) * index, 1);
        draw_joint(&anatomy->joints[part], &emitter->factors[part * N * N], shares,
                   &latents[N * (part - 1)]);
    }
    for (int k = 0; k < emitter->modes; k++)
        if (emitter->sources[k] == &emitter->joints)
            z[k] = cblas_ddot(emitter->joints.count, emitter->mixes[k], 1, latents, 1);
        else
            z[k] =
                anatomy->bending_chance > 0.5 ? clamp(random_normal(random), -WIDEST, WIDEST) : 0;
}

static void fill_range(const Emitter *emitter, Decoder *decoder) {
    Random random = {0};
    double z[MOST_MODES];
    for (int k = 0; k < emitter->modes; k++) {
        decoder->high[k] = emitter->sources[k] == &emitter->joints ? 0.02 : WIDEST;
        decoder->low[k] = -decoder->high[k];
    }
    for (int n = 0; n < RANGE_DRAWS; n++) {
        draw(emitter, (Random){0}, n, &random, z);
        for (int k = 0; k < emitter->modes; k++) {
            decoder->low[k] = smaller(decoder->low[k], z[k]);
            decoder->high[k] = larger(decoder->high[k], z[k]);
        }
    }
}

// [mode][handle][6], in the mesh's units.
static void fill_twists(const Emitter *emitter, int handles, double *twists) {
    Extent extent = emitter->anatomy.samples.extent;
    for (int k = 0; k < emitter->modes; k++) {
        const Subspace *source = emitter->sources[k];
        cblas_dgemv(CblasRowMajor, CblasTrans, source->count, N * handles, 1, source->twists,
                    source->width, emitter->mixes[k], 1, 0, &twists[k * N * handles], 1);
    }
    for (int k = 0; k < emitter->modes * handles; k++) {
        Vec3 twist[2];
        memcpy(twist, &twists[N * k], sizeof twist);
        twist[1] =
            vec3_sub(vec3_scale(extent.radius, twist[1]), vec3_cross(twist[0], extent.center));
        memcpy(&twists[N * k], twist, sizeof twist);
    }
}

static void fill_weights(const Emitter *emitter, const Poses *mesh, int handles, double *weights) {
    const Anatomy *anatomy = &emitter->anatomy;
    for (int i = 0; i < mesh->point_count; i++, weights += handles) {
        int part = anatomy->part_of[anatomy->samples.point_components[i]];
        if (emitter->bends && part == anatomy->bending_part)
            patches_weigh(&anatomy->samples, &anatomy->patches,
                          extent_scaled(anatomy->samples.extent, mesh->points[i]),
                          &weights[anatomy->parts.count]);
        else
            weights[part] = 1;
    }
}

static bool emit(Arena *arena, const Emitter *emitter, const Poses *mesh, int draw_count,
                 Random *random, Decoder *decoder) {
    const Anatomy *anatomy = &emitter->anatomy;
    int modes = emitter->modes, parts = anatomy->parts.count;
    int handles = parts + emitter->bends * anatomy->patches.partition.count;
    double *weights = ARENA_NEW(arena, double, (size_t)handles * mesh->point_count);
    double *twists = ARENA_NEW(arena, double, modes *handles *N);
    double *draws = ARENA_TAKE(arena, double, (size_t)draw_count *modes);
    int *parents = ARENA_TAKE(arena, int, handles);
    DecoderLayers *layers = ARENA_NEW(arena, DecoderLayers, 1);
    if (!weights || !twists || !draws || !parents || !layers)
        return false;
    for (int b = 0; b < handles; b++)
        parents[b] = b < parts ? anatomy->parents[b] : anatomy->bending_part;
    fill_weights(emitter, mesh, handles, weights);
    fill_twists(emitter, handles, twists);
    *layers = (DecoderLayers){{{modes, N * handles, .weights = twists}}, 1, parents};
    // A screw is exact however far it goes.
    *decoder =
        (Decoder){modes,        handles,        mesh->point_count,       weights, .layers = layers,
                  .reach = 1e3, .draws = draws, .draw_count = draw_count};
    fill_range(emitter, decoder);
    Random starts = {random_bits(random)};
    for (int n = 0; n < draw_count; n++)
        draw(emitter, starts, n, random, &draws[(size_t)n * modes]);
    return true;
}

static bool prepare(Context *context, Arena *scratch, const float *network, const Poses *mesh,
                    Emitter *emitter) {
    if (!emitter || !anatomy_find(scratch, network, mesh, &emitter->anatomy))
        return FAIL_MEMORY(context);
    if (emitter->anatomy.parts.count == 0)
        return FAIL_INPUT(context,
                          "%s has no triangles with area, and the model was not trained on these "
                          "points; give a mesh with faces",
                          mesh->name);
    return (subspace_of_joints(scratch, &emitter->anatomy, emitter->factors, &emitter->joints) &&
            subspace_of_bending(scratch, &emitter->anatomy, &emitter->bending)) ||
           FAIL_RUN(context, "the model finds no motion for %s; train it for longer", mesh->name);
}

bool general_decoder(Context *context, Arena *arena, const float *network, const Poses *mesh,
                     int modes, int most_modes, int draw_count, Random *random, Decoder *decoder) {
    Arena scratch = {0};
    Emitter *emitter = ARENA_NEW(&scratch, Emitter, 1);
    bool done = prepare(context, &scratch, network, mesh, emitter);
    if (done)
        choose_modes(emitter, modes, most_modes);
    done = done && (emit(arena, emitter, mesh, draw_count ? draw_count : RANGE_DRAWS / 2, random,
                         decoder) ||
                    FAIL_MEMORY(context));
    arena_free(&scratch);
    return done;
}
