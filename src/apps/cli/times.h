/* Moved. */
#include "apps/text/times.h"
