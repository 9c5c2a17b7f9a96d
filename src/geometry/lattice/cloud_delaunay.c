// Delaunay's cells are the underside of the hull of the points, lifted onto a paraboloid.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libqhull_r/libqhull_r.h>

#include "base/random.h"
#include "geometry/lattice/cloud.h"

enum { FAR_POINTS = 4 };

static const double FAR = 20;   // radii of the cloud
static const double TIE = 0.02; // of the squared gap: the most that a point is lifted further
static const double LEANING =
    0.15; // shortens a grid's rising diagonals, so that its cells use them

typedef double Lifted[4];

// The further lift depends on the point's number alone, so turning the cloud changes nothing.
// Points on one circle then make no flat cell, and far points spare qhull the hull's flat sides.
static void lift_points(const Cloud *cloud, Lifted *lifted) {
    static const Vec3 AROUND[FAR_POINTS] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    double radius = 0;
    for (int i = 0; i < cloud->count + FAR_POINTS; i++) {
        Vec3 p;
        double further = 0;
        if (i < cloud->count) {
            Random random = random_stream(0, (uint64_t)i);
            p = cloud->points[i];
            radius = larger(radius, vec3_length(p));
            further = random_uniform(&random, 0, TIE) * cloud->gaps[i] * cloud->gaps[i];
        } else {
            p = vec3_scale(FAR * radius, AROUND[i - cloud->count]);
        }
        double lean = cloud->on_grid ? LEANING * (p.x * p.y + p.y * p.z + p.z * p.x) : 0;
        memcpy(lifted[i], &p, sizeof p);
        lifted[i][3] = vec3_dot(p, p) - lean + further;
    }
}

static bool read_underside(Cloud *cloud, qhT *qh, CellMesh *mesh) {
    if (!(mesh->cells = ARENA_TAKE(&cloud->scratch, Cell, qh->num_facets)))
        return false;
    for (facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next) {
        bool wanted =
            facet->normal && facet->normal[3] < -1e-9 && qh_setsize(qh, facet->vertices) == 4;
        int *cell = mesh->cells[mesh->count];
        for (int corner = 0; wanted && corner < 4; corner++) {
            cell[corner] = qh_pointid(qh, SETelemt_(facet->vertices, corner, vertexT)->point);
            wanted = cell[corner] >= 0 && cell[corner] < cloud->count;
        }
        if (wanted)
            cell_orient(cloud->points, mesh->cells[mesh->count++]);
    }
    return true;
}

// A failure of qhull's own leaves the mesh empty. What it would print is thrown away.
static bool run_qhull(Cloud *cloud, Lifted *lifted, int count, const char *options,
                      CellMesh *mesh) {
    char command[64], *text = NULL;
    size_t length;
    snprintf(command, sizeof command, "qhull Qbb Q12 Pp %s", options);
    *mesh = (CellMesh){.node_count = cloud->count};
    qhT *qh = malloc(sizeof *qh);
    FILE *messages = open_memstream(&text, &length);
    bool done = qh && messages;
    if (done) {
        qh_zero(qh, messages);
        int status = qh_new_qhull(qh, 4, count, (coordT *)lifted, False, command, NULL, messages);
        done = status ? status != qh_ERRmem : read_underside(cloud, qh, mesh);
        int blocks, bytes;
        qh_freeqhull(qh, !qh_ALL);
        qh_memfreeshort(qh, &blocks, &bytes);
    }
    if (messages)
        fclose(messages);
    free(text);
    free(qh);
    return done;
}

// The nearest to another of the points that are in no cell, or -1.
static int lost_point(const Cloud *cloud, const CellMesh *mesh, bool *used) {
    memset(used, 0, (size_t)cloud->count * sizeof *used);
    for (int k = 0; k < 4 * mesh->count; k++)
        used[mesh->cells[k / 4][k % 4]] = true;
    int lost = -1;
    for (int i = 0; i < cloud->count; i++)
        if (!used[i] && (lost < 0 || cloud->gaps[i] < cloud->gaps[lost]))
            lost = i;
    return lost;
}

// Facets are never merged, which is slow for points on a sphere; where rounding defeats
// qhull, it nudges the points. The far points can take all of a point's cells in a thin cloud,
// so the last attempt goes without them.
bool cloud_delaunay(Cloud *cloud, CellMesh *mesh, int *lost) {
    Lifted *lifted = ARENA_TAKE(&cloud->scratch, Lifted, cloud->count + FAR_POINTS);
    bool *used = ARENA_TAKE(&cloud->scratch, bool, cloud->count);
    if (!lifted || !used)
        return false;
    *lost = 0;
    for (int attempt = 0; *lost >= 0 && attempt < 3; attempt++) {
        lift_points(cloud, lifted);
        int count = cloud->count + (attempt < 2 ? FAR_POINTS : 0);
        if (count == 4) // qhull needs five
            lifted[count][0] = lifted[count][1] = lifted[count][2] = 0, lifted[count++][3] = 2;
        if (!run_qhull(cloud, lifted, count, attempt ? "QJ" : "Q0", mesh))
            return false;
        *lost = lost_point(cloud, mesh, used);
    }
    return cells_match_faces(&cloud->scratch, mesh);
}
