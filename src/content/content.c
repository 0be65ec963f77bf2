/* Loading a scenario: its top level, and the order in which its sections are compiled. */
#include "base/normal.h"
#include "content/compile/player.h"
#include "content/compile/sites.h"
#include "platform/file.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_SEED = 1, DEFAULT_TICK_RATE = 30, DEFAULT_FRAME_RATE = 60 };

const struct keys keys_scenario = {
    .owner = "the scenario",
    .words =
        WORDS("troupe", "include", "duration", "seed", "tick_rate", "frame_rate", "level", "clips",
              "sounds", "objects", "actors", "interactions", "script", "stalls", "catch_up",
              "avoidance", "doors", "listener", "bed", "rules", "expect", "characters", "materials",
              "zones", "on_error", "links", "vars", "never", "sometimes", "player")};

static const struct range range_seed = {0, 0, INT64_MAX, ""};
static const struct range range_rate = {0, 1, LIMIT_RATE_HZ, " a second"};

struct content_loading {
    struct compiler compiler;
    struct content *content;
    const struct source *sources;
    size_t count;
    struct stage_files files;
    const struct file_observer *observer;
};

static void read_settings(struct reader *in, struct content *content, const struct node *root) {
    content->duration_us = node_maybe_number(in, root, "duration", &range_time);
    content->seed = (uint64_t)node_number_or(in, root, "seed", &range_seed, DEFAULT_SEED);
    content->tick_rate = node_number_or(in, root, "tick_rate", &range_rate, DEFAULT_TICK_RATE);
    content->frame_rate = node_number_or(in, root, "frame_rate", &range_rate, DEFAULT_FRAME_RATE);
    const struct node *on_error = node_get(root, "on_error");
    content->skips_errors = !node_is_nothing(on_error) &&
                            node_choice(in, on_error, "on_error", WORDS("fail", "skip"), 2) == 1;
}

static void read_listener(struct reader *in, struct content *content, const struct node *node) {
    if (!node)
        return;
    struct nearest nearest = {.word = node_name(in, node, "listener")};
    const struct cast_member *member = map_get_text(&content->members, nearest.word);
    for (size_t i = 0; !member && i < content->cast.count; i++)
        nearest_offer(&nearest, content->cast.items[i].name);
    if (!member)
        reader_fail_unknown(in, node, "actor or object", &nearest);
    content->listener = member->name;
}

/* Normalises Lua source to NFC, which can change only its strings and comments. The text is split
 * after each escape such as \n, so that the letter n does not combine with a following accent. */
static const char *compose_rules(struct reader *in, const char *text) {
    if (!normal_may_change(text, strlen(text)))
        return text;
    struct bytes composed = {0};
    for (const char *rest = text; *rest;) {
        size_t size = strcspn(rest, "\\");
        size += rest[size] != '\0';
        size += rest[size] && (uint8_t)rest[size] < 0x80;
        normal_append(&composed, rest, size);
        rest += size;
    }
    const char *copy = reader_take_bytes(&in->kept, &composed);
    if (!in->misreadings)
        return copy;
    in->misreadings->normal_form |= strcmp(copy, text) != 0;
    return text;
}

static void read_rules(struct reader *in, struct content *content, const struct node *name) {
    struct variable_names *variables = &content->names->variables;
    if (name && node_is_nothing(name) &&
        in->misreadings) /* sequencer 1 then allowed any variable */
        variables->computed = in->misreadings->null = true;
    if (node_is_nothing(name))
        return;
    const struct source_file *file = sources_read(in, name, "rules");
    content->rules = (struct source){file->name, compose_rules(in, file->text)};
    content->rules_path = file->path;
    variables_note_rules(variables, content->rules.text);
}

/* Any step may name any interaction or spawned entity, so all are declared first. */
static void read_interactions(struct compiler *compiler, struct content *content,
                              const struct node *root) {
    struct reader *in = &compiler->in;
    struct node *section = node_get(root, "interactions");
    size_t count = node_pairs(in, section, "interactions");
    struct program *programs = reader_keep(in, root->at, count, sizeof *programs);
    for (size_t i = 0; i < count; i++) {
        const struct node *key = node_key(section, i);
        struct node *map = node_value(section, i);
        if (node_is_word(key, "none"))
            names_check_reserved(in, key);
        programs[i].name =
            names_enter(in, key, &content->programs, &content->names->programs, &programs[i]);
        program_declare(compiler, &programs[i], map);
        sites_add_interaction(compiler, &programs[i], map);
        names_find_spawns(compiler, node_get(map, "steps"));
        names_find_spawns(compiler, node_get(map, "on_cancel"));
    }
    names_find_spawns(compiler, node_get(root, "script"));
    names_find_spawns(compiler, node_get(root, "player"));
    for (size_t i = 0; i < count; i++)
        program_compile(compiler, &programs[i], node_value(section, i));
}

static void keep_sources(struct reader *in, struct content *content) {
    size_t count = in->sources->files.count;
    struct source *kept = pool_alloc(in->pool, count, sizeof *kept);
    for (size_t i = 0; i < count; i++) {
        const struct source_file *file = in->sources->files.items[i];
        kept[i] = (struct source){file->name, file->text};
    }
    content->sources.items = kept;
    content->sources.count = count;
}

static void compile(void *context) {
    struct content_loading *loading = context;
    struct compiler *compiler = &loading->compiler;
    struct content *content = loading->content;
    struct reader *in = &compiler->in;
    const struct source_file *scenario =
        sources_begin(in, loading->sources, loading->count, loading->files.scenario != NULL);
    content->source = (struct source){scenario->name, scenario->text};
    content->files = in->sources;
    in->sources->observer = loading->observer;
    content->names = POOL_NEW(in->pool, struct content_names);
    sites_open(in, content);
    compiler->spawnables = &content->names->spawnables;

    struct node *root = include_gather(in, scenario);
    read_settings(in, content, root);
    variables_find(in, &content->names->variables, root);
    variables_find_in_player(in, &content->names->variables, node_get(root, "player"));
    read_rules(in, content, node_get(root, "rules"));
    stage_compile(in, content, node_get(root, "level"), &loading->files);
    doorways_compile(in, content, node_get(root, "doors"));
    sounds_compile(compiler, content, root);
    clips_compile(compiler, content, root);
    characters_compile(compiler, content, root);
    cast_compile(compiler, content, root);
    doors_compile(in, content, root);
    vars_declare_world(in, content, root);
    links_compile(compiler, content, node_get(root, "links"));
    read_listener(in, content, node_get(root, "listener"));
    zones_declare(in, content, root);
    read_interactions(compiler, content, root);
    cast_compile_behaviour(compiler, content, root);
    zones_compile(compiler, content, root);
    calls_check(compiler);
    content->script = script_compile(compiler, node_get(root, "script"));
    content->sites->closed = true;
    add_report(compiler);
    parenting_check_script(compiler, content->script);
    player_compile(compiler, content, node_get(root, "player"));
    content->stalls = stalls_compile(in, node_get(root, "stalls"));
    expect_compile(in, content, node_get(root, "expect"));
    invariants_compile(compiler, content, root);
    unused_find(compiler, content, root);
    keep_sources(in, content);
    content->hash = hash_content(content, root);
    in->sources->observer = NULL;
    arena_release(&in->scratch);
}

enum leniency { STRICT, ANY_START, AS_RECORDED };

static enum status build(const struct source *sources, size_t count, struct stage_files files,
                         const struct file_observer *observer, struct span level,
                         enum leniency leniency, struct content **result, struct error *error) {
    *result = NULL;
    struct content *content = calloc(1, sizeof *content);
    if (!content)
        return error_no_memory(error);
    struct pool *pool = &content->pool;
    const char *file = sources->name ? sources->name : "scenario";
    struct reader in = {.pool = pool, .file = file, .scratch.pool = pool, .kept.pool = pool};
    content->as_recorded = leniency == AS_RECORDED;
    in.misreadings = content->as_recorded ? &content->misreadings : NULL;
    struct content_loading loading = {
        {.in = in, .content = content, .any_start = leniency != STRICT},
        content,
        sources,
        count,
        files,
        observer};
    enum status status = level.size ? level_decode(level, &content->level, error) : STATUS_OK;
    if (status == STATUS_OK)
        status = pool_run(pool, compile, &loading, error);
    if (status == STATUS_OK)
        *result = content;
    else
        content_destroy(content);
    return status;
}

static enum status load_text(const char *path, struct span raw, const struct mesh_reader *reader,
                             const struct file_observer *observer, struct content **content,
                             struct error *error) {
    *content = NULL;
    if (raw.size > LIMIT_FILE_BYTES)
        return error_set(error, STATUS_BAD_INPUT, "%s is larger than %d bytes", path,
                         LIMIT_FILE_BYTES);
    struct bytes text = {0};
    enum status status = text_clean(path, raw, &text, error);
    struct source source = {path, bytes_text(&text)};
    if (status == STATUS_OK)
        status = text.failed ? error_no_memory(error)
                             : build(&source, 1, (struct stage_files){path, reader}, observer,
                                     (struct span){0}, STRICT, content, error);
    bytes_release(&text);
    return status;
}

enum status content_load_text(const char *path, struct span raw, const struct mesh_reader *reader,
                              struct content **content, struct error *error) {
    return load_text(path, raw, reader, NULL, content, error);
}

enum status content_load(const char *path, const struct mesh_reader *reader,
                         struct content **content, struct error *error) {
    return content_load_observed(path, reader, NULL, content, error);
}

enum status content_load_observed(const char *path, const struct mesh_reader *reader,
                                  const struct file_observer *observer, struct content **content,
                                  struct error *error) {
    *content = NULL;
    struct bytes raw = {0};
    file_observer_tell(observer, path);
    enum status status = file_read(path, LIMIT_FILE_BYTES, &raw, error);
    if (status == STATUS_OK)
        status = load_text(path, bytes_span(&raw), reader, observer, content, error);
    bytes_release(&raw);
    return status;
}

enum status content_restore_sources(const struct source *sources, size_t count, struct span level,
                                    struct content **content, struct error *error) {
    return build(sources, count, (struct stage_files){0}, NULL, level, STRICT, content, error);
}

enum status content_restore_to_show(const struct source *sources, size_t count, struct span level,
                                    struct content **content, struct error *error) {
    return build(sources, count, (struct stage_files){0}, NULL, level, ANY_START, content, error);
}

enum status content_restore_as_recorded(const struct source *sources, size_t count,
                                        struct span level, struct content **content,
                                        struct error *error) {
    return build(sources, count, (struct stage_files){0}, NULL, level, AS_RECORDED, content, error);
}

bool content_was_read_from(const struct content *content, const char *path) {
    const struct sources *sources = content->files;
    bool found = sources->level_path && file_is_same(path, sources->level_path);
    for (size_t i = 0; sources->on_disk && !found && i < sources->files.count; i++)
        found = file_is_same(path, sources->files.items[i]->path);
    return found;
}

struct place content_place(const struct content *content, struct position at) {
    const struct source_file *file = sources_holding(content->files, at);
    return (struct place){file->path, at.line - file->lines_before, at.column};
}

void content_destroy(struct content *content) {
    if (!content)
        return;
    if (content->level)
        world_destroy(content->fixtures);
    level_destroy(content->level);
    pool_release(&content->pool);
    free(content);
}
