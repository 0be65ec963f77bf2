/* A host's question about a running session, compiled from JSON. docs/socket.md has the forms. */
#pragma once

#include "content/content.h"

enum query_kind { QUERY_PATH, QUERY_FIT, QUERY_SIGHT };

/* `step` has the keys of the step that the query asks about, and no others:
 * - a path: `subject` (an entity or a point), `to`, `near_mm`, and from a point perhaps `like`;
 * - a fit: `subject` or `like`, `to`, and `face` or `facing`;
 * - sight: `subject` (the watcher), `to` (the target), or both. */
struct host_query {
    enum query_kind kind;
    struct step step;
};

/* Compiles into `pool`, which the caller releases. An error has no FILE:LINE:COLUMN. */
enum status content_compile_query(const struct content *content, struct span json,
                                  struct known_names known, struct pool *pool,
                                  struct host_query *query, struct error *error);
