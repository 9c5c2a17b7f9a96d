// Files for tests, in a folder that is removed afterwards.
#pragma once

// cmocka fixtures: the first makes an empty temporary folder the working directory.
int enter_temporary_folder(void **state);
int leave_temporary_folder(void **state);

void write_text(const char *path, const char *text);
// The caller frees it.
char *read_text(const char *path);
