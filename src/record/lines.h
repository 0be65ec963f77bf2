/* Maps a recorded `line` to a file and a line in it. Line numbers run on through all of a session's
 * sources: if the scenario has 40 lines, line 41 is the first of the next source. */
#pragma once

#include "record/record.h"

struct source_line {
    const char *file; /* NULL for line 0, which means no line */
    int64_t line;
    bool included; /* in a file other than the scenario */
};

/* Returns the number of line feeds, plus one. */
int64_t lines_count(const char *text);
/* Finds a line by scanning the sources. To find many lines, use a line_index. */
struct source_line lines_locate(const struct source *sources, size_t count, int64_t line);

/* A zeroed index is empty. It borrows the sources. */
struct line_index {
    const struct source *sources;
    size_t count;
    int64_t *lines_before;
};

/* Returns false if memory ran out. */
bool line_index_build(struct line_index *index, const struct source *sources, size_t count);
struct source_line line_index_find(const struct line_index *index, int64_t line);
void line_index_release(struct line_index *index);
