// The command line of one command.
#pragma once

#include "command.h"

// Fills run->arguments from the words that follow the program's name.
bool arguments_parse(Run *run, int count, char **words);
void arguments_print_help(const Command *command);
