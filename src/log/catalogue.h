/* A recording's field table: what each field is called, and how its values read. Only the ledger
 * uses this. */
#ifndef TROUPE_LOG_CATALOGUE_H
#define TROUPE_LOG_CATALOGUE_H

#include "log/state_replica.h"

struct catalogue_field {
    int64_t table;
    const char *name;        /* NULL for an id that is not in use */
    const struct type *type; /* NULL if this release has no such type */
};

struct catalogue {
    VEC(struct catalogue_field) fields; /* by id */
    const char *prefixes[STATE_REPLICA_TABLE_LIMIT];
    int64_t table_count;
};

/* For use inside pool_run. With no preamble, this release's table. */
void catalogue_fill(struct catalogue *catalogue, struct pool *pool,
                    const struct log_preamble *preamble);
/* NULL if there is none. */
const struct catalogue_field *catalogue_find(const struct catalogue *catalogue, uint64_t id);
void catalogue_put_label(const struct catalogue *catalogue, struct bytes *out,
                         const struct state_replica_key *key, int64_t field);

#endif
