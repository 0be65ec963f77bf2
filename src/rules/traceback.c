/* Formats the call stack of a failed rule. Lua's own luaL_traceback allocates, which is impossible
 * when the rule has run out of memory. */
#include "rules/machine.h"

#include <stdio.h>
#include <string.h>

enum { SHOWN_AT_EACH_END = 10, NAME_BYTES = 60, FILE_BYTES = 120 };

PRINTF_LIKE(2, 3) static void add_line(struct rules *rules, const char *format, ...) {
    size_t size = strlen(rules->traceback);
    if (size && size + 1 < sizeof rules->traceback)
        rules->traceback[size++] = '\n';
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(rules->traceback + size, sizeof rules->traceback - size, format, arguments);
    va_end(arguments);
}

/* Counts by binary search, because querying a level costs time in proportion to its depth. */
static int count_levels(lua_State *lua) {
    lua_Debug frame;
    int count = 0;
    for (int stride = 1 << 20; stride; stride /= 2)
        if (lua_getstack(lua, count + stride - 1, &frame))
            count += stride;
    return count;
}

/* Lua has no name for a function that was called from C, so the hook's name is supplied here. */
static void add_call(struct rules *rules, const lua_Debug *frame, bool outermost) {
    const char *name = frame->name;
    const char *file = rules->file + strlen(rules->file) - strnlen(rules->file, FILE_BYTES);
    if (outermost && !frame->istailcall)
        name = hook_names[rules->call->kind];
    if (frame->currentline > 0 && name)
        add_line(rules, "%s:%d: in %.*s", file, frame->currentline, NAME_BYTES, name);
    else if (frame->currentline > 0)
        add_line(rules, "%s:%d: in the function of line %d", file, frame->currentline,
                 frame->linedefined);
    if (frame->istailcall && outermost)
        add_line(rules, "(tail calls from %s)", hook_names[rules->call->kind]);
    else if (frame->istailcall)
        add_line(rules, "(tail calls)");
}

void traceback_take(struct rules *rules) {
    /* The last level is the C function that calls the hook. */
    int count = rules->call ? count_levels(rules->lua) - 1 : 0;
    for (int level = 0; level < count; level++) {
        if (level == SHOWN_AT_EACH_END && count - SHOWN_AT_EACH_END > level + 1) {
            add_line(rules, "(%d more calls)", count - SHOWN_AT_EACH_END - level);
            level = count - SHOWN_AT_EACH_END;
        }
        lua_Debug frame;
        if (lua_getstack(rules->lua, level, &frame) && lua_getinfo(rules->lua, "Slnt", &frame))
            add_call(rules, &frame, level == count - 1);
    }
}
