/* Compiling what a session is given from outside: commands and stalls. */
#pragma once

#include "content/compile/compiler.h"

/* Compiles one command, and removes its `at` from the map. */
struct command command_compile(struct compiler *compiler, struct node *map);

/* Compiles a scenario's `stalls`. */
struct stalls stalls_compile(struct reader *in, struct node *section);
/* Compiles the lines of an inputs file that have the key `stall`. `own` are the scenario's. */
struct stalls stalls_compile_lines(struct reader *in, struct nodes lines, struct stalls own);
