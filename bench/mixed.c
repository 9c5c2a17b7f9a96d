// Counts the faults of 10,000 random mixed scenes, as a Markdown table.
#include <stdio.h>

#include "support/clock.h"
#include "support/faults.h"
#include "support/files.h"
#include "support/mixed_scene.h"

enum { FIRST = 10000, COUNT = 10000 }; // the tests have lower seeds

int main(void) {
    void *folder;
    Survey survey = {0};
    if (write_mixed_scene_files(&folder))
        return 1;
    for (int seed = FIRST; seed < FIRST + COUNT; seed++)
        survey_mixed_scene(seed, false, &survey);
    printf("| scenes | failed or hung | gained energy | sank in | mean time | longest |\n"
           "|---|---|---|---|---|---|\n| %d | %d | %d | %d | %.3f s | %.1f s |\n",
           COUNT, survey.failed, survey.gained, survey.sunk, cpu_seconds() / COUNT, survey.slowest);
    return leave_temporary_folder(&folder);
}
