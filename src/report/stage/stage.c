#include "report/stage/stage.h"

#include "model/joint.h"
#include "model/latent/latent_body.h"
#include "model/term.h"

static const unsigned PALETTE[] = {0x3d7fd9, 0xf08c3a, 0x3fae7f, 0xdc5a66,
                                   0x9270d0, 0xe6bd3c, 0x3fb3c8, 0xd978b4};
static const unsigned FIXED_GREY = 0xb4bac4, LINK_GREY = 0x59616e, MARKER_INK = 0x20242c;
// Round shapes get fewer sides as they grow in number, to stay near this many triangles.
enum { ROUND_TRIANGLES = 60000, MOST_SIDES = 64, FEWEST_SIDES = 16 };

static Vec3 linear_colour(unsigned rgb) {
    return colour_from_srgb(vec3_scale(1.0 / 255, vec3(rgb >> 16, rgb >> 8 & 255, rgb & 255)));
}

static const Figure *number_figure(Stage *stage, Figure *figure) {
    if (figure)
        figure->number = stage->figure_count++;
    return figure;
}

const Figure *stage_stock(Stage *stage, Stock stock) {
    int sides = stock >= STOCK_DISK ? MOST_SIDES : stage->sides;
    if (!stage->stocks[stock])
        stage->stocks[stock] = number_figure(stage, figure_of_stock(&stage->arena, stock, sides));
    return stage->stocks[stock];
}

static const Figure *paint_mesh(Stage *stage, const Mesh *mesh, const Vec3 *points) {
    MeshColours colours = mesh_colours(stage->context, &stage->arena, mesh);
    Figure *figure = figure_create(&stage->arena, points, mesh->point_count, mesh->triangles,
                                   mesh->triangle_count, colours);
    if (figure)
        figure->is_paint = figure->colours;
    return number_figure(stage, figure);
}

// A file of bare points is drawn as it collides: as their hull.
static const Figure *hull_of_mesh(Stage *stage, const Mesh *mesh) {
    const Surface *surface = &mesh->surface;
    Vec3 *points = ARENA_TAKE(&stage->arena, Vec3, surface->vertex_count);
    int(*triangles)[3] =
        arena_take(&stage->arena, (size_t)surface->triangle_count, sizeof *triangles);
    if (!points || !triangles)
        return NULL;
    for (int v = 0; v < surface->vertex_count; v++)
        points[v] = vec3_add(surface->vertices[v], mesh->moments.center);
    for (int t = 0; t < surface->triangle_count; t++)
        memcpy(triangles[t], surface->triangles[t].corners, sizeof *triangles);
    return number_figure(stage,
                         figure_create(&stage->arena, points, surface->vertex_count, triangles,
                                       surface->triangle_count, (MeshColours){0}));
}

const Figure *stage_mesh(Stage *stage, int body, int part) {
    const SceneBody *bodies = stage->scene->bodies;
    const Mesh *mesh = bodies[body].parts[part].mesh;
    const Figure **figure = &stage->meshes[body][part];
    for (int b = body; !*figure && b >= 0; b--)
        for (int p = 0; p < bodies[b].part_count; p++)
            if (bodies[b].parts[p].mesh == mesh && stage->meshes[b][p])
                *figure = stage->meshes[b][p];
    if (!*figure)
        *figure = mesh->triangle_count ? paint_mesh(stage, mesh, mesh->points)
                                       : hull_of_mesh(stage, mesh);
    return *figure;
}

static const Figure *figure_of_soft(Stage *stage, const SoftBody *soft) {
    if (!soft->latent)
        return number_figure(stage, figure_of_lattice(&stage->arena, &soft->lattice));
    const Mesh *mesh = soft->latent->mesh;
    Vec3 *points = ARENA_TAKE(&stage->arena, Vec3, mesh->point_count);
    for (int p = 0; points && p < mesh->point_count; p++)
        points[p] = latent_rest_point(soft->latent, p);
    return points ? paint_mesh(stage, mesh, points) : NULL;
}

static bool add_bodies(Stage *stage) {
    const Scene *scene = stage->scene;
    int moving = 0, round = 1;
    for (int b = 0; b < scene->body_count; b++) {
        const SceneBody *body = &scene->bodies[b];
        unsigned rgb = body_moves(body) && !body->is_coordinate
                           ? PALETTE[moving++ % (sizeof PALETTE / sizeof *PALETTE)]
                           : FIXED_GREY;
        stage->mounts[stage->mount_count++] =
            (Mount){body->name,
                    MOUNT_BODY,
                    {b, WORLD},
                    .figure = body->soft ? figure_of_soft(stage, body->soft) : NULL,
                    .colour = linear_colour(rgb)};
        stage->meshes[b] = ARENA_NEW(&stage->arena, const Figure *, body->part_count);
        if (!stage->meshes[b] || (body->soft && !stage->mounts[b].figure))
            return false;
        round += body->part_count ? body->part_count : 1;
    }
    round += scene->marker_count;
    stage->sides =
        8 * (int)(clamp(sqrt((double)ROUND_TRIANGLES / round), FEWEST_SIDES, MOST_SIDES) / 8);
    return true;
}

static int nearest_point(const Stage *stage, int body, const NumberId *at) {
    const Figure *figure = body == WORLD ? NULL : stage->mounts[body].figure;
    const Number *numbers = stage->scene->numbers;
    Vec3 place = vec3(numbers[at[0]].value, numbers[at[1]].value, numbers[at[2]].value);
    int nearest = 0;
    for (int p = 1; figure && p < figure->point_count; p++)
        if (vec3_length(vec3_sub(figure->points[p], place)) <
            vec3_length(vec3_sub(figure->points[nearest], place)))
            nearest = p;
    return nearest;
}

static void add_link(Stage *stage, const char *name, MountKind kind, const int *bodies,
                     const NumberId (*at)[3]) {
    stage->mounts[stage->mount_count++] =
        (Mount){name,
                kind,
                {bodies[0], bodies[1]},
                {at[0], at[1]},
                {nearest_point(stage, bodies[0], at[0]), nearest_point(stage, bodies[1], at[1])},
                .colour = linear_colour(LINK_GREY)};
}

static bool add_beads(Stage *stage, int body) {
    const Mount *owner = &stage->mounts[body];
    for (int p = 0; !owner->figure->triangle_count && p < owner->figure->point_count; p++) {
        const char *name = arena_format(&stage->arena, "%s.%d", owner->name, p);
        if (!name)
            return false;
        stage->mounts[stage->mount_count++] =
            (Mount){name, MOUNT_BEAD, {body, WORLD}, .points = {p}, .colour = owner->colour};
    }
    return true;
}

static bool add_mounts(Stage *stage) {
    const Scene *scene = stage->scene;
    int most = scene->body_count + 1 + scene->marker_count + scene->joint_count + scene->term_count;
    for (const SoftBody *soft = scene->softs; soft < scene->softs + scene->soft_count; soft++)
        most += soft->latent || soft->lattice.face_count ? 0 : soft->lattice.node_count;
    stage->mounts = ARENA_NEW(&stage->arena, Mount, most);
    stage->meshes = ARENA_NEW(&stage->arena, const Figure **, scene->body_count);
    if (!stage->mounts || !stage->meshes || !add_bodies(stage))
        return false;
    stage->mounts[stage->mount_count++] =
        (Mount){"world", MOUNT_WORLD, {WORLD, WORLD}, .colour = linear_colour(LINK_GREY)};
    for (const SceneMarker *own = scene->markers; own < scene->markers + scene->marker_count; own++)
        stage->mounts[stage->mount_count++] = (Mount){own->name,
                                                      MOUNT_MARKER,
                                                      {own->body, WORLD},
                                                      {own->at},
                                                      {nearest_point(stage, own->body, own->at)},
                                                      .colour = linear_colour(MARKER_INK)};
    for (const SceneJoint *own = scene->joints; own < scene->joints + scene->joint_count; own++)
        if (own->kind == &JOINT_ROD)
            add_link(stage, own->name, MOUNT_ROD, own->bodies, own->at);
    for (const SceneTerm *own = scene->terms; own < scene->terms + scene->term_count; own++)
        if (own->kind->scope == TERM_BETWEEN)
            add_link(stage, own->name, MOUNT_SPRING, own->bodies, own->at);
    for (int k = 0; k < scene->soft_count; k++)
        if (!add_beads(stage, scene->softs[k].body))
            return false;
    return true;
}

bool stage_create(Context *context, const Scene *scene, Stage *stage) {
    *stage = (Stage){.context = context, .scene = scene, .model = model_create(scene)};
    return (stage->model && scene_signals(&stage->arena, scene, &stage->signals) &&
            add_mounts(stage)) ||
           FAIL_MEMORY(context);
}

void stage_free(Stage *stage) {
    model_free(stage->model);
    arena_free(&stage->arena);
}
