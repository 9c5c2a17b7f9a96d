#include "model/mass.h"

#include "geometry/mesh.h"

// m^2: a body with no shape and no inertia turns like a solid ball of radius 0.1 m.
static const double SHAPELESS_GYRATION = 0.004;

static Real33 isotropic_tensor(Tape *tape, Real moment) {
    Real33 tensor;
    for (int i = 0; i < 3; i++)
        tensor.row[i] = real3_scale(tape, moment, real3(vec3_axis(i)));
    return tensor;
}

// tensor += weight a a'
static void add_outer(Tape *tape, Real33 *tensor, Real weight, Real3 a) {
    for (int i = 0; i < 3; i++)
        tensor->row[i] =
            real3_add_scaled(tape, tensor->row[i], real_mul(tape, weight, real3_at(a, i)), a);
}

static Real total_volume(Tape *tape, const Body *body, Real3 *centroid) {
    Real volume = real(0);
    Real3 moment = real3(vec3(0, 0, 0));
    for (int p = 0; p < body->part_count; p++) {
        const Shape *shape = &body->parts[p].shape;
        Real part = shape->kind->mass(tape, shape).volume;
        volume = real_add(tape, volume, part);
        moment = real3_add_scaled(tape, moment, part, shape->pose.position);
    }
    *centroid = body->part_count == 1 ? body->parts[0].shape.pose.position : moment;
    if (body->part_count > 1)
        *centroid = real3_scale(tape, real_div(tape, real(1), volume), moment);
    return volume;
}

// For each two of the shape's axes, p (a b' + b a') = p/2 ((a + b)(a + b)' - (a - b)(a - b)').
static void add_products(Tape *tape, Real33 *tensor, Real mass, const Shape *shape) {
    Real3 products = shape->kind->products(tape, shape);
    for (int k = 0; k < 3; k++)
        for (int sign = -1; sign <= 1; sign += 2) {
            Vec3 diagonal = vec3_add_scaled(vec3_axis((k + 1) % 3), sign, vec3_axis((k + 2) % 3));
            Real weight = real_times(tape, 0.5 * sign, real_mul(tape, mass, real3_at(products, k)));
            add_outer(tape, tensor, weight,
                      rotation_apply(tape, shape->pose.rotation, real3(diagonal)));
        }
}

// The parallel-axis theorem, with |d|^2 1 - d d' written as a sum over the axes e of (e x d)(e x
// d)'.
static Real33 uniform_inertia(Tape *tape, const Body *body, Real density, Real3 centroid) {
    Real33 tensor = {0};
    for (int p = 0; p < body->part_count; p++) {
        const Shape *shape = &body->parts[p].shape;
        ShapeMass own = shape->kind->mass(tape, shape);
        Real mass = real_mul(tape, density, own.volume);
        Real3 offset = real3_sub(tape, shape->pose.position, centroid);
        for (int k = 0; k < 3; k++) {
            Real3 axis = real3(vec3_axis(k));
            add_outer(tape, &tensor, real_mul(tape, mass, real3_at(own.gyration, k)),
                      rotation_apply(tape, shape->pose.rotation, axis));
            if (body->part_count > 1)
                add_outer(tape, &tensor, mass, real3_cross(tape, axis, offset));
        }
        if (shape->kind->products)
            add_products(tape, &tensor, mass, shape);
    }
    return tensor;
}

static Real33 written_inertia(Tape *tape, const Model *model, const SceneBody *written) {
    const NumberId *id = written->inertia;
    if (written->inertia_count == 1)
        return isotropic_tensor(tape, model->numbers[id[0]]);
    const NumberId rows[3][3] = {
        {id[0], id[3], id[4]}, {id[3], id[1], id[5]}, {id[4], id[5], id[2]}};
    Real33 tensor;
    for (int i = 0; i < 3; i++)
        tensor.row[i] = model_vector(tape, model, rows[i]);
    return tensor;
}

// Real bodies have second moments tr(I)/2 - I with no negative eigenvalue, and I invertible.
static bool is_possible(const Real33 *tensor) {
    Mat3 moments;
    double trace = tensor->row[0].value.x + tensor->row[1].value.y + tensor->row[2].value.z;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            moments.at[i][j] = (i == j) * (0.5 + 1e-6) - AXIS(tensor->row[i].value, j) / trace;
    Vec3 minors = vec3_cross(mat3_row(&moments, 0), mat3_row(&moments, 1));
    Vec3 rows = vec3_cross(tensor->row[0].value, tensor->row[1].value);
    return trace > 0 && moments.at[0][0] > 0 && minors.z > 0 &&
           vec3_dot(minors, mat3_row(&moments, 2)) > 0 && vec3_dot(rows, tensor->row[2].value) > 0;
}

// True only if it stays so when the numbers vary, since derivatives take the same path.
static bool is_isotropic(const SceneBody *written, const Real33 *tensor) {
    const ScenePart *part = written->part_count == 1 ? written->parts : NULL;
    if (written->inertia_count == 1 || (written->inertia_count == 0 && written->part_count == 0))
        return true;
    bool same_sizes = part && part->size[0] == part->size[1] && part->size[0] == part->size[2];
    bool symmetric = written->inertia_count == 0 && part && (part->kind->round || same_sizes);
    double moment = tensor->row[0].value.x;
    for (int i = 0; i < 3; i++) {
        Vec3 rest = vec3_add_scaled(tensor->row[i].value, -moment, vec3_axis(i));
        if (vec3_length(rest) > 1e-14 * moment || (tensor->row[i].slot && !symmetric))
            return false;
    }
    return true;
}

static bool check_volumes(Context *context, const Scene *scene, const SceneBody *written) {
    for (int p = 0; p < written->part_count; p++) {
        const Mesh *mesh = written->parts[p].mesh;
        if (mesh && !(mesh->moments.volume > 0))
            return FAIL_INPUT(context,
                              "%s:%d: the mesh of '%s' has no volume: %s is a sheet that encloses "
                              "nothing; give it a thickness, or make the body `fixed` or `driven`",
                              scene->path, written->line, written->name, mesh->path);
    }
    return true;
}

bool body_evaluate_mass(Context *context, Tape *tape, const Model *model, const SceneBody *written,
                        Body *body) {
    if (body->motion != MOTION_FREE) {
        body->isotropic = true;
        return true;
    }
    if (!check_volumes(context, model->scene, written))
        return false;
    Real3 centroid;
    Real volume = total_volume(tape, body, &centroid);
    body->center = written->has_center ? model_vector(tape, model, written->center) : centroid;
    if (written->shift[0])
        body->center = real3_add(tape, body->center, model_vector(tape, model, written->shift));
    body->mass = written->mass ? model->numbers[written->mass] : real(1);
    if (written->density)
        body->mass = real_mul(tape, model->numbers[written->density], volume);
    body->inverse_mass = real_div(tape, real(1), body->mass);

    if (written->inertia_count)
        body->inertia = written_inertia(tape, model, written);
    else if (body->part_count)
        body->inertia = uniform_inertia(tape, body, real_div(tape, body->mass, volume), centroid);
    else
        body->inertia = isotropic_tensor(tape, real_times(tape, SHAPELESS_GYRATION, body->mass));

    Real moment = real3_at(body->inertia.row[2], 2);
    body->isotropic =
        model->scene->dimensions == 2 || !written->spins || is_isotropic(written, &body->inertia);
    if (!(body->mass.value > 0 && moment.value > 0) ||
        !(body->isotropic || is_possible(&body->inertia)))
        return FAIL_INPUT(context,
                          "%s:%d: no body has the mass and inertia of '%s': the mass and each "
                          "principal moment must be positive, and no moment may exceed the sum of "
                          "the other two",
                          model->scene->path, written->line, written->name);
    if (!body->isotropic)
        body->inverse_inertia = real33_inverse(tape, &body->inertia);
    else if (written->spins)
        body->inverse_moment = real_div(tape, real(1), moment);
    return true;
}
