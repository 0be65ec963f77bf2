/* Moved. */
#include "apps/probe/pairs.h"
