/* Goes once serve.c includes protocol.h. */
#include "apps/server/protocol.h"
