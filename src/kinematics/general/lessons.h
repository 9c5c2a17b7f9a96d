// What an object's poses teach about its seams.
#pragma once

#include "kinematics/general/transformer.h"

enum { LESSON_POSES = 6 };
// There is a lesson for each level, and one on components of which some are already grouped.
enum { LESSON_GROUPS = LEVEL_COUNT, LESSON_COUNT };

typedef struct {
    float half[3], contact[3];
    float verdict; // 0 or 1; -1 where there is no question
    float mover;   // the same
    float bending; // for the seam of a piece with itself, in its radii; otherwise 0
    bool has_twists;
    float twists[LESSON_POSES][TWIST_NUMBERS];
} Answer;

// The seams of one object at one level.
typedef struct {
    int count;
    SeamView *views;
    Answer *answers;
} Lesson;

// Fills `lessons[LESSON_COUNT]`, in `arena`, for the object as it is in frame `rest`. One that has
// nothing to teach has no seams. False: out of memory.
bool lessons_make(Arena *arena, Arena *scratch, const Poses *poses, int rest, Random *random,
                  Lesson *lessons);

// The loss of one seam in one pose, whose slopes it adds to those of the heads' `row`: cross
// entropies, and the squared error of the twist plus the divergence of the posterior from the
// prior. NaN when memory runs out.
double answer_loss(Tape *tape, const Answer *answer, int pose, Random *random, const Heads *heads,
                   int row);
