/* The viewer: writes a session as one self-contained HTML page, for `troupe view`. */
#pragma once

#include "acoustics/hearing.h"
#include "store/store.h"

struct page_def {
    struct store *store;
    int64_t session;
    struct log_reader *reader; /* of that session */
    const char *name;          /* the user's name for the session, for messages */
    const char *damage;        /* what is known to be wrong with the recording, or NULL */
    const char *notice;        /* to show at the top, or NULL */
    int64_t from_us;
    struct maybe_int to_us;
    const char *const *entities;
    size_t entity_count; /* none for all */
    struct sector_source sectors;
};

/* Returns bad input if a page cannot hold that many operations. */
enum status page_check_size(const char *name, int64_t ops, struct error *error);
/* Appends the page. With STATUS_DAMAGED the page is complete, and shows what came before the
 * damage. After any other failure nothing has been appended. */
enum status page_write(const struct page_def *def, struct bytes *html, struct error *error);
