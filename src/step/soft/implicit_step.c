// The implicit route: Alexander's two-stage rule, of second order, which damps what it cannot
// resolve. With span = (1 - 1 / sqrt 2) h, each stage solves
//   V = v + span f(x + span V, V) / m.
// The solve and its derivatives all iterate on one factored matrix, M + span^2 K + span D, which is
// made anew only when they have become slow.
#include "math/dense.h"
#include "math/fixed_point.h"
#include "step/soft/kick_record.h"

static const double DIAGONAL = 0.2928932188134524, TOLERANCE = 1e-6;
static const double STILL = 1e-9; // spacings in a span: a smaller change of velocity is none
static const double STILL_TANGENT = 1e-7; // the same, of the positions' tangents
enum { MOST_ITERATIONS = 30, FRESH_ITERATIONS = 4, MOST_FACTORINGS = 12 };

typedef struct {
    Kick kick;
    SoftFactor *factor;
    const Vec3 *start;   // x; NULL once the stage is solved
    const double *right; // what the solution would be without forces
    PackTangents tangents;
} Stage;

int implicit_reach(const Tissue *tissue) {
    int edges = 0;
    for (int k = 0; k < tissue->field_count; k++)
        edges = (int)larger(edges, tissue->fields[k].kind->reach);
    return (int)smaller(edges * tissue->soft->reach, tissue->soft->lattice.node_count - 1);
}

// A pinned node is all but infinitely heavy. False: out of memory.
static bool factor_matrix(const Stage *stage) {
    const Tissue *tissue = stage->kick.head.tissue;
    NodeMatrix *matrix = &stage->factor->matrix;
    *matrix = (NodeMatrix){stage->kick.count, tissue->soft->places, implicit_reach(tissue),
                           matrix->entries};
    if (!ARRAY_RESERVE(matrix->entries, stage->factor->capacity, node_matrix_size(matrix)))
        return false;
    memset(matrix->entries, 0, node_matrix_size(matrix) * sizeof(double));
    for (int i = 0; i < matrix->node_count; i++) {
        double mass = tissue->masses[i].value * (tissue->inverse_masses[i].value > 0 ? 1 : 1e40);
        Mat3 block = mat3_diagonal(vec3(mass, mass, mass));
        node_matrix_add(matrix, i, i, &block);
    }
    for (const Field *field = tissue->fields; field < tissue->fields + tissue->field_count; field++)
        field->kind->stiffen(field, tissue_states(tissue, stage->kick.motion),
                             stage->kick.head.span, matrix);
    stage->factor->span = stage->kick.head.span;
    stage->factor->waste = 0;
    node_matrix_factor(matrix); // where it fails, so does the iteration
    return true;
}

// The forces are taken at scratch->vectors 0 and 1.
static void move_to(Stage *stage, const Vec3 *velocities) {
    Vec3 *const *vectors = stage->kick.head.tissue->scratch->vectors;
    for (int i = 0; i < stage->kick.count; i++) {
        vectors[0][i] = vec3_add_scaled(stage->start[i], stage->kick.head.span, velocities[i]);
        vectors[1][i] = velocities[i];
    }
    stage->kick.motion = (NodeMotion){vectors[0], vectors[1]};
}

// `x` is where the iteration starts. False: out of memory.
static bool solve(Stage *stage, FixedPoint problem, double *x) {
    Simulation *simulation = stage->kick.head.simulation;
    SoftFactor *factor = stage->factor;
    problem.self = stage;
    problem.tolerance = TOLERANCE;
    problem.most_iterations = MOST_ITERATIONS;
    for (int round = 0; round < MOST_FACTORINGS; round++) {
        bool stale = round || fabs(factor->span / stage->kick.head.span - 1) > 0.1;
        if (stale && stage->start)
            move_to(stage, (const Vec3 *)x);
        if (stale && (round < 2 || stage->start) && !factor_matrix(stage))
            return false;
        int iterations = fixed_point_solve(&simulation->workspace->scratch, &problem, x);
        factor->waste += stale ? 0 : (int)larger(0, iterations - FRESH_ITERATIONS);
        if (factor->waste > factor->matrix.reach / 2) // about what factoring costs
            factor->span = 0;
        if (iterations)
            return iterations > 0;
    }
    simulation->doubts.approximate = true;
    if (stage->start)
        simulation->state.soft.struggles = true;
    return true;
}

static void change_velocities(void *self, const double *x, double *change) {
    Stage *stage = self;
    const Tissue *tissue = stage->kick.head.tissue;
    const Vec3 *velocities = (const Vec3 *)x, *right = (const Vec3 *)stage->right;
    Quad *forces = tissue->scratch->sums[0];
    move_to(stage, velocities);
    tissue_force(tissue, stage->kick.motion, stage->kick.head.simulation->threads, forces);
    for (int i = 0; i < stage->kick.count; i++)
        ((Vec3 *)change)[i] =
            vec3_add_scaled(vec3_scale(stage->kick.head.span, quad_vector(forces[i])),
                            tissue->masses[i].value, vec3_sub(right[i], velocities[i]));
    node_matrix_solve(&stage->factor->matrix, (Vec3 *)change, tissue->scratch->vectors[2]);
}

// The tangents of x and v are in scratch->packs 0 and 1.
HOT_LOOP static void change_tangents(void *self, const double *x, double *change) {
    const Stage *stage = self;
    const Tissue *tissue = stage->kick.head.tissue;
    Pack3 *const *packs = tissue->scratch->packs;
    const Pack3 *velocities = (const Pack3 *)x;
    for (int i = 0; i < stage->kick.count; i++)
        packs[2][i] = pack3_add_scaled(packs[0][i], pack_of(stage->kick.head.span), velocities[i]);
    tissue_push(tissue, stage->kick.motion,
                &(FieldTangents){packs[2], velocities, stage->tangents, packs[3]});
    for (int i = 0; i < stage->kick.count; i++)
        ((Pack3 *)change)[i] =
            pack3_scale(pack_of(tissue->masses[i].value),
                        pack3_add(pack3_sub(packs[1][i], velocities[i]),
                                  kick_tangent(&stage->kick, stage->tangents, i, packs[3][i])));
    node_matrix_solve_packs(&stage->factor->matrix, (Pack3 *)change, packs[2]);
}

// The unknown is the adjoint of v, over the mass.
static void change_adjoints(void *self, const double *x, double *change) {
    const Stage *stage = self;
    const Tissue *tissue = stage->kick.head.tissue;
    const TissueScratch *scratch = tissue->scratch;
    double span = stage->kick.head.span;
    memcpy(scratch->vectors[0], x, (size_t)stage->kick.count * sizeof(Vec3));
    tissue_pull(tissue, stage->kick.motion, scratch->vectors[0], NULL);
    for (int i = 0; i < stage->kick.count; i++) {
        Vec3 pulled =
            vec3_add_scaled(((const Vec3 *)stage->right)[i], span,
                            quad_vector(span * scratch->sums[0][i] + scratch->sums[1][i]));
        ((Vec3 *)change)[i] =
            vec3_add_scaled(pulled, -tissue->masses[i].value, scratch->vectors[0][i]);
    }
    node_matrix_solve(&stage->factor->matrix, (Vec3 *)change, scratch->vectors[2]);
}

static Stage stage_of(Kick kick) {
    const Simulation *simulation = kick.head.simulation;
    return (Stage){
        .kick = kick,
        .factor =
            &simulation->workspace->soft->factors[kick.head.tissue - simulation->model->tissues]};
}

static bool push_stage(const void *record, double *all, int lanes) {
    Stage stage = stage_of(kick_recall(record));
    Pack3 *const *packs = stage.kick.head.tissue->scratch->packs;
    size_t count = (size_t)stage.kick.count;
    for (int lane = 0; lane < lanes; lane += PACK) {
        stage.tangents = (PackTangents){all + lane, lanes};
        if (!kick_take_tangents(&stage.kick, stage.tangents, packs[0], packs[1]))
            continue;
        memcpy(packs[4], packs[1], count * sizeof(Pack3));
        FixedPoint problem = {.size = count * 3 * PACK, .change = change_tangents};
        problem.floor = STILL_TANGENT / stage.kick.head.span *
                        sqrt(dense_dot((double *)packs[0], (double *)packs[0], (int)problem.size));
        if (!solve(&stage, problem, (double *)packs[4]))
            return false;
        for (int i = 0; i < stage.kick.count; i++)
            pack3_set_tangent(stage.tangents, stage.kick.head.velocities + 3 * i, packs[4][i]);
    }
    return true;
}

static bool pull_stage(const void *record, double *adjoints) {
    Stage stage = stage_of(kick_recall(record));
    const Tissue *tissue = stage.kick.head.tissue;
    const TissueScratch *scratch = tissue->scratch;
    Vec3 *positions = (Vec3 *)&adjoints[stage.kick.head.positions],
         *velocities = (Vec3 *)&adjoints[stage.kick.head.velocities];
    Vec3 *solution = memset(scratch->vectors[3], 0, (size_t)stage.kick.count * sizeof(Vec3));
    stage.right = (const double *)velocities;
    if (!solve(&stage,
               (FixedPoint){.size = 3 * (size_t)stage.kick.count, .change = change_adjoints},
               (double *)solution))
        return false;
    for (int i = 0; i < stage.kick.count; i++)
        velocities[i] = vec3_scale(tissue->masses[i].value, solution[i]);
    kick_pull_velocities(&stage.kick, adjoints, scratch->vectors[0]);
    tissue_pull(tissue, stage.kick.motion, scratch->vectors[0], adjoints);
    for (int i = 0; i < stage.kick.count; i++)
        positions[i] = vec3_add(positions[i], quad_vector(scratch->sums[0][i]));
    return true;
}

static const Operator STAGE_OPERATOR = {push_stage, pull_stage};

// Turns the velocities from v into V, starting from the guess in scratch->vectors[3].
static bool take_stage(Simulation *simulation, const Tissue *tissue, Nodes own, double span) {
    int count = own.velocities.count;
    KickRecord head = {
        &STAGE_OPERATOR,    tissue, simulation, span, own.positions.slot, own.velocities.slot,
        own.velocities.slot};
    Stage stage = stage_of((Kick){.head = head, .count = count});
    Vec3 *solution = tissue->scratch->vectors[3];
    stage.start = own.positions.values;
    stage.right = (const double *)own.velocities.values;
    FixedPoint problem = {.size = 3 * (size_t)count,
                          .change = change_velocities,
                          .floor = STILL * tissue->soft->lattice.spacing / span * sqrt(count)};
    if (!solve(&stage, problem, (double *)solution))
        return false;
    Quad *forces = tissue->scratch->sums[0];
    for (int i = 0; i < count; i++) {
        solution[i] = tissue->inverse_masses[i].value > 0 ? solution[i] : vec3(0, 0, 0);
        Vec3 force = vec3_scale(tissue->masses[i].value / span,
                                vec3_sub(solution[i], own.velocities.values[i]));
        forces[i] = (Quad){force.x, force.y, force.z, 0};
        own.velocities.values[i] = solution[i];
    }
    move_to(&stage, solution);
    if (simulation->tape)
        kick_record(simulation->tape, head, stage.kick.motion, forces);
    return true;
}

// With u the first velocities and w what the other forces added, the stages start from
//   u + DIAGONAL w,  and  u + w + later (V1 - u - DIAGONAL w).
bool implicit_step(Simulation *simulation, const Tissue *tissue, Nodes own, Vectors first,
                   double h) {
    const double later = (1 - DIAGONAL) / DIAGONAL;
    Tape *tape = simulation->tape;
    Vectors guess = {tissue->scratch->vectors[3], 0, first.count};
    Vectors added = vectors_copy(tape, own.velocities, simulation->workspace->soft->spare[1]);
    vectors_add(tape, added, -1, first);
    vectors_add(tape, own.positions, -h / 2, first);
    vectors_add(tape, own.velocities, DIAGONAL - 1, added);
    vectors_copy(NULL, first, guess.values);
    if (!take_stage(simulation, tissue, own, DIAGONAL * h))
        return false;
    vectors_add(NULL, guess, later, guess);
    vectors_add(NULL, guess, -later, first);
    vectors_add(tape, own.positions, (1 - DIAGONAL) * h, own.velocities);
    vectors_add(tape, own.velocities, later - 1, own.velocities);
    vectors_add(tape, own.velocities, 1 - later, first);
    vectors_add(tape, own.velocities, DIAGONAL, added);
    if (!take_stage(simulation, tissue, own, DIAGONAL * h))
        return false;
    vectors_add(tape, own.positions, DIAGONAL * h, own.velocities);
    return true;
}
