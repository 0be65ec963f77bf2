/* Opening a RECORDING operand: a session's number or `last` (in the database of --db), or a log. */
#ifndef TROUPE_APPS_CLI_RECORDING_H
#define TROUPE_APPS_CLI_RECORDING_H

#include "apps/cli/cli.h"
#include "log/divergence.h"
#include "store/store.h"

struct recording {
    struct log_reader *reader; /* only from recording_open */
    struct store *store;       /* NULL for a log file, unless from recording_open_tables */
    int64_t session;
    bool running;        /* when it was opened */
    struct error damage; /* met while a log file was imported */
};

/* Whether the operand means a session of the database. A file named so is written "./last". */
bool recording_is_session(const char *operand);
bool recording_is_folder(const char *operand);

/* For reading records. The store can be written to (by store_put_divergences) if its file can.
 * After a failure of any of these there is nothing to close, and closing does no harm. */
enum status recording_open(const struct cli *cli, const char *operand, struct recording *recording,
                           struct error *error);
/* For answering in SQL: a log file is imported into a temporary database, as far as it is whole. */
enum status recording_open_tables(const struct cli *cli, const char *operand,
                                  struct recording *recording, struct error *error);
/* For the log's bytes. The caller closes the source, and then the recording. */
enum status recording_open_source(const struct cli *cli, const char *operand,
                                  struct recording *recording, struct log_source *source,
                                  struct error *error);
/* Takes how the work went, and returns that or else the damage. */
enum status recording_close(struct recording *recording, enum status status, struct error *error);
/* Replaces the session's rows of `divergences`. */
enum status recording_put_divergence(struct store *store, int64_t session,
                                     const struct divergence *divergence, struct error *error);

/* By its first bytes, or by the ending .trp. */
bool recording_file_is_log(const char *path);
/* Offers each entry that is not hidden, by name. `take` says whether it was a log, and a folder
 * with none is bad input. */
enum status recording_visit_folder(const char *folder,
                                   bool (*take)(void *context, const char *path), void *context,
                                   struct error *error);

#endif
