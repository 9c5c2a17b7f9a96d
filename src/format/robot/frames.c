// Places, and the masses and shapes that they carry.
#include "format/robot/robot.h"
#include "math/dense.h"

Place place_within(Place outer, Place inner) {
    return (Place){place_point(outer, inner.position), quat_multiply(outer.turn, inner.turn)};
}

Place place_inverse(Place place) {
    Quat back = quat_inverse(place.turn);
    return (Place){quat_apply(back, vec3_scale(-1, place.position)), back};
}

Vec3 place_point(Place place, Vec3 point) {
    return vec3_add(place.position, quat_apply(place.turn, point));
}

bool place_is_turned(Place place) {
    return vec3_length(place.turn.v) > 1e-15;
}

Place link_place_at(const RobotLink *link, double travel) {
    const LinkJoint *joint = &link->joint;
    Vec3 along = vec3_scale(travel - joint->start, joint->axis);
    Place moved = NO_PLACE;
    if (joint->kind == JOIN_SLIDER)
        moved.position = along;
    if (joint->kind == JOIN_HINGE) {
        moved.turn = quat_exp(along);
        moved.position = vec3_sub(joint->anchor, quat_apply(moved.turn, joint->anchor));
    }
    return place_within(link->place, moved);
}

Inertial inertial_moved(Place place, Inertial inertial) {
    Mat3 turn = quat_matrix(place.turn), back = quat_matrix(quat_inverse(place.turn));
    Mat3 half = mat3_multiply(&turn, &inertial.inertia);
    return (Inertial){inertial.mass, place_point(place, inertial.center),
                      mat3_multiply(&half, &back)};
}

// The parallel-axis theorem: two masses a distance d apart add m1 m2 / (m1 + m2) (|d|^2 1 - d d').
Inertial inertial_sum(Inertial a, Inertial b) {
    double mass = a.mass + b.mass, share = mass > 0 ? b.mass / mass : 0;
    Vec3 apart = vec3_sub(b.center, a.center);
    Inertial sum = {mass, vec3_add_scaled(a.center, share, apart), a.inertia};
    mat3_add_outer(&sum.inertia, -a.mass * share, apart, apart);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum.inertia.at[i][j] +=
                b.inertia.at[i][j] + (i == j) * a.mass * share * vec3_dot(apart, apart);
    return sum;
}

Inertial inertial_scaled(double factor, Inertial inertial) {
    Mat3 scale = mat3_diagonal(vec3(factor, factor, factor));
    return (Inertial){factor * inertial.mass, inertial.center,
                      mat3_multiply(&scale, &inertial.inertia)};
}

Mat3 inertia_from_entries(const double entries[6]) {
    const double *e = entries;
    return (Mat3){{{e[0], e[3], e[4]}, {e[3], e[1], e[5]}, {e[4], e[5], e[2]}}};
}

void inertia_entries(const Mat3 *inertia, double entries[6]) {
    for (int k = 0; k < 6; k++)
        entries[k] = k < 3 ? inertia->at[k][k] : inertia->at[k / 5][k == 3 ? 1 : 2];
}

bool inertia_mend(Mat3 *inertia, double least, Mending mending) {
    Mat3 axes = *inertia;
    double old[3], moments[3];
    if (!symmetric_eigen((double *)axes.at, 3, old))
        return false;
    for (int k = 0; k < 3; k++)
        moments[k] = larger(old[k], least);
    double excess = moments[2] * (1 + 1e-10) - moments[0] - moments[1];
    double mean = (moments[0] + moments[1] + moments[2]) / 3, change = 0;
    for (int k = 0; k < 3; k++) {
        if (mending == MEND_BY_MEAN && excess > 1e-9 * moments[2])
            moments[k] = mean;
        if (mending == MEND_BY_RAISING && excess > 0 && k < 2)
            moments[k] += excess / 2;
        mat3_add_outer(inertia, moments[k] - old[k], mat3_row(&axes, k), mat3_row(&axes, k));
        change += fabs(moments[k] - old[k]);
    }
    return change > 1e-3 * old[2] || !(old[0] > 0);
}

Shape geom_shape(const Geom *geom, Place link) {
    Place place = place_within(link, geom->place);
    if (geom->mesh)
        place.position = place_point(place, vec3_scale(geom->size.x, geom->mesh->moments.center));
    return (Shape){geom->kind,
                   real3(geom->kind->unbounded ? vec3_axis(2) : geom->size),
                   {real3(place.position), rotation(place.turn)},
                   false,
                   geom->mesh,
                   real(0)};
}

Inertial geom_inertial(const Geom *geom) {
    if (geom->kind->unbounded)
        return (Inertial){0};
    Shape shape = geom_shape(geom, NO_PLACE);
    ShapeMass own = geom->kind->mass(NULL, &shape);
    Vec3 moments = own.gyration.value;
    Vec3 products = geom->kind->products ? geom->kind->products(NULL, &shape).value : vec3(0, 0, 0);
    Inertial unit = {.mass = 1,
                     .inertia = inertia_from_entries((double[]){
                         moments.x, moments.y, moments.z, products.z, products.y, products.x})};
    return inertial_moved((Place){shape.pose.position.value, shape.pose.rotation.value},
                          inertial_scaled(own.volume.value, unit));
}
