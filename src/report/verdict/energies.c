// The shapes of learned energies: a network's along each of its coordinates, through the middle of
// what it was trained on; and a material's as its body is stretched or sheared evenly.
#include "model/learned.h"
#include "model/numbers.h"
#include "model/soft/material.h"
#include "report/verdict/verdict.h"

enum { SAMPLES = 61, MOST_SLICES = 12 };
static const double MOST_STRAIN = 0.3;

// With the numbers of no trajectory in particular. NULL on failure.
static Model *evaluated_model(const Scene *scene) {
    Model *model = model_create(scene);
    double *values = model ? ARENA_TAKE(&model->arena, double, scene->number_count) : NULL;
    Context quiet = {0};
    bool done = values && numbers_for_trajectory(&quiet, scene, NULL, values);
    for (NumberId id = 0; done && id < scene->number_count; id++)
        model->numbers[id] = real(values[id]);
    if (done && model_evaluate(&quiet, NULL, model))
        return model;
    model_free(model);
    return NULL;
}

// J/m: the slope that a potential's uniform field gives to one of its places.
static double uniform_slope(const Model *model, const Learned *learned, int place) {
    const Scene *scene = model->scene;
    const Coordinate *own = &learned_model(model, learned)->places[place];
    for (const SceneTerm *term = scene->terms; term < scene->terms + scene->term_count; term++)
        for (int k = 0; term->learned == learned && k < term->body_count; k++)
            if (own->grip_count == 1 && own->grips->body == term->bodies[k])
                return -model->bodies[term->bodies[k]].mass.value *
                       vec3_dot(model_vector(NULL, model, term->numbers).value,
                                own->grips->linear.value);
    return 0;
}

static json_t *describe_slice(const Model *model, const Learned *learned, int place) {
    const Scale *scales = quantity_scales(&learned->places, model->weights), *own = &scales[place];
    double unit = learned->is_abstract ? learned_gauge(learned, model->weights)->energy *
                                             learned_model(model, learned)->constants[0].value
                                       : learned_energy_unit(NULL, model, learned).value;
    double slope = uniform_slope(model, learned, place), xs[SAMPLES], ys[SAMPLES], least = INFINITY;
    Real places[MOST_NETWORK_INPUTS];
    for (int k = 0; k < learned->places.count; k++)
        places[k] = real(scales[k].center);
    for (int k = 0; k < SAMPLES; k++) {
        xs[k] = own->center + own->low + (own->high - own->low) * k / (SAMPLES - 1);
        places[place] = real(xs[k]);
        ys[k] = slope * xs[k];
        if (learned_is_active(model, learned))
            ys[k] +=
                unit * answer_value(pass_answer(NULL, learned_pass(model, learned, NET_POTENTIAL),
                                                places, false),
                                    0)
                           .value;
        least = smaller(least, ys[k]);
    }
    for (int k = 0; k < SAMPLES; k++)
        ys[k] -= least;
    InputKind kind = learned->places.kinds[place];
    return json_pack("{so so ss ss so so}", "name", json_text(learned->name), "along",
                     json_text(learned->places.names[place]), "alongUnit",
                     kind == INPUT_ANGLE    ? "rad"
                     : kind == INPUT_LENGTH ? "m"
                                            : "",
                     "unit", "J", "x", json_finite_array(xs, SAMPLES), "after",
                     json_finite_array(ys, SAMPLES));
}

static void add_slices(json_t **charts, Model *model, const Learned *learned) {
    const Scale *scales = quantity_scales(&learned->places, model->weights);
    Frame *frames = ARENA_TAKE(&model->arena, Frame, model->scene->body_count);
    if (!frames || learned->networks[NET_POTENTIAL] < 0 ||
        learned_gauge(learned, model->weights)->stage == STAGE_UNTRAINED)
        return;
    for (int b = 0; b < model->scene->body_count; b++)
        frames[b] = model->bodies[b].start;
    learned_observe(NULL, model, learned, frames);
    for (int place = 0, count = 0; place < learned->places.count && count < MOST_SLICES; place++)
        if (scales[place].high > scales[place].low) {
            json_push(charts, describe_slice(model, learned, place));
            count++;
        }
}

static double strain_at(int sample) {
    return MOST_STRAIN * (2.0 * sample / (SAMPLES - 1) - 1);
}

// J/m^3, under strains that keep the volume.
static json_t *strain_energies(Model *model, int index, bool shears) {
    const Lattice *lattice = &model->scene->softs[index].lattice;
    Vec3 *points = ARENA_NEW(&model->arena, Vec3, 2 * lattice->node_count);
    double energies[SAMPLES];
    for (int k = 0; points && k < SAMPLES; k++) {
        double strain = strain_at(k), thinning = 1 / sqrt(1 + strain);
        for (int i = 0; i < lattice->node_count; i++) {
            Vec3 a = lattice->nodes[i];
            points[i] = shears ? vec3(a.x + strain * a.z, a.y, a.z)
                               : vec3((1 + strain) * a.x, thinning * a.y, thinning * a.z);
        }
        energies[k] = tissue_energy(&model->tissues[index],
                                    (NodeMotion){points, points + lattice->node_count}) /
                      (lattice->volume > 0 ? lattice->volume : 1);
    }
    return points ? json_finite_array(energies, SAMPLES) : NULL;
}

static bool is_fitted(const Scene *scene, const SceneMaterial *material) {
    for (int k = 0; k < MOST_MATERIAL_NUMBERS; k++)
        if (scene->numbers[material->numbers[k]].free)
            return true;
    return material_learns(material);
}

// Of the first body that is made of it.
static void add_material(json_t **charts, Model *before, Model *after,
                         const SceneMaterial *material) {
    const Scene *scene = after->scene;
    int index = 0;
    while (index < scene->soft_count && scene->softs[index].material != material)
        index++;
    const char *name = arena_format(&after->arena, "materials.%s", material->name);
    double strains[SAMPLES];
    for (int k = 0; k < SAMPLES; k++)
        strains[k] = strain_at(k);
    for (int shears = 0; index < scene->soft_count && is_fitted(scene, material) && shears < 2;
         shears++)
        json_push(charts, json_pack("{so ss ss ss so so so*}", "name",
                                    json_text(name ? name : material->name), "along",
                                    shears ? "shear" : "stretch", "alongUnit", "", "unit",
                                    scene->softs[index].lattice.volume > 0 ? "J/m\u00b3" : "J", "x",
                                    json_finite_array(strains, SAMPLES), "after",
                                    strain_energies(after, index, shears), "before",
                                    before ? strain_energies(before, index, shears) : NULL));
}

json_t *describe_energies(const Case *judged) {
    const Scene *scene = judged->fitted;
    Model *after = evaluated_model(scene);
    Model *before = scene->material_count ? evaluated_model(judged->guessed) : NULL;
    json_t *charts = json_array();
    for (int k = 0; after && k < scene->learned_count; k++)
        add_slices(&charts, after, &scene->learned[k]);
    for (int k = 0; after && k < scene->material_count; k++)
        add_material(&charts, before, after, &scene->materials[k]);
    model_free(before);
    model_free(after);
    return charts;
}
