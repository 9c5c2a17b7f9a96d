#include "model/soft/material.h"

#include "base/random.h"
#include "math/dense.h"
#include "model/latent/latent_state.h"
#include "model/soft/field/rubber.h"

static bool create_scratch(Arena *arena, size_t nodes, TissueScratch *scratch) {
    bool created = (scratch->fields = ARENA_LINES(arena, Pack, nodes * FIELD_SCRATCH));
    for (size_t k = 0; k < sizeof scratch->sums / sizeof(Quad *); k++)
        created &= (scratch->sums[k] = ARENA_LINES(arena, Quad, nodes)) != NULL;
    for (size_t k = 0; k < sizeof scratch->vectors / sizeof(Vec3 *); k++)
        created &= (scratch->vectors[k] = ARENA_NEW(arena, Vec3, nodes)) != NULL;
    for (size_t k = 0; k < sizeof scratch->pairs / sizeof(Pack *); k++)
        created &= (scratch->pairs[k] = ARENA_LINES(arena, Pack, nodes)) != NULL;
    for (size_t k = 0; k < sizeof scratch->packs / sizeof(Pack3 *); k++)
        created &= (scratch->packs[k] = ARENA_LINES(arena, Pack3, nodes)) != NULL;
    return created;
}

static bool create_fields(Arena *arena, Tissue *tissue) {
    const SoftBody *soft = tissue->soft;
    for (int k = 0; k < MOST_FIELDS && soft->material->kind->fields[k]; k++) {
        const FieldKind *kind = soft->material->kind->fields[k];
        const Elements *elements = &soft->elements;
        tissue->fields[tissue->field_count++] =
            (Field){kind, soft, elements, .scratch = tissue->scratch->fields,
                    .coefficients = ARENA_LINES(
                        arena, Pack, (size_t)elements->pack_count * (size_t)kind->width)};
        if (!tissue->fields[k].coefficients)
            return false;
        size_t singles =
            (size_t)elements->pack_count * (size_t)(elements->shape_width + kind->width) * PACK;
        if (kind->single_force && soft->material->kind->is_learned &&
            !(tissue->fields[k].singles = ARENA_LINES(arena, float, singles)))
            return false;
    }
    return true;
}

bool tissues_create(Arena *arena, Model *model) {
    const Scene *scene = model->scene;
    if (!scene->soft_count)
        return true;
    size_t largest = 0;
    for (int k = 0; k < scene->soft_count; k++)
        largest = (size_t)larger((double)largest, scene->softs[k].lattice.node_count);
    TissueScratch *scratch = ARENA_NEW(arena, TissueScratch, 1);
    Real *masses = ARENA_NEW(arena, Real, 2 * scene->node_count);
    model->tissues = ARENA_NEW(arena, Tissue, scene->soft_count);
    if (!scratch || !masses || !model->tissues || !create_scratch(arena, largest, scratch))
        return false;
    model->inverse_node_masses = masses + scene->node_count;
    for (int k = 0; k < scene->soft_count; k++) {
        const SoftBody *soft = &scene->softs[k];
        model->tissues[k] =
            (Tissue){.soft = soft,
                     .scratch = scratch,
                     .masses = masses + soft->first_node,
                     .inverse_masses = model->inverse_node_masses + soft->first_node};
        if (!create_fields(arena, &model->tissues[k]) ||
            (soft->latent && !latent_model_create(arena, &model->tissues[k])))
            return false;
    }
    return true;
}

void tissues_free(Model *model) {
    for (int k = 0; model->tissues && k < model->scene->soft_count; k++) {
        arena_free(&model->tissues[k].gain_arena);
        latent_model_free(model->tissues[k].latent);
    }
}

static void evaluate_masses(Tape *tape, const Model *model, Tissue *tissue) {
    const SoftBody *soft = tissue->soft;
    const SceneBody *written = &model->scene->bodies[soft->body];
    Real mass = written->mass ? model->numbers[written->mass] : real(1);
    if (written->density)
        mass = real_times(tape, soft->lattice.volume, model->numbers[written->density]);
    tissue->node_mass = real_times(tape, 1.0 / soft->lattice.node_count, mass);
    for (int i = 0; i < soft->lattice.node_count; i++)
        tissue->masses[i] = real_times(tape, soft->lattice.shares[i], mass);
    for (int l = 0; l < soft->load_count; l++) {
        const Blend *blend = &soft->loads[l].blend;
        Real load = model->numbers[soft->loads[l].mass];
        mass = real_add(tape, mass, load);
        for (int k = 0; k < blend->count; k++)
            tissue->masses[blend->nodes[k]] =
                real_add_times(tape, tissue->masses[blend->nodes[k]], blend->weights[k], load);
    }
    for (int i = 0; i < soft->lattice.node_count; i++)
        tissue->inverse_masses[i] =
            soft->pinned && soft->pinned[i] ? real(0) : real_div(tape, real(1), tissue->masses[i]);
    tissue->mass = mass;
    tissue->masses_vary = mass.slot;
}

static void fill_coefficients(const Field *field) {
    int width = field->kind->width, last = field->elements->count - 1;
    for (int pack = 0; pack < field->elements->pack_count; pack++)
        for (int c = 0; c < width; c++) {
            Pack own = field->base[c].value * field->elements->weights[pack];
            for (int lane = 0; field->gains && lane < PACK; lane++)
                own[lane] *= field_gain(field, (int)smaller(pack * PACK + lane, last), c);
            field->coefficients[(ptrdiff_t)pack * width + c] = own;
        }
}

static void fill_singles(const Field *field) {
    ptrdiff_t shapes = field->elements->shape_width, width = field->kind->width;
    float *single = field->singles;
    for (int pack = 0; pack < field->elements->pack_count; pack++)
        for (int k = 0; k < shapes + width; k++) {
            Pack own = k < shapes ? field->elements->shapes[pack * shapes + k]
                                  : field->coefficients[pack * width + k - shapes];
            for (int lane = 0; lane < PACK; lane++)
                *single++ = (float)own[lane];
        }
}

static uint64_t hash_inputs(const Tissue *tissue) {
    uint64_t hash = tissue->gain_inputs + 1;
    for (int i = 0; i < tissue->soft->lattice.node_count; i++)
        hash = hash_numbers(hash, &tissue->masses[i].value, 1);
    for (const Field *field = tissue->fields; field < tissue->fields + tissue->field_count; field++)
        for (int c = 0; c < field->kind->width; c++)
            hash = hash_numbers(hash, &field->base[c].value, 1);
    return hash;
}

bool tissues_evaluate(Tape *tape, Model *model) {
    model->node_slot = tape_slots(tape, model->scene->node_count, 9 * model->scene->node_count);
    for (int k = 0; k < model->scene->soft_count; k++) {
        Tissue *tissue = &model->tissues[k];
        if (tissue_is_absent(model, tissue))
            continue;
        (tissue->latent ? latent_evaluate_masses : evaluate_masses)(tape, model, tissue);
        model->bodies[tissue->soft->body].mass = tissue->mass;
        for (int c = 0; c < SKIN_WIDTH; c++)
            tissue->skin.base[c] = real(1);
        if (!tissue->soft->material->kind->evaluate(tape, model, tissue))
            return false;
        uint64_t inputs = hash_inputs(tissue);
        if (inputs == tissue->rate_inputs)
            continue;
        tissue->rate_inputs = inputs;
        for (int f = 0; f < tissue->field_count; f++)
            fill_coefficients(&tissue->fields[f]);
        if (!tissue->latent)
            tissue_find_rates(tissue);
        for (int f = 0; f < tissue->field_count; f++)
            if (tissue->fields[f].singles)
                fill_singles(&tissue->fields[f]);
    }
    return true;
}

// The spare numbers are the next vector's first, so that each half is one load.
HOT_LOOP static const Pack *make_pairs(const Vec3 *first, const Vec3 *second, int count,
                                       Pack *pairs) {
    for (int i = 0; i < count - 1; i++) {
        Quad low, high;
        memcpy(&low, &first[i], sizeof low);
        memcpy(&high, &second[i], sizeof high);
        ((Quad *)&pairs[i])[0] = low;
        ((Quad *)&pairs[i])[1] = high;
    }
    pairs[count - 1] = pack_pair(first[count - 1], second[count - 1]);
    return pairs;
}

NodeStates tissue_states(const Tissue *tissue, NodeMotion motion) {
    return make_pairs(motion.positions, motion.velocities, tissue->soft->lattice.node_count,
                      tissue->scratch->pairs[0]);
}

static double sum_forces(const Tissue *tissue, NodeMotion motion, bool quickly, int threads,
                         Quad *forces) {
    NodeStates states = tissue_states(tissue, motion);
    double stiffening = 1;
    memset(forces, 0, (size_t)tissue->soft->lattice.node_count * sizeof *forces);
    if (tissue->soft->material->kind == &MATERIAL_ELASTIC)
        return rubber_force(&tissue->fields[0], &tissue->fields[1], states, threads, forces);
    for (const Field *field = tissue->fields; field < tissue->fields + tissue->field_count; field++)
        stiffening = larger(stiffening, (quickly && field->singles
                                             ? field->kind->single_force
                                             : field->kind->force)(field, states, threads, forces));
    return stiffening;
}

double tissue_force(const Tissue *tissue, NodeMotion motion, int threads, Quad *forces) {
    return sum_forces(tissue, motion, false, threads, forces);
}

double tissue_quick_force(const Tissue *tissue, NodeMotion motion, int threads, Quad *forces) {
    return sum_forces(tissue, motion, true, threads, forces);
}

void tissue_push(const Tissue *tissue, NodeMotion motion, const FieldTangents *tangents) {
    NodeStates states = tissue_states(tissue, motion);
    memset(tangents->forces, 0, (size_t)tissue->soft->lattice.node_count * sizeof(Pack3));
    for (const Field *field = tissue->fields; field < tissue->fields + tissue->field_count; field++)
        field->kind->push(field, states, tangents);
}

static void sum_pulls(const Tissue *tissue, NodeMotion motion, bool quickly, const Vec3 *forces,
                      double *tape) {
    const TissueScratch *scratch = tissue->scratch;
    NodeStates states = tissue_states(tissue, motion);
    const FieldAdjoints *adjoints = &(FieldAdjoints){
        make_pairs(forces, forces, tissue->soft->lattice.node_count, scratch->pairs[1]),
        scratch->sums[0], scratch->sums[1], tape};
    memset(adjoints->positions, 0, (size_t)tissue->soft->lattice.node_count * sizeof(Quad));
    memset(adjoints->velocities, 0, (size_t)tissue->soft->lattice.node_count * sizeof(Quad));
    for (const Field *field = tissue->fields; field < tissue->fields + tissue->field_count; field++)
        (quickly && field->singles ? field->kind->single_pull : field->kind->pull)(field, states,
                                                                                   adjoints);
}

void tissue_pull(const Tissue *tissue, NodeMotion motion, const Vec3 *forces, double *tape) {
    sum_pulls(tissue, motion, false, forces, tape);
}

void tissue_quick_pull(const Tissue *tissue, NodeMotion motion, const Vec3 *forces, double *tape) {
    sum_pulls(tissue, motion, true, forces, tape);
}

double tissue_energy(const Tissue *tissue, NodeMotion motion) {
    NodeStates states = tissue_states(tissue, motion);
    double energy = 0;
    for (const Field *field = tissue->fields; field < tissue->fields + tissue->field_count; field++)
        energy += field->kind->energy(field, states);
    return energy;
}
