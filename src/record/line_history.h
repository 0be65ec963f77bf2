/* Maps a recorded `line` to a file and a line in it, in a session whose reloads change the files
 * part-way. It keeps the files' names and lengths, and not their text. */
#pragma once

#include "record/lines.h"

/* The files that lines count in, from `tick` on. */
struct line_period {
    int64_t tick;
    struct line_index lines;
};

/* A zeroed history is empty. */
struct line_history {
    VEC(struct line_period) periods;
    bool has_includes; /* some period has more than one file */
    struct pool pool;
};

/* Adds a period, unless the last one begins at `tick` or later. A preamble's tick is -1. */
enum status line_history_add(struct line_history *history, int64_t tick,
                             const struct source *sources, size_t count, struct error *error);
/* Does the same for the reload among one tick's records, if there is one. */
enum status line_history_follow(struct line_history *history, int64_t tick,
                                const struct record *records, size_t count, struct error *error);
/* Finds a line of one of that tick's records. The file's name lasts as long as the history. */
struct source_line line_history_find(const struct line_history *history, int64_t tick,
                                     int64_t line);
void line_history_release(struct line_history *history);
