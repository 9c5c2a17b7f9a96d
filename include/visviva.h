// visviva: a differentiable simulator that learns from recordings. Units are SI.
//
// A function that can fail returns a status and leaves its message in the context. It sets its
// result to NULL on failure. The library never prints and never ends the process.
// A context serves one thread at a time. Every other handle is constant and may be shared.
// Handles may be freed in any order, and freeing NULL does nothing.
//
// Start each options struct from its VV_..._DEFAULTS, or pass NULL for all the defaults. Later
// versions only append to a struct; its `size` tells the library which fields the caller knows.
#ifndef VISVIVA_H
#define VISVIVA_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
    VV_OK = 0,
    VV_FAILED = 1,   // the run failed: it diverged, or memory or the disk is full
    VV_BAD_INPUT = 2 // the caller can mend it; the message says how
} vv_status;

typedef struct vv_context vv_context;
typedef struct vv_scene vv_scene;
typedef struct vv_recording vv_recording;
typedef struct vv_fit vv_fit;
typedef struct vv_score vv_score;
typedef struct vv_rollout vv_rollout;
typedef struct vv_plan vv_plan;
typedef struct vv_kinematics vv_kinematics;
typedef struct vv_shapes vv_shapes;

// Such as "0.1.0".
const char *vv_version(void);
// The one of `names` that a mistyped `word` most likely means; NULL when none is close.
const char *vv_nearest_name(const char *word, const char *const *names, size_t count);
// Frees the JSON text that a vv_..._describe function made, or a page.
void vv_text_free(char *text);

// ---- Contexts ----

// What a signal handler, a callback or another thread may ask of a call that is under way.
typedef enum {
    VV_GO_ON = 0,
    VV_STOP_SOON = 1, // a fit, plan or training ends as at its time limit; other long calls fail
    VV_STOP_NOW = 2   // nothing is kept, so there is less to wait for
} vv_stop;

// The callbacks are called from inside the library's functions, one at a time.
typedef struct {
    size_t size;
    int threads; // 0: every core. Results do not depend on it.
    uint64_t seed;
    void (*on_warning)(void *listener, const char *text);
    void (*on_progress)(void *listener, const char *stage, double fraction);
    void *listener;
    const volatile int *stop; // holds a vv_stop, which must not fall during a call; or NULL
} vv_context_options;
#define VV_CONTEXT_DEFAULTS ((vv_context_options){.size = sizeof(vv_context_options)})

// NULL when memory has run out.
vv_context *vv_context_create(void);
vv_status vv_context_configure(vv_context *context, const vv_context_options *options);
// Why the last call with this context failed; "" when it did not.
const char *vv_context_message(const vv_context *context);
void vv_context_free(vv_context *context);

// ---- Scenes ----

// From YAML; or from URDF or MJCF, named .urdf, .xml or .mjcf, with warnings of what is lost.
vv_status vv_scene_read(vv_context *context, const char *path, vv_scene **scene);
// From YAML or JSON text. `path` names it in messages and anchors relative paths; it may be NULL.
vv_status vv_scene_parse(vv_context *context, const char *text, const char *path, vv_scene **scene);
// The extension chooses YAML, URDF (.urdf) or MJCF (.xml), and warnings name what is lost. Unless
// `original` is NULL, that URDF or MJCF is written again, with the scene's numbers in it.
vv_status vv_scene_write(vv_context *context, const vv_scene *scene, const char *original,
                         const char *path);
// Refuses, as an output, any file that the scene names: a mesh, its table, its weights and so on.
vv_status vv_scene_check_output(vv_context *context, const vv_scene *scene, const char *path);
vv_status vv_scene_describe(vv_context *context, const vv_scene *scene, char **json);
void vv_scene_free(vv_scene *scene);
// What a scene would understand from an OBJ, STL, PLY or glTF file.
vv_status vv_mesh_describe(vv_context *context, const char *path, char **json);

// ---- Poses ----

// Whether the file is an npz of poses, and not a recording.
bool vv_is_poses_archive(const char *path);
// The frames of an npz of poses; or the clips of a glTF, and the frames that they would give.
vv_status vv_poses_describe(vv_context *context, const char *path, char **json);
// Samples an animated glTF into an npz of poses, and describes that unless `json` is NULL.
vv_status vv_poses_convert(vv_context *context, const char *path, const char *output, char **json);

// ---- Recordings ----

typedef struct {
    size_t size;
    const vv_scene *scene;    // picks the columns and maps them by its `recording:` block; or NULL
    const char *trajectories; // labels and inclusive ranges, such as "0-99,120"; NULL: all
    double from, to;          // s, inclusive
    bool may_miss; // with none of `trajectories` in it, the recording is NULL, and that is no error
    // Not 0: it is read for vv_view or vv_render. Columns that the scene lacks are kept, and an
    // output of vv_simulate or vv_predict is recognised and not mapped.
    int64_t to_show;
} vv_read_options;
#define VV_READ_DEFAULTS                                                                           \
    ((vv_read_options){.size = sizeof(vv_read_options), .from = -INFINITY, .to = INFINITY})

// A column as an npz file holds it, in row-major order. NaN: not measured.
typedef struct {
    const char *name;
    const double *values;
    const char *const *texts; // in place of `values`, for `trajectory` labels that are words
    // {rows} or {trajectories, rows}, and for a cloud then {points, 3}; unused entries are 0
    size_t shape[4];
} vv_array;

// From CSV or npz.
vv_status vv_recording_read(vv_context *context, const char *path, const vv_read_options *options,
                            vv_recording **recording);
// The same for a file that already has the scene's names and units, as every output does.
vv_status vv_recording_read_prediction(vv_context *context, const char *path,
                                       const vv_read_options *options, vv_recording **recording);
// As vv_recording_read, from arrays, which are copied.
vv_status vv_recording_from_arrays(vv_context *context, const vv_array *arrays, size_t count,
                                   const vv_read_options *options, vv_recording **recording);
// The extension chooses npz or CSV. The file is replaced whole or left untouched.
vv_status vv_recording_write(vv_context *context, const vv_recording *recording, const char *path);
// Whether a recording could be written there, for use before long work.
vv_status vv_recording_check_output(vv_context *context, const char *path);
vv_status vv_recording_describe(vv_context *context, const vv_recording *recording, char **json);
void vv_recording_free(vv_recording *recording);

// These copy nothing: what they return lives as long as the recording. They give 0 or NULL for
// what is not there. Column 0 is `t`; `trajectory` is not a column.
size_t vv_recording_row_count(const vv_recording *recording);
size_t vv_recording_column_count(const vv_recording *recording);
const char *vv_recording_column_name(const vv_recording *recording, size_t index);
const double *vv_recording_column(const vv_recording *recording, const char *name); // [row]
// A cloud has a vector for each of a body's points: NAME.points, NAME.velocities or NAME.forces.
size_t vv_recording_cloud_count(const vv_recording *recording);
const char *vv_recording_cloud_name(const vv_recording *recording, size_t index);
const double *vv_recording_cloud(const vv_recording *recording, const char *name,
                                 size_t *point_count); // [row][point][3]
size_t vv_recording_trajectory_count(const vv_recording *recording);
const char *vv_recording_trajectory_label(const vv_recording *recording, size_t index);
// The trajectory's rows, by rising time.
const size_t *vv_recording_trajectory_rows(const vv_recording *recording, size_t index,
                                           size_t *count);

// ---- Files of any kind ----

// What a scene, a mesh, poses or a recording holds. `options` go with a recording.
vv_status vv_file_describe(vv_context *context, const char *path, const vv_read_options *options,
                           char **json);
// Writes the file in the format that `output` names, and describes that unless `json` is NULL.
vv_status vv_file_convert(vv_context *context, const char *path, const char *output,
                          const vv_read_options *options, char **json);

// ---- Simulating and predicting ----

typedef struct {
    size_t size;
    bool energy;                // adds the energy.* columns
    double rate;                // rows per second
    const vv_recording *inputs; // forces, torques and driven bodies; or NULL
} vv_simulate_options;
#define VV_SIMULATE_DEFAULTS                                                                       \
    ((vv_simulate_options){.size = sizeof(vv_simulate_options), .rate = 100})

// Runs the scene from its written state for `duration` seconds.
vv_status vv_simulate(vv_context *context, const vv_scene *scene, double duration,
                      const vv_simulate_options *options, vv_recording **motion);

typedef struct {
    size_t size;
    bool energy;
    double observe;  // s after a trajectory's first row, beyond which measurements are hidden
    double duration; // s of rows to append
    // Runs to draw at random. A column NAME then also has NAME.run0, NAME.run1, ... and the
    // quantiles NAME.q05, NAME.q50 and NAME.q95.
    int64_t samples;
} vv_predict_options;
#define VV_PREDICT_DEFAULTS                                                                        \
    ((vv_predict_options){.size = sizeof(vv_predict_options), .observe = INFINITY})

// Continues each trajectory, open loop, from the state that its measured rows imply.
vv_status vv_predict(vv_context *context, const vv_scene *scene, const vv_recording *recording,
                     const vv_predict_options *options, vv_recording **prediction);

// ---- Fitting ----

typedef struct {
    size_t size;
    double time_limit;   // s of wall time, after which the best result so far is returned
    int64_t uncertainty; // not 0: also measures how forecasts scatter, for sampled predictions
    // Where the fit will be written; or NULL. For NAME.yaml the values so far are kept in
    // NAME.checkpoint.yaml, until vv_fit_write writes NAME.yaml.
    const char *output;
    int64_t resume; // not 0: starts from that checkpoint's values, or else from the output's
} vv_fit_options;
#define VV_FIT_DEFAULTS ((vv_fit_options){.size = sizeof(vv_fit_options), .time_limit = INFINITY})

typedef struct {
    const char *name; // a parameter's name or a key's path, then [GROUP] for one fitted by group
    const char *unit; // "" when it has none
    double guess, value;
    bool determined;
    double interval[2]; // 95%; NaN unless determined
    const char *reason; // why it is not determined; or NULL
} vv_parameter;

// Learns every {fit: ...} number of the scene. Read the recordings with that scene.
vv_status vv_fit_scene(vv_context *context, const vv_scene *scene, vv_recording *const *recordings,
                       size_t count, const vv_fit_options *options, vv_fit **fit);
// What these return lives as long as the fit, and is NULL when there is no such parameter.
size_t vv_fit_parameter_count(const vv_fit *fit);
const vv_parameter *vv_fit_parameter(const vv_fit *fit, size_t index);
const vv_parameter *vv_fit_find_parameter(const vv_fit *fit, const char *name);
// The scene with the learned values as its guesses: as a new handle, or as a YAML file.
vv_status vv_fit_make_scene(vv_context *context, const vv_fit *fit, vv_scene **fitted);
vv_status vv_fit_write(vv_context *context, const vv_fit *fit, const char *path);
// Whether a fitted scene could be written there, for use before long work.
vv_status vv_fit_check_output(vv_context *context, const char *path);
vv_status vv_fit_describe(vv_context *context, const vv_fit *fit, char **json);
void vv_fit_free(vv_fit *fit);

// ---- Scoring ----

// Averaged over time, then over trajectories. NaN: the recordings do not share that quantity.
typedef struct {
    const char *name; // of a body or marker
    double position;  // m
    double rotation;  // rad, between orientations in 3D
    double angle;     // rad, between `.angle` values
} vv_error;

vv_status vv_score_prediction(vv_context *context, const vv_recording *prediction,
                              const vv_recording *measured, vv_score **score);
// What these return lives as long as the score, and is NULL when there is no such entry.
size_t vv_score_error_count(const vv_score *score);
const vv_error *vv_score_error(const vv_score *score, size_t index);
vv_status vv_score_describe(vv_context *context, const vv_score *score, char **json);
void vv_score_free(vv_score *score);

// ---- Pages, pictures and video ----

typedef struct {
    size_t size;
    const char *const *labels; // one for each recording; NULL: the names of their files
} vv_view_options;
#define VV_VIEW_DEFAULTS ((vv_view_options){.size = sizeof(vv_view_options)})

// An HTML page that plays and plots the recordings, and needs no other file.
vv_status vv_view(vv_context *context, const vv_scene *scene, vv_recording *const *recordings,
                  size_t count, const vv_view_options *options, char **html);
// The same page, led by the verdict on a fit. Give the recordings that it was made from, in order.
vv_status vv_fit_report(vv_context *context, const vv_fit *fit, vv_recording *const *recordings,
                        size_t count, char **html);
// The file is replaced whole or left untouched. With a NULL `html` it only checks that it could be.
vv_status vv_page_write(vv_context *context, const char *html, const char *path);

// A field that is 0 or NULL takes the format's default.
typedef struct {
    size_t size;
    // A file: "mp4", "png" or "glb", by default as the path ends. Or a folder of control signals:
    // "wan-move", "tracking", "vace" or "ati".
    const char *format;
    const char *image;     // control signals: a photograph to be their first frame
    double rate, duration; // mp4: its frames per second, and its length in s
    int64_t width, height; // pixels
    int64_t exposures;     // png: how many instants it shows
} vv_render_options;
#define VV_RENDER_DEFAULTS ((vv_render_options){.size = sizeof(vv_render_options)})

// Draws the recording's first trajectory, and describes what it wrote unless `json` is NULL.
// Video and `image` need the program ffmpeg.
vv_status vv_render(vv_context *context, const vv_scene *scene, const vv_recording *recording,
                    const char *path, const vv_render_options *options, char **json);

// ---- Several processes ----

// How processes on one kind of processor reach each other; visviva-mpi fills this from MPI.
typedef struct {
    size_t size;
    int rank, count; // this process, from 0; and all of them
    // Gives every rank's bytes, one after another by rank, which must hold until the next call.
    const void *(*gather)(void *self, const void *bytes, size_t size);
    // Ends the job, and does not return. Nor may `gather`, once a call has failed on another rank.
    void (*quit)(void *self, const char *reason);
    void *self;
} vv_ranks;
#define VV_RANKS_DEFAULTS ((vv_ranks){.size = sizeof(vv_ranks), .count = 1})

// From now on every rank must make the same calls to vv_fit_scene, vv_plan_... and
// vv_kinematics_train, which share out the work. Only the first rank's result counts.
vv_status vv_context_join(vv_context *context, const vv_ranks *ranks);
// Where the scene's fit allows it, drops the rows that other ranks will hold. The recording then
// serves only vv_fit_scene, after recordings with `earlier` trajectories.
vv_status vv_recording_keep_share(vv_context *context, vv_recording *recording,
                                  const vv_scene *scene, size_t earlier);

// ---- Gradients ----

// A start state such as "ball.velocity", a named or fitted parameter, or a control such as
// "ball.force", which has a row for each interval over which it holds.
typedef struct {
    const char *name;
    size_t offset;          // of its first number among a rollout's values
    size_t rows, width;     // only a control has more than one row
    const double *values;   // [rows][width]: as planned or, in a rollout, as the scene has them
    const double *gradient; // of a plan's loss, in the same shape; NULL in a rollout
} vv_variable;

typedef struct {
    size_t size;
    double rate;                // rows per second, of the outputs and of every control
    const vv_recording *inputs; // driven bodies, and inputs of bodies that have no control; or NULL
} vv_rollout_options;
#define VV_ROLLOUT_DEFAULTS ((vv_rollout_options){.size = sizeof(vv_rollout_options), .rate = 100})

// A run of the scene as a function: from the values of `varied`, one after another, to `columns`
// at the rows that vv_simulate would write. Both lists end with NULL.
vv_status vv_rollout_create(vv_context *context, const vv_scene *scene, double duration,
                            const char *const *varied, const char *const *columns,
                            const vv_rollout_options *options, vv_rollout **rollout);
size_t vv_rollout_value_count(const vv_rollout *rollout);
size_t vv_rollout_row_count(const vv_rollout *rollout);
// It lives as long as the rollout, and is NULL past the last one.
const vv_variable *vv_rollout_variable(const vv_rollout *rollout, size_t index);
// `values` is [runs][value], and `outputs` [runs][row][column]. The runs are spread over threads.
vv_status vv_rollout_run(vv_context *context, const vv_rollout *rollout, size_t runs,
                         const double *values, double *outputs);
// The vector-Jacobian product: from a loss's derivatives by the outputs, `adjoints`, to those by
// the values. It needs no earlier vv_rollout_run, and warns where the result is not exact.
vv_status vv_rollout_gradient(vv_context *context, const vv_rollout *rollout, size_t runs,
                              const double *values, const double *adjoints, double *gradient);
void vv_rollout_free(vv_rollout *rollout);

// ---- Planning ----

typedef struct {
    size_t size;
    int iterations;            // at most, in each descent; 0 only evaluates the start
    int starts;                // at most; 1 descends from the task's own start alone
    double time_limit;         // s of wall time, after which the best result so far is returned
    const vv_recording *guess; // where varied states and controls start; or NULL
} vv_plan_options;
#define VV_PLAN_DEFAULTS                                                                           \
    ((vv_plan_options){.size = sizeof(vv_plan_options),                                            \
                       .iterations = 1000,                                                         \
                       .starts = 128,                                                              \
                       .time_limit = INFINITY})

// Solves a task, from a file or from YAML or JSON text. A goal that is not reached is a warning.
vv_status vv_plan_file(vv_context *context, const vv_scene *scene, const char *path,
                       const vv_plan_options *options, vv_plan **plan);
vv_status vv_plan_text(vv_context *context, const vv_scene *scene, const char *text,
                       const vv_plan_options *options, vv_plan **plan);
double vv_plan_loss(const vv_plan *plan);
bool vv_plan_reached(const vv_plan *plan); // every goal
// It lives as long as the plan, and is NULL when the task does not vary that name.
const vv_variable *vv_plan_find_variable(const vv_plan *plan, const char *name);
// The planned motion with its inputs, and the scene on which vv_simulate replays those.
vv_status vv_plan_motion(vv_context *context, const vv_plan *plan, vv_recording **motion);
vv_status vv_plan_write_scene(vv_context *context, const vv_plan *plan, const char *path);
vv_status vv_plan_describe(vv_context *context, const vv_plan *plan, char **json);
void vv_plan_free(vv_plan *plan);

// ---- Learned kinematics ----

typedef struct {
    size_t size;
    int modes;                  // the most that the model will give a mesh
    int generated;              // objects of the generator to learn from, beside the files'
    double time_limit;          // s of wall time, within which the training is brought to an end
    const vv_kinematics *start; // a model to train further; or NULL
    // A file that is written as the work goes on, and from which the same call resumes; or NULL.
    const char *checkpoint;
} vv_training_options;
#define VV_TRAINING_DEFAULTS                                                                       \
    ((vv_training_options){.size = sizeof(vv_training_options), .modes = 8, .time_limit = INFINITY})

// Learns how shapes can deform, from animated glTF files and npz files of poses.
vv_status vv_kinematics_train(vv_context *context, const char *const *paths, size_t count,
                              const vv_training_options *options, vv_kinematics **model);
// The path "builtin" names the model that is part of the library.
vv_status vv_kinematics_read(vv_context *context, const char *path, vv_kinematics **model);
vv_status vv_kinematics_write(vv_context *context, const vv_kinematics *model, const char *path);
// Whether a model or shapes could be written there, for use before long work.
vv_status vv_kinematics_check_output(vv_context *context, const char *path);
vv_status vv_kinematics_describe(vv_context *context, const vv_kinematics *model, char **json);
void vv_kinematics_free(vv_kinematics *model);

typedef struct {
    size_t size;
    bool unordered; // the targets are point clouds, not the mesh's points in order
    int64_t modes;  // 0: the model chooses
} vv_shape_options;
#define VV_SHAPE_DEFAULTS ((vv_shape_options){.size = sizeof(vv_shape_options)})

// The reachable shape of the mesh, moved rigidly, that is nearest to each frame of `targets`.
vv_status vv_kinematics_pose(vv_context *context, const vv_kinematics *model, const char *mesh,
                             const char *targets, const vv_shape_options *options,
                             vv_shapes **shapes);
// Plausible shapes of the mesh, drawn from the prior by the context's seed.
vv_status vv_kinematics_sample(vv_context *context, const vv_kinematics *model, const char *mesh,
                               size_t count, const vv_shape_options *options, vv_shapes **shapes);
// [frame][point][3], which lives as long as the shapes.
const double *vv_shapes_points(const vv_shapes *shapes, size_t *frame_count, size_t *point_count);
vv_status vv_shapes_write(vv_context *context, const vv_shapes *shapes, const char *path);
vv_status vv_shapes_describe(vv_context *context, const vv_shapes *shapes, char **json);
void vv_shapes_free(vv_shapes *shapes);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
