#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "format/recording/import.h"
#include "format/recording/npz.h"

// `mapped`: apply the scene's `recording:` block. Frees the sheet.
static Recording *import_sheet(Context *context, Sheet *sheet, bool laid_out, const Scene *scene,
                               bool mapped, const Selection *selection) {
    static const RecordingRules NO_RULES = {.begin = -INFINITY};
    static const Selection EVERYTHING = {.from = -INFINITY, .to = INFINITY};
    Import import = {.context = context,
                     .sheet = sheet,
                     .scene = scene,
                     .rules = scene && mapped ? &scene->recording : &NO_RULES,
                     .mapped = scene && mapped,
                     .selection = selection ? selection : &EVERYTHING};
    bool imported = laid_out && (!scene || scene_signals(&sheet->arena, scene, &import.signals) ||
                                 FAIL_MEMORY(context));
    if (imported && import.mapped && import.selection->to_show && import_is_output(&import)) {
        import.rules = &NO_RULES;
        import.mapped = false;
    }
    imported = imported && import_list_clouds(&import) && import_prepare_sources(&import) &&
               import_rows(&import) && import_clouds(&import) && import_columns(&import) &&
               import_select(&import) && import_check_rotations(&import) &&
               import_drop_unlisted_rows(&import);
    if (imported)
        import_note_provenance(&import);
    sheet_free(sheet);
    if (imported)
        return import.recording;
    recording_free(import.recording);
    return NULL;
}

// Chooses the layout.
static bool read_sheet(Context *context, const char *path, const Scene *scene, Sheet *sheet) {
    TextRules rules = text_rules(scene ? &scene->recording : NULL);
    FileBytes file;
    bool read = file_bytes_read(context, path, &file) &&
                (npz_recognise(&file) || npz_is_named(path)
                     ? sheet_from_npz(context, &file, sheet)
                     : sheet_from_text(context, &file, &rules, sheet));
    free(file.bytes);
    return read;
}

Recording *recording_read(Context *context, const char *path, const Scene *scene,
                          const Selection *selection) {
    Sheet sheet = {0};
    bool laid_out = read_sheet(context, path, scene, &sheet);
    return import_sheet(context, &sheet, laid_out, scene, true, selection);
}

Recording *recording_read_unmapped(Context *context, const char *path, const Scene *scene,
                                   const Selection *selection) {
    Sheet sheet = {0};
    bool laid_out = read_sheet(context, path, NULL, &sheet);
    return import_sheet(context, &sheet, laid_out, scene, false, selection);
}

Recording *recording_from_arrays(Context *context, const char *name, const RecordingArray *arrays,
                                 int array_count, const Scene *scene, const Selection *selection) {
    Sheet sheet = {0};
    bool laid_out = sheet_from_arrays(context, name, arrays, array_count, &sheet);
    return import_sheet(context, &sheet, laid_out, scene, true, selection);
}
