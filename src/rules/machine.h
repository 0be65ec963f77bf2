/* The Lua machine that the files of this layer share, and its limits.
 *
 * Invariants:
 * - All of Lua's memory is one region, handed out in order and never collected. So an object's
 *   address tells its age, and no finaliser or weak table can ever act.
 * - The region is copied once the file's top level has run, and put back before every hook. So
 *   nothing survives a hook, wherever it was put.
 * - Lua leaves a C function by longjmp, so such a function holds no memory but Lua's.
 * - An error, or passing a limit, leaves Lua at once and ends the session. No rule can catch that
 *   or run after it, so no limit decides anything. */
#ifndef TROUPE_RULES_MACHINE_H
#define TROUPE_RULES_MACHINE_H

#include "base/random.h"
#include "rules/rules.h"

#include <lauxlib.h>
#include <locale.h>
#include <lua.h>
#include <setjmp.h>

/* Each is for one hook, or for the top level. */
enum {
    RULES_INSTRUCTION_LIMIT = 10000000,
    RULES_MEMORY_LIMIT_MB = 64,
    RULES_STRING_LIMIT_MB = 1,
    RULES_CPU_LIMIT_S = 10, /* for few instructions that are each slow */
    RULES_TRACEBACK_SIZE = 4096,
};

struct rules {
    char *file;
    struct rules_printer printer;
    locale_t locale;
    lua_State *lua;
    uint32_t wanted;
    int hook_lines[HOOK_KIND_COUNT];

    uint8_t *region, *image;
    size_t used, image_size;

    /* Of the call in progress. */
    struct sim *sim; /* NULL at the top level */
    const struct hook_call *call;
    int64_t spent, next_look, cpu_deadline_s;
    jmp_buf exit;
    struct error failure;
    int line;    /* of the failure, or 0 */
    bool raised; /* by Lua, so the words are the rule's own */
    char traceback[RULES_TRACEBACK_SIZE];
    bool has_stream;
    struct random stream;
    struct bytes json;
};

static inline struct rules *machine_of(lua_State *lua) {
    return *(struct rules **)lua_getextraspace(lua);
}

/* machine.c */

/* Starts an empty Lua, in place of any before. */
enum status machine_boot(struct rules *rules, struct error *error);
/* Runs `work` under the limits and the C locale. A failure has that status and names FILE:LINE,
 * and leaves a Lua that is only fit to be thawed or booted. */
enum status machine_run(struct rules *rules, lua_CFunction work, void *argument,
                        enum status failure, struct error *error);
enum status machine_freeze(struct rules *rules, struct error *error);
void machine_thaw(struct rules *rules);
/* Counts work done in C as so many instructions. */
void machine_spend(lua_State *lua, uint64_t instructions);
/* The line of the rules that is running, or 0. */
int machine_line(lua_State *lua);
_Noreturn void machine_fail(lua_State *lua, const char *format, ...) PRINTF_LIKE(2, 3);
/* Fails at the top level, where there is no simulation yet. */
struct sim *machine_sim(lua_State *lua);
/* The same, once it has been told which line is asking. */
struct sim *machine_sim_to_change(lua_State *lua);
/* Sets each function in the table on top of the stack, with the one it replaces as its upvalue. */
void machine_replace(lua_State *lua, const luaL_Reg *functions);
/* Calls that upvalue with the whole stack, and returns the number of results. */
int machine_call_replaced(lua_State *lua);

/* traceback.c */

/* Fills in `traceback` from the calls in progress, if they are a hook's. */
void traceback_take(struct rules *rules);

/* library.c and library_*.c: Lua's own library, without what could vary or run for ever. */

void library_open(lua_State *lua);
void library_open_tables(lua_State *lua);
void library_open_strings(lua_State *lua);
void library_open_math(lua_State *lua);
/* As `#`. */
lua_Integer library_length(lua_State *lua, int index);
/* Pushes a list of the table's keys, in the order of `pairs`, and returns how many. */
lua_Integer library_push_keys(lua_State *lua, int index);
/* Pushes what `tostring` gives. */
const char *library_push_text(lua_State *lua, int index);

/* values.c: the simulation's values as Lua's, and back. */

void values_open(lua_State *lua);
void values_push_scaled(lua_State *lua, int64_t value, int64_t scale);
void values_push_point(lua_State *lua, struct point point);
/* Nil for NULL. */
void values_push_entity(lua_State *lua, const char *name);
/* NULL if it is not an entity. */
const char *values_entity(lua_State *lua, int index);
/* A string with no NUL in it. */
const char *values_text(lua_State *lua, int index);
int64_t values_scaled(lua_State *lua, int index, int64_t scale);
/* Of an entity, a name or a point. */
struct point values_place(lua_State *lua, int index);
/* It lasts until the next call. */
const char *values_json(lua_State *lua, int index);

/* api.c: the functions that rules call, and the arguments of hooks. */

void api_open(lua_State *lua);
int api_push_arguments(lua_State *lua, const struct hook_call *call);

#endif
