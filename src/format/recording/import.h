// The steps from a Sheet to a Recording. Until the last, the recording has a row for each row of
// the sheet, and its trajectories list those that count.
#pragma once

#include "format/recording/sheet.h"
#include "format/recording/units.h"
#include "model/signal.h"

// A cloud that the scene can use.
typedef struct {
    const char *name;
    const SceneBody *body;
    Quantity quantity;
} CloudSignal;

typedef struct {
    Context *context;
    Sheet *sheet;
    const Scene *scene; // or NULL
    Signals signals;    // none without a scene
    CloudSignal *clouds;
    int cloud_count;
    const RecordingRules *rules;
    ColumnRule *column_rules; // theirs, with one for each column where they name a whole body
    int column_rule_count;
    bool mapped; // the rules are the scene's
    const Selection *selection;
    Recording *recording;
} Import;

// Where a column of the recording comes from: scale * (from - minus) + offset, after units.
typedef struct {
    const char *name;
    SheetColumn *from, *minus; // `from` is NULL when the sheet lacks it
    const ColumnRule *rule;    // or NULL
} Source;

// import_sources.c: hides ignored and renamed columns, and checks the names in the rules.
bool import_prepare_sources(Import *import);
// Follows the rule for `name`, or else looks for that name.
bool import_find_source(Import *import, const char *name, Match match, Source *source);
bool import_find_cloud(Import *import, const char *name, Match match, Source *source);
// Fills a value, or a cloud's vectors, for each row of the sheet, in SI units.
bool import_read_source(Import *import, const Source *source, Quantity quantity, double *values);
// For messages: the scene's column nearest to `name`, or NULL; and all of them.
const char *import_suggest_column(const Import *import, const char *name);
Phrase import_list_columns(const Import *import);

// Warns of what the file's program leaves to the scene; or without a scene, keeps that for later.
void import_note_provenance(Import *import);

// import_rows.c: creates the recording, with its trajectories and times.
bool import_rows(Import *import);
// import_columns.c
bool import_columns(Import *import);
bool import_check_rotations(Import *import);
// import_shown.c: whether the sheet is one of our outputs, which is never mapped.
bool import_is_output(Import *import);
// import_clouds.c: lists the scene's clouds; adds those, or without a scene, all of the sheet's.
bool import_list_clouds(Import *import);
bool import_clouds(Import *import);
// import_selection.c: narrows the trajectories, then drops the rows that none of them lists.
bool import_select(Import *import);
bool import_drop_unlisted_rows(Import *import);
