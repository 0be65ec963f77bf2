/* Reads what lua_dump has written, to learn what Lua's own interface cannot tell: which lines have
 * code, even in functions that are never created. */
#pragma once

#include "base/bytes.h"

struct bytecode_visitor {
    void *context;
    /* Functions are numbered from 1 in the order of their `function` keywords. The top level is 0.
     */
    void (*function)(void *context, size_t number, uint32_t last_line);
    /* Called for each instruction at which a line hook can be called; for an inner function first.
     */
    void (*line)(void *context, size_t function, uint32_t line);
};

/* Visits a dump, which must be Lua's own and not stripped. Appends to `numbered` a copy in which
 * each function's `lastlinedefined` is its number, so that a call hook can tell apart functions
 * that share a line. The copy takes the same instructions and memory to run. */
void bytecode_survey(struct span dump, const struct bytecode_visitor *visitor,
                     struct bytes *numbered);
