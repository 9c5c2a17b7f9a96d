// Bodies are stacked over a floor and thrown down. Every number is drawn in units of the bodies'
// size L, their mass and the speed sqrt(g L), so one scene serves for any size.
#include "support/mixed_scene.h"

#include "support/files.h"
#include "support/meshes.h"

static const double LEVEL = 0.05; // rad: the tilt of a linkage, which must start over the floor

typedef struct {
    Random random;
    int dimensions, count; // of the bodies so far
    double size, speed, haste, mass_ratio;
    Vec3 origin;
    bool overlaps, has_soft_bodies;
    double level, density, mass; // of the body at hand; its level is its height, in sizes
    Text bodies, materials, joints, forces;
} Draft;

int write_mixed_scene_files(void **state) {
    if (enter_temporary_folder(state))
        return 1;
    write_box_mesh("block.obj", vec3(-0.4, -0.3, -0.25), vec3(0.4, 0.3, 0.25));
    write_grid_mesh("sheet.obj", on_square, 2, 2);
    return 0;
}

static double draw(Draft *draft, double low, double high) {
    return random_uniform(&draft->random, low, high);
}

static double draw_factor(Draft *draft, double low, double high) {
    return exp(draw(draft, log(low), log(high)));
}

static int pick(Draft *draft, int count) {
    return random_below(&draft->random, count);
}

static bool one_in(Draft *draft, int count) {
    return pick(draft, count) == 0;
}

static Vec3 draw_vector(Draft *draft, double reach) {
    Vec3 drawn;
    for (int axis = 0; axis < 3; axis++)
        AXIS(drawn, axis) = draw(draft, -reach, reach);
    return drawn;
}

// In 2D its x and z.
static void add_vector(const Draft *draft, Text *text, const char *before, Vec3 vector) {
    text_add(text, "%s[%.15g, ", before, vector.x);
    if (draft->dimensions == 3)
        text_add(text, "%.15g, ", vector.y);
    text_add(text, "%.15g]", vector.z);
}

static double rate_of(const Draft *draft) {
    return draft->speed / draft->size;
}

// Each shape holds a ball of radius 0.2 L about its centre.
static void add_shape(Draft *draft, bool allows_mesh) {
    Text *text = &draft->bodies;
    double size = draft->size, radius = size * draw(draft, 0.22, 0.3);
    int kind = pick(draft, draft->dimensions == 2 ? 4 : 5 + allows_mesh);
    Vec3 edges = vec3_scale(size, vec3_add(vec3(0.6, 0.6, 0.6), draw_vector(draft, 0.15)));
    if (kind == 0) {
        text_add(text, "shape: {sphere: %g}", 1.5 * radius);
    } else if (kind == 1) {
        add_vector(draft, text, "shape: {box: ", edges);
        text_add(text, "}");
    } else if (kind == 2) {
        add_vector(draft, text, "shape: [{box: ", edges);
        text_add(text, "}, {sphere: %g", radius);
        add_vector(draft, text, ", position: ", vec3(radius, 0, 0));
        text_add(text, "}]");
    } else if (kind < 5) {
        text_add(text, "shape: {%s: [%g, %g]}", kind == 3 ? "capsule" : "cylinder", radius,
                 0.7 * edges.x + 0.15 * size * (kind == 4));
    } else {
        text_add(text, "shape: {mesh: block.obj, scale: %g}", size);
    }
}

static void open_body(Draft *draft, const char *kind) {
    draft->mass = draft->density * pow(draft->size, 3) * draw_factor(draft, 0.2, 2);
    text_add(&draft->bodies, "  b%d: {kind: %s, mass: %g, ", draft->count++, kind, draft->mass);
}

static Vec3 place_at(const Draft *draft, Vec3 sizes) {
    return vec3_add_scaled(draft->origin, draft->size, vec3_add(sizes, vec3(0, 0, draft->level)));
}

// Some land flat and square, which makes contacts redundant. Returns its position.
static Vec3 close_thrown_body(Draft *draft, double aside, double tilt) {
    Text *text = &draft->bodies;
    bool is_square = one_in(draft, 4);
    Vec3 position =
        place_at(draft, vec3_add(vec3(aside, 0, 0), draw_vector(draft, is_square ? 0 : 0.1)));
    Vec3 velocity = draw_vector(draft, is_square ? 0 : 0.5);
    velocity.z -= draft->haste * draft->level * draw(draft, 0.3, 0.8);
    add_vector(draft, text, ", position: ", position);
    add_vector(draft, text, ", velocity: ", vec3_scale(draft->speed, velocity));
    Vec3 spin = draw_vector(draft, 2 * rate_of(draft));
    if (tilt > 0 && !is_square && draft->dimensions == 2) {
        text_add(text, ", spin: %g, orientation: %.4f", spin.z, draw(draft, -tilt, tilt));
    } else if (tilt > 0 && !is_square) {
        Quat turn = quat_exp(draw_vector(draft, tilt));
        add_vector(draft, text, ", spin: ", spin);
        text_add(text, ", orientation: [%.4f, %.4f, %.4f, %.4f]", turn.w, turn.v.x, turn.v.y,
                 turn.v.z);
    }
    text_add(text, "}\n");
    return position;
}

static void add_forces(Draft *draft, Vec3 position) {
    int body = draft->count - 1;
    double damping = draft->mass * rate_of(draft);
    if (one_in(draft, 6)) {
        text_add(&draft->forces, "  s%d: {kind: spring, between: [world, b%d], length: %g", body,
                 body, draft->size);
        add_vector(draft, &draft->forces, ", at: [",
                   vec3_add_scaled(position, draft->size, vec3(1, 0, 0.5)));
        add_vector(draft, &draft->forces, ", ", draw_vector(draft, 0.2 * draft->size));
        text_add(&draft->forces, "], damping: %g", damping * pick(draft, 2));
        text_add(&draft->forces, ", stiffness: %g}\n",
                 damping * rate_of(draft) * draw_factor(draft, 0.1, 10));
    }
    if (one_in(draft, 8))
        text_add(&draft->forces, "  d%d: {kind: drag, of: [b%d], linear: %g, quadratic: %g}\n",
                 body, body, 0.3 * damping, 0.1 * damping / draft->speed);
}

static void add_rigid_body(Draft *draft) {
    open_body(draft, "rigid");
    add_shape(draft, true);
    add_forces(draft, close_thrown_body(draft, 0, M_PI));
}

// Three particles on rods or cords, with a stop to their bending.
static void add_particles(Draft *draft) {
    int first = draft->count, count = one_in(draft, 2) ? 1 : 3;
    for (int k = 0; k < count; k++) {
        open_body(draft, "particle");
        text_add(&draft->bodies, "shape: {sphere: %g}", 0.25 * draft->size);
        add_forces(draft, close_thrown_body(draft, 0.8 * k, 0));
        if (k)
            text_add(&draft->joints,
                     one_in(draft, 2)
                         ? "  j%d: {kind: rod, between: [b%d, b%d], length: %g}\n"
                         : "  j%d: {kind: rod, between: [b%d, b%d], limits: [0, %g]}\n",
                     first + k, first + k - 1, first + k, 0.8 * draft->size);
    }
    if (count == 3 && one_in(draft, 2))
        text_add(&draft->joints,
                 "  j%d: {kind: bend, between: [b%d, b%d, b%d], limits: [-0.6, 0.6]}\n", first,
                 first, first + 1, first + 2);
}

// To the latest body, from `other` or the world. A redundant joint is the same one again.
static void add_joint(Draft *draft, int other, bool is_latent) {
    static const char *const KINDS[] = {"hinge", "slider", "ball", "weld"};
    Text joint = {0};
    int body = draft->count - 1, kind = pick(draft, 4);
    double unit = kind == 1 ? draft->size : 1;
    if (other == WORLD)
        text_add(&joint, "{kind: %s, between: [world, b%d]", KINDS[kind], body);
    else
        text_add(&joint, "{kind: %s, between: [b%d, b%d]", KINDS[kind], other, body);
    add_vector(draft, &joint, ", at: [",
               other == WORLD ? place_at(draft, vec3(-0.5, 0, 0)) : vec3(0.5 * draft->size, 0, 0));
    add_vector(draft, &joint, ", ", vec3(-0.5 * draft->size, 0, 0));
    text_add(&joint, "]");
    if (kind == 1 || (kind == 0 && draft->dimensions == 3))
        add_vector(draft, &joint, ", axis: ", vec3_add(vec3(0, 0.2, 0), draw_vector(draft, 1)));
    if (kind == 1 || (kind == 0 && one_in(draft, 2)))
        text_add(&joint, ", limits: [%g, %g]", -0.3 * unit, 0.3 * unit);
    if (kind < 2 && !is_latent && one_in(draft, 3))
        text_add(&joint, ", restitution: %.2f", draw(draft, 0, 1));
    double inertia = draft->mass * pow(draft->size / unit, 2);
    if (kind < 2 && one_in(draft, 3))
        text_add(&joint, ", damping: %g, friction: %g", 0.2 * inertia * rate_of(draft),
                 0.1 * inertia * unit * pow(rate_of(draft), 2));
    text_add(&draft->joints, "  j%d: %s}\n", body, joint.chars);
    if (!is_latent && one_in(draft, 3))
        text_add(&draft->joints, "  again%d: %s}\n", body, joint.chars);
}

static void add_linkage(Draft *draft) {
    bool is_held = !draft->overlaps && one_in(draft, 3);
    for (int link = 0, count = 2 + pick(draft, 2); link < count; link++) {
        open_body(draft, "rigid");
        add_shape(draft, true);
        if (link == 0 && !is_held) {
            close_thrown_body(draft, 0, LEVEL);
            continue;
        }
        text_add(&draft->bodies, "}\n");
        add_joint(draft, link ? draft->count - 2 : WORLD, false);
    }
}

// Sound in it is 10 to 40 times as fast as a fall through its size.
static void add_material(Draft *draft) {
    double young = draft->mass / pow(0.6 * draft->size, 3) * pow(draft->speed, 2) *
                   draw_factor(draft, 100, 1600);
    double delay = one_in(draft, 3) ? 0 : draw_factor(draft, 1e-3, 3e-2) / rate_of(draft);
    int body = draft->count - 1;
    text_add(&draft->bodies, "material: m%d, ", body);
    if (one_in(draft, 3))
        text_add(&draft->materials, "  m%d: {kind: springs, stiffness: %g, damping: %g}\n", body,
                 0.1 * young * draft->size, 0.1 * young * draft->size * delay);
    else
        text_add(&draft->materials,
                 "  m%d: {kind: elastic, young: %g, poisson: %.2f, damping: %g}\n", body, young,
                 draw(draft, 0.1, 0.47), delay);
}

static void add_soft_body(Draft *draft) {
    open_body(draft, "soft");
    if (draft->size == 0.1 && draft->haste == 1 && one_in(draft, 4))
        text_add(&draft->bodies, "material: learned, ");
    else
        add_material(draft);
    add_shape(draft, true);
    text_add(&draft->bodies, ", nodes: %d", 20 + pick(draft, 15));
    close_thrown_body(draft, 0, M_PI);
}

static void add_latent_body(Draft *draft) {
    open_body(draft, "latent");
    if (one_in(draft, 2))
        add_material(draft);
    text_add(&draft->bodies,
             "shape: {mesh: block.obj, scale: %g}, kinematics: builtin, nodes: 30, modes: %d",
             draft->size, 1 + pick(draft, 3));
    bool is_jointed = one_in(draft, 4);
    add_forces(draft, close_thrown_body(draft, 0, is_jointed ? LEVEL : M_PI));
    if (!is_jointed)
        return;
    open_body(draft, "rigid");
    add_shape(draft, true);
    text_add(&draft->bodies, "}\n");
    add_joint(draft, draft->count - 2, true);
}

// A plane, a thin slab, a sheet, or a belt that is driven along itself.
static void add_floor(Draft *draft) {
    Text *text = &draft->bodies;
    double wide = 400 * draft->size, thin = 0.02 * draft->size;
    int kind = pick(draft, 5);
    if (kind == 0) {
        add_vector(draft, text, "  floor: {fixed: true, shape: {box: ", vec3(wide, wide, thin));
        add_vector(draft, text, ", position: ", vec3(0, 0, -thin / 2));
    } else if (kind == 1 && draft->dimensions == 3) {
        text_add(text, "  floor: {fixed: true, shape: {mesh: sheet.obj, scale: %g", wide / 16);
    } else if (kind == 2) {
        add_vector(draft, text, "  floor: {driven: true, velocity: ", vec3(draft->speed, 0, 0));
        add_vector(draft, text, ", shape: {plane: ", vec3(0, 0, 1));
    } else {
        add_vector(draft, text, "  floor: {shape: {plane: ", vec3(0, 0, 1));
    }
    add_vector(draft, text, "}, position: ", draft->origin);
    text_add(text, "}\n");
}

static void choose_extremes(Draft *draft) {
    draft->dimensions = one_in(draft, 8) ? 2 : 3;
    draft->has_soft_bodies = draft->dimensions == 3 && !one_in(draft, 3);
    double sizes[] = {0.1, 0.1, 0.1, 1e-3, 100, draw_factor(draft, 1e-3, 100)};
    draft->size = sizes[pick(draft, 6)];
    draft->speed = sqrt(GRAVITY * draft->size);
    draft->haste = one_in(draft, 8) ? (draft->has_soft_bodies ? 3 : 100) : 1;
    draft->origin = one_in(draft, 5) ? vec3(6e3, -5e3, 7e3) : vec3(0, 0, 0);
    // A millionfold load would flatten a soft body, and then no distance could tell a fault.
    draft->mass_ratio = one_in(draft, 5) ? (draft->has_soft_bodies ? 100 : 1e6) : 1;
    draft->overlaps = one_in(draft, 5);
}

void make_mixed_scene(int seed, MixedScene *mixed) {
    static void (*const ADDERS[])(Draft *) = {add_rigid_body, add_rigid_body, add_particles,
                                              add_linkage,    add_soft_body,  add_soft_body,
                                              add_latent_body};
    Draft draft = {.random = random_stream(2, (uint64_t)seed)};
    choose_extremes(&draft);
    add_floor(&draft);
    bool is_heavy_first = one_in(&draft, 2);
    for (int k = 0, count = 2 + pick(&draft, 2); k < count; k++) {
        draft.level = draft.overlaps ? 0.2 + 0.35 * k : 0.7 + 1.2 * k;
        draft.density = 1000 * pow(draft.mass_ratio, k % 2 == is_heavy_first ? -0.5 : 0.5);
        ADDERS[pick(&draft, draft.has_soft_bodies ? 7 : 4)](&draft);
    }
    if (draft.size == 0.1 && draft.mass_ratio == 1 && one_in(&draft, 10))
        text_add(&draft.bodies, "  rig: {kind: abstract, coordinates: [p.angle, q.angle], "
                                "velocity: [1, -2], network: {width: 4, depth: 1}}\n");
    *mixed = (MixedScene){.size = draft.size,
                          .duration = 1.5 / (rate_of(&draft) * pow(draft.haste, 0.8)),
                          .floor = draft.origin.z,
                          .rows = one_in(&draft, 4) ? 2 : 15};
    double friction = fmax(0, draw(&draft, -0.2, 1.2));
    text_add(&mixed->text,
             "dimensions: %d\nbodies:\n%sjoints:\n%sforces:\n%smaterials:\n%s%s"
             "contact: {friction: %.3f, restitution: %.3f}\n",
             draft.dimensions, draft.bodies.chars, draft.joints.chars, draft.forces.chars,
             draft.materials.chars,
             strstr(draft.bodies.chars, "learned") ? "  learned: {kind: network}\n" : "", friction,
             clamp(draw(&draft, -0.4, 1.1), 0, 1));
}
