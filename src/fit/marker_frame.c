// Where a body lies within its cluster of markers, when only its motion tells. Its centre of mass
// is the point that falls freely. Its axes are those in which its written inertia keeps the angular
// momentum in flight, and its shape rests on the planes and never sinks into them.
#include "base/random.h"
#include "fit/marker_places.h"

enum { MOST_MOMENTS = 400, TRIAL_TURNS = 600, REFINED_TURNS = 8, REFINEMENTS = 150 };

static const double HALF_SPAN = 0.04; // s: long enough for noise, and short between impacts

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
    int count;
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

static Vec3 center_acceleration(const Motions *motions, const Moment *moment) {
    return vec3_add(moment->acceleration, mat3_apply(&moment->turning, motions->center));
}

// Least squares that heeds ever fewer of the moments, those nearest to falling. A weak pull holds
// what the turning leaves open at the markers' mean.
static void find_center(Motions *motions) {
    Vec3 gravity = motions->cluster->model->gravity.value;
    double size = motions->cluster->size, unit = larger(vec3_length(gravity), 1), tolerance = unit;
    for (int pass = 0; pass < 30; pass++) {
        tolerance = larger(0.85 * tolerance, 0.05 * unit);
        Mat3 normal = mat3_diagonal(vec3_scale(pow(tolerance / size, 2), vec3(1, 1, 1)));
        Vec3 right = vec3(0, 0, 0);
        for (const Moment *moment = motions->moments; moment < motions->moments + motions->count;
             moment++) {
            double miss =
                vec3_length(vec3_sub(center_acceleration(motions, moment), gravity)) / tolerance;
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
        Vec3 acceleration = center_acceleration(motions, moment);
        moment->flies = vec3_length(vec3_sub(acceleration, gravity)) < 0.15 * unit;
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
        cost += gap < 0 || (moment->rests && isfinite(gap)) ? robust(gap / slack) : 0;
        if (!moment->flies || body->isotropic)
            continue;
        Vec3 momenta[2];
        for (int side = 0; side < 2; side++) {
            Vec3 own =
                real33_apply(NULL, &body->inertia, real3(quat_apply(turn, moment->spins[side])))
                    .value;
            momenta[side] = quat_apply(moment->turns[side], quat_apply(quat_inverse(turn), own));
        }
        double floor = 3 * body->inertia.row[2].value.z; // of a slow spin, where noise is all
        cost += robust(vec3_length(vec3_sub(momenta[1], momenta[0])) /
                       (0.03 * (vec3_length(momenta[0]) + floor)));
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

// Each candidate is the best of its own share of random turns, and then climbs.
static Quat search_turn(const Motions *motions) {
    Random random = {1};
    Candidate best = {quat_identity(), turn_cost(motions, quat_identity())};
    for (int k = 0; k < REFINED_TURNS; k++) {
        Candidate own = {quat_identity(), INFINITY};
        double deviation = 0.2;
        for (int trial = -TRIAL_TURNS / REFINED_TURNS; trial < REFINEMENTS; trial++) {
            Candidate other = try_near(motions, &random, own.turn, trial < 0 ? 2 : deviation);
            deviation *= trial < 0 ? 1 : other.cost < own.cost ? 1.3 : 0.94;
            own = other.cost < own.cost ? other : own;
        }
        best = own.cost < best.cost ? own : best;
    }
    return best.turn;
}

bool find_cluster_frame(Arena *arena, const Cluster *cluster, MarkerPose *frame) {
    Motions motions = {.cluster = cluster, .moments = ARENA_TAKE(arena, Moment, MOST_MOMENTS)};
    if (!motions.moments)
        return false;
    list_moments(&motions);
    find_center(&motions);
    frame->turn = search_turn(&motions);
    frame->shift = vec3_sub(cluster->model->bodies[cluster->body].center.value,
                            quat_apply(frame->turn, motions.center));
    return true;
}
