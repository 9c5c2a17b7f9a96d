// A latent body: a frame, and a decoder from a few coordinates to its shape within that frame. It
// is constant, and part of the scene. To everything else it is a soft body whose nodes follow
// those coordinates: they carry its contacts and its material.
//
// The four columns of every handle's map make a list of vectors, and each point of the body is a
// fixed weighted sum of them. Those weights are the point's basis.
#pragma once

#include "geometry/mesh.h"
#include "model/soft/soft_body.h"
#include "net/decoder.h"

// Its freedoms are the frame's move and turn, in world axes, and then the modes.
enum { FRAME_FREEDOMS = 6, MOST_LATENT_FREEDOMS = FRAME_FREEDOMS + MOST_MODES };
enum { MOST_COLUMNS = 4 * MOST_HANDLES };

// Its losses slow the change of shape at the rate viscous + dry / speed + quadratic speed.
enum { LOSS_VISCOUS, LOSS_DRY, LOSS_QUADRATIC, LOSS_COUNT };

typedef struct LatentBody {
    const Mesh *mesh;
    const Decoder *decoder;
    Mat3 placing;           // from the mesh's file to the body's frame: a scale and a turn,
    Vec3 offset;            // and then a move
    const SceneJoint *weld; // that holds its frame, or NULL
    double poisson;         // of the solid that its inner nodes are relaxed in
    bool is_solid;          // its mass is in its material's nodes, and not on its surface
    NumberId damping;       // 1/s
    NumberId learned_losses[LOSS_COUNT]; // logarithms; 0 without a `dissipation` term

    // What latent_body_prepare derives.
    int freedoms, columns;
    double area, volume;          // m^2, m^3
    double *gram;                 // [column][column]: the mean over its mass of basis basis'
    double *mean;                 // [column]: the basis of the centre of mass
    double *bases;                // [node][column]
    double trace[MOST_MODES];     // m^2: an inertia of each mode alone, so that weak ones stay tame
    double strengths[MOST_MODES]; // how far its range moves the body, over the most that any does
    double start[MOST_MODES];
    double low[MOST_MODES], high[MOST_MODES];
} LatentBody;

// Makes the nodes of `soft` and prepares it. With a material they fill the mesh, and without one
// they lie on it. A `node_count` of 0 chooses. `pose` is NULL, or the mesh's points as they should
// start.
LatticeResult latent_body_prepare(Arena *arena, LatentBody *latent, const Shape *shape,
                                  int node_count, const Vec3 *pose, SoftBody *soft);

// The freedoms before this one are held.
static inline int first_freedom(const LatentBody *latent) {
    return latent->weld ? FRAME_FREEDOMS : 0;
}

static inline Vec3 latent_rest_point(const LatentBody *latent, int point) {
    return vec3_add(latent->offset, mat3_apply(&latent->placing, latent->mesh->points[point]));
}

// Adds `share` times the basis of a place that is carried by one of the mesh's points, and lies
// `beside` it in the body's frame.
void add_basis_beside(const LatentBody *latent, int point, Vec3 beside, double share,
                      double *basis);
void point_basis(const LatentBody *latent, int point, double *basis);

// The corners of the mesh's triangle that is nearest to `at`, and their weights there. Returns
// that nearest place.
Vec3 latent_attach(const LatentBody *latent, Vec3 at, Blend *blend);

// inside.c
// Fills `bases` for nodes that lie on or within the mesh. False: out of memory.
bool latent_follow_surface(Arena *scratch, const LatentBody *latent, const Lattice *lattice);
