/* Using a world again for a session that starts afresh. */
#pragma once

#include "content/content.h"

/* Makes a world that is new, or has been through world_begin_reuse, what content_make_world gives.
 */
void content_reset_world(const struct content *content, struct world *world);
