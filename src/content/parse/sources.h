/* The text files that a scenario is made of: read from disk on loading, and taken from the
 * recording on restoring. All of it runs inside pool_run.
 *
 * Lines are numbered on through the files, in the order read, so a position's line says which file
 * it is in; record/lines.h turns it back. */
#ifndef TROUPE_CONTENT_PARSE_SOURCES_H
#define TROUPE_CONTENT_PARSE_SOURCES_H

#include "base/map.h"
#include "content/parse/node.h"
#include "record/record.h"

/* It lasts as long as the content does. */
struct source_file {
    const char *name; /* as recorded: from the scenario's folder, as "rules/guard.lua" */
    const char *text; /* as text_clean leaves it */
    const char *path; /* to open, and for messages; its name, when restoring */
    size_t size;
    uint32_t lines_before;
    const struct source_file *same_as; /* see sources_read_once */
};

struct sources {
    VEC(struct source_file *) files; /* the scenario first */
    struct map by_name, by_identity;
    bool on_disk;
    const char *level_path; /* if the level was read from a file */
    struct map recorded;    /* by name, to a `struct source` */
    size_t bytes;
    uint32_t lines;
};

/* Starts with the scenario, the first of `given`. On disk its name is its path; otherwise the rest
 * are all the files there are. */
const struct source_file *sources_begin(struct reader *in, const struct source *given, size_t count,
                                        bool on_disk);
/* The file that the scalar `name` names, from beside the file that `name` is written in. Asking
 * again gives the same one. `what` is the key, for messages. */
const struct source_file *sources_read(struct reader *in, const struct node *name,
                                       const char *what);
/* The same, but a file that was read by another way, such as a link, is taken and recorded as
 * empty. On disk, its `same_as` is then the first. */
const struct source_file *sources_read_once(struct reader *in, const struct node *name,
                                            const char *what);
/* What such a name is from the scenario's folder. */
const char *sources_name(struct reader *in, const struct node *name, const char *what);
/* Where on disk such a name leads, for a file that is not recorded as text. */
const char *sources_path(struct reader *in, const struct node *name, const char *what);
const struct source_file *sources_holding(const struct sources *sources, struct position at);

/* For reader_fail: a file's own line and column, both from 1. */
static inline struct position source_position(const struct source_file *file, uint32_t line,
                                              uint32_t column) {
    return (struct position){file->lines_before + line, column};
}

#endif
