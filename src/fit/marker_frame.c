// Where a body lies within its cluster of markers, when only its motion tells. Its centre of mass
// is the point that falls freely. Its axes are those in which its written inertia keeps the angular
// momentum in flight, and its shape rests on the planes and never sinks into them.
#include "base/random.h"
#include "fit/marker_places.h"
#include "math/turns.h"

enum { MOST_MOMENTS = 400, TRIAL_TURNS = 600, REFINED_TURNS = 8, REFINEMENTS = 250 };

static const double STILL_WEIGHT = 0.1; // of all the moments: a body that lies still repeats itself
static const double HALF_SPAN = 0.04;   // s: long enough for noise, and short between impacts

// Second differences about one row. The acceleration of the point c of the cluster is
// acceleration + turning c.
typedef struct {
    MarkerPose pose;
    Vec3 acceleration;
    Mat3 turning;
    Quat turns[2]; // halfway to the row before, and to the row after
    Vec3 spins[2]; // there, in the cluster's axes
    bool flies, rests;
} Moment;

typedef struct {
    const Cluster *cluster;
    Moment *moments;
    int count, still_count;
    Vec3 center; // of mass, in the cluster's frame
} Motions;

static Moment measure_moment(const ClusterPose *before, const ClusterPose *now,
                             const ClusterPose *after) {
    Moment moment = {.pose = now->pose};
    Mat3 middle = quat_matrix(now->pose.turn);
    for (int side = 0; side < 2; side++) {
        const ClusterPose *other = side ? after : before;
        double span = other->time - now->time,
               weight = 2 / (fabs(span) * (after->time - before->time));
        Mat3 turned = quat_matrix(other->pose.turn);
        moment.acceleration = vec3_add_scaled(moment.acceleration, weight,
                                              vec3_sub(other->pose.shift, now->pose.shift));
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                moment.turning.at[i][j] += weight * (turned.at[i][j] - middle.at[i][j]);
        Vec3 turn = quat_log(quat_multiply(quat_inverse(now->pose.turn), other->pose.turn));
        moment.turns[side] = quat_multiply(now->pose.turn, quat_exp(vec3_scale(0.5, turn)));
        moment.spins[side] = vec3_scale(1 / span, turn);
    }
    return moment;
}

static void list_moments(Motions *motions) {
    const Cluster *cluster = motions->cluster;
    const ClusterPose *poses = cluster->poses, *end = poses + cluster->pose_count;
    for (int k = 0; k < cluster->pose_count;
         k += (cluster->pose_count + MOST_MOMENTS - 1) / MOST_MOMENTS) {
        const ClusterPose *now = &poses[k], *before = now, *after = now;
        while (before > poses && before[-1].run == now->run && now->time - before->time < HALF_SPAN)
            before--;
        while (after + 1 < end && after[1].run == now->run && after->time - now->time < HALF_SPAN)
            after++;
        if (now->time - before->time > HALF_SPAN / 2 && after->time - now->time > HALF_SPAN / 2)
            motions->moments[motions->count++] = measure_moment(before, now, after);
    }
}

static Vec3 acceleration_at(const Moment *moment, Vec3 point) {
    return vec3_add(moment->acceleration, mat3_apply(&moment->turning, point));
}

// The commonest acceleration along the written gravity, rest aside, since that may be a guess.
static Vec3 likely_gravity(const Motions *motions, double tolerance) {
    Vec3 written = motions->cluster->model->gravity.value;
    double size = vec3_length(written), best = size, most = 0, falls[MOST_MOMENTS] = {0};
    for (int k = 0; size > 0 && k < motions->count; k++)
        falls[k] = vec3_dot(acceleration_at(&motions->moments[k], motions->center), written) / size;
    for (int k = 0; size > 0 && k < motions->count; k++) {
        double support = 0;
        for (int other = 0; falls[k] > 0.5 * size && other < motions->count; other++)
            support += 1 / (1 + pow((falls[other] - falls[k]) / tolerance, 2));
        best = support > most ? falls[k] : best;
        most = larger(most, support);
    }
    return size > 0 ? vec3_scale(best / size, written) : written;
}

static bool is_gravity_fitted(const Scene *scene) {
    return scene->numbers[scene->gravity[0]].free ||
           scene->numbers[scene->gravity[scene->dimensions - 1]].free;
}

// Least squares that heeds ever fewer of the moments, those nearest to falling. A weak pull holds
// what the turning leaves open at the markers' mean.
static void find_center(Motions *motions) {
    Vec3 gravity = motions->cluster->model->gravity.value;
    double size = motions->cluster->size, unit = larger(vec3_length(gravity), 1), tolerance = unit;
    double noise = 3 * motions->cluster->noise / (HALF_SPAN * HALF_SPAN); // m/s^2
    for (int pass = 0; pass < 40; pass++) {
        tolerance = larger(0.85 * tolerance, 0.02 * unit + noise);
        if (pass % 4 == 0 && is_gravity_fitted(motions->cluster->model->scene))
            gravity = likely_gravity(motions, 0.02 * unit + noise);
        Mat3 normal = mat3_diagonal(vec3_scale(pow(tolerance / size, 2), vec3(1, 1, 1)));
        Vec3 right = vec3(0, 0, 0);
        for (const Moment *moment = motions->moments; moment < motions->moments + motions->count;
             moment++) {
            double miss = vec3_length(vec3_sub(acceleration_at(moment, motions->center), gravity)) /
                          tolerance;
            double weight = 1 / pow(1 + miss * miss, 2);
            for (int i = 0; i < 3; i++) {
                Vec3 row = mat3_row(&moment->turning, i);
                mat3_add_outer(&normal, weight, row, row);
                right = vec3_add_scaled(
                    right, weight * (AXIS(gravity, i) - AXIS(moment->acceleration, i)), row);
            }
        }
        Mat3 inverse = mat3_inverse(&normal);
        motions->center = mat3_apply(&inverse, right);
    }
    for (Moment *moment = motions->moments; moment < motions->moments + motions->count; moment++) {
        Vec3 acceleration = acceleration_at(moment, motions->center);
        moment->flies = vec3_length(vec3_sub(acceleration, gravity)) < 2 * tolerance;
        moment->rests =
            !moment->flies && fabs(vec3_dot(acceleration, gravity)) < 0.15 * unit * unit;
    }
}

// From the nearest plane to the body's shape, with its centre of mass and its axes so placed.
static double gap_to_planes(const Model *model, const Body *body, Vec3 center, Quat axes) {
    double gap = INFINITY;
    for (const Body *other = model->bodies; other < model->bodies + model->scene->body_count;
         other++)
        for (const Part *plane = other->parts;
             isinf(other->radius) && plane < other->parts + other->part_count; plane++) {
            const Pose *own = &plane->shape.pose, *outer = &other->start.pose;
            Vec3 origin = pose_apply(NULL, outer, own->position).value;
            Vec3 normal = quat_apply(quat_multiply(outer->rotation.value, own->rotation.value),
                                     plane->shape.size.value);
            Vec3 down = quat_apply(quat_inverse(axes), vec3_scale(-1, normal));
            for (int p = 0; plane->shape.kind->unbounded && p < body->part_count; p++) {
                const Shape *shape = &body->parts[p].shape;
                double reach =
                    vec3_dot(down, shape->pose.position.value) +
                    shape->kind->reach(shape,
                                       quat_apply(quat_inverse(shape->pose.rotation.value), down));
                gap = smaller(gap, vec3_dot(normal, vec3_sub(center, origin)) - reach);
            }
        }
    return gap;
}

static bool is_still(const Moment *moment) {
    return moment->rests && vec3_length(moment->spins[0]) < 0.5;
}

static double robust(double miss) {
    return log1p(miss * miss);
}

// `turn` takes the cluster's axes to the body's.
static double turn_cost(const Motions *motions, Quat turn) {
    const Cluster *cluster = motions->cluster;
    const Body *body = &cluster->model->bodies[cluster->body];
    double cost = 0, slack = 0.03 * cluster->size;
    for (const Moment *moment = motions->moments; moment < motions->moments + motions->count;
         moment++) {
        Vec3 center = vec3_add(moment->pose.shift, quat_apply(moment->pose.turn, motions->center));
        double gap = gap_to_planes(cluster->model, body, center,
                                   quat_multiply(moment->pose.turn, quat_inverse(turn)));
        double weight =
            is_still(moment) ? smaller(1, STILL_WEIGHT * motions->count / motions->still_count) : 1;
        cost += gap < 0 || (moment->rests && isfinite(gap)) ? weight * robust(gap / slack) : 0;
        if (!moment->flies || body->isotropic)
            continue;
        Vec3 momenta[2];
        for (int side = 0; side < 2; side++) {
            Vec3 own =
                real33_apply(NULL, &body->inertia, real3(quat_apply(turn, moment->spins[side])))
                    .value;
            momenta[side] = quat_apply(moment->turns[side], quat_apply(quat_inverse(turn), own));
        }
        double noise =
            2 * body->inertia.row[2].value.z * cluster->noise / (cluster->size * HALF_SPAN);
        cost += robust(vec3_length(vec3_sub(momenta[1], momenta[0])) /
                       (0.01 * vec3_length(momenta[0]) + noise));
    }
    for (int m = 0; m < cluster->marker_count; m++) {
        Vec3 place = vec3_add(quat_apply(turn, vec3_sub(cluster->shape[m], motions->center)),
                              body->center.value);
        if (cluster->known[m])
            cost +=
                motions->count * robust(vec3_length(vec3_sub(place, cluster->written[m])) / slack);
    }
    return cost;
}

typedef struct {
    Quat turn;
    double cost;
} Candidate;

static Candidate try_near(const Motions *motions, Random *random, Quat turn, double deviation) {
    Vec3 change = vec3(0, 0, 0);
    for (int axis = motions->cluster->model->scene->dimensions == 2 ? 2 : 0; axis < 3; axis++)
        AXIS(change, axis) = deviation * random_normal(random);
    turn = quat_normalize(quat_multiply(quat_exp(change), turn));
    return (Candidate){turn, turn_cost(motions, turn)};
}

static Candidate cheaper(Candidate a, Candidate b) {
    return b.cost < a.cost ? b : a;
}

static Candidate climb(const Motions *motions, Random *random, Candidate own) {
    double deviation = 0.15;
    for (int trial = 0; trial < REFINEMENTS; trial++) {
        Candidate other = try_near(motions, random, own.turn, deviation);
        deviation *= other.cost < own.cost ? 1.3 : 0.94;
        own = cheaper(own, other);
    }
    return own;
}

// Each candidate is the best of its own share of random turns. Where they end, the body's axes are
// often right but for their order, so quarter turns about those are tried too.
static Candidate search_turn(const Motions *motions) {
    const Candidate none = {quat_identity(), INFINITY};
    Random random = {1};
    Candidate best = try_near(motions, &random, none.turn, 0);
    for (int k = 0; k < REFINED_TURNS; k++) {
        Candidate own = none;
        for (int trial = 0; trial < TRIAL_TURNS / REFINED_TURNS; trial++)
            own = cheaper(own, try_near(motions, &random, own.turn, 2));
        best = cheaper(best, climb(motions, &random, own));
    }
    bool planar = motions->cluster->model->scene->dimensions == 2;
    Quat found = best.turn;
    for (int face = 0; face < (planar ? 1 : 6); face++) {
        Quat up = quat_from_z(vec3_scale(face % 2 ? -1 : 1, vec3_axis(2 - face / 2)));
        for (int half = 0; half < 2; half++) { // half turns are the likeliest to look the same
            Candidate own = none;
            for (int quarter = half; quarter < 4; quarter += 2) {
                Quat turn = quat_multiply(
                    quat_multiply(quat_exp(vec3(0, 0, quarter * M_PI / 2)), up), found);
                own = cheaper(own, try_near(motions, &random, turn, 0));
            }
            best = cheaper(best, climb(motions, &random, own));
        }
    }
    return best;
}

bool find_cluster_frame(Arena *arena, const Cluster *cluster, MarkerPose *frame) {
    Motions motions = {.cluster = cluster, .moments = ARENA_TAKE(arena, Moment, MOST_MOMENTS)};
    if (!motions.moments)
        return false;
    list_moments(&motions);
    find_center(&motions);
    for (int k = 0; k < motions.count; k++)
        motions.still_count += is_still(&motions.moments[k]);
    Candidate best = search_turn(&motions);
    frame->turn = best.turn;
    frame->shift = vec3_sub(cluster->model->bodies[cluster->body].center.value,
                            quat_apply(best.turn, motions.center));
    return true;
}
