/* The text files that make up a scenario. They come from disk when it is loaded, and from the
 * recording when it is restored. Call everything here inside pool_run.
 *
 * Line numbers continue from one file to the next, in the order read, so a position's line also
 * identifies its file. record/lines.h converts such a number back to a file and a line. */
#pragma once

#include "content/observer.h"
#include "content/parse/node.h"
#include "record/record.h"

/* It lives as long as the content. */
struct source_file {
    const char *name; /* relative to the scenario's folder, such as "rules/guard.lua" */
    const char *text; /* after text_clean */
    const char *path; /* for opening and for messages; equals `name` when restoring */
    size_t size;
    uint32_t lines_before;
    const struct source_file *same_as; /* see sources_read_once */
};

struct sources {
    VEC(struct source_file *) files; /* the scenario first */
    struct map by_name, by_identity;
    bool on_disk;
    const struct file_observer *observer; /* or NULL; only while the scenario is compiled */
    const char *level_path;               /* if the level was read from a file */
    struct map recorded;                  /* name -> struct source */
    size_t bytes;
    uint32_t lines;
};

/* Sets up `in->sources`, and returns the scenario, which is `given[0]`. If `on_disk`, the
 * scenario's name is its path and other files are read from disk. Otherwise they must all be in
 * `given`. */
const struct source_file *sources_begin(struct reader *in, const struct source *given, size_t count,
                                        bool on_disk);
/* Returns the file that the scalar `name` names, relative to the file that holds `name`. Each file
 * is read only once. `what` names the key in messages. */
const struct source_file *sources_read(struct reader *in, const struct node *name,
                                       const char *what);
/* Does the same, except for a file already read under another name, as through a link. That file is
 * returned and recorded as empty. On disk, its `same_as` points to the first. */
const struct source_file *sources_read_once(struct reader *in, const struct node *name,
                                            const char *what);
/* Returns `name` relative to the scenario's folder. */
const char *sources_name(struct reader *in, const struct node *name, const char *what);
/* Returns the path on disk for `name`. Use it for a file that is not recorded as text. */
const char *sources_path(struct reader *in, const struct node *name, const char *what);
/* Returns the file that holds a position. */
const struct source_file *sources_holding(const struct sources *sources, struct position at);

/* Converts a line and column of one file, both from 1, to a position for reader_fail. */
static inline struct position source_position(const struct source_file *file, uint32_t line,
                                              uint32_t column) {
    return (struct position){file->lines_before + line, column};
}
