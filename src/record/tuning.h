/* Merged into op.h. */
#include "record/op.h"
