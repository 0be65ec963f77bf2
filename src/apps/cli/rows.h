/* Moved. */
#include "apps/text/rows.h"
