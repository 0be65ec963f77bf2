/* Compiling a command from its tree, and a list of them in order of time. */
#include "content/compile/command.h"

#include "content/compile/sites.h"
#include "world/slide.h"

#include <string.h>

const struct keys keys_cancel = {.owner = "a cancel command",
                                 .words = WORDS("cancel", "only", "if")};
const struct keys keys_dump = {.owner = "a dump command", .words = WORDS("dump")};
const struct keys keys_steer = {.owner = "a steer command",
                                .words = WORDS("steer", "velocity", "if")};
static const struct keys keys_do = {.owner = "a do command", .words = WORDS("do", "with", "if")};
static const struct keys keys_resync = {.owner = "a resync", .words = WORDS("resync", "hold")};

static void compile_do(struct scope *scope, struct node *map, struct command *command) {
    command->call = call_compile(scope, map);
}

static void compile_cancel(struct scope *scope, struct node *map, struct command *command) {
    struct node *entity = node_require(scope->in, map, "cancel", "this");
    command->entity = names_ref(scope, entity, "cancel", 0).entity;
    const struct node *only = node_get(map, "only");
    if (!only)
        return;
    /* A command that is a single step runs as an interaction named after the step's key. */
    for (size_t kind = 0; kind < STEP_KIND_COUNT; kind++)
        if (node_is_word(only, step_forms[kind].keys.words[0]))
            command->text = step_forms[kind].keys.words[0];
    if (!command->text)
        command->text = names_program(scope->compiler, only)->name;
}

static void compile_dump(struct scope *scope, struct node *map, struct command *command) {
    const struct node *reason = node_require(scope->in, map, "dump", "this");
    command->text = reader_keep_text(scope->in, map->at, node_text(scope->in, reason, "dump"));
}

static void compile_steer(struct scope *scope, struct node *map, struct command *command) {
    static const struct range range = {3, -SLIDE_VELOCITY_LIMIT, SLIDE_VELOCITY_LIMIT,
                                       " metres a second"};
    struct reader *in = scope->in;
    struct node *actor = node_require(in, map, "steer", "this");
    command->entity = names_ref(scope, actor, "steer", 0).entity;
    const struct kind *kind = names_known_kind(scope->compiler, command->entity);
    if (kind && !kind->actor && scope->compiler->origin != FROM_RECORDING)
        reader_fail(in, actor->at, "%s is an object; only an actor can be steered", actor->text);
    struct node *velocity = node_require(in, map, "velocity", keys_steer.owner);
    if (velocity->form != NODE_LIST || velocity->count != 2)
        reader_fail(in, velocity->at, "velocity must be two numbers, [x, z], in metres a second");
    command->velocity.x = (int32_t)node_number(in, &velocity->items[0], "velocity", &range);
    command->velocity.z = (int32_t)node_number(in, &velocity->items[1], "velocity", &range);
}

static void compile_resync(struct scope *scope, struct node *map, struct command *command) {
    struct node *entity = node_require(scope->in, map, "resync", "this");
    if (scope->compiler->origin != FROM_RECORDING)
        reader_fail(scope->in, map->at, "only the renderer sends resync; remove this command");
    command->entity = reader_keep_text(scope->in, map->at, node_text(scope->in, entity, "resync"));
    command->hold = node_boolean_or(scope->in, map, "hold", false);
}

static const struct command_form {
    const struct keys *keys;
    enum command_kind kind;
    void (*compile)(struct scope *scope, struct node *map, struct command *command);
} command_forms[] = {
    {&keys_do, COMMAND_DO, compile_do},
    {&keys_cancel, COMMAND_CANCEL, compile_cancel},
    {&keys_dump, COMMAND_DUMP, compile_dump},
    {&keys_steer, COMMAND_STEER, compile_steer},
    {&keys_resync, COMMAND_RESYNC, compile_resync},
};

static const struct command_form *form_of(const struct node *map) {
    for (size_t i = 0; i < COUNT_OF(command_forms); i++) {
        const struct command_form *form = &command_forms[i];
        /* `after` and `now` are keys of steps, so such a `do` is compiled as a step. */
        if (form->kind == COMMAND_DO && (node_get(map, "after") || node_get(map, "now")))
            continue;
        if (node_get(map, form->keys->words[0]))
            return form;
    }
    return NULL;
}

/* Removes `at` from the map and returns it, or returns 0. */
static int64_t take_time(struct compiler *compiler, struct node *map) {
    struct node *value = node_get(map, "at");
    if (value && compiler->origin == FROM_HOOK)
        reader_fail(&compiler->in, map->at, "a rule's command has no \"at\"; use a timer");
    if (value && compiler->origin == FROM_CLIENT)
        reader_fail(&compiler->in, map->at,
                    "a live command has no \"at\"; it takes effect at the next tick");
    if (!value)
        return 0;
    int64_t at_us = node_number(&compiler->in, value, "at", &range_time);
    map->count--;
    memmove(value - 1, value + 1, (size_t)(node_value(map, map->count) - value) * sizeof *value);
    return at_us;
}

static const char *canonical_json(struct reader *in, struct node *map) {
    struct bytes json = {0};
    node_put_json(&json, map);
    size_t size = json.size;
    const char *kept = reader_take_bytes(&in->kept, &json);
    reader_spend(in, map->at, size);
    return kept;
}

struct command command_compile(struct compiler *compiler, struct node *map) {
    struct reader *in = &compiler->in;
    if (map->form != NODE_MAP)
        reader_fail(in, map->at, "a command must be a map, such as {\"cancel\": \"ann\"}");
    struct command command = {
        .at_us = take_time(compiler, map),
        .line = compiler->origin == FROM_SCENARIO ? map->at.line : 0,
        .inputs_file = compiler->origin == FROM_INPUTS ? in->file : NULL,
        .written = map->at,
    };
    const struct command_form *form = form_of(map);
    if (form) {
        command.kind = form->kind;
        command.name = form->keys->words[0];
        node_check_keys(in, map, form->keys);
        struct scope scope = scope_open(compiler, NULL);
        form->compile(&scope, map, &command);
        command.condition = condition_compile(&scope, node_get(map, "if"));
        command.sites = sites_add_step(&scope, map, command.name);
        scope_close(&scope);
    } else {
        command.name =
            step_forms[step_kind_of(in, map, WORDS("cancel", "steer", "dump"))].keys.words[0];
        command.call.program = program_of_step(compiler, command.name, map);
    }
    calls_check(compiler);
    command.json = canonical_json(in, map);
    return command;
}

struct timed {
    int64_t at_us;
    size_t index;
};

static int compare_times(const void *first, const void *second) {
    const struct timed *a = first;
    const struct timed *b = second;
    if (a->at_us != b->at_us)
        return a->at_us < b->at_us ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

struct commands script_compile(struct compiler *compiler, struct node *list) {
    struct reader *in = &compiler->in;
    struct nodes maps = node_list(in, list, "script");
    if (!maps.count)
        return (struct commands){0};
    struct command *sorted = reader_keep(in, list->at, maps.count, sizeof *sorted);
    struct command *written = arena_alloc(&in->scratch, maps.count, sizeof *written);
    struct timed *order = arena_alloc(&in->scratch, maps.count, sizeof *order);
    for (size_t i = 0; i < maps.count; i++) {
        written[i] = command_compile(compiler, &maps.items[i]);
        order[i] = (struct timed){written[i].at_us, i};
    }
    sort_items(order, maps.count, sizeof *order, compare_times);
    for (size_t i = 0; i < maps.count; i++)
        sorted[i] = written[order[i].index];
    return (struct commands){sorted, maps.count};
}
