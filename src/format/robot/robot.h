// A tree of links, as robot files have it. A format reads its XML into one and writes one as XML;
// other files here take it to and from a scene. Errors are remembered in `xml.failed`.
#pragma once

#include "format/recording/sheet.h"
#include "format/robot/xml.h"
#include "geometry/mesh.h"

enum { MOST_LINKS = 2000, MOST_ITEMS = 10000, MOST_LOSSES = 64 };

// A frame within another.
typedef struct {
    Vec3 position;
    Quat turn;
} Place;

static const Place NO_PLACE = {.turn.w = 1};

typedef struct {
    double mass;
    Vec3 center;
    Mat3 inertia; // about the centre
} Inertial;

typedef enum { JOIN_FIXED, JOIN_HINGE, JOIN_SLIDER, JOIN_BALL, JOIN_FREE } Join;

// What holds a link to its parent.
typedef struct {
    Join kind;
    const char *name;  // may be NULL
    Vec3 anchor, axis; // in the link's frame; the axis is a unit vector
    bool limited;
    double limits[2], damping, friction, armature;
    double start, rate;
    double reference; // the start that its file gives
    XmlNode *element;
} LinkJoint;

typedef struct {
    const char *name;
    int parent;  // an earlier link, or WORLD
    Place place; // in the parent's frame, with the joint at its start
    LinkJoint joint;
    Inertial inertial;
    bool is_helper;   // it only lies between two joints of one body
    bool is_trace;    // it had no mass, and was given a little
    bool joins_world; // in the scene, so that it collides with its parent, which is fixed
    bool is_scenery;  // it stands for one geom of the world
    bool is_particle; // or `driven`, as in a scene; these and the rates are only written
    bool is_driven;
    Vec3 velocity, spin; // in world axes
    XmlNode *element;    // with its inertial
    XmlNode *placer;     // with its place, which is in the frame `base` of its parent's
    Place base;

    int host;    // itself, or the link that robot_tidy merged it into
    int cluster; // the topmost link that it is fixed to; WORLD when it cannot move
    Place world; // at the start
} RobotLink;

typedef struct {
    const char *name;      // may be NULL
    int link, first_link;  // the second is the one before any merging
    const ShapeKind *kind; // sized as in a scene; a plane's normal is its z
    Vec3 size;
    Place place;
    const Mesh *mesh;
    const char *file;        // of the mesh, as seen from the robot's file
    unsigned type, affinity; // it touches a geom whose affinity shares a bit with its type
    double friction;         // NaN: the file has none
    bool frictionless;
    int priority;
    XmlNode *element;
} Geom;

typedef struct {
    const char *name;
    int link; // or WORLD
    Vec3 at;
} Site;

// What holds two links outside the tree.
typedef enum { TIE_BALL, TIE_WELD, TIE_ROD, TIE_SPRING } TieKind;
typedef struct {
    TieKind kind;
    const char *name;
    int links[2]; // either may be WORLD
    Vec3 at[2];
    double stiffness, damping, length, limits[2];
} Tie;

// How two links touch, where that is not the usual.
typedef struct {
    int links[2];
    double friction; // NaN: they pass through each other
} LinkPair;

typedef struct {
    const char *what;
    Phrase names;
} Loss;

typedef struct RobotFormat RobotFormat;

typedef struct {
    Xml xml;
    const char *path; // of the file that is read or written
    const char *name;
    const RobotFormat *format;
    Vec3 gravity;
    double step;             // 0 when none is written
    double friction;         // between links that no pair names; NaN when none is written
    bool collides;           // the same
    bool planar;             // free links move in the plane z = 0
    bool touches_parents;    // the file asks that jointed links collide
    bool recomputes_masses;  // the file overrides its own inertials
    double radians_per_unit; // of the file's angles
    RobotLink *links;
    Geom *geoms;
    Site *sites;
    Tie *ties;
    LinkPair *pairs;
    int link_count, geom_count, site_count, tie_count, pair_count;
    size_t pair_capacity;
    Loss losses[MOST_LOSSES];
    int loss_count;
} Robot;

struct RobotFormat {
    const char *name, *root_tag;
    bool spares_overlaps; // links that are jointed to fixed ones, or start overlapping, do not
                          // collide
    void (*read)(Robot *robot, XmlNode *root);
    void (*write)(Robot *robot, XmlNode *root);
    // Each sets what the elements of a link that was read say.
    void (*set_inertial)(Robot *robot, XmlNode *element, const Inertial *inertial);
    void (*set_joint)(Robot *robot, XmlNode *element, const LinkJoint *joint);
    void (*set_place)(Robot *robot, XmlNode *placer, Place place);
    void (*set_friction)(Robot *robot, double old, double friction); // may be NULL
};

extern const RobotFormat FORMAT_URDF, FORMAT_MJCF;

// robot.c
Robot *robot_create(Context *context, const char *path); // NULL: out of memory
void robot_free(Robot *robot);
// Each is NULL on failure. `element` is for the message, and may be NULL.
RobotLink *robot_add_link(Robot *robot, XmlNode *element, const char *name, int parent,
                          Place place);
Geom *robot_add_geom(Robot *robot, const Geom *geom);
void robot_add_site(Robot *robot, const XmlNode *element, Site site);
void robot_add_tie(Robot *robot, const XmlNode *element, Tie tie);
void robot_add_pair(Robot *robot, int a, int b, double friction);
int robot_find_link(const Robot *robot, const char *name); // WORLD when there is none
Place robot_world_place(const Robot *robot, int link);
const char *robot_format(Robot *robot, const char *format, ...) PRINTF_LIKE(2, 3); // "" on failure
// Notes what cannot be carried over. Each `what` gets one warning, with all of its names.
void robot_lose(Robot *robot, const char *what, const char *name);
void robot_warn(const Robot *robot);
// Reads the file, and sets the geom's mesh and scale. If it cannot be used, notes why and is false.
bool robot_load_mesh(Robot *robot, Geom *geom, const char *file, Vec3 scale);
Vec3 robot_vector(Robot *robot, const XmlNode *element, const char *name, Vec3 otherwise);
Vec3 robot_direction(Robot *robot, const XmlNode *element, Vec3 vector); // of length 1
void robot_set_vector(Robot *robot, XmlNode *element, const char *name, Vec3 vector);

// frames.c
Place place_within(Place outer, Place inner);
Place place_inverse(Place place);
Vec3 place_point(Place place, Vec3 point);
bool place_is_turned(Place place);
// In its parent's frame, with its joint at this angle or offset.
Place link_place_at(const RobotLink *link, double travel);
Inertial inertial_moved(Place place, Inertial inertial);
Inertial inertial_sum(Inertial a, Inertial b);
Inertial inertial_scaled(double factor, Inertial inertial);
Mat3 inertia_from_entries(const double entries[6]); // xx yy zz xy xz yz
void inertia_entries(const Mat3 *inertia, double entries[6]);
// Raises the principal moments to `least`, and deals with a largest one beyond the sum of the
// others. Returns whether that changed much.
typedef enum { MEND_NOT, MEND_BY_MEAN, MEND_BY_RAISING } Mending;
bool inertia_mend(Mat3 *inertia, double least, Mending mending);
// In the frame where its link has this place.
Shape geom_shape(const Geom *geom, Place link);
Inertial geom_inertial(const Geom *geom); // at a density of 1, in its link's frame

// tidy.c: makes of a file's links what a scene can hold.
void robot_find_clusters(Robot *robot);
void robot_tidy(Robot *robot);
// pairs.c: replaces the pairs that a file lists by all that differ from the scene's rule.
void robot_settle_pairs(Robot *robot);
// scene_text.c. Free it. NULL on failure.
char *robot_scene_text(Robot *robot);
// from_scene.c
void robot_from_scene(Robot *robot, const Scene *scene);
// update.c: puts the numbers of `changed` into the XML of a robot that was read.
void robot_update(Robot *robot, const Robot *changed);
