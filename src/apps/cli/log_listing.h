/* What the listings of `troupe log` share: the filter, and the walk through a recording. */
#ifndef TROUPE_APPS_CLI_LOG_LISTING_H
#define TROUPE_APPS_CLI_LOG_LISTING_H

#include "apps/cli/rows.h"
#include "log/state_replica.h"
#include "record/lines.h"

struct listing {
    struct log_reader *reader;
    struct output *out;
    bool json;
    int64_t tick_rate;
    struct line_index lines;

    const char *entity, *kind, *field; /* each NULL for any */
    bool all_tables;
    int64_t from_us, to_us; /* both included */
    int64_t from_tick, to_tick;

    int64_t tick; /* of the record in hand */
    struct pool pool;
    struct arena arena; /* emptied for each record */
    struct bytes text;
    struct rows rows;
    struct state_replica *replica;
};

/* Each is one listing. What precedes any damage is listed before it is returned. */
enum status listing_ops(struct listing *listing, struct error *error);
enum status listing_changes(struct listing *listing, struct error *error);
enum status listing_inputs(struct listing *listing, struct error *error);
enum status listing_cues(struct listing *listing, struct error *error);
enum status listing_records(struct listing *listing, struct error *error);

typedef enum status listing_visit(struct listing *listing, const struct record *record,
                                  void *context, struct error *error);

/* Visits every record from the keyframe before tick `first` to the mark of tick `last`, which
 * `visit` may lower. */
enum status listing_walk(struct listing *listing, int64_t first, const int64_t *last,
                         listing_visit *visit, void *context, struct error *error);
/* Begins the rows with a column of the time, called `time_name` in JSON, and then these, which end
 * with NULL. */
void listing_begin(struct listing *listing, const char *time_name, const char *const *columns);
/* A cell: milliseconds in JSON, and m:ss.mmm for people. */
void listing_put_time(struct listing *listing, struct maybe_int time_us);
/* A cell: null for 0. */
void listing_put_id(struct listing *listing, int64_t id);
/* The column "line". If the session has several sources, "file" is put before it. */
void listing_put_line(struct listing *listing, int64_t line);
/* A cell from `text`, which is emptied. It is JSON if the listing is. */
void listing_put_built(struct listing *listing);
/* Bad input, naming the nearest, unless no kind was asked for or it is one of these names. */
enum status listing_check_kind(const struct listing *listing, const char *const *names,
                               size_t count, struct error *error);

#endif
