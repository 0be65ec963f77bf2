/* What the listings share: the walk through a recording, and common cells. Private to this folder.
 */
#pragma once

#include "apps/listing/listing.h"
#include "apps/text/rows.h"
#include "log/state_replica.h"
#include "record/line_history.h"

struct listing {
    struct listing_def def;
    int64_t tick_rate, from_tick, to_tick;
    struct line_history lines; /* as far as any walk has gone */
    struct state_replica *replica;

    int64_t tick; /* of the current record */
    struct pool pool;
    struct arena arena; /* emptied for each record */
    struct bytes text;
    struct rows rows;
};

/* One for each listing_kind. */
enum status listing_ops(struct listing *listing, struct error *error);
enum status listing_changes(struct listing *listing, struct error *error);
enum status listing_inputs(struct listing *listing, struct error *error);
enum status listing_cues(struct listing *listing, struct error *error);
enum status listing_notices(struct listing *listing, struct error *error);
enum status listing_records(struct listing *listing, struct error *error);

/* A reload, an adjustment, a rule's error or an invariant that held, in words. */
struct listing_notice {
    const char *kind; /* NULL if the record is none of these, or the filters leave it out */
    int64_t at_us;
    const char *entity, *text; /* they last until the next record */
};

enum status listing_read_notice(struct listing *listing, const struct record *record,
                                struct listing_notice *notice, struct error *error);

typedef enum status listing_visit(struct listing *listing, const struct record *record,
                                  void *context, struct error *error);

/* Visits every record from the keyframe before tick `first` to the end of tick `*last`, which
 * `visit` may lower. `visit` may be NULL. */
enum status listing_walk(struct listing *listing, int64_t first, const int64_t *last,
                         listing_visit *visit, void *context, struct error *error);
/* Does the same, for a `visit` that adds rows. The first column is the time, called `time_name` in
 * JSON. `columns` are the others, and end with NULL. */
enum status listing_walk_rows(struct listing *listing, const char *time_name,
                              const char *const *columns, int64_t first, int64_t last,
                              listing_visit *visit, void *context, struct error *error);
/* Reads the recording up to `to_tick` for its reloads. Call it before listing_walk_rows with a
 * column "line", unless a walk has already covered every tick. */
enum status listing_find_reloads(struct listing *listing, struct error *error);
/* Adds a cell: milliseconds in JSON, and m:ss.mmm in a table. */
void listing_put_time(struct listing *listing, struct maybe_int time_us);
/* Adds the cell "line", and before it "file" if the scenario has several files. */
void listing_put_line(struct listing *listing, int64_t line);
/* Refuses a `kind` filter that is not one of these names, and suggests the nearest. */
enum status listing_check_kind(const struct listing *listing, const char *const *names,
                               size_t count, struct error *error);
