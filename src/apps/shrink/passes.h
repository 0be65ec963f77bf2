/* The shrinker's passes. Each tries one kind of change to the best inputs. shrink.c decides their
 * order. */
#pragma once

#include "apps/shrink/search.h"

/* ---- removal.c: removing inputs, and leaving the others as they are. */

/* Removes all inputs, those after the goal, or those that were refused or cancelled. */
void remove_unused(struct search *search);
/* Removes all the inputs that have a name in common, such as an entity's or a command's. */
void remove_by_name(struct search *search);
/* Removes halves, then quarters and so on, down to single inputs. It merges them too. */
void remove_chunks(struct search *search);
/* Keeps only the last inputs. That finds a sequence which any earlier input can upset. */
void remove_beginning(struct search *search);
/* Removes two inputs that have a name in common, such as an opening and a closing. */
void remove_pairs(struct search *search);
/* Removes any run of consecutive inputs. */
void remove_runs(struct search *search);
/* Removes any two inputs, then any three, and so on. */
void remove_subsets(struct search *search);
/* Starts again from the given inputs, and keeps any one of them, then any two, and so on. */
void keep_subsets(struct search *search);
/* Removes any one input, and waits for the goal until the end of the session. */
void remove_patiently(struct search *search);

/* ---- merging.c: replacing several steers, or several stalls, with one. */

/* Merges within each chunk of `size` inputs. */
void merge_chunks(struct search *search, size_t size);

/* ---- amends.c: removing inputs, and changing the others to make up for them. */

/* Removes a run, and puts the rest in the order of their effects, so far apart that none overlap.
 */
void remove_and_space(struct search *search);
/* Removes any one input, and moves others or changes the numbers of the copies that they name. */
void remove_and_amend(struct search *search);

/* ---- timing.c and wording.c: keeping every input, and making it simpler. */

/* Moves all inputs to the start together, which makes later trials shorter. */
void hasten_all(struct search *search);
/* Moves inputs to earlier and rounder times, and shortens stalls. */
void simplify_times(struct search *search);
/* Drops options, and rounds numbers. */
void simplify_commands(struct search *search);
