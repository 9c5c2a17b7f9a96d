// Poses from NumPy files, meshes and animated glTF, told apart by their extensions.
#pragma once

#include "kinematics/poses.h"

// The second counts a point once in each frame; it is what an npz can hold.
enum { POSE_RATE = 24, MOST_POSED_POINTS = 80000000, MOST_SAMPLED_FRAMES = 100000 };

// An npz of `points`, (frames, N, 3) or (N, 3), and perhaps `faces`; such points alone in an .npy;
// a mesh, as one frame; or an animated glTF, as its mesh and then its clips, without root motion.
bool poses_read(Context *context, Arena *arena, const char *path, Poses *poses);
// The same, but a file with one frame or no faces is bad input.
bool poses_read_animated(Context *context, Arena *arena, const char *path, Poses *poses);
// Only the first frame, so no animation is read.
bool poses_read_rest(Context *context, Arena *arena, const char *path, Poses *poses);

// An npz, whole or not at all.
bool poses_write(Context *context, const char *path, const Poses *poses);

// Whether it is an npz of poses, and not a recording.
bool is_poses_archive(const char *path);

typedef struct {
    const char *name; // may be empty
    double duration;  // s
    int first_frame, frame_count;
} Clip;

// A glTF's clips, which may be none, without sampling them.
bool clips_read(Context *context, Arena *arena, const char *path, Clip **clips, int *count);
