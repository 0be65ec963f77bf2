/* New content in the middle of a log. It comes first in its tick: a `reload` record, a `source`
 * record for each text file, and then the level in `level` records, unless it is the preamble's.
 * runtime/restore/revision.h compiles it; the database and the listings only read it. */
#pragma once

#include "record/record.h"

struct reloaded_content {
    struct reload about;
    LIST_OF(struct source) sources; /* none if the records had no reload */
    struct span level;              /* encoded; only with `about.has_level` */
};

/* Returns whether records of this kind, after the preamble, are part of a reload. */
static inline bool reload_has_kind(uint64_t kind) {
    return kind == RECORD_RELOAD || kind == RECORD_SOURCE || kind == RECORD_LEVEL;
}

void reload_put(struct bytes *out, const struct reloaded_content *content);
/* Decodes the reload among one tick's records into the arena, and ignores the other records. Fails
 * as record_get does. */
enum status reload_get(const struct record *records, size_t count, struct arena *arena,
                       struct reloaded_content *content, struct error *error);
