/* The part of the `set` step that changes lists: `take`, and then `append`. */
#pragma once

#include "sim/steps/step.h"

/* Returns the list without the first item that matches each of `items`, in scratch memory. Any
 * other value is returned as it is. */
struct value set_list_take(struct sim *sim, struct value list, struct value items);
/* Returns the list with `items` at its end, in scratch memory. Null counts as an empty list. */
struct value set_list_append(struct sim *sim, struct value list, struct value items);
