/* Compiling commands, from a script, an inputs file, a recording, a hook or a client. */
#include "content/compile/compiler.h"
#include "platform/file.h"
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
    if (!value && compiler->origin == FROM_INPUTS)
        reader_fail(&compiler->in, map->at, "an input needs \"at\", its time in seconds");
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

static struct command compile_command(struct compiler *compiler, struct node *map) {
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
        written[i] = compile_command(compiler, &maps.items[i]);
        order[i] = (struct timed){written[i].at_us, i};
    }
    sort_items(order, maps.count, sizeof *order, compare_times);
    for (size_t i = 0; i < maps.count; i++)
        sorted[i] = written[order[i].index];
    return (struct commands){sorted, maps.count};
}

/* Commands being compiled against finished content. */
struct command_batch {
    struct compiler compiler;
    struct spawnables spawnables;
    struct misreadings misreadings;
    const char *text;
    struct commands commands;
    struct command command;
};

static struct node *read_line(struct reader *in, const char *text, size_t size, uint32_t line) {
    struct position at = {0};
    struct error problem;
    struct node *node =
        node_try_json(in, (struct span){(const uint8_t *)text, size}, line, &at, &problem);
    if (!node)
        reader_fail(in, at, "%s; each line must be one whole JSON object", problem.message);
    return node;
}

static void compile_lines(void *context) {
    struct command_batch *batch = context;
    struct reader *in = &batch->compiler.in;
    VEC(struct node) maps = {0};
    uint32_t line = 1;
    in->file =
        reader_keep_text(in, (struct position){1, 1}, in->file); /* the commands point to it */
    for (const char *text = batch->text; *text; line++) {
        size_t size = strcspn(text, "\n");
        if (strspn(text, " \t") < size)
            VEC_PUSH(in->pool, &maps, *read_line(in, text, size, line));
        text += size + (text[size] == '\n');
    }
    struct node list = {.form = NODE_LIST, .at = {1, 1}, .count = maps.count, .items = maps.items};
    names_find_spawns(&batch->compiler, &list);
    variables_find(in, &batch->compiler.variables, &list);
    batch->commands = script_compile(&batch->compiler, &list);
    pool_free(in->pool, maps.items);
    add_report(&batch->compiler);
}

static void list_numbers(struct compiler *compiler, struct command *command) {
    const struct variables *set = &compiler->variables.set;
    const char **names =
        reader_keep(&compiler->in, command->written, set->names.count, sizeof *names);
    command->numbers.items = names;
    for (size_t i = 0; i < set->names.count; i++)
        if (assigned_may_add(variables_types(set, set->names.items[i])))
            names[command->numbers.count++] = set->names.items[i];
}

static void compile_one(void *context) {
    struct command_batch *batch = context;
    struct compiler *compiler = &batch->compiler;
    struct node *map = read_line(&compiler->in, batch->text, strlen(batch->text), 1);
    if (compiler->origin == FROM_CLIENT)
        variables_find(&compiler->in, &compiler->variables, map);
    batch->command = compile_command(compiler, map);
    add_report(compiler);
    if (compiler->origin == FROM_CLIENT)
        list_numbers(compiler, &batch->command);
}

static enum status run_batch(struct command_batch *batch, struct pool *pool,
                             void (*work)(void *context), struct error *error) {
    struct reader *in = &batch->compiler.in;
    in->pool = in->scratch.pool = in->kept.pool = pool;
    batch->compiler.spawnables = &batch->spawnables;
    in->misreadings = batch->compiler.content->as_recorded ? &batch->misreadings : NULL;
    enum status status = pool_run(pool, work, batch, error);
    arena_release(&in->scratch);
    variables_release(pool, &batch->compiler.variables);
    map_release(pool, &batch->spawnables.map);
    pool_free(pool, batch->spawnables.names.items);
    return status;
}

enum status content_load_inputs(const struct content *content, const char *path, struct pool *pool,
                                struct commands *commands, struct error *error) {
    struct command_batch batch = {
        .compiler = {.in.file = path, .content = content, .origin = FROM_INPUTS}};
    struct bytes text = {0};
    enum status status = file_read_text(path, LIMIT_FILE_BYTES, &text, error);
    batch.text = bytes_text(&text);
    if (status == STATUS_OK)
        status =
            text.failed ? error_no_memory(error) : run_batch(&batch, pool, compile_lines, error);
    bytes_release(&text);
    *commands = batch.commands;
    return status;
}

/* A live command's error loses its place, which is in no file. */
static enum status without_place(enum status status, struct error *error) {
    const char *cause = status == STATUS_BAD_INPUT ? strstr(error->message, ": ") : NULL;
    return cause ? error_set(error, status, "%s", cause + 2) : status;
}

static enum status compile_text(struct compiler compiler, const char *json, struct pool *pool,
                                struct command *command, struct error *error) {
    bool recorded = compiler.origin == FROM_RECORDING;
    struct command_batch batch = {.compiler = compiler, .text = json};
    batch.compiler.in.file = recorded ? "recorded command" : "command";
    enum status status = run_batch(&batch, pool, compile_one, error);
    *command = batch.command;
    return recorded ? status : without_place(status, error);
}

enum status content_restore_command(const struct content *content, const char *json,
                                    struct pool *pool, struct command *command,
                                    struct error *error) {
    return compile_text((struct compiler){.content = content, .origin = FROM_RECORDING}, json, pool,
                        command, error);
}

/* A recorded command has no known names. So if one of those is also a door's, or ends in a part's,
 * the recorded command means that door or part. */
struct clash_finder {
    const struct content *content;
    struct known_names known;
    bool *found;
};

static bool knows_and_notes_clash(const void *context, const char *name) {
    const struct clash_finder *finder = context;
    const struct content *content = finder->content;
    const char *dot = strrchr(name, '.');
    if (!finder->known.has || !finder->known.has(finder->known.context, name))
        return false;
    *finder->found |= map_get_text(&content->door_names, name) ||
                      (dot && map_get_text(&content->names->any_part, dot + 1));
    return true;
}

/* A command is run, replayed and restored from its text. So this refuses one whose text would not
 * compile then. Only a hook's plain `do` is run as it is compiled here. */
static enum status compile_with_known(struct compiler compiler, const char *json, struct pool *pool,
                                      struct command *command, struct error *error) {
    bool clashes = false;
    struct clash_finder finder = {compiler.content, compiler.known, &clashes};
    compiler.known = (struct known_names){knows_and_notes_clash, &finder};
    enum status status = compile_text(compiler, json, pool, command, error);
    if (status || !clashes ||
        (compiler.origin == FROM_HOOK && !compiler.wary && command->kind == COMMAND_DO &&
         !command->condition))
        return status;
    struct command recorded;
    return without_place(
        content_restore_command(compiler.content, command->json, pool, &recorded, error), error);
}

enum status content_compile_hook_command(const struct content *content, const char *json,
                                         struct known_names known, struct pool *pool,
                                         struct command *command, struct error *error) {
    return compile_with_known(
        (struct compiler){.content = content, .origin = FROM_HOOK, .known = known}, json, pool,
        command, error);
}

enum status content_compile_live_command(const struct content *content, const char *json,
                                         struct known_names known, addend_finder *find_addend,
                                         struct pool *pool, struct command *command,
                                         struct error *error) {
    return compile_with_known((struct compiler){.content = content,
                                                .origin = FROM_CLIENT,
                                                .known = known,
                                                .find_addend = find_addend,
                                                .addend_context = known.context},
                              json, pool, command, error);
}

enum status content_compile_random_command(const struct content *content, const char *json,
                                           struct known_names known, struct pool *pool,
                                           struct command *command, struct error *error) {
    return compile_with_known(
        (struct compiler){.content = content, .origin = FROM_HOOK, .known = known, .wary = true},
        json, pool, command, error);
}
