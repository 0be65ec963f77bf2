/* Moved. */
#include "apps/text/output.h"
