/* Using a world again for a session that starts afresh. */
#pragma once

#include "content/content.h"

/* Puts each door as it starts. */
void content_reset_doors(const struct content *content, struct world *world);
