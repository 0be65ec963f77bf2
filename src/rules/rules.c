/* Loads a rules file, and calls its hooks. */
#include "base/decimal.h"
#include "content/lua_scan.h"
#include "rules/machine.h"
#include "rules/rewrite.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A file's weight is its bytes, and some for each instruction of its top level. That stands for the
 * size of its data, and is the same on every machine. Writes are guarded in a heavy file. */
enum { WEIGHT_AN_INSTRUCTION = 32, HEAVY = 32768 };

/* Globals that rules could use for their own ends before troupe had them. */
static const char *const later_globals[] = {"spawn", "all", "vars"};

struct rules_loader {
    const char *text;
    struct rewriting rewritten;
    struct bytes code;
    bool assigns[COUNT_OF(later_globals)];
    size_t global; /* the one of them that is being tested */
    int local_hook_lines[HOOK_KIND_COUNT];
    void (*visit)(void *context, const char *text, int line);
    void *context;
};

static void load_chunk(lua_State *lua, const void *chunk, size_t size, const char *mode) {
    if (luaL_loadbufferx(lua, chunk, size, "=", mode) != LUA_OK)
        lua_error(lua);
}

static void find_local_hooks(struct rules_loader *loader) {
    bool after_local = false;
    for (struct lexeme lexeme = {.text = loader->text, .line = 1}; scan_next(&lexeme);) {
        for (size_t kind = 0; after_local && kind < HOOK_KIND_COUNT; kind++)
            if (scan_is(&lexeme, hook_names[kind]))
                loader->local_hook_lines[kind] = lexeme.line;
        if (lexeme.kind != LEXEME_BLANK && !scan_is(&lexeme, "function"))
            after_local = scan_is(&lexeme, "local");
    }
}

static int keep_code(lua_State *lua, const void *data, size_t size, void *code) {
    (void)lua;
    bytes_append(code, data, size);
    return 0;
}

static bool has_no_memory(const struct rules_loader *loader) {
    return loader->rewritten.text.failed || loader->rewritten.assigned.failed ||
           loader->code.failed;
}

/* Compiles the original text before the rewritten one, so that a syntax error quotes the
 * original. */
static int compile(lua_State *lua) {
    struct rules_loader *loader = lua_touserdata(lua, 1);
    load_chunk(lua, loader->text, strlen(loader->text), "t");
    find_local_hooks(loader);
    rewrite_rules(loader->text, &loader->rewritten);
    if (loader->rewritten.power_line)
        machine_fail(lua, ":%d: ^ differs from one machine to another; multiply, or use math.pow",
                     loader->rewritten.power_line);
    const char *text = bytes_text(&loader->rewritten.text);
    load_chunk(lua, text, strlen(text), "t");
    lua_dump(lua, keep_code, &loader->code, false);
    if (has_no_memory(loader))
        machine_fail(lua, "out of memory");
    return 0;
}

/* Lua refuses to compile an assignment to a constant, and it knows which names are locals. */
static int test_global(lua_State *lua) {
    struct rules_loader *loader = lua_touserdata(lua, 1);
    loader->code.size = 0;
    bytes_printf(&loader->code, "local %s <const> = nil;", later_globals[loader->global]);
    bytes_append_text(&loader->code, loader->text);
    loader->assigns[loader->global] = luaL_loadstring(lua, bytes_text(&loader->code)) != LUA_OK &&
                                      strstr(lua_tostring(lua, -1), "assign to const");
    return 0;
}

/* A quick test that spares most files from test_global. */
static bool may_assign(const char *text, const char *name) {
    struct lexeme before = {.text = text};
    if (!strstr(text, name))
        return false;
    for (struct lexeme lexeme = {.text = text, .line = 1}; scan_next(&lexeme);) {
        if (scan_is(&before, name) ? scan_is(&lexeme, "=") || scan_is(&lexeme, ",")
                                   : scan_is(&before, "function") && scan_is(&lexeme, name))
            return true;
        if (lexeme.kind != LEXEME_BLANK)
            before = lexeme;
    }
    return false;
}

static int line_of_function(lua_State *lua) {
    lua_Debug about;
    lua_pushvalue(lua, -1);
    lua_getinfo(lua, ">S", &about);
    return about.linedefined > 0 ? about.linedefined : 1;
}

static int line_of_word(const char *text, const char *word) {
    for (struct lexeme lexeme = {.text = text, .line = 1}; scan_next(&lexeme);)
        if (scan_is(&lexeme, word))
            return lexeme.line;
    return 1;
}

/* Registers a global as a hook, or reports a misspelt hook. Its value is on top of the stack. */
static void consider_global(lua_State *lua, const struct rules_loader *loader, const char *name) {
    struct rules *rules = machine_of(lua);
    struct nearest nearest = {.word = name};
    for (size_t kind = 0; kind < HOOK_KIND_COUNT; kind++) {
        nearest_offer(&nearest, hook_names[kind]);
        if (strcmp(name, hook_names[kind]) != 0)
            continue;
        if (!lua_isfunction(lua, -1))
            machine_fail(lua, ":%d: %s must be a function", line_of_word(loader->text, name), name);
        rules->wanted |= UINT32_C(1) << kind;
        rules->hook_lines[kind] = line_of_function(lua);
        return;
    }
    if (lua_isfunction(lua, -1) &&
        (text_begins_any_case(name, "on_") || (nearest.best && nearest.edits <= 2)))
        machine_fail(lua,
                     ":%d: unknown hook \"%s\"; did you mean \"%s\"? If it is not a hook, make it "
                     "local",
                     line_of_function(lua), name, nearest.best ? nearest.best : hook_names[0]);
}

static int run_top_level(lua_State *lua) {
    struct rules_loader *loader = lua_touserdata(lua, 1);
    library_open(lua);
    values_open(lua);
    entities_open(lua);
    variables_open(lua);
    api_open(lua);
    for (size_t i = 0; i < COUNT_OF(later_globals); i++) {
        if (!loader->assigns[i])
            continue;
        lua_pushnil(lua);
        lua_setglobal(lua, later_globals[i]);
    }
    load_chunk(lua, loader->code.data, loader->code.size, "b");
    lua_call(lua, 0, 0);
    entities_open_constants(lua);
    if (loader->rewritten.guards_writes && !loader->rewritten.names_environment)
        undo_open(lua, bytes_span(&loader->rewritten.assigned));
    return 0;
}

static int find_hooks(lua_State *lua) {
    struct rules_loader *loader = lua_touserdata(lua, 1);
    lua_pushglobaltable(lua);
    lua_Integer count = library_push_keys(lua, 2);
    for (lua_Integer i = 1; i <= count; i++, lua_settop(lua, 3)) {
        if (lua_rawgeti(lua, 3, i) != LUA_TSTRING)
            continue;
        lua_pushvalue(lua, 4);
        lua_rawget(lua, 2);
        consider_global(lua, loader, lua_tostring(lua, 4));
    }
    for (size_t kind = 0; kind < HOOK_KIND_COUNT; kind++)
        if (loader->local_hook_lines[kind] && !(machine_of(lua)->wanted >> kind & 1))
            machine_fail(lua, ":%d: %s is local, so it would never be called; remove \"local\"",
                         loader->local_hook_lines[kind], hook_names[kind]);
    return 0;
}

/* Each stage has a Lua state of its own, so that its garbage is not frozen. */
static enum status run_afresh(struct rules *rules, lua_CFunction stage, struct rules_loader *loader,
                              struct error *error) {
    return machine_boot(rules, error) ? error->status
                                      : machine_run(rules, stage, loader, STATUS_BAD_INPUT, error);
}

static enum status compile_and_run(struct rules *rules, struct rules_loader *loader, bool guarded,
                                   struct error *error) {
    loader->rewritten.guards_writes = guarded;
    loader->rewritten.text.size = loader->code.size = 0;
    return run_afresh(rules, compile, loader, error) ||
                   rule_sites_find(&rules->sites, loader->text, &loader->code, error)
               ? error->status
               : run_afresh(rules, run_top_level, loader, error);
}

static enum status prepare(struct rules *rules, struct rules_loader *loader, struct error *error) {
    for (; loader->global < COUNT_OF(later_globals); loader->global++)
        if (may_assign(loader->text, later_globals[loader->global]) &&
            run_afresh(rules, test_global, loader, error))
            return error->status;
    int64_t weight = (int64_t)strlen(loader->text);
    if (compile_and_run(rules, loader, weight >= HEAVY, error))
        return error->status;
    if (weight >= HEAVY || weight + WEIGHT_AN_INSTRUCTION * rules->spent < HEAVY)
        return STATUS_OK;
    struct rules_printer printer = rules->printer;
    rules->printer = (struct rules_printer){0}; /* the top level has printed already */
    enum status status = compile_and_run(rules, loader, true, error);
    rules->printer = printer;
    return status;
}

static enum status load(struct rules *rules, const char *text, struct error *error) {
    struct rules_loader loader = {.text = text};
    bool failed = prepare(rules, &loader, error) || machine_freeze(rules, error) ||
                  machine_run(rules, find_hooks, &loader, STATUS_BAD_INPUT, error);
    if (has_no_memory(&loader))
        failed = error_no_memory(error);
    bytes_release(&loader.rewritten.text);
    bytes_release(&loader.rewritten.assigned);
    bytes_release(&loader.code);
    return failed ? error->status : STATUS_OK;
}

enum status rules_create(const struct source *source, struct rules_printer printer,
                         struct rules **rules, struct error *error) {
    struct rules *made = calloc(1, sizeof *made);
    *rules = NULL;
    if (!made)
        return error_no_memory(error);
    made->printer = printer;
    made->file = strdup(source->name);
    enum status status =
        made->file ? load(made, source->text ? source->text : "", error) : error_no_memory(error);
    if (status)
        rules_destroy(made);
    else
        *rules = made;
    return status;
}

void rules_destroy(struct rules *rules) {
    if (!rules)
        return;
    bytes_release(&rules->json);
    pool_release(&rules->sites.pool);
    free(rules->file);
    free(rules->image);
    free(rules->region);
    free(rules);
}

static int run_hook(lua_State *lua) {
    const struct hook_call *call = machine_of(lua)->call;
    lua_getglobal(lua, hook_names[call->kind]);
    lua_call(lua, api_push_arguments(lua, call), 0);
    variables_store_lists(lua);
    undo_all(lua);
    return 0;
}

static int64_t count_failure(struct rules *rules) {
    struct failure_tally *tally = rules->tallies;
    while (tally < rules->tallies + RULES_TALLIES - 1 && tally->count &&
           (tally->kind != rules->call->kind || tally->line != rules->line))
        tally++;
    *tally = (struct failure_tally){rules->call->kind, rules->line, tally->count + 1};
    return tally->count;
}

/* Prints a hook's 1st, 10th, 100th, ... failure at each line. */
static void warn_of_skip(struct rules *rules, const char *message) {
    int64_t count = count_failure(rules);
    int64_t digits = count;
    while (digits % 10 == 0)
        digits /= 10;
    if (digits != 1 || !rules->printer.print)
        return;
    char time[DECIMAL_TEXT_SIZE];
    struct error line;
    error_set(&line, STATUS_FAILED, "%.900s; the hook was skipped at %s s", message,
              decimal_format(host_now_us(rules->sim) / FIXED_ONE, 3, time));
    if (count > 1)
        error_set(&line, STATUS_FAILED, "%s, for the %" PRId64 "th time", line.message, count);
    text_make_valid(line.message);
    rules->printer.print(rules->printer.context, line.message);
}

static enum status call_hook(void *context, struct sim *sim, const struct hook_call *call,
                             struct error *error) {
    struct rules *rules = context;
    rules->sim = sim;
    rules->call = call;
    machine_thaw(rules);
    enum status status = machine_run(rules, run_hook, NULL, STATUS_FAILED, error);
    if (status && !error_is_no_memory(error))
        rule_sites_count_failure(&rules->sites, rules->line, lua_gethookmask(rules->lua));
    if (!host_may_skip(sim) || (status && error_is_no_memory(error)))
        return status;
    if (status)
        warn_of_skip(rules, error->message);
    return host_end_hook(sim, status ? rules->cause : NULL, error);
}

struct hooks rules_hooks(struct rules *rules) {
    return rules ? (struct hooks){rules->wanted, call_hook, rules} : (struct hooks){0};
}

struct site_list rules_sites(const struct rules *rules) {
    return rules ? (struct site_list){rules->sites.all.items, rules->sites.all.count}
                 : (struct site_list){0};
}

void rules_count_in(struct rules *rules, struct site_count *counts) {
    memcpy(counts, rules->sites.counts, rules->sites.all.count * sizeof *counts);
    rules->sites.counts = counts;
}

enum rules_counting rules_get_counting(const struct rules *rules) {
    return rules ? rules->sites.counting : RULES_COUNT_EXACTLY;
}

void rules_set_counting(struct rules *rules, enum rules_counting counting) {
    if (rules)
        rules->sites.counting = counting;
}

struct constant {
    const struct rules_loader *loader;
    struct lexeme lexeme;
};

/* Has Lua evaluate the constant, so that its escapes are decoded. */
static int visit_constant(lua_State *lua) {
    const struct constant *constant = lua_touserdata(lua, 1);
    luaL_Buffer chunk;
    luaL_buffinit(lua, &chunk);
    luaL_addstring(&chunk, "return ");
    luaL_addlstring(&chunk, constant->lexeme.text, constant->lexeme.size);
    load_chunk(lua, luaL_buffaddr(&chunk), luaL_bufflen(&chunk), "t");
    lua_call(lua, 0, 1);
    constant->loader->visit(constant->loader->context, lua_tostring(lua, -1),
                            constant->lexeme.line);
    return 0;
}

enum status rules_check(const struct source *source,
                        void (*visit)(void *context, const char *text, int line), void *context,
                        struct error *error) {
    struct rules *rules = NULL;
    enum status status = rules_create(source, (struct rules_printer){0}, &rules, error);
    struct rules_loader loader = {.visit = visit, .context = context};
    struct constant constant = {&loader, {.text = source->text ? source->text : "", .line = 1}};
    while (rules && !status && visit && scan_next(&constant.lexeme)) {
        if (constant.lexeme.kind != LEXEME_STRING)
            continue;
        status = machine_boot(rules, error);
        if (!status)
            status = machine_run(rules, visit_constant, &constant, STATUS_BAD_INPUT, error);
    }
    rules_destroy(rules);
    return status;
}
