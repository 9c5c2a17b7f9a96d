// Poses that turn nothing far, such as an elastic solid's, lie on a gently curved sheet. An
// autoencoder would fold that sheet to reach their noise, and a body that moved on it would be
// stiff and erratic. So here the decoder's hidden layers are fixed smooth features, its last layer
// comes from ridge regression, and each coordinate is the leading principal component of what those
// before it leave.
#include <cblas.h>

#include "kinematics/extent.h"
#include "kinematics/known/known.h"
#include "math/dense.h"

enum { FEWEST_FRAMES = 20, MOST_EDGES = 600, MOST_FEATURES = MOST_HIDDEN + 1 };

static const double MOST_TURN = 0.8; // rad

// In deviations of the first component: what may be left of the poses, the least unit of a
// coordinate, and the length over which a feature curves.
static const double MOST_LEFT = 0.04, LEAST_UNIT = 0.01, FEATURE_LENGTH = 4;

// On the curved features' weights, and on the straight ones'.
static const double RIDGE = 1e-5, STRAIGHT_RIDGE = 1e-13;

// So far from its knee, the second layer only passes the first one's values on.
static const double LIFT = 30;

typedef struct {
    const Components *components;
    KnownMesh *known;
    int width;
    float *first;     // the first layer: [mode, then the bias][unit]
    double *features; // [frame][unit, then 1]
    double *gram;     // of those
    double *last;     // [unit, then the bias][component]
    double *left;     // [frame][component]
    double *scatter;  // of that
} Sheet;

static Vec3 place_in_pose(const Components *components, Vec3 rest, int point, int frame) {
    const Vec3 *fields = (const Vec3 *)components->fields + point;
    Vec3 place = vec3_add(rest, *fields);
    for (int k = 0; k < components->count; k++)
        place = vec3_add_scaled(place, components->scores[frame * components->count + k],
                                fields[(size_t)(1 + k) * components->point_count]);
    return place;
}

static bool turns_far(const Components *components, const Poses *mesh) {
    Extent extent = extent_of(mesh->points, mesh->point_count);
    int edges = 3 * mesh->face_count;
    Random random = random_stream(0, 0);
    for (int k = 0; k < edges && k < MOST_EDGES; k++) {
        int e = edges > MOST_EDGES ? random_below(&random, edges) : k;
        int a = mesh->faces[e / 3][e % 3], b = mesh->faces[e / 3][(e + 1) % 3];
        Vec3 from = extent_scaled(extent, mesh->points[a]),
             to = extent_scaled(extent, mesh->points[b]), rest = vec3_sub(to, from);
        for (int frame = 0; frame < components->frame_count; frame++) {
            Vec3 edge = vec3_sub(place_in_pose(components, to, b, frame),
                                 place_in_pose(components, from, a, frame));
            if (vec3_dot(edge, rest) < cos(MOST_TURN) * vec3_length(edge) * vec3_length(rest))
                return true;
        }
    }
    return false;
}

static double activation(double x) {
    return x * (1 + x / sqrt(1 + x * x)) / 2;
}

// Each mode has a pair of units whose difference is the mode itself.
static void add_mode_to_units(const Sheet *sheet, int mode, double unit, Random *random) {
    float *row = &sheet->first[mode * sheet->width];
    row[2 * mode] = (float)(unit / FEATURE_LENGTH);
    row[2 * mode + 1] = -row[2 * mode];
    for (int u = 2 * sheet->known->modes; u < sheet->width; u++)
        row[u] = (float)(random_normal(random) * unit / FEATURE_LENGTH);
}

// The first of a pair holds their difference, and the second nothing.
static void find_features(const Sheet *sheet) {
    const KnownMesh *known = sheet->known;
    int width = sheet->width, modes = known->modes;
    for (int frame = 0; frame < known->code_count; frame++) {
        double *row = &sheet->features[frame * (width + 1)];
        for (int u = 0; u < width; u++) {
            double sum = sheet->first[modes * width + u];
            for (int m = 0; m < modes; m++)
                sum += known->codes[frame * modes + m] * sheet->first[m * width + u];
            row[u] = activation(activation(sum) + LIFT) - activation(LIFT);
        }
        for (int u = 0; u < 2 * modes; u += 2) {
            row[u] -= row[u + 1];
            row[u + 1] = 0;
        }
        row[width] = 1;
    }
}

// Fits `last` to what `left` holds, and takes the fit from it. False: it has no solution.
static bool regress(const Sheet *sheet) {
    int n = sheet->width + 1, frames = sheet->known->code_count, count = sheet->components->count;
    find_features(sheet);
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, n, frames, 1. / frames, sheet->features, n,
                0, sheet->gram, n);
    for (int u = 0; u < n; u++)
        sheet->gram[u * n + u] +=
            u < 2 * sheet->known->modes || u == sheet->width ? STRAIGHT_RIDGE : RIDGE;
    if (!cholesky_factor(sheet->gram, n))
        return false;
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, count, frames, 1. / frames,
                sheet->features, n, sheet->left, count, 0, sheet->last, count);
    for (int back = 0; back < 2; back++)
        cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, back ? CblasTrans : CblasNoTrans,
                    CblasNonUnit, n, count, 1, sheet->gram, n, sheet->last, count);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, frames, count, n, -1, sheet->features, n,
                sheet->last, count, 1, sheet->left, count);
    return true;
}

// Where next to nothing is left, the coordinate stays 0.
static bool add_mode(const Sheet *sheet, int mode, Random *random) {
    KnownMesh *known = sheet->known;
    int frames = known->code_count, count = known->component_count;
    double variances[MOST_COMPONENTS];
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, count, count, frames, 1. / frames,
                sheet->left, count, sheet->left, count, 0, sheet->scatter, count);
    if (!symmetric_eigen(sheet->scatter, count, variances))
        return false;
    double deviation = sqrt(larger(variances[count - 1], 0)), unit = larger(deviation, LEAST_UNIT);
    if (deviation < LEAST_UNIT * LEAST_UNIT)
        return true;
    cblas_dgemv(CblasRowMajor, CblasNoTrans, frames, count, 1 / unit, sheet->left, count,
                &sheet->scatter[(count - 1) * count], 1, 0, &known->codes[mode], known->modes);
    add_mode_to_units(sheet, mode, unit, random);
    memcpy(sheet->left, sheet->components->scores, (size_t)frames * count * sizeof(double));
    return regress(sheet);
}

// The network adds each mode to its component by itself, so the last layer takes that away.
static void write_later_layers(const Sheet *sheet) {
    const KnownMesh *known = sheet->known;
    int width = sheet->width, count = known->component_count;
    float *second = &sheet->first[(known->modes + 1) * width], *last = &second[(width + 1) * width];
    for (int u = 0; u < width; u++) {
        second[u * width + u] = 1;
        second[width * width + u] = (float)LIFT;
    }
    for (int i = 0; i < (width + 1) * count; i++)
        last[i] = (float)sheet->last[i];
    for (int m = 0; m < known->modes; m++) {
        double gain = sheet->first[m * width + 2 * m];
        if (m < count && gain > 0)
            last[2 * m * count + m] -= (float)(autoencoder_unit(known, m) / gain);
        for (int k = 0; k < count; k++)
            last[(2 * m + 1) * count + k] = -last[2 * m * count + k];
    }
    for (int k = 0; k < count; k++) {
        double bias = sheet->last[width * count + k];
        for (int u = 0; u < width; u++)
            bias -= activation(LIFT) * last[u * count + k];
        last[width * count + k] = (float)bias;
    }
}

static bool fit_sheet(const Sheet *sheet) {
    const KnownMesh *known = sheet->known;
    int size = known->code_count * known->component_count;
    Random random = random_stream(0, 0);
    for (int u = 2 * known->modes; u < sheet->width; u++)
        sheet->first[known->modes * sheet->width + u] = (float)random_uniform(&random, -1, 1);
    memcpy(sheet->left, sheet->components->scores, (size_t)size * sizeof(double));
    for (int mode = 0; mode < known->modes; mode++)
        if (!add_mode(sheet, mode, &random))
            return false;
    write_later_layers(sheet);
    return cblas_dnrm2(size, sheet->left, 1) < MOST_LEFT * sqrt(known->code_count);
}

bool gentle_fit(const Components *components, KnownMesh *known, bool *fits) {
    int frames = components->frame_count, count = components->count;
    *fits = false;
    if (frames < FEWEST_FRAMES || !known->mesh.face_count || turns_far(components, &known->mesh))
        return true;
    Arena scratch = {0};
    Sheet sheet = {components,
                   known,
                   autoencoder_width(known->modes),
                   known->network,
                   ARENA_TAKE(&scratch, double, frames *MOST_FEATURES),
                   ARENA_NEW(&scratch, double, MOST_FEATURES *MOST_FEATURES),
                   ARENA_NEW(&scratch, double, count *MOST_FEATURES),
                   ARENA_TAKE(&scratch, double, frames *count),
                   ARENA_TAKE(&scratch, double, count *count)};
    bool done = sheet.features && sheet.gram && sheet.last && sheet.left && sheet.scatter;
    *fits = done && fit_sheet(&sheet);
    arena_free(&scratch);
    return done;
}
