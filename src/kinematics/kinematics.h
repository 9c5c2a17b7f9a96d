// The shape model: what was learned from poses, and the decoder that it gives a mesh.
#pragma once

#include "kinematics/poses.h"
#include "net/decoder.h"

enum { DEFAULT_MODES = 8, MOST_KNOWN_MESHES = 16, MOST_DECODED_POINTS = 200000 };

// How far one network's training has come. A checkpoint stores it as a list of numbers.
typedef struct {
    double rounds, rate, best_loss, stalls, finished;
} Schedule;

// What was learned for one mesh from its own poses: an autoencoder of their principal components,
// each of which is a displacement map for every handle. The maps act on places that are measured
// from the centre of the mesh's box, in half diagonals.
typedef struct {
    Poses mesh;
    int modes, handle_count, component_count, code_count;
    double *weights; // [point][handle]
    double *maps;    // [1 + component][handle][MAP_NUMBERS]: the mean, then the components
    double *spreads; // [component]: deviation of its score, the first being 1
    float *network;  // the decoder's weights, then the encoder's
    double *codes;   // [code][mode]: z of each pose, the rest shape first
    Schedule schedule;
} KnownMesh;

// Constant once made, so threads share it.
typedef struct {
    Arena arena;
    const char *name; // its file, for messages
    int modes;        // the most that it gives
    float *network;   // the transformers' weights
    Schedule schedule;
    KnownMesh known[MOST_KNOWN_MESHES];
    int known_count;
    double data_mark; // of a checkpoint: a hash of what it was learning from
} Kinematics;

// For the first frame of `mesh`. With `modes` 0 the model chooses their number. The decoder lives
// in the arena, and needs neither the model nor the mesh any longer.
bool kinematics_decoder(Context *context, Arena *arena, const Kinematics *model, const Poses *mesh,
                        int modes, Decoder *decoder);
// The same, with so many `draws` from the prior, by the context's seed.
bool kinematics_draw(Context *context, Arena *arena, const Kinematics *model, const Poses *mesh,
                     int modes, int draw_count, Decoder *decoder);

// False, with the error set, where it has too many points or no size.
bool kinematics_check_mesh(Context *context, const Poses *mesh);

Kinematics *kinematics_new(Context *context, const char *name); // empty; NULL with the error set
void kinematics_free(Kinematics *model);
