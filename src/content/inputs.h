/* Reading an inputs file: JSON Lines, in which each line is a command or a stall with its `at`.
 * Each function allocates from `pool`, which must outlive the result. */
#pragma once

#include "content/content.h"

/* Lines with the same `at` stay in the order written. */
struct inputs {
    struct commands commands;
    struct stalls stalls;
};

enum status inputs_load(const struct content *content, const char *path, struct pool *pool,
                        struct inputs *inputs, struct error *error);
/* Does the same, as if the file `name` held `text`. */
enum status inputs_read(const struct content *content, const char *name, const char *text,
                        struct pool *pool, struct inputs *inputs, struct error *error);
/* Compiles a command that has no `at`, as a file would that has no other line. An error has no
 * FILE:LINE:COLUMN. */
enum status inputs_compile_command(const struct content *content, const char *json,
                                   struct pool *pool, struct command *command, struct error *error);
