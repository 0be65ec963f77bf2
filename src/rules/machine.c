/* Lua's allocator, limits and hook, and the file, line and traceback of a failure. */
#include "rules/machine.h"

#include "platform/clock.h"
#include "platform/system.h"
#include "sim/hooks/hook_host.h"
#include "sim/sim.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MEGABYTE = 1 << 20,
    ALIGNMENT = 16,
    STRING_HEADER_BYTES = 64,
    /* While Lua is moving its stack, the current line cannot be queried. The stack is never this
     * large. So a smaller block may grow past the limit, and the next new block fails instead. */
    STACK_BYTES = 17 * MEGABYTE,
    HEAD_START_BYTES = 4608, /* rules are not charged for the stack that machine_boot adds */
    LIMIT_BYTES = RULES_MEMORY_LIMIT_MB * MEGABYTE + HEAD_START_BYTES,
    MOST_GARBAGE_BYTES = 16 * MEGABYTE,
    REGION_BYTES = LIMIT_BYTES + MOST_GARBAGE_BYTES + 2 * STACK_BYTES,
    COUNT_EVERY = 1000,
    RECURSION_DEPTH = 10000, /* at this depth, a recursion is likely to be endless */
    /* Both are passed well before the stack overflows, whatever the size of its frames. */
    NEARLY_FULL_STACK_BYTES = 12 * MEGABYTE,
    DEEP_CALLS = 2000,
    FIRST_STACK_SLOTS = 2 * LUA_MINSTACK,
};

int machine_line(lua_State *lua) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++)
        if (lua_getinfo(lua, "l", &frame) && frame.currentline > 0)
            return frame.currentline;
    return machine_of(lua)->list_line;
}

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

/* Fills in `traceback` from the call stack, if a hook is running. Lua's own luaL_traceback
 * allocates, which is impossible when the rule has run out of memory. */
static void traceback_take(struct rules *rules) {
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

static size_t aligned(size_t size) {
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* Jumps straight out. Lua's own unwinding would run the rule's `__close` handlers, which might
 * never end. */
static _Noreturn void leave(struct rules *rules) {
    longjmp(rules->exit, 1);
}

static void forbid_skip(const struct rules *rules) {
    if (rules->sim)
        host_forbid_skip(rules->sim);
}

static _Noreturn void refuse(struct rules *rules, const char *limit, bool stack_is_valid) {
    lua_Debug frame;
    forbid_skip(rules);
    if (stack_is_valid) {
        rules->line = machine_line(rules->lua);
        traceback_take(rules);
        if (lua_getstack(rules->lua, RECURSION_DEPTH, &frame))
            limit = "ran out of memory in calls within calls; is this an endless recursion?";
    }
    error_set(&rules->failure, STATUS_FAILED, "%s", limit);
    leave(rules);
}

/* Lua's allocator. For a new block, `old_size` is the Lua type that the block will hold. */
static void *allocate(void *context, void *old, size_t old_size, size_t size) {
    struct rules *rules = context;
    if (!size || (old && size <= old_size))
        return size ? old : NULL;
    if (!old && old_size == LUA_TSTRING &&
        size > RULES_STRING_LIMIT_MB * MEGABYTE + STRING_HEADER_BYTES)
        refuse(rules, "made a string of more than 1 MB", true);
    bool may_be_stack = old && old_size < STACK_BYTES;
    bool last = old && (uint8_t *)old + aligned(old_size) == rules->region + rules->used;
    size_t start = last ? rules->used - aligned(old_size) : rules->used;
    size_t limit = may_be_stack ? REGION_BYTES : LIMIT_BYTES + rules->garbage;
    if (size > limit || start + aligned(size) > limit)
        refuse(rules, "used more than 64 MB of memory", !may_be_stack);
    rules->used = start + aligned(size);
    if (old && !last)
        memcpy(rules->region + start, old, old_size);
    return rules->region + start;
}

void machine_fail(lua_State *lua, const char *format, ...) {
    struct rules *rules = machine_of(lua);
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&rules->failure, STATUS_FAILED, format, arguments);
    va_end(arguments);
    rules->line = machine_line(lua);
    traceback_take(rules);
    leave(rules);
}

static void check_clock(lua_State *lua, struct rules *rules) {
    int64_t now_s = clock_thread_cpu_us() / SECOND_US;
    if (!rules->cpu_deadline_s)
        rules->cpu_deadline_s = now_s + RULES_CPU_LIMIT_S;
    if (now_s > rules->cpu_deadline_s) {
        forbid_skip(rules);
        machine_fail(lua, "ran for more than %d seconds; is this an endless loop?",
                     RULES_CPU_LIMIT_S);
    }
    rules->next_clock_check = rules->spent + COUNT_EVERY;
}

void machine_spend(lua_State *lua, uint64_t instructions) {
    struct rules *rules = machine_of(lua);
    if (instructions > (uint64_t)(RULES_INSTRUCTION_LIMIT - rules->spent))
        machine_fail(lua, "needs more than %d instructions; is this an endless loop?",
                     RULES_INSTRUCTION_LIMIT);
    rules->spent += (int64_t)instructions;
    if (rules->spent >= rules->next_clock_check)
        check_clock(lua, rules);
}

/* An endless recursion would run out of memory, which cannot be skipped. So where errors are
 * skipped, depth has a limit of its own. */
static void check_limits(lua_State *lua) {
    const struct sim *sim = machine_of(lua)->sim;
    lua_Debug deep;
    machine_spend(lua, COUNT_EVERY);
    if (sim && host_may_skip(sim) && lua_getstack(lua, RECURSION_DEPTH, &deep))
        machine_fail(lua, "has more than %d calls within calls; is this an endless recursion?",
                     RECURSION_DEPTH);
}

static void watch(lua_State *lua, lua_Debug *frame);

static int events_to_watch(struct rules *rules) {
    if (!rules->call)
        return LUA_MASKCOUNT | LUA_MASKLINE | LUA_MASKCALL;
    return LUA_MASKCOUNT |
           rule_sites_events(&rules->sites, rules->call->kind, host_now_us(rules->sim));
}

/* A hook needs room on the stack, so near its limit, counting would move the overflow to another
 * line. This is called just after Lua has restarted its count of instructions,
 * so setting the hook loses none. */
static void count_sites_unless_deep(lua_State *lua) {
    struct rules *rules = machine_of(lua);
    lua_Debug frame;
    int events = events_to_watch(rules);
    if (events != LUA_MASKCOUNT && rules->used > NEARLY_FULL_STACK_BYTES &&
        lua_getstack(lua, DEEP_CALLS, &frame))
        events = LUA_MASKCOUNT;
    if (events != lua_gethookmask(lua))
        lua_sethook(lua, watch, events, COUNT_EVERY);
}

static void watch(lua_State *lua, lua_Debug *frame) {
    struct rule_sites *sites = &machine_of(lua)->sites;
    if (frame->event == LUA_HOOKLINE) {
        sites->watched_lines++;
        size_t line = (size_t)frame->currentline;
        if (line < sites->lines && (!sites->first_owner[line] ||
                                    (lua_getinfo(lua, "S", frame) &&
                                     (uint32_t)frame->lastlinedefined >= sites->first_owner[line])))
            sites->counts[sites->of_line[line]].hits++;
    } else if (frame->event == LUA_HOOKCOUNT) {
        check_limits(lua);
        count_sites_unless_deep(lua);
    } else if (lua_getinfo(lua, "S", frame) && frame->linedefined > 0) {
        sites->counts[frame->lastlinedefined].hits++; /* its number; see bytecode.h */
    }
}

enum status machine_boot(struct rules *rules, struct error *error) {
    if (!rules->region)
        rules->region = malloc(REGION_BYTES);
    rules->used = 0;
    rules->lua = rules->region ? lua_newstate(allocate, rules) : NULL;
    if (!rules->lua)
        return error_no_memory(error);
    *(struct rules **)lua_getextraspace(rules->lua) = rules;
    lua_gc(rules->lua, LUA_GCSTOP);
    /* Lua makes room on its stack before it calls a hook. With room from the start it need not, so
     * rules use the same memory whether or not they are counted. The stack doubles twice, as it
     * would by itself, so that its later sizes and the depth at which it overflows are unchanged.
     */
    bool has_room = lua_checkstack(rules->lua, FIRST_STACK_SLOTS) &&
                    lua_checkstack(rules->lua, 2 * FIRST_STACK_SLOTS);
    return has_room ? STATUS_OK : error_no_memory(error);
}

static int take_error(lua_State *lua) {
    machine_of(lua)->raised = true;
    machine_fail(lua, "%.700s", library_push_text(lua, 1));
}

/* Splits the line number from a message. The chunk has no name, so Lua's messages begin ":LINE:
 * ". */
static const char *take_line(const char *message, int *line) {
    char *rest = NULL;
    long number = message[0] == ':' ? strtol(message + 1, &rest, 10) : 0;
    if (number <= 0 || number > INT32_MAX || strncmp(rest, ": ", 2) != 0)
        return message;
    *line = (int)number;
    return rest + 2;
}

/* A failure's text goes into the recording, where it must be valid UTF-8. */
static void make_printable(char *text, bool has_lines) {
    text_make_valid(text);
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ' && !(has_lines && *at == '\n'))
            *at = ' ';
}

static enum status explain(struct rules *rules, enum status status, struct error *error) {
    const struct hook_call *call = rules->call;
    if (!rules->raised && error_is_no_memory(&rules->failure))
        return error_no_memory(error);
    make_printable(rules->failure.message, false);
    const char *message = take_line(rules->failure.message, &rules->line);
    rules->cause = *message ? message : "an error with no message";
    if (!rules->line)
        rules->line = call ? rules->hook_lines[call->kind] : 1;
    error_set(error, status, "%s:%d: ", rules->file, rules->line);
    size_t cause_at = strlen(error->message);
    error_set(error, status, "%s%.600s", error->message, rules->cause);
    if (call) {
        error_set(error, status, "%s (in %s%s%s)", error->message, hook_names[call->kind],
                  call->actor ? " for " : "", call->actor ? call->actor : "");
        make_printable(rules->traceback, true);
        sim_set_failure_site(rules->sim, (struct failure_site){rules->file, rules->line,
                                                               rules->traceback, cause_at});
    }
    make_printable(error->message, false);
    return status;
}

/* Calls the function on Lua's stack. A failure is left in `failure`. */
static void run_protected(void *context) {
    struct rules *rules = context;
    if (setjmp(rules->exit))
        return;
    /* The error handler never returns, so the call fails only if the handler itself does. */
    if (lua_pcall(rules->lua, 1, 0, 1) != LUA_OK)
        error_set(&rules->failure, STATUS_FAILED, "an error that cannot be put into words");
}

enum status machine_run(struct rules *rules, lua_CFunction work, void *argument,
                        enum status failure, struct error *error) {
    lua_State *lua = rules->lua;
    rules->spent = rules->cpu_deadline_s = rules->line = rules->list_line = 0;
    rules->next_clock_check = COUNT_EVERY;
    rules->has_stream = rules->has_lists = rules->raised = false;
    rules->traceback[0] = '\0';
    lua_settop(lua, 0);
    lua_sethook(lua, watch, events_to_watch(rules), COUNT_EVERY);
    lua_pushcfunction(lua, take_error);
    lua_pushcfunction(lua, work);
    lua_pushlightuserdata(lua, argument);
    rules->failure.status = STATUS_OK;
    if (!system_run_in_c_locale(run_protected, rules))
        return error_no_memory(error);
    return rules->failure.status ? explain(rules, failure, error) : STATUS_OK;
}

enum status machine_freeze(struct rules *rules, struct error *error) {
    rules->must_thaw = true;
    rules->image_size = rules->used;
    rules->image = malloc(rules->image_size);
    if (!rules->image)
        return error_no_memory(error);
    memcpy(rules->image, rules->region, rules->image_size);
    return STATUS_OK;
}

/* Garbage is cleared when there is as much of it as there is to copy. So the copying costs in
 * proportion to what hooks allocate, whatever the size of the image. */
void machine_thaw(struct rules *rules) {
    rules->garbage = rules->used - rules->image_size;
    if (rules->must_thaw || rules->garbage > rules->image_size ||
        rules->garbage > MOST_GARBAGE_BYTES) {
        memcpy(rules->region, rules->image, rules->image_size);
        rules->used = rules->image_size;
        rules->garbage = 0;
    }
    rules->must_thaw = true; /* until undo_all says otherwise */
    rules->noted_writes = 0;
}

struct sim *machine_sim(lua_State *lua) {
    struct sim *sim = machine_of(lua)->sim;
    if (!sim)
        machine_fail(lua, "only a hook can call this; move it into on_start");
    return sim;
}

struct sim *machine_sim_to_change(lua_State *lua) {
    struct sim *sim = machine_sim(lua);
    host_note_line(sim, machine_of(lua)->file, machine_line(lua));
    return sim;
}

void machine_replace(lua_State *lua, const luaL_Reg *functions) {
    for (; functions->name; functions++) {
        lua_getfield(lua, -1, functions->name);
        if (functions->func) {
            lua_pushcclosure(lua, functions->func, 1);
        } else {
            lua_pop(lua, 1);
            lua_pushnil(lua);
        }
        lua_setfield(lua, -2, functions->name);
    }
}

/* Calls it in the current frame, so that an argument error names the function that the rule
 * called. */
int machine_call_replaced(lua_State *lua) {
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}
