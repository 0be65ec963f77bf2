/* The first release (sequencer 1) read some scenarios wrongly, and its recordings still hold those
 * scenarios. content_restore_as_recorded repeats the faults, and reports them here for replay. */
#pragma once

#include <stdbool.h>

/* Which of those faults affect a scenario. */
struct misreadings {
    bool null;        /* null was read as text, or otherwise not as a missing key */
    bool unreported;  /* a mistake in a condition or an include was not reported */
    bool add;         /* an `add` that must fail was not reported */
    bool normal_form; /* some text was not normalised to NFC */
};
