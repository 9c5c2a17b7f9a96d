#include "kinematics/general/lessons.h"

#include "math/dense.h"
#include "math/rigid_fit.h"
#include "math/rotation.h"

enum { TAUGHT_PATCH_SEAMS = 16, MOST_ISLANDS = 8 };
static const double STILL = 0.004; // the most that counts as no motion, in radii

typedef struct {
    Arena *arena, *scratch;
    Random *random;
    Samples samples;
    Vec3 *posed;                              // [pose][sample]
    RigidFit fits[MOST_PIECES][LESSON_POSES]; // of the pieces of the partition at hand
} Teacher;

// The root mean square over the poses and the piece's samples; `piece` -1 is all of them.
static double miss_of(const Teacher *teacher, const Partition *partition, int piece,
                      const RigidFit *fits) {
    const Samples *samples = &teacher->samples;
    double sum = 0, count = 1e-9;
    for (int i = 0; i < samples->count; i++)
        for (int pose = 0; pose < LESSON_POSES && (piece < 0 || partition->pieces[i] == piece);
             pose++) {
            Vec3 place =
                fits ? rigid_fit_apply(&fits[pose], samples->places[i]) : samples->places[i];
            Vec3 miss = vec3_sub(place, teacher->posed[pose * samples->count + i]);
            sum += vec3_dot(miss, miss);
            count++;
        }
    return sqrt(sum / count);
}

static bool fit_pieces(Teacher *teacher, const Partition *partition) {
    const Samples *samples = &teacher->samples;
    Vec3 *from = ARENA_TAKE(teacher->scratch, Vec3, 2 * samples->count);
    for (int piece = 0; from && piece < partition->count; piece++)
        for (int pose = 0; pose < LESSON_POSES; pose++) {
            Vec3 *to = from + samples->count;
            int count = 0;
            for (int i = 0; i < samples->count; i++)
                if (partition->pieces[i] == piece) {
                    from[count] = samples->places[i];
                    to[count++] = teacher->posed[pose * samples->count + i];
                }
            teacher->fits[piece][pose] = rigid_fit(from, to, NULL, count);
        }
    return from;
}

static Vec3 turn_of(const Mat3 *m) {
    Vec3 sine =
        vec3(m->at[2][1] - m->at[1][2], m->at[0][2] - m->at[2][0], m->at[1][0] - m->at[0][1]);
    double length = vec3_length(sine), trace = m->at[0][0] + m->at[1][1] + m->at[2][2];
    return vec3_scale(length > 0 ? atan2(length, trace - 1) / length : 0, sine);
}

// The logarithm of b^-1 a.
static void relative_twist(const RigidFit *a, const RigidFit *b, double *twist) {
    Mat3 back = mat3_inverse(&b->turn), turn = mat3_multiply(&back, &a->turn);
    Vec3 parts[2] = {turn_of(&turn), mat3_apply(&back, vec3_sub(a->shift, b->shift))};
    Mat3 jacobian = left_jacobian(parts[0]), inverse = mat3_inverse(&jacobian);
    parts[1] = mat3_apply(&inverse, parts[1]);
    memcpy(twist, parts, sizeof parts);
}

static bool start_lesson(Teacher *teacher, const Seams *seams, SeamLevel level, Lesson *lesson) {
    *lesson = (Lesson){seams->count, ARENA_TAKE(teacher->arena, SeamView, seams->count),
                       ARENA_NEW(teacher->arena, Answer, seams->count)};
    for (int k = 0; lesson->views && lesson->answers && k < seams->count; k++) {
        const Seam *seam = &seams->items[k];
        Answer *answer = &lesson->answers[k];
        lesson->views[k] = seams->views[k];
        answer->verdict = answer->mover = -1;
        answer->has_twists = level == LEVEL_PATCHES;
        for (int axis = 0; axis < 3; axis++) {
            answer->half[axis] = (float)AXIS(seam->half, axis);
            answer->contact[axis] = (float)AXIS(seam->contact, axis);
        }
        for (int pose = 0; level != LEVEL_COMPONENTS && pose < LESSON_POSES; pose++) {
            double outer[TWIST_NUMBERS], own[TWIST_NUMBERS];
            relative_twist(&teacher->fits[seam->a][pose], &teacher->fits[seam->b][pose], outer);
            seam_twist_in(seam, outer, own);
            for (int n = 0; n < TWIST_NUMBERS; n++)
                answer->twists[pose][n] = (float)clamp(twist_unit(level) * own[n], -6, 6);
        }
    }
    return lesson->views && lesson->answers;
}

// `parts` is [piece], and -1 for a pin; NULL for an object that bends.
static bool teach_components(Teacher *teacher, const Partition *partition, const int *parts,
                             double bending, Seams *found, Lesson *lesson) {
    Seams seams;
    if (!seams_find(teacher->scratch, &teacher->samples, partition, LEVEL_COMPONENTS, NULL,
                    teacher->random, &seams) ||
        !start_lesson(teacher, &seams, LEVEL_COMPONENTS, lesson))
        return false;
    for (int k = 0; k < seams.count - 1; k++) {
        int a = parts ? parts[seams.items[k].a] : 0, b = parts ? parts[seams.items[k].b] : 0;
        lesson->answers[k].verdict = a != b && a >= 0 && b >= 0;
    }
    lesson->answers[seams.count - 1].verdict = !parts;
    lesson->answers[seams.count - 1].bending = (float)bending;
    *found = seams;
    return true;
}

// The share of its twists that no one screw explains.
static double unjointedness(const Answer *answer) {
    double products[TWIST_NUMBERS * TWIST_NUMBERS] = {0}, values[TWIST_NUMBERS], sum = 1e-12;
    for (int pose = 0; pose < LESSON_POSES; pose++)
        for (int k = 0; k < TWIST_NUMBERS * TWIST_NUMBERS; k++)
            products[k] +=
                answer->twists[pose][k / TWIST_NUMBERS] * answer->twists[pose][k % TWIST_NUMBERS];
    if (!symmetric_eigen(products, TWIST_NUMBERS, values))
        return 1;
    for (int k = 0; k < TWIST_NUMBERS; k++)
        sum += values[k];
    return sqrt(larger(0, 1 - values[TWIST_NUMBERS - 1] / sum));
}

// The joints are the tree of seams that most nearly follow one screw each, from the stillest part.
static bool teach_parts(Teacher *teacher, const Partition *parts, Lesson *lesson) {
    Seams seams;
    if (!fit_pieces(teacher, parts) ||
        !seams_find(teacher->scratch, &teacher->samples, parts, LEVEL_PARTS, NULL, teacher->random,
                    &seams) ||
        !start_lesson(teacher, &seams, LEVEL_PARTS, lesson))
        return false;
    double motions[MOST_PIECES] = {0}, costs[MOST_SEAMS];
    int root = 0, order[MOST_PIECES], through[MOST_PIECES];
    for (int part = 0; part < parts->count; part++) {
        motions[part] = miss_of(teacher, parts, part, NULL);
        root = motions[part] < motions[root] ? part : root;
    }
    for (int k = 0; k < seams.count; k++) {
        costs[k] = unjointedness(&lesson->answers[k]) +
                   0.01 * (seams.items[k].a != root && seams.items[k].b != root);
        lesson->answers[k].verdict = 0;
    }
    seams_span(&seams, costs, parts->count, root, order, through);
    for (int k = 1; k < parts->count; k++) {
        Answer *answer = &lesson->answers[through[order[k]]];
        answer->verdict = answer->has_twists = true;
        answer->mover = seams.items[through[order[k]]].a == order[k];
    }
    return true;
}

// Joins most of the components that belong together. Those that stay alone are mostly small ones.
static bool teach_groups(Teacher *teacher, const Partition *components, const int *part_of,
                         const int *labels, Seams *seams, Lesson *lesson) {
    const Samples *samples = &teacher->samples;
    Partition groups = {ARENA_TAKE(teacher->scratch, int, samples->count), components->count};
    int group_of[MOST_PIECES] = {0}, parts[MOST_PIECES];
    bool alone[MOST_PIECES];
    double chance = random_uniform(teacher->random, 0, 0.5);
    for (int k = 0; k < components->count; k++) {
        group_of[k] = k;
        parts[k] = -1;
        alone[k] =
            random_uniform(teacher->random, 0, 1) < chance * (0.3 + (double)k / groups.count);
    }
    for (const Seam *seam = seams->items; seam < seams->items + seams->count; seam++)
        if (part_of[seam->a] == part_of[seam->b] && !alone[seam->a] && !alone[seam->b])
            groups.count -= groups_join(group_of, group_of[seam->a], group_of[seam->b]);
    for (int k = 0; k < components->count; k++)
        parts[group_of[k]] = (int)larger(parts[group_of[k]], labels[k]);
    for (int i = 0; groups.pieces && i < samples->count; i++)
        groups.pieces[i] = group_of[components->pieces[i]];
    return groups.pieces && (groups.count == components->count ||
                             teach_components(teacher, &groups, parts, 0, seams, lesson));
}

// A small, still part between two that move is their pin. It may go with either, so it is given to
// one, and its samples are posed so.
static void absorb_pin(Teacher *teacher, const int *leaders, Partition *parts, int *part_of,
                       int *labels) {
    const Samples *samples = &teacher->samples;
    double areas[3] = {0};
    for (int i = 0; i < samples->count; i++)
        areas[parts->pieces[i]] += samples->areas[i];
    int pin = areas[1] < areas[2] ? 1 : 2;
    if (areas[pin] > 0.1 * (areas[0] + areas[3 - pin]) ||
        miss_of(teacher, parts, pin, NULL) > STILL)
        return;
    for (int k = 0; k < samples->component_count; k++) {
        labels[k] = part_of[k] == pin ? -1 : part_of[k];
        part_of[k] = part_of[k] == 3 - pin;
    }
    for (int i = 0; i < samples->count; i++) {
        for (int pose = 0; parts->pieces[i] == pin && pose < LESSON_POSES; pose++)
            teacher->posed[pose * samples->count + i] =
                rigid_fit_apply(&teacher->fits[leaders[0]][pose], samples->places[i]);
        parts->pieces[i] = part_of[samples->components[i]];
    }
    parts->count = 2;
}

static bool teach_jointed(Teacher *teacher, Partition *components, Lesson *lessons) {
    const Samples *samples = &teacher->samples;
    int part_of[MOST_PIECES] = {0}, labels[MOST_PIECES] = {0}, leaders[MOST_PIECES] = {0};
    Partition parts = {ARENA_TAKE(teacher->scratch, int, samples->count), 0};
    if (!parts.pieces)
        return false;
    for (int k = 0; k < components->count; k++) {
        int part = 0;
        while (part < parts.count &&
               miss_of(teacher, components, k, teacher->fits[leaders[part]]) > STILL)
            part++;
        if (part == parts.count)
            leaders[parts.count++] = k;
        labels[k] = part_of[k] = part;
    }
    for (int i = 0; i < samples->count; i++)
        parts.pieces[i] = part_of[components->pieces[i]];
    if (parts.count == 3)
        absorb_pin(teacher, leaders, &parts, part_of, labels);
    Seams seams;
    return parts.count < 2 ||
           (teach_components(teacher, components, labels, 0, &seams, &lessons[LEVEL_COMPONENTS]) &&
            teach_groups(teacher, components, part_of, labels, &seams, &lessons[LESSON_GROUPS]) &&
            teach_parts(teacher, &parts, &lessons[LEVEL_PARTS]));
}

// Modellers make eyes, horns and clothes separate components, so at times some are marked off.
static void mark_islands(Teacher *teacher, Partition *partition) {
    const Samples *samples = &teacher->samples;
    int wanted =
        random_below(teacher->random, 2) * (1 + random_below(teacher->random, MOST_ISLANDS));
    for (int k = 0; k < wanted && partition->count < MOST_PIECES; k++) {
        int seed = random_below(teacher->random, samples->count), taken = 0, left = 0;
        double reach = 0.04 * exp(random_uniform(teacher->random, 0, 2.3));
        for (int pass = 0; pass < 2 && (pass == 0 || (taken > 3 && left > taken)); pass++)
            for (int i = 0; i < samples->count; i++) {
                bool is_near =
                    vec3_length(vec3_sub(samples->places[i], samples->places[seed])) < reach;
                if (partition->pieces[i] == 0 && pass == 0)
                    *(is_near ? &taken : &left) += 1;
                else if (partition->pieces[i] == 0 && is_near)
                    partition->pieces[i] = partition->count;
            }
        partition->count += taken > 3 && left > taken;
    }
}

static bool teach_bending(Teacher *teacher, Partition *components, Lesson *lessons) {
    const Samples *samples = &teacher->samples;
    Partition whole = {ARENA_NEW(teacher->scratch, int, samples->count), 1};
    Patches patches;
    Seams seams;
    if (!whole.pieces || !fit_pieces(teacher, &whole))
        return false;
    mark_islands(teacher, components);
    if (!teach_components(teacher, components, NULL, miss_of(teacher, NULL, -1, teacher->fits[0]),
                          &seams, &lessons[LEVEL_COMPONENTS]) ||
        !patches_cut(teacher->scratch, samples, &whole, 0, &patches) ||
        !fit_pieces(teacher, &patches.partition) ||
        !seams_find(teacher->scratch, samples, &patches.partition, LEVEL_PATCHES, &patches,
                    teacher->random, &seams))
        return false;
    while (seams.count > TAUGHT_PATCH_SEAMS) {
        int dropped = random_below(teacher->random, seams.count--);
        seams.items[dropped] = seams.items[seams.count];
        memmove(&seams.views[dropped], &seams.views[seams.count], sizeof(SeamView));
    }
    return start_lesson(teacher, &seams, LEVEL_PATCHES, &lessons[LEVEL_PATCHES]);
}

// The poses are spread over the frames other than `rest`.
static void pose_samples(Teacher *teacher, const Poses *poses, int rest) {
    const Samples *samples = &teacher->samples;
    double offset = random_uniform(teacher->random, 0, 1);
    for (int pose = 0; pose < LESSON_POSES; pose++) {
        size_t frame = (size_t)((pose + offset) * (poses->frame_count - 1) / LESSON_POSES);
        const Vec3 *points = &poses->points[(frame + (frame >= (size_t)rest)) * poses->point_count];
        for (int i = 0; i < samples->count; i++)
            teacher->posed[pose * samples->count + i] =
                extent_scaled(samples->extent, spot_place(&samples->spots[i], points));
    }
}

bool lessons_make(Arena *arena, Arena *scratch, const Poses *poses, int rest, Random *random,
                  Lesson *lessons) {
    memset(lessons, 0, LESSON_COUNT * sizeof *lessons);
    Teacher *teacher = ARENA_NEW(scratch, Teacher, 1);
    Poses mesh = *poses;
    mesh.points += (size_t)rest * poses->point_count;
    if (!teacher || !samples_take(scratch, &mesh, random, &teacher->samples))
        return false;
    teacher->arena = arena;
    teacher->scratch = scratch;
    teacher->random = random;
    Partition components = {teacher->samples.components, teacher->samples.component_count};
    if (components.count == 0)
        return true;
    teacher->posed = ARENA_TAKE(scratch, Vec3, LESSON_POSES * teacher->samples.count);
    if (!teacher->posed)
        return false;
    pose_samples(teacher, poses, rest);
    if (!fit_pieces(teacher, &components))
        return false;
    double strain = miss_of(teacher, &components, 0, teacher->fits[0]);
    bool bends = strain > (components.count > 1 ? STILL : 1e-5);
    return (bends ? teach_bending : teach_jointed)(teacher, &components, lessons);
}
