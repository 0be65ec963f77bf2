/* Merged into record.h. */
#include "record/record.h"
