/* Compiling what a session is given from outside: commands and stalls. */
#pragma once

#include "content/compile/compiler.h"

/* Compiles one command, and removes its `at` from the map. */
struct command command_compile(struct compiler *compiler, struct node *map);

/* Compiles a scenario's `stalls`. */
struct stalls stalls_compile(struct reader *in, struct node *section);
/* Compiles the lines of an inputs file that have the key `stall`. `own` are the scenario's. */
struct stalls stalls_compile_lines(struct reader *in, struct nodes lines, struct stalls own);

/* Compiles one command against finished content, from the tree that `make_tree` returns. The caller
 * sets the compiler's `content` and `origin`, and any of `known`, `in.file` and `in.sources`. */
enum status command_compile_tree(struct compiler compiler,
                                 struct node *(*make_tree)(struct reader *in, const void *context),
                                 const void *context, struct pool *pool, struct command *command,
                                 struct error *error);
