// What moves a glTF's points: its nodes, skins and morph targets.
#pragma once

#include "format/poses/animation.h"

enum { MOST_JOINT_SETS = 8 };

// x -> linear x + shift
typedef struct {
    Mat3 linear;
    Vec3 shift;
} Affine;

typedef struct {
    const json_t *source;
    int parent; // -1 at the top
    int widths[PROPERTY_COUNT];
    double *written[PROPERTY_COUNT], *values[PROPERTY_COUNT]; // in the file, and at present
    bool moved; // by a channel, at present; its `matrix` then does not count
    Affine world;
} RigNode;

typedef struct {
    int *nodes, count;
    Affine *inverse_binds;
    Affine *maps; // [joint], at present
} RigSkin;

// A primitive, as one node shows it.
typedef struct {
    int node;
    const RigSkin *skin; // or NULL
    Accessor places, *targets;
    int target_count;
    Accessor joints[MOST_JOINT_SETS], weights[MOST_JOINT_SETS]; // each has four for a point
    int set_count;
    const int *leaders; // [point]: whose weights it uses; NULL if each has its own
} RigPiece;

typedef struct {
    RigNode *nodes;
    int *order; // parents come before their children
    RigSkin *skins;
    RigPiece *pieces; // in the order of the mesh's points
    int node_count, skin_count, piece_count;
} Rig;

// rig_read.c. The mesh reader must have accepted the file, and found `point_count` points.
bool rig_read(Gltf *gltf, const Animation *animation, int point_count, Rig *rig);

// rig_pose.c

// Sets the nodes as a clip has them; with a NULL clip, as they are written.
void rig_set(const Rig *rig, const AnimationClip *clip, double time);
// With z up. Unless `morphed`, the morph targets are left out.
void rig_points(const Rig *rig, bool morphed, Vec3 *points);
// From a matrix that is stored column after column.
Affine affine_of_columns(const double *matrix);

typedef struct {
    int joint, node; // `joint` is -1 for the piece's own node
    double weight;
} Influence;

// Lists what a point follows, with weights that sum to 1.
int point_influences(const RigPiece *piece, int point, Influence influences[4 * MOST_JOINT_SETS]);

// rig_base.c: keeps `areas` for only the points of the object's rigid base, if it has one.
// False: out of memory.
bool keep_base(Arena *scratch, const Rig *rig, const Animation *animation, double *areas);
