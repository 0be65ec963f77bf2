/* A stored session as `store/explain.h` asks for it, with what only its scenario knows. */
#ifndef TROUPE_SESSION_SUBJECT_H
#define TROUPE_SESSION_SUBJECT_H

#include "content/content.h"
#include "log/log.h"
#include "store/explain.h"

/* Without `content`, the scenario is compiled when first asked about, and the caller destroys it.
 * One that will not compile has no cast. */
struct subject_scenario {
    const struct log_preamble *preamble;
    struct content *content;
    bool tried;
};

/* `scenario` must outlive the result. */
struct explain_subject subject_of(struct store *store, int64_t session,
                                  struct subject_scenario *scenario);

#endif
