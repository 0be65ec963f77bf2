/* The first release (sequencer 1) read some scenarios wrongly, and its recordings hold them. */
#ifndef TROUPE_CONTENT_MISREADINGS_H
#define TROUPE_CONTENT_MISREADINGS_H

#include <stdbool.h>

/* Which of those faults a scenario met. */
struct misreadings {
    bool null;        /* null was taken for text, or for something else than a key left out */
    bool slip;        /* a condition or an include has a mistake that went unnoticed */
    bool add;         /* an `add` can never be right */
    bool normal_form; /* some text is not composed */
};

#endif
