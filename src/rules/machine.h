/* The sandboxed Lua state and its limits. Private to src/rules/.
 *
 * Invariants:
 * - All of Lua's memory is one region, allocated in order and never collected. So addresses give
 *   the order of creation, and no finaliser or weak table can ever act.
 * - The region is saved ("frozen") after the file's top level has run, and restored ("thawed")
 *   before every hook. So nothing survives a hook, wherever it was stored. For a large file,
 *   undo.c takes back the hook's writes instead, and its garbage stays until the next thaw.
 * - Lua leaves a C function by longjmp, so such a function may hold no memory except Lua's.
 * - An error, or exceeding a limit, leaves Lua at once. No rule can catch that. The limits on
 * memory and time depend on the machine, so they always end the session, and never change a
 * decision. */
#pragma once

#include "base/random.h"
#include "rules/rules.h"
#include "rules/sites.h"
#include "sim/hooks/hook_host.h"

#include <lauxlib.h>
#include <lua.h>
#include <setjmp.h>

/* Each limit applies to one call of a hook, or to the top level. */
enum {
    RULES_INSTRUCTION_LIMIT = 10000000,
    RULES_MEMORY_LIMIT_MB = 64,
    RULES_STRING_LIMIT_MB = 1,
    RULES_CPU_LIMIT_S = 10, /* catches code with few instructions that are each slow */
    RULES_TRACEBACK_SIZE = 4096,
    RULES_TALLIES = 64,
};

/* How often a hook has failed at a line, under `on_error: skip`. */
struct failure_tally {
    enum hook_kind kind;
    int line;
    int64_t count;
};

struct rules {
    char *file;
    struct rules_printer printer;
    lua_State *lua;
    uint32_t wanted;
    int hook_lines[HOOK_KIND_COUNT];
    struct rule_sites sites;

    uint8_t *region, *image;
    size_t used, image_size;
    size_t garbage;     /* the bytes that earlier hooks have left since the last thaw */
    bool tracks_writes; /* see undo.c */
    bool must_thaw;     /* something in the region is not as it was frozen, besides garbage */
    int noted_writes;
    struct failure_tally tallies[RULES_TALLIES]; /* the last also counts those that do not fit */

    /* The call in progress: */
    struct sim *sim; /* NULL at the top level */
    const struct hook_call *call;
    int64_t spent, next_clock_check, cpu_deadline_s;
    jmp_buf exit;
    struct error failure;
    int line;          /* the line of the failure, or 0 */
    const char *cause; /* the failure's message, without its line */
    bool raised;       /* the failure was raised in Lua, so the rule chose its message */
    char traceback[RULES_TRACEBACK_SIZE];
    bool has_stream, has_lists;
    int list_line; /* while a list is stored after the hook: the line that read or set it */
    struct random stream;
    struct bytes json;
};

static inline struct rules *machine_of(lua_State *lua) {
    return *(struct rules **)lua_getextraspace(lua);
}

/* ---- machine.c */

/* Starts an empty Lua state, replacing any earlier one. */
enum status machine_boot(struct rules *rules, struct error *error);
/* Runs `work` under the limits, in the C locale. On failure it returns the status `failure` with a
 * message that names FILE:LINE, and the state must be thawed or booted before its next use. */
enum status machine_run(struct rules *rules, lua_CFunction work, void *argument,
                        enum status failure, struct error *error);
enum status machine_freeze(struct rules *rules, struct error *error);
/* Gets the state ready for a hook. It copies the frozen region only if it has to. */
void machine_thaw(struct rules *rules);
/* Charges work done in C against the instruction limit. */
void machine_spend(lua_State *lua, uint64_t instructions);
/* Returns the line of the rules that is running, or 0. */
int machine_line(lua_State *lua);
_Noreturn void machine_fail(lua_State *lua, const char *format, ...) PRINTF_LIKE(2, 3);
/* Returns the simulation. Fails at the top level, where there is none yet. */
struct sim *machine_sim(lua_State *lua);
/* Like machine_sim, and also tells the simulation which line is making the change. */
struct sim *machine_sim_to_change(lua_State *lua);
/* Sets each function in the table on top of the stack. The function that it replaces becomes its
 * upvalue. A NULL function removes the name. */
void machine_replace(lua_State *lua, const luaL_Reg *functions);
/* Calls the replaced function with the whole stack, and returns the number of results. */
int machine_call_replaced(lua_State *lua);

/* ---- library.c and library_*.c: Lua's standard library, without anything that could differ
 * between machines or run for ever. */

void library_open(lua_State *lua);
void library_open_tables(lua_State *lua);
void library_open_strings(lua_State *lua);
void library_open_math(lua_State *lua);
/* Returns what `#` gives. */
lua_Integer library_length(lua_State *lua, int index);
/* Pushes a list of the table's keys, in the order of `pairs`, and returns their number. */
lua_Integer library_push_keys(lua_State *lua, int index);
/* Pushes what `tostring` gives. */
const char *library_push_text(lua_State *lua, int index);

/* ---- values.c: converts numbers, text, points and commands between the simulation and Lua. */

void values_open(lua_State *lua);
/* Pushes a new metatable, which is hidden so that its functions only ever receive their own type.
 */
void values_define_type(lua_State *lua, const char *type, const luaL_Reg *functions);
void values_push_scaled(lua_State *lua, int64_t value, int64_t scale);
void values_push_point(lua_State *lua, struct point point);
/* Returns a string argument in Unicode's composed form, or an entity's name. Fails if it contains
 * NUL. */
const char *values_text(lua_State *lua, int index);
int64_t values_scaled(lua_State *lua, int index, int64_t scale);
/* Returns the position of an entity, an entity's name, or a point. */
struct point values_place(lua_State *lua, int index);
/* Returns a value as JSON, which is valid until the next call. */
const char *values_json(lua_State *lua, int index);

/* ---- entities.c: entities and their parts, as Lua values. */

void entities_open(lua_State *lua);
/* Lets an entity find its name's entry in the tables that the top level has left. */
void entities_open_constants(lua_State *lua);
/* Forgets the values that have been made, so that the next hook creates its own in its order. */
void entities_forget(lua_State *lua);
/* Pushes an entity, or a part such as "sofa.left". Pushes nil for NULL. */
void entities_push(lua_State *lua, const char *name);
void entities_push_list(lua_State *lua, struct host_names names);
/* Returns an entity's name, or NULL if the value is not an entity. */
const char *entities_name(lua_State *lua, int index);
/* If the value is an entity, replaces it with its name. */
void entities_to_name(lua_State *lua, int index);

/* ---- variables.c: `vars`. */

void variables_open(lua_State *lua);
/* Pushes the `vars` of an entity, or of the world. */
void variables_push(lua_State *lua, const char *owner);
/* Stores each list that the hook has changed in place. Call it when the hook has returned. */
void variables_store_lists(lua_State *lua);

/* ---- api.c: the functions that rules call, and the arguments of hooks. */

void api_open(lua_State *lua);
int api_push_arguments(lua_State *lua, const struct hook_call *call);

/* ---- library_operators.c: the operators that rewrite.h turns into calls. */

/* Call after Lua's string library is open. */
void library_open_operators(lua_State *lua);
/* Call before Lua converts a value to text. The sign of a NaN depends on the processor, and only
 * text can reveal it. */
void library_drop_nan_sign(lua_State *lua, int index);

/* ---- survey.c */

/* Either function may be NULL, and may leave values on the stack. */
struct survey_visitor {
    void *context;
    void (*table)(lua_State *lua, void *context); /* the table is on top of the stack */
    /* The top of the stack has the function, the upvalue's number, and its value. */
    void (*upvalue)(lua_State *lua, void *context, const char *name);
};

/* Visits what rules can reach. Returns false if that nests too deeply to be visited whole. */
bool survey_run(lua_State *lua, const struct survey_visitor *visitor);

/* ---- undo.c: takes back a hook's writes one by one, where thawing would copy too much. */

/* Starts tracking writes, if that is possible. Call it after a top level that was rewritten to
 * guard them. `assigned` is that of the `struct rewriting`. */
void undo_open(lua_State *lua, struct span assigned);
/* Call before storing in the value at `table`, under the key on top of the stack. */
void undo_note(lua_State *lua, int table, bool raw);
/* Call before any other change to the table at `index`. */
void undo_note_whole(lua_State *lua, int index);
/* Replaces the value at index 1 with one through which a store is noted. `name` is its source. */
void undo_guard(lua_State *lua, const char *name);
/* Takes back what the hook has written, or else leaves `must_thaw` set. */
void undo_all(lua_State *lua);
