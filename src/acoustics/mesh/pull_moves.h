/* The two moves that pull a way taut, in turn: letting bends go, and sliding them along edges. Each
 * builds the new way in `spare`, and only proposes: a move stands if rays find its lines clear. */
#ifndef TROUPE_ACOUSTICS_MESH_PULL_MOVES_H
#define TROUPE_ACOUSTICS_MESH_PULL_MOVES_H

#include "acoustics/mesh/pull.h"
#include "acoustics/mesh/unit.h"

enum { HALVINGS = 4 }; /* of a move that is blocked */

/* As far towards `to` as a clear line goes. */
struct point pull_stop_short(const struct pull *pull, struct point from, struct point to);
/* Whether the lines of `spare` are clear, from the one into `first` to one on to the end. */
bool pull_is_clear_on(const struct pull *pull, size_t first, struct point end);
/* Appends to `spare` what becomes of a bend. Returns whether that is anything else. */
bool pull_let_go(struct pull *pull, struct bend bend, struct point next);
/* Returns whether the way has changed. */
bool pull_slide_all(struct pull *pull);

#endif
