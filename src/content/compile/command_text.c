/* Compiling commands from JSON text against finished content: an inputs file, or one command from
 * a recording, a hook or a client. */
#include "content/compile/command.h"
#include "content/inputs.h"
#include "platform/file.h"

#include <string.h>

/* Commands being compiled against finished content. */
struct command_batch {
    struct compiler compiler;
    struct spawnables spawnables;
    struct misreadings misreadings;
    const char *text;
    struct node *(*make_tree)(struct reader *in, const void *context); /* instead of `text` */
    const void *context;
    struct inputs inputs;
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

static struct node *read_input(struct reader *in, const char *text, size_t size, uint32_t line) {
    struct node *map = read_line(in, text, size, line);
    if (map->form != NODE_MAP)
        return map;
    if (!node_get(map, "at"))
        reader_fail(in, map->at, "an input needs \"at\", its time in seconds");
    if (node_get(map, "for") && map->count == (node_get(map, "thread") ? 3 : 2))
        reader_fail(in, map->at, "write a stall here as {\"at\": 2, \"stall\": 1.5}");
    return map;
}

static void compile_lines(void *context) {
    struct command_batch *batch = context;
    struct reader *in = &batch->compiler.in;
    VEC(struct node) maps = {0}, stalls = {0};
    uint32_t line = 1;
    in->file =
        reader_keep_text(in, (struct position){1, 1}, in->file); /* the commands point to it */
    for (const char *text = batch->text; *text; line++) {
        size_t size = strcspn(text, "\n");
        const struct node *map =
            strspn(text, " \t") < size ? read_input(in, text, size, line) : NULL;
        if (map && node_get(map, "stall"))
            VEC_PUSH(in->pool, &stalls, *map);
        else if (map)
            VEC_PUSH(in->pool, &maps, *map);
        text += size + (text[size] == '\n');
    }
    struct node list = {.form = NODE_LIST, .at = {1, 1}, .count = maps.count, .items = maps.items};
    names_find_spawns(&batch->compiler, &list);
    variables_find(in, &batch->compiler.variables, &list);
    batch->inputs.commands = script_compile(&batch->compiler, &list);
    batch->inputs.stalls = stalls_compile_lines(in, (struct nodes){stalls.items, stalls.count},
                                                batch->compiler.content->stalls);
    pool_free(in->pool, stalls.items);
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
    struct node *map = batch->make_tree
                           ? batch->make_tree(&compiler->in, batch->context)
                           : read_line(&compiler->in, batch->text, strlen(batch->text), 1);
    if (compiler->origin == FROM_INPUTS)
        names_find_spawns(compiler, map);
    if (compiler->origin == FROM_CLIENT || compiler->origin == FROM_INPUTS)
        variables_find(&compiler->in, &compiler->variables, map);
    batch->command = command_compile(compiler, map);
    batch->command.inputs_file = NULL;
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

enum status inputs_read(const struct content *content, const char *name, const char *text,
                        struct pool *pool, struct inputs *inputs, struct error *error) {
    struct command_batch batch = {
        .compiler = {.in.file = name, .content = content, .origin = FROM_INPUTS}, .text = text};
    enum status status = run_batch(&batch, pool, compile_lines, error);
    *inputs = batch.inputs;
    return status;
}

enum status inputs_load(const struct content *content, const char *path, struct pool *pool,
                        struct inputs *inputs, struct error *error) {
    struct bytes text = {0};
    *inputs = (struct inputs){0};
    enum status status = file_read_text(path, LIMIT_FILE_BYTES, &text, error);
    const char *lines = bytes_text(&text);
    if (status == STATUS_OK)
        status = text.failed ? error_no_memory(error)
                             : inputs_read(content, path, lines, pool, inputs, error);
    bytes_release(&text);
    return status;
}

enum status command_compile_tree(struct compiler compiler,
                                 struct node *(*make_tree)(struct reader *in, const void *context),
                                 const void *context, struct pool *pool, struct command *command,
                                 struct error *error) {
    struct command_batch batch = {.compiler = compiler, .make_tree = make_tree, .context = context};
    enum status status = run_batch(&batch, pool, compile_one, error);
    *command = batch.command;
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

enum status inputs_compile_command(const struct content *content, const char *json,
                                   struct pool *pool, struct command *command,
                                   struct error *error) {
    return compile_text((struct compiler){.content = content, .origin = FROM_INPUTS}, json, pool,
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
