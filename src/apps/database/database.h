/* The work of `troupe list`, `sql`, `import` and `delete`, on top of store/. */
#pragma once

#include "apps/text/rows.h"
#include "store/import.h"

/* ---- query.c */

/* Prints the sessions: a few columns in a table, or all of them in CSV and JSON. */
enum status database_list(struct store *store, struct output *out, enum rows_format format,
                          struct error *error);
/* Runs a user's read-only statements, and prints their rows. Checks all the statements before it
 * runs any. They see only `session`, unless that is 0. */
enum status database_query(struct store *store, int64_t session, const char *sql,
                           struct output *out, enum rows_format format, struct error *error);

/* ---- import.c */

/* Set the first three members with an initialiser. Close `store` at the end. */
struct database_import {
    const char *database;
    /* Gets each session that is now in the database. `original` is its number in the database that
     * it came from, or 0 if it came from a log. */
    void (*report)(void *context, const char *path, int64_t original, struct import_result result);
    void *context;

    struct store *store; /* opened for the first usable file, so a mistyped name makes none */
    enum status worst;   /* the highest status of any failure */
    bool stopped;        /* the database cannot be opened */
};

/* Imports a log, a database, or the logs in a folder. Reports each failure on standard error, and
 * goes on with the rest. */
void database_import(struct database_import *import, const char *path);

/* ---- choose.c: each appends session numbers to `chosen`, as int64_t, without repeats. */

/* Chooses sessions by number or as `last`. A running session is bad input. */
enum status database_choose_named(struct store *store, char *const *names, int count,
                                  struct bytes *chosen, struct error *error);
/* Chooses all but the `keep` that started last; and of those, if `before` is not NULL, only the
 * ones that started before that date. Skips a running session, with a warning. */
enum status database_choose_old(struct store *store, int64_t keep, const char *before,
                                struct bytes *chosen, struct error *error);
