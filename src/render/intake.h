/* Taking in an operation. */
#ifndef TROUPE_RENDER_INTAKE_H
#define TROUPE_RENDER_INTAKE_H

#include "render/state.h"

/* Fails the pool unless the operation is one that the renderer can rely on. */
void intake_check(struct render *render, const struct op *op);
/* Works out the job's channels and parts. An ARB has a part for each track, in order. */
void intake_lay_out(struct render *render, struct job *job);

#endif
