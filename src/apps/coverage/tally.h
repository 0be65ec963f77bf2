/* Coverage summed over sessions, for `troupe coverage`, `test`, `soak` and `explore`.
 *
 * Counts are added only for the same version of a file, since a line number means nothing in
 * another. Of each file's versions one is current: the one that is on disk, or else the one that
 * was added last. Totals and lcov files have only that one. */
#pragma once

#include "runtime/coverage.h"

struct tally_file {
    const char *path; /* as a session was given it */
    const char *real; /* the file's absolute path if it exists, and otherwise `path` */
    const char *text;
    uint64_t version;
    bool is_on_disk, is_current; /* the second is set by tally_finish */
    int64_t sessions;
    VEC(struct covered_site) sites; /* in the order written, after tally_finish */

    /* The rest is private. */
    struct map places;                 /* each site's index */
    int64_t last_session, last_record; /* the tally's counts when it was last added to */
    struct tally_file *same_text;      /* another with this name and version */
};

/* All zeroes is empty. */
struct coverage_tally {
    VEC(struct tally_file *) files; /* by path, after tally_finish */
    int64_t sessions;

    /* The rest is private. */
    int64_t records;
    struct map by_text, by_path;
    struct pool pool;
};

/* Finds the path and the text of a file that a record names. Returns false if it cannot. */
struct tally_sources {
    bool (*find)(void *context, const struct covered_file *file, struct source *found);
    void *context;
};

/* Adds the `coverage` records among `records`, which sum that many sessions. */
enum status tally_add_records(struct coverage_tally *tally, struct span records, int64_t sessions,
                              struct tally_sources sources, struct error *error);
/* Adds what sessions of the content have counted; see `coverage` in struct session_def. */
enum status tally_add_counts(struct coverage_tally *tally, const struct coverage_counts *counts,
                             const struct content *content, struct error *error);
/* Call it after the last addition, and before any report. */
void tally_finish(struct coverage_tally *tally);
void tally_release(struct coverage_tally *tally);

/* What reports count apart. */
enum tally_group {
    TALLY_INTERACTIONS,
    TALLY_STEPS,
    TALLY_BRANCHES,
    TALLY_HANDLERS, /* with Lua's hooks */
    TALLY_FUNCTIONS,
    TALLY_LINES,
    TALLY_ALL,
    TALLY_GROUP_COUNT
};

struct tally_totals {
    int64_t ran[TALLY_GROUP_COUNT], sites[TALLY_GROUP_COUNT];
};

/* Returns the totals of one file or, if `file` is NULL, of all the current ones. */
struct tally_totals tally_totals(const struct coverage_tally *tally, const struct tally_file *file);

/* Returns whether `inner`, which comes later in the same file, lies inside `outer`. */
bool tally_site_holds(const struct covered_site *outer, const struct covered_site *inner);
