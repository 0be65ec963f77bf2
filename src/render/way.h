/* Operations that fall on an actor's way, and wait until it is shown there: see op_is_on_way. */
#ifndef TROUPE_RENDER_WAY_H
#define TROUPE_RENDER_WAY_H

#include "render/state.h"

/* Whether the job, which is being handled, has to wait. If so, it will be started in time. */
bool way_detain(struct render *render, struct job *job);
/* Call as any job starts, or is withdrawn. */
void way_begin(struct render *render, struct job *target);

#endif
