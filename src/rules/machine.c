/* Lua's memory and limits, and how a failure gets its file and line. */
#include "rules/machine.h"

#include "base/text.h"
#include "sim/failure_site.h"
#include "sim/hooks/hook_host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MEGABYTE = 1 << 20,
    ALIGNMENT = 16,
    STRING_HEADER_BYTES = 64,
    /* While Lua moves its stack, which is never this large, the line cannot be asked for. So a
     * smaller block may still grow past the limit, and the next new one fails instead. */
    STACK_BYTES = 17 * MEGABYTE,
    LIMIT_BYTES = RULES_MEMORY_LIMIT_MB * MEGABYTE,
    REGION_BYTES = LIMIT_BYTES + 2 * STACK_BYTES,
    COUNT_EVERY = 1000,
    RECURSION_DEPTH = 10000, /* calls so deep are the likely reason for running out */
};

int machine_line(lua_State *lua) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++)
        if (lua_getinfo(lua, "l", &frame) && frame.currentline > 0)
            return frame.currentline;
    return 0;
}

static size_t aligned(size_t size) {
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* Lua's own unwinding would run the rule's `__close` handlers, which can go on for ever. */
static _Noreturn void leave(struct rules *rules) {
    longjmp(rules->exit, 1);
}

static _Noreturn void refuse(struct rules *rules, const char *limit, bool stack_is_sound) {
    lua_Debug frame;
    if (stack_is_sound) {
        rules->line = machine_line(rules->lua);
        traceback_take(rules);
        if (lua_getstack(rules->lua, RECURSION_DEPTH, &frame))
            limit = "ran out of memory in calls within calls; is this an endless recursion?";
    }
    error_set(&rules->failure, STATUS_FAILED, "%s", limit);
    leave(rules);
}

/* For a new block, `old_size` is the type of what it will hold. */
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
    size_t limit = may_be_stack ? REGION_BYTES : LIMIT_BYTES;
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

static void look_at_clock(lua_State *lua, struct rules *rules) {
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    if (!rules->cpu_deadline_s)
        rules->cpu_deadline_s = now.tv_sec + RULES_CPU_LIMIT_S;
    if (now.tv_sec > rules->cpu_deadline_s)
        machine_fail(lua, "ran for more than %d seconds; is this an endless loop?",
                     RULES_CPU_LIMIT_S);
    rules->next_look = rules->spent + COUNT_EVERY;
}

void machine_spend(lua_State *lua, uint64_t instructions) {
    struct rules *rules = machine_of(lua);
    if (instructions > (uint64_t)(RULES_INSTRUCTION_LIMIT - rules->spent))
        machine_fail(lua, "needs more than %d instructions; is this an endless loop?",
                     RULES_INSTRUCTION_LIMIT);
    rules->spent += (int64_t)instructions;
    if (rules->spent >= rules->next_look)
        look_at_clock(lua, rules);
}

static void count(lua_State *lua, lua_Debug *frame) {
    (void)frame;
    machine_spend(lua, COUNT_EVERY);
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
    return STATUS_OK;
}

static int take_error(lua_State *lua) {
    machine_of(lua)->raised = true;
    machine_fail(lua, "%.700s", library_push_text(lua, 1));
}

/* The chunk has no name, so Lua's own messages begin ":LINE: ". */
static const char *take_line(const char *message, int *line) {
    char *rest = NULL;
    long number = message[0] == ':' ? strtol(message + 1, &rest, 10) : 0;
    if (number <= 0 || number > INT32_MAX || strncmp(rest, ": ", 2) != 0)
        return message;
    *line = (int)number;
    return rest + 2;
}

/* It is recorded, and a recording's text is UTF-8. */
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
    const char *message = take_line(rules->failure.message, &rules->line);
    if (!rules->line)
        rules->line = call ? rules->hook_lines[call->kind] : 1;
    error_set(error, status, "%s:%d: ", rules->file, rules->line);
    size_t cause_at = strlen(error->message);
    error_set(error, status, "%s%.600s", error->message,
              *message ? message : "an error with no message");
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

#if defined(__i386__) && defined(__GLIBC__)
#include <fpu_control.h>

/* The x87 rounds twice unless it is told to work in doubles. Returns the mode before. */
static unsigned set_precision(unsigned mode) {
    fpu_control_t old = 0;
    fpu_control_t wanted = (fpu_control_t)mode;
    _FPU_GETCW(old);
    _FPU_SETCW(wanted);
    return old;
}
#define DOUBLE_PRECISION ((_FPU_DEFAULT & ~_FPU_EXTENDED) | _FPU_DOUBLE)
#else
static unsigned set_precision(unsigned mode) {
    return mode;
}
#define DOUBLE_PRECISION 0
#endif

static bool succeeds(struct rules *rules) {
    if (setjmp(rules->exit))
        return false;
    if (lua_pcall(rules->lua, 1, 0, 1) == LUA_OK)
        return true;
    /* Only an error in the telling of an error comes back this way. */
    error_set(&rules->failure, STATUS_FAILED, "an error that cannot be put into words");
    return false;
}

enum status machine_run(struct rules *rules, lua_CFunction work, void *argument,
                        enum status failure, struct error *error) {
    lua_State *lua = rules->lua;
    rules->spent = rules->cpu_deadline_s = rules->line = 0;
    rules->next_look = COUNT_EVERY;
    rules->has_stream = rules->raised = false;
    rules->traceback[0] = '\0';
    lua_settop(lua, 0);
    lua_sethook(lua, count, LUA_MASKCOUNT, COUNT_EVERY);
    lua_pushcfunction(lua, take_error);
    lua_pushcfunction(lua, work);
    lua_pushlightuserdata(lua, argument);
    locale_t outer_locale = uselocale(rules->locale);
    unsigned outer_precision = set_precision(DOUBLE_PRECISION);
    bool succeeded = succeeds(rules);
    (void)set_precision(outer_precision);
    uselocale(outer_locale);
    return succeeded ? STATUS_OK : explain(rules, failure, error);
}

enum status machine_freeze(struct rules *rules, struct error *error) {
    rules->image_size = rules->used;
    rules->image = malloc(rules->image_size);
    if (!rules->image)
        return error_no_memory(error);
    memcpy(rules->image, rules->region, rules->image_size);
    return STATUS_OK;
}

void machine_thaw(struct rules *rules) {
    memcpy(rules->region, rules->image, rules->image_size);
    rules->used = rules->image_size;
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

/* In this frame, so that a complaint about an argument names the function that the rule called. */
int machine_call_replaced(lua_State *lua) {
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}
