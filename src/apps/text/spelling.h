/* Spelling a name that a user typed as the scenario or the recording spells it. */
#pragma once

#include "runtime/recording.h"

/* Set the first three members with an initialiser. Call speller_release at the end. */
struct speller {
    struct pool *pool;                     /* holds the results; call from inside pool_run */
    const char *database, *recording_name; /* where the names may be; each may be NULL */

    struct recording recording; /* opened for the first name that is not ASCII */
    bool tried_opening;
};

/* Returns the name in Unicode's composed form (NFC). A recording by sequencer 1 holds names as they
 * were written, so if such a recording has the name, this returns the recording's spelling. */
const char *speller_spell(struct speller *speller, const char *name);
void speller_release(struct speller *speller);
