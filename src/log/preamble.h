/* The records that open a log, gathered and checked. Only the decoder uses this. */
#ifndef TROUPE_LOG_PREAMBLE_H
#define TROUPE_LOG_PREAMBLE_H

#include "log/log.h"

/* Set `arena`, and zero the rest. */
struct preamble {
    struct arena *arena;
    struct log_preamble result;   /* all but `about`, once it is whole */
    struct bytes fields, sources; /* the arrays that its lists point into */
    size_t size;                  /* of its records so far */
    bool whole;
};

/* An error's message is only the cause. What does not begin with a header is bad input. */
enum status preamble_add(struct preamble *preamble, const struct record *record,
                         struct error *error);
void preamble_release(struct preamble *preamble);

#endif
