/* Reasons why the answer to a valid query may mislead. */
#pragma once

#include "store/store.h"

/* Appends a line of text for each. Call it after query_restrict, so that it considers only the
 * sessions that the query sees. */
enum status caveats_find(struct store *store, const char *sql, struct bytes *lines,
                         struct error *error);
