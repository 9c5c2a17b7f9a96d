// A small smooth map from a few coordinates z to the shapes of one mesh. It gives an affine map for
// each of some handles, and a point at X in the rest shape goes to the sum, over the handles, of
//   weight * (linear X + shift).
// So shapes are linear in the maps, and what is summed over points can be summed once.
#pragma once

#include "base/arena.h"
#include "math/vector.h"

enum { MOST_MODES = 32, MOST_HANDLES = 64 };

// A map's numbers are three rows of (linear, shift).
enum { MAP_NUMBERS = 12 };

enum { MOST_DECODER_LAYERS = 5, TWIST_NUMBERS = 6 };

// out = bias + in weights + z skip, and then the activation where it is `bent`.
typedef struct {
    int inputs, outputs;
    const double *weights; // [input][output]
    const double *bias;    // [output]; or NULL
    const double *skip;    // [mode][output]; or NULL
    bool bent;
} DecoderLayer;

// The last layer gives the maps themselves or, where there are `parents`, a twist for each handle:
// a turn, and the velocity at the origin. Its map is then its parent's times the twist's screw.
typedef struct {
    DecoderLayer items[MOST_DECODER_LAYERS];
    int count;
    const int *parents; // [handle]: an earlier handle, or -1
} DecoderLayers;

// Constant once made, so threads share it.
typedef struct {
    int modes, handle_count, point_count;
    const double *weights; // [point][handle]: each point's sum to 1
    // Where it was learned. It stays smooth, and does not saturate, a little beyond.
    double low[MOST_MODES], high[MOST_MODES];
    double rest[MOST_MODES]; // the z that is nearest to the mesh as given
    const DecoderLayers *layers;
    double reach;        // how far beyond the range it may be trusted, as a share of its width
    const double *draws; // [draw][mode]: plausible values of z
    int draw_count;
} Decoder;

// `maps` is [handle][MAP_NUMBERS]. `slopes` is NULL, or [mode][handle][MAP_NUMBERS]: by each z.
// `scratch` is left as it was found. False: out of memory.
bool decoder_evaluate(Arena *scratch, const Decoder *decoder, const double *z, double *maps,
                      double *slopes);

// Only what the last layer gives.
bool decoder_outputs(Arena *scratch, const Decoder *decoder, const double *z, double *outputs);

// `curvatures` is [mode][mode][handle][MAP_NUMBERS]: the maps' second derivatives.
bool decoder_curvatures(Arena *scratch, const Decoder *decoder, const double *z,
                        double *curvatures);

static inline Vec3 decoder_place(const double *weights, int handle_count, const double *maps,
                                 Vec3 at) {
    Vec3 sum = {0, 0, 0};
    for (int b = 0; b < handle_count; b++)
        for (int row = 0; row < 3; row++) {
            const double *map = &maps[b * MAP_NUMBERS + 4 * row];
            AXIS(sum, row) += weights[b] * (map[0] * at.x + map[1] * at.y + map[2] * at.z + map[3]);
        }
    return sum;
}
