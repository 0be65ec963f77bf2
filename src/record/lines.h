/* Which file a recorded `line` is in. Lines are numbered on through a session's sources: if the
 * scenario has 40, line 41 is the first of the next source. */
#ifndef TROUPE_RECORD_LINES_H
#define TROUPE_RECORD_LINES_H

#include "record/record.h"

struct source_line {
    const char *file; /* NULL for line 0, which is none */
    int64_t line;
    bool included; /* in a file other than the scenario */
};

/* Its line breaks, plus one. */
int64_t lines_count(const char *text);
/* Reads the sources through; for many lines, use an index. */
struct source_line lines_locate(const struct source *sources, size_t count, int64_t line);

/* All zeroes is empty. It borrows the sources. */
struct line_index {
    const struct source *sources;
    size_t count;
    int64_t *lines_before;
};

/* False if memory ran out. */
bool line_index_build(struct line_index *index, const struct source *sources, size_t count);
struct source_line line_index_find(const struct line_index *index, int64_t line);
void line_index_release(struct line_index *index);

#endif
