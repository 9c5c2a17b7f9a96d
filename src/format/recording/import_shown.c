// `view` and `render` take measurements, which the scene maps, and outputs, which it must not.
#include <string.h>

#include "format/recording/import.h"

// Every column of the scene's state, under its own name and in the order that `simulate` writes.
static bool has_whole_state(const Import *import) {
    const SheetColumn *column = import->sheet->columns, *end = column + import->sheet->column_count;
    for (const Signal *signal = import->signals.items;
         signal < import->signals.items + import->signals.count; signal++)
        for (int c = 0; !signal_is_input(signal) && c < signal->width; c++) {
            while (column < end && strcmp(column->header, signal->columns[c]) != 0)
                column++;
            if (column == end)
                return false;
        }
    return import->signals.count > 0;
}

static bool changes_values(const RecordingRules *rules) {
    for (int i = 0; i < rules->column_count; i++)
        if (strcmp(rules->columns[i].name, rules->columns[i].from) == 0)
            return true;
    return (rules->metres_per_unit != 0 && rules->metres_per_unit != 1) || rules->degrees ||
           rules->y_up;
}

bool import_is_output(Import *import) {
    const Sheet *sheet = import->sheet;
    bool has_ledger = false;
    for (const SheetColumn *column = sheet->columns; column < sheet->columns + sheet->column_count;
         column++) {
        if (strcasecmp(column->header, "predicted") == 0)
            return true;
        has_ledger |= strcmp(column->header, "energy.dissipated") == 0;
    }
    if (!has_whole_state(import))
        return false;
    if (!has_ledger && changes_values(import->rules))
        context_warn(import->context,
                     "%s has every column that simulate writes, so it is taken to be in SI units, "
                     "without the `recording:` block of %s. If it is a measurement, first run "
                     "`visviva convert --scene` on it",
                     sheet->path, import->scene->path);
    return true;
}
