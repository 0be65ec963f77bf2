/* Adds recorded sessions to a tally, for `troupe coverage`. */
#pragma once

#include "apps/coverage/tally.h"
#include "apps/text/terminal.h"
#include "runtime/session.h"

/* Set the first group of members, and leave the rest zero. */
struct gathering {
    struct coverage_tally *tally;
    const char *database;
    struct sector_source sectors;
    struct progress *progress;

    int64_t replayed;  /* sessions whose logs have no coverage, so that they were simulated again */
    int64_t partial;   /* those of them that could not be simulated to their end */
    int64_t left_out;  /* sessions and files that gave nothing */
    enum status worst; /* of the damaged or unreadable ones, which have each been reported */

    struct store *store; /* opened when it is first needed */
    struct map uids;     /* a session counts once, however it is named */
    struct pool pool;
};

/* Adds a session by its number or as `last`, a log file, the logs in a folder, or else the sessions
 * with that label. */
enum status gather_named(struct gathering *gathering, const char *name, struct error *error);
/* Adds the database's sessions with the label, or all of them if it is NULL. */
enum status gather_labelled(struct gathering *gathering, const char *label, struct error *error);
void gather_release(struct gathering *gathering);
