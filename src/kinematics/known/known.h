// Learning one mesh from its own poses, and the decoder that follows.
#pragma once

#include "base/random.h"
#include "kinematics/kinematics.h"
#include "kinematics/schedule.h"

enum { MOST_COMPONENTS = 96, AUTOENCODER_LAYERS = 3, MOST_HIDDEN = 128 };

// Principal components of the displacements from the rest shape, in half diagonals of its box.
typedef struct {
    int count, frame_count, point_count;
    double *fields;  // [1 + component][point][3]: the mean, then each per unit of its score
    double *scores;  // [frame][component]
    double *spreads; // [component]: the scores' deviations, the first being 1
} Components;

// There are none where all frames are alike. Both are false when memory runs out.
bool components_find(Arena *arena, const Poses *poses, Components *components);
// Fills the known mesh's handles, weights and maps: as few handles as give the components.
bool skin_fit(Arena *arena, const Components *components, Stop stop, double deadline,
              KnownMesh *known);

// Of each hidden layer.
int autoencoder_width(int modes);
// Of a component, by a unit of the mode that is added to it.
double autoencoder_unit(const KnownMesh *known, int component);
// The number of weights.
int autoencoder_size(int modes, int component_count);
// Starts the network and the codes, or goes on from where they are.
bool autoencoder_train(Context *context, Arena *arena, const Components *components,
                       const Stint *stint, KnownMesh *known);

// Fills the codes and the decoding half of the network, both from zeros, without training. `*fits`
// says whether the poses are of the kind that this serves. False: out of memory.
bool gentle_fit(const Components *components, KnownMesh *known, bool *fits);

// From the first `modes` of z to the scores. False: out of memory.
bool autoencoder_layers(Arena *arena, const KnownMesh *known, int modes, DecoderLayer *layers);

// Sets `*found` unless the mesh has another shape. With `draw_count` 0, the draws are its poses.
bool known_decoder(Arena *arena, const KnownMesh *known, const Poses *mesh, int modes,
                   int draw_count, Random *random, Decoder *decoder, bool *found);
// The weights of the mesh's points, from the known surface where they lie on it; or else NULL.
bool known_transfer(Arena *arena, const KnownMesh *known, const Poses *mesh, double **weights);
