/* Compiling interactions and single-step commands: their roles, and the keys that all steps share.
 */
#include "content/compile/members.h"

#include "content/compile/sites.h"
#include "content/lane_index.h"
#include "content/late.h"

#include <string.h>

const struct keys keys_interaction = {.owner = "an interaction",
                                      .words = WORDS("roles", "steps", "priority", "on_cancel",
                                                     "if_busy", "marks", "late", "groups")};

static const struct range range_priority = {0, -LIMIT_PRIORITY, LIMIT_PRIORITY, ""};

struct ref scope_add_role(struct scope *scope, const char *name, const struct kind *kind) {
    struct role *role = arena_alloc(&scope->in->scratch, 1, sizeof *role);
    *role = (struct role){.index = scope->roles.count, .kind = kind};
    VEC_PUSH(scope->in->pool, &scope->roles, name);
    members_name_role(scope, name, role);
    return (struct ref){.kind = REF_ROLE, .role = role->index};
}

struct scope scope_open(struct compiler *compiler, struct program *program) {
    struct scope scope = {.compiler = compiler, .in = &compiler->in, .program = program};
    for (size_t i = 0; program && i < program->declared_roles; i++)
        scope_add_role(&scope, program->roles[i], NULL);
    members_open(&scope);
    return scope;
}

void scope_close(struct scope *scope) {
    struct pool *pool = scope->in->pool;
    pool_free(pool, scope->roles.items);
    pool_free(pool, scope->lanes.items);
    pool_free(pool, scope->own.items);
    map_release(pool, &scope->role_names);
    map_release(pool, &scope->lane_keys);
    members_close(scope);
}

static bool is_option_of_a_step(const struct node *key) {
    for (size_t kind = 0; kind < STEP_KIND_COUNT; kind++)
        for (const struct keys *keys = &step_forms[kind].keys; keys; keys = keys->more)
            for (const char *const *word = keys->words; *word; word++)
                if (node_is_word(key, *word))
                    return true;
    return false;
}

/* Fails for a map that names no step. Of its unknown keys, reports the one nearest to a step's
 * name. */
static _Noreturn void fail_no_kind(struct reader *in, struct node *map, const char *const *others) {
    const char *what = *others ? "command" : "step";
    static const char *const commands[] = {"cancel", "steer", "dump"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (node_get(map, commands[i]))
            reader_fail(
                in, map->at,
                "%s is a command and not a step; give it in the script, in --inputs or from a rule",
                commands[i]);
    const struct node *blamed = NULL;
    struct nearest best = {0};
    for (size_t i = 0; i < map->count && i < STEP_KIND_COUNT; i++) {
        struct nearest nearest = {.word = node_key(map, i)->text};
        for (size_t kind = 0; kind < STEP_KIND_COUNT; kind++)
            nearest_offer(&nearest, step_forms[kind].keys.words[0]);
        for (const char *const *other = others; *other; other++)
            nearest_offer(&nearest, *other);
        if (!is_option_of_a_step(node_key(map, i)) && (!blamed || nearest.edits < best.edits)) {
            blamed = node_key(map, i);
            best = nearest;
        }
    }
    if (blamed && (node_get(map, "if") || node_get(map, "until"))) {
        nearest_offer(&best, "steps");
        nearest_offer(&best, "else");
    }
    if (blamed)
        reader_fail_unknown(in, blamed, what, &best);
    reader_fail(in, map->at,
                "this %s does not say what to do; it needs a key such as route, play or do", what);
}

enum step_kind step_kind_of(struct reader *in, struct node *map, const char *const *others) {
    if (map->form != NODE_MAP)
        reader_fail(in, map->at, "a step must be a map, such as {wait: ann, for: 1}");
    enum step_kind found = STEP_KIND_COUNT;
    for (size_t i = 0; i < map->count; i++) {
        const struct node *key = node_key(map, i);
        for (enum step_kind kind = 0; kind < STEP_KIND_COUNT; kind++) {
            if (kind == STEP_UNTIL || kind == STEP_IF ||
                !node_is_word(key, step_forms[kind].keys.words[0]))
                continue;
            if (found != STEP_KIND_COUNT)
                reader_fail(in, key->at, "one step cannot be both %s and %s; write two",
                            step_forms[found].keys.words[0], key->text);
            found = kind;
        }
    }
    if (found != STEP_KIND_COUNT)
        return found;
    /* These two keys are options of other steps too. */
    if (node_get(map, "until") && node_get(map, "steps"))
        return STEP_UNTIL;
    if (node_get(map, "if") && (node_get(map, "steps") || node_get(map, "else")))
        return STEP_IF;
    if (node_get(map, "each") && node_get(map, "steps"))
        return STEP_REPEAT;
    fail_no_kind(in, map, others);
}

/* Returns whether the step has `now`. */
static bool check_timing(struct scope *scope, const struct node *map,
                         const struct step_form *form) {
    struct reader *in = scope->in;
    const char *key = form->keys.words[0];
    const struct node *after = node_get(map, "after");
    bool now = node_boolean_or(in, map, "now", false);
    if (scope->in_handler && form->takes_time)
        reader_fail(in, map->at,
                    "a handler holds only steps that take no time, which %s is not; "
                    "put it in an interaction and start that with \"do\"",
                    key);
    if (scope->in_handler && after)
        reader_fail(in, after->at,
                    "a handler's steps wait for nobody, so they cannot have \"after\"");
    if (now && form->takes_time)
        reader_fail(in, node_get(map, "now")->at,
                    "\"now\" is only for steps that take no time, which %s is not", key);
    if (now && after)
        reader_fail(in, after->at,
                    "a step with \"now\" waits for nothing, so it cannot have \"after\"");
    return now;
}

static bool does_nothing(const struct step *step) {
    if (step->kind == STEP_IF)
        return !step->body.count && !step->otherwise.count;
    if (step->kind == STEP_PLAY || step->kind == STEP_TURN) /* for an empty group */
        return !step->tracks.count && !step->facing.set && step->face.kind == REF_NONE;
    return step->kind == STEP_REPEAT && !(step->times && step->body.count);
}

static void compile_step(struct scope *scope, const struct member_loop *loop, struct node *map,
                         struct step *step) {
    static const char *const no_others[] = {NULL};
    step->kind = step_kind_of(scope->in, map, no_others);
    step->written = map->at;
    step->line = scope->compiler->origin == FROM_SCENARIO ? map->at.line : 0;
    step->number = ++scope->steps;
    const struct step_form *form = &step_forms[step->kind];
    node_check_keys(scope->in, map, &form->keys);
    bool now = check_timing(scope, map, form);
    bool only_each = step->kind == STEP_REPEAT && !node_get(map, "repeat");
    step->sites = sites_add_step(scope, map, only_each ? "each" : form->keys.words[0]);

    size_t first_own = scope->own.count;
    size_t first_lane = scope->lanes.count;
    member_step_choose(scope, map, step->kind);
    step->condition = condition_compile(scope, node_get(map, "if"));
    bool outer = scope->conditional;
    scope->conditional |= step->condition || node_get(map, "until");
    form->compile(scope, map, step);
    scope->conditional = outer;
    member_step_finish(scope, loop, step);
    struct nodes after = node_one_or_list(node_get(map, "after"));
    for (size_t i = 0; i < after.count; i++)
        member_step_take_after(scope, loop, &after.items[i]);

    /* A handler's block keeps the lanes of what its steps spawn. */
    if (scope->in_handler && step->kind == STEP_IF)
        return;
    if (scope->in_handler || now || does_nothing(step)) {
        scope->own.count = first_own;
        lanes_forget(scope, first_lane);
    }
    if (scope->in_handler && step->kind == STEP_SPAWN)
        lanes_take(scope, step->subject); /* for the step that has the handler */
    if (scope->in_handler)
        return;
    if (now)
        lanes_take_none(scope);
    step->lanes = lanes_collect(scope, map->at, first_own);
}

struct block block_compile(struct scope *scope, struct nodes steps) {
    if (!steps.count)
        return (struct block){0};
    VEC(struct step) compiled = {0};
    for (size_t i = 0; i < steps.count; i++) {
        struct member_loop loop;
        for (members_begin(scope, &loop); members_next(&loop);) {
            struct step step = {.position = (int64_t)compiled.count};
            reader_spend(scope->in, steps.items[i].at, sizeof step);
            compile_step(scope, &loop, &steps.items[i], &step);
            if (members_exists(&loop) && !does_nothing(&step))
                VEC_PUSH(scope->in->pool, &compiled, step);
            else
                members_note_skipped(scope, &step);
        }
    }
    size_t size = compiled.count * sizeof(struct step);
    struct step *kept = arena_alloc(&scope->in->kept, 1, size);
    if (size)
        memcpy(kept, compiled.items, size);
    pool_free(scope->in->pool, compiled.items);
    return (struct block){kept, compiled.count, (int64_t)compiled.count};
}

static void compile_blocks(struct compiler *compiler, struct program *program, struct position at,
                           struct node *marks, struct node *late, struct nodes steps,
                           struct nodes on_cancel) {
    struct scope scope = scope_open(compiler, program);
    late_declare(&scope, late);
    struct block routes = marks_compile(&scope, marks);
    program->steps = lanes_order(&scope, block_compile(&scope, steps));
    program->steps = marks_put_before(&scope, routes, program->steps);
    scope.in_on_cancel = true;
    program->on_cancel = lanes_order(&scope, block_compile(&scope, on_cancel));
    program->role_count = scope.roles.count;
    program->roles =
        reader_keep_copy(scope.in, at, scope.roles.items, scope.roles.count, sizeof(char *));
    program->lanes.count = scope.lanes.count;
    program->lanes.items =
        reader_keep_copy(scope.in, at, scope.lanes.items, scope.lanes.count, sizeof(struct ref));
    late_finish(&scope, at, late);
    lane_index_build(&scope, at);
    members_finish(&scope, at);
    bool resized = members_are_resized(&scope);
    scope_close(&scope);
    if (!resized)
        parenting_check_program(compiler, program);
}

static enum if_busy read_if_busy(struct reader *in, const struct node *node) {
    static const char *const words[] = {
        [IF_BUSY_QUEUE] = "queue", [IF_BUSY_DROP] = "drop", [IF_BUSY_INTERLEAVE] = "interleave"};
    if (!node)
        return IF_BUSY_QUEUE;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (node_is_word(node, words[i]))
            return (enum if_busy)i;
    reader_fail(in, node->at, "if_busy must be queue, drop or interleave");
}

void program_declare(struct compiler *compiler, struct program *program, struct node *map) {
    struct reader *in = &compiler->in;
    node_check_keys(in, map, &keys_interaction);
    program->priority = node_number_or(in, map, "priority", &range_priority, 0);
    program->if_busy = read_if_busy(in, node_get(map, "if_busy"));
    struct nodes names = node_one_or_list(node_get(map, "roles"));
    if (names.count > LIMIT_ROLES)
        reader_fail(in, names.items[LIMIT_ROLES].at, "an interaction has at most %d roles",
                    LIMIT_ROLES);
    const char **roles = reader_keep(in, map->at, names.count, sizeof *roles);
    for (size_t i = 0; i < names.count; i++) {
        roles[i] = names_define_entity(in, &names.items[i], "a role");
        reader_spend(in, names.items[i].at, i);
        for (size_t j = 0; j < i; j++)
            if (text_equal(roles[i], roles[j]))
                reader_fail(in, names.items[i].at, "the role \"%s\" is listed twice", roles[i]);
    }
    program->roles = roles;
    program->declared_roles = names.count;
    program->uses = reader_keep(in, map->at, names.count, sizeof *program->uses);
    groups_declare(in, program, map);
}

/* One item means the same with or without a list round it. */
static uint64_t hash_items(uint64_t hash, struct nodes list) {
    for (size_t i = 0; i < list.count; i++)
        hash = hash_number(hash, hash_tree(&list.items[i]));
    return hash;
}

void program_compile(struct compiler *compiler, struct program *program, struct node *map) {
    groups_keep_tree(&compiler->in, program, map);
    struct nodes steps = node_list(&compiler->in, node_get(map, "steps"), "steps");
    struct nodes on_cancel = node_one_or_list(node_get(map, "on_cancel"));
    compile_blocks(compiler, program, map->at, node_get(map, "marks"), node_get(map, "late"), steps,
                   on_cancel);
    uint64_t roles = hash_items(0, node_one_or_list(node_get(map, "roles")));
    for (size_t i = 0; program->grouping && i < program->grouping->groups.count; i++)
        roles = hash_number(roles, program->grouping->groups.items[i].role);
    program->steps_hash = hash_items(hash_number(roles, hash_tree(node_get(map, "marks"))), steps);
    program->on_cancel_hash = hash_items(0, on_cancel);
}

const struct program *program_of_step(struct compiler *compiler, const char *key,
                                      struct node *map) {
    struct program *program = reader_keep(&compiler->in, map->at, 1, sizeof *program);
    program->name = key;
    program->has_if = node_get(map, "if") != NULL;
    compile_blocks(compiler, program, map->at, NULL, NULL, (struct nodes){map, 1},
                   (struct nodes){0});
    return program;
}
