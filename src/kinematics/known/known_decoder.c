#include "kinematics/extent.h"
#include "kinematics/known/known.h"

static const double NEGLIGIBLE = 0.02; // in deviations of the first component

// From scores to maps in the mesh's own units: x = X + radius D (X - center) / radius.
static bool fill_last_layer(Arena *arena, const KnownMesh *known, Extent extent,
                            DecoderLayer *layer) {
    int size = known->handle_count * MAP_NUMBERS, total = (1 + known->component_count) * size;
    double *maps = ARENA_TAKE(arena, double, total);
    if (!maps)
        return false;
    for (int i = 0; i < total; i += 4) {
        const double *row = memcpy(&maps[i], &known->maps[i], sizeof(double[4]));
        maps[i + 3] =
            extent.radius * row[3] - vec3_dot(vec3(row[0], row[1], row[2]), extent.center);
        if (i < size)
            maps[i + i / 4 % 3] += 1;
    }
    *layer = (DecoderLayer){known->component_count, size, &maps[size], .bias = maps};
    return true;
}

static int nearest_code(const KnownMesh *known, int code, Random *random) {
    int best = code, modes = known->modes;
    double least = INFINITY;
    for (int tries = 0; tries < known->code_count / 2; tries++) {
        int other = random_below(random, known->code_count);
        double distance = 0;
        for (int k = 0; k < modes; k++)
            distance += pow(known->codes[code * modes + k] - known->codes[other * modes + k], 2);
        if (distance > 0 && distance < least) {
            least = distance;
            best = other;
        }
    }
    return best;
}

// A draw lies between a pose and one that is like it.
static void fill_draws(const KnownMesh *known, bool blends, Random *random, double *draws,
                       Decoder *decoder) {
    for (int n = 0; n < decoder->draw_count; n++) {
        int own = blends ? random_below(random, known->code_count) : n;
        int other = blends ? nearest_code(known, own, random) : n;
        double share = random_uniform(random, 0, 1);
        for (int k = 0; k < decoder->modes; k++)
            draws[n * decoder->modes + k] = (1 - share) * known->codes[own * known->modes + k] +
                                            share * known->codes[other * known->modes + k];
    }
    decoder->draws = draws;
}

static void fill_range(const KnownMesh *known, Decoder *decoder) {
    for (int k = 0; k < decoder->modes; k++) {
        decoder->rest[k] = known->codes[k];
        decoder->low[k] = known->codes[k] - 1e-6;
        decoder->high[k] = known->codes[k] + 1e-6;
        for (int code = 1; code < known->code_count; code++) {
            decoder->low[k] = smaller(decoder->low[k], known->codes[code * known->modes + k]);
            decoder->high[k] = larger(decoder->high[k], known->codes[code * known->modes + k]);
        }
    }
}

// The fewest modes that give the poses' scores nearly as all of them do; 0 when memory runs out.
static int modes_that_matter(const KnownMesh *known) {
    enum { TRIED = 64 };
    Arena scratch = {0};
    DecoderLayers layers = {.count = AUTOENCODER_LAYERS};
    Decoder scorer = {known->modes, .layers = &layers};
    double misses[MOST_MODES] = {0}, whole[MOST_COMPONENTS], cut[MOST_COMPONENTS];
    bool done = autoencoder_layers(&scratch, known, known->modes, layers.items);
    for (int n = 0; done && n < TRIED; n++) {
        double z[MOST_MODES];
        size_t code = (size_t)n * known->code_count / TRIED;
        memcpy(z, &known->codes[code * known->modes], known->modes * sizeof *z);
        done = decoder_outputs(&scratch, &scorer, z, whole);
        for (int k = known->modes - 1; done && k > 0; k--) {
            z[k] = 0;
            done = decoder_outputs(&scratch, &scorer, z, cut);
            for (int i = 0; done && i < known->component_count; i++)
                misses[k] += pow(cut[i] - whole[i], 2) / TRIED;
        }
    }
    arena_free(&scratch);
    int modes = known->modes;
    while (modes > 1 && sqrt(misses[modes - 1]) < NEGLIGIBLE)
        modes--;
    return done ? modes : 0;
}

bool known_decoder(Arena *arena, const KnownMesh *known, const Poses *mesh, int modes,
                   int draw_count, Random *random, Decoder *decoder, bool *found) {
    double *weights = NULL;
    if (!known_transfer(arena, known, mesh, &weights))
        return false;
    *found = weights;
    if (!weights)
        return true;
    DecoderLayers *layers = ARENA_NEW(arena, DecoderLayers, 1);
    *decoder = (Decoder){modes ? modes : modes_that_matter(known),
                         known->handle_count,
                         mesh->point_count,
                         weights,
                         .layers = layers,
                         .reach = 0.25,
                         .draw_count = draw_count ? draw_count : known->code_count};
    double *draws = ARENA_TAKE(arena, double, (size_t)decoder->draw_count * decoder->modes);
    if (!layers || !draws || !decoder->modes)
        return false;
    fill_range(known, decoder);
    fill_draws(known, draw_count > 0, random, draws, decoder);
    layers->count = AUTOENCODER_LAYERS + 1;
    return autoencoder_layers(arena, known, decoder->modes, layers->items) &&
           fill_last_layer(arena, known, extent_of(mesh->points, mesh->point_count),
                           &layers->items[AUTOENCODER_LAYERS]);
}
