/* Merged into cue.h. */
#include "record/cue.h"
