// Plain vectors, matrices and unit quaternions of three dimensions. A 2D scene lies in z = 0.
#pragma once

#include <math.h>

typedef struct {
    double x, y, z;
} Vec3;

// A Vec3's entry by number. A union with an array would keep every vector out of registers.
#define AXIS(vector, axis) (((double *)&(vector))[axis])

typedef struct {
    double at[3][3]; // [row][column]
} Mat3;

typedef struct {
    double w;
    Vec3 v;
} Quat;

// Unlike fmin and fmax, these compile to one instruction; a NaN in `b` comes through.
static inline double smaller(double a, double b) {
    return a < b ? a : b;
}

static inline double larger(double a, double b) {
    return a > b ? a : b;
}

static inline double clamp(double x, double low, double high) {
    return smaller(high, larger(low, x));
}

static inline Vec3 vec3(double x, double y, double z) {
    return (Vec3){x, y, z};
}

static inline Vec3 vec3_axis(int axis) {
    return vec3(axis == 0, axis == 1, axis == 2);
}

static inline Vec3 vec3_add(Vec3 a, Vec3 b) {
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline Vec3 vec3_sub(Vec3 a, Vec3 b) {
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline Vec3 vec3_scale(double s, Vec3 a) {
    return vec3(s * a.x, s * a.y, s * a.z);
}

// a + s b
static inline Vec3 vec3_add_scaled(Vec3 a, double s, Vec3 b) {
    return vec3(a.x + s * b.x, a.y + s * b.y, a.z + s * b.z);
}

static inline double vec3_dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline double vec3_length(Vec3 a) {
    return sqrt(vec3_dot(a, a));
}

// The coordinate axis that is furthest from parallel to `a`.
static inline Vec3 vec3_least_axis(Vec3 a) {
    double x = fabs(a.x), y = fabs(a.y), z = fabs(a.z);
    return vec3_axis(z <= x && z <= y ? 2 : (y <= x ? 1 : 0));
}

static inline Mat3 mat3_diagonal(Vec3 d) {
    return (Mat3){{{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}}};
}

// The matrix of b -> a x b.
static inline Mat3 mat3_cross(Vec3 a) {
    return (Mat3){{{0, -a.z, a.y}, {a.z, 0, -a.x}, {-a.y, a.x, 0}}};
}

static inline Vec3 mat3_row(const Mat3 *m, int row) {
    return vec3(m->at[row][0], m->at[row][1], m->at[row][2]);
}

static inline Vec3 mat3_column(const Mat3 *m, int column) {
    return vec3(m->at[0][column], m->at[1][column], m->at[2][column]);
}

static inline Vec3 mat3_apply(const Mat3 *m, Vec3 a) {
    return vec3(vec3_dot(mat3_row(m, 0), a), vec3_dot(mat3_row(m, 1), a),
                vec3_dot(mat3_row(m, 2), a));
}

// m += s a b'
static inline void mat3_add_outer(Mat3 *m, double s, Vec3 a, Vec3 b) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            m->at[i][j] += s * AXIS(a, i) * AXIS(b, j);
}

static inline Mat3 mat3_multiply(const Mat3 *a, const Mat3 *b) {
    Mat3 product;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            product.at[i][j] = vec3_dot(mat3_row(a, i), mat3_column(b, j));
    return product;
}

static inline Mat3 mat3_inverse(const Mat3 *m) {
    double scale = 1 / vec3_dot(mat3_row(m, 0), vec3_cross(mat3_row(m, 1), mat3_row(m, 2)));
    Mat3 inverse;
    for (int j = 0; j < 3; j++) {
        Vec3 column = vec3_cross(mat3_row(m, (j + 1) % 3), mat3_row(m, (j + 2) % 3));
        for (int i = 0; i < 3; i++)
            inverse.at[i][j] = scale * AXIS(column, i);
    }
    return inverse;
}

static inline Quat quat_identity(void) {
    return (Quat){1, {0, 0, 0}};
}

static inline Quat quat_inverse(Quat q) {
    return (Quat){q.w, vec3_scale(-1, q.v)};
}

static inline Quat quat_normalize(Quat q) {
    double scale = 1 / sqrt(q.w * q.w + vec3_dot(q.v, q.v));
    return (Quat){scale * q.w, vec3_scale(scale, q.v)};
}

// First b, then a.
static inline Quat quat_multiply(Quat a, Quat b) {
    Vec3 v = vec3_add_scaled(vec3_add_scaled(vec3_cross(a.v, b.v), a.w, b.v), b.w, a.v);
    return (Quat){a.w * b.w - vec3_dot(a.v, b.v), v};
}

static inline Vec3 quat_apply(Quat q, Vec3 a) {
    Vec3 twice = vec3_scale(2, vec3_cross(q.v, a));
    return vec3_add(vec3_add_scaled(a, q.w, twice), vec3_cross(q.v, twice));
}

static inline Mat3 quat_matrix(Quat q) {
    double w = q.w, x = q.v.x, y = q.v.y, z = q.v.z;
    return (Mat3){{{1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)},
                   {2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)},
                   {2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)}}};
}

// The turn by |turn| radians about `turn`.
static inline Quat quat_exp(Vec3 turn) {
    double s = vec3_dot(turn, turn) / 4; // the half angle, squared
    if (s < 0.01) {                      // the series is exact to rounding here
        double cosine =
            1 + s * (-1. / 2 + s * (1. / 24 + s * (-1. / 720 + s * (1. / 40320 - s / 3628800))));
        double sinc = 1 + s * (-1. / 6 + s * (1. / 120 + s * (-1. / 5040 + s * (1. / 362880))));
        return (Quat){cosine, vec3_scale(sinc / 2, turn)};
    }
    double half = sqrt(s);
    return (Quat){cos(half), vec3_scale(sin(half) / (2 * half), turn)};
}

// The shortest turn that gives q.
static inline Vec3 quat_log(Quat q) {
    double sine = vec3_length(q.v);
    double scale = sine < 1e-12 ? 2 : 2 * atan2(sine, fabs(q.w)) / sine;
    return vec3_scale(copysign(scale, q.w), q.v);
}
