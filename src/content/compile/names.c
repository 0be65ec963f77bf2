/* Resolving the names in a scenario or a command, with "did you mean" for unknown ones. */
#include "content/compile/members.h"
#include "content/compile/picks.h"
#include "content/compile/tags.h"
#include "content/compile/values.h"
#include "content/listable.h"
#include "record/value.h"

#include <string.h>

/* A limit on the candidates for "did you mean", which keeps the error quick. */
enum { MOST_OFFERED = 100000 };

struct spawnable {
    const struct kind *kind; /* NULL if the spawns of this name have different kinds */
};

void names_offer(struct nearest *nearest, const struct name_list *names) {
    for (size_t i = 0; i < names->count && i < MOST_OFFERED; i++)
        nearest_offer(nearest, names->items[i]);
}

const char *names_enter(struct reader *in, const struct node *key, struct map *map,
                        struct name_list *names, const void *value) {
    const char *name = node_keep_name(in, key, "this key");
    map_put_text(in->pool, map, name, value);
    VEC_PUSH(in->pool, names, name);
    return name;
}

const void *names_find(struct compiler *compiler, const struct node *node, const char *what,
                       const struct map *map, const struct name_list *names) {
    struct nearest nearest = {.word = node_name(&compiler->in, node, what)};
    const void *found = map_get_text(map, nearest.word);
    unused_note_lookup(compiler, node, what);
    if (found)
        return found;
    names_offer(&nearest, names);
    reader_fail_unknown(&compiler->in, node, what, &nearest);
}

const struct clip *names_clip(struct compiler *compiler, const struct node *node) {
    const struct content *content = compiler->content;
    return names_find(compiler, node, "clip", &content->clips, &content->names->clips);
}

const struct sound *names_sound(struct compiler *compiler, const struct node *node) {
    const struct content *content = compiler->content;
    return names_find(compiler, node, "sound", &content->sounds, &content->names->sounds);
}

const struct program *names_program(struct compiler *compiler, const struct node *node) {
    const struct content *content = compiler->content;
    return names_find(compiler, node, "interaction", &content->programs, &content->names->programs);
}

const struct door_def *names_door(struct compiler *compiler, const struct node *node) {
    const struct content *content = compiler->content;
    return names_find(compiler, node, "door", &content->door_names, &content->names->doors);
}

static const struct kind *kind_called(const struct content *content, const char *name) {
    const struct kind *kind = map_get_text(&content->kinds, name);
    const struct cast_member *member = map_get_text(&content->members, name);
    return !kind && member ? member->kind : kind;
}

const struct kind *names_kind(struct compiler *compiler, const struct node *node) {
    const struct content *content = compiler->content;
    const struct kind *kind = kind_called(content, node_name(&compiler->in, node, "like"));
    return kind ? kind
                : names_find(compiler, node, "actor or object", &content->kinds,
                             &content->names->kinds);
}

void names_check_reserved(struct reader *in, const struct node *node) {
    if (node_is_word(node, "none") || node_is_word(node, "random"))
        reader_fail(in, node->at, "\"%s\" is a reserved word; choose another name", node->text);
}

const char *names_define_entity(struct reader *in, const struct node *node, const char *what) {
    names_check_reserved(in, node);
    return node_keep_name(in, node, what);
}

/* Returns the length of NAME in NAME_2, NAME_3 and so on, or 0 for any other name. */
static size_t original_size(const char *name) {
    const char *mark = strrchr(name, '_');
    if (!mark || mark[1] < '1' || strcmp(mark, "_1") == 0 ||
        mark[1 + strspn(mark + 1, "0123456789")])
        return 0;
    return (size_t)(mark - name);
}

/* Neither a spawned entity nor its later copies may have a door's name. */
static void check_not_a_door(struct compiler *compiler, const struct node *name) {
    const struct name_list *doors = &compiler->content->names->doors;
    reader_spend(&compiler->in, name->at, doors->count);
    for (size_t i = 0; i < doors->count; i++) {
        const char *door = doors->items[i];
        if (strncmp(door, name->text, name->count) == 0 &&
            (!door[name->count] || original_size(door) == name->count))
            reader_fail(
                &compiler->in, name->at,
                "this can spawn an entity named \"%s\", which is a door; choose another name",
                door);
    }
}

static void note_model(struct compiler *compiler, const struct node *like) {
    const struct node *choices = node_get(like, "one_of");
    for (size_t i = 0; choices && choices->form == NODE_LIST && i < choices->count; i++)
        note_model(compiler, &choices->items[i]);
    struct map *models = &compiler->spawnables->models;
    if (like && like->form == NODE_SCALAR && !map_get_text(models, like->text))
        map_put_text(compiler->in.pool, models,
                     reader_keep_text(&compiler->in, like->at, like->text), models);
}

static void note_spawn(struct compiler *compiler, const struct node *name,
                       const struct node *like) {
    struct reader *in = &compiler->in;
    const struct kind *kind =
        like && like->form == NODE_SCALAR ? kind_called(compiler->content, like->text) : NULL;
    struct spawnable *spawnable = map_get_text(&compiler->spawnables->map, name->text);
    if (compiler->origin == FROM_SCENARIO)
        note_model(compiler, like);
    if (spawnable) {
        spawnable->kind = spawnable->kind == kind ? kind : NULL;
        return;
    }
    const char *kept = names_define_entity(in, name, "spawn");
    check_not_a_door(compiler, name);
    spawnable = reader_keep(in, name->at, 1, sizeof *spawnable);
    spawnable->kind = kind;
    map_put_text(in->pool, &compiler->spawnables->map, kept, spawnable);
    VEC_PUSH(in->pool, &compiler->spawnables->names, kept);
}

void names_find_spawns(struct compiler *compiler, const struct node *tree) {
    if (tree && tree->form == NODE_LIST)
        for (size_t i = 0; i < tree->count; i++)
            names_find_spawns(compiler, &tree->items[i]);
    if (!tree || tree->form != NODE_MAP)
        return;
    const struct node *name = node_get(tree, "spawn");
    if (name)
        note_spawn(compiler, name, node_get(tree, "like"));
    names_find_spawns(compiler, node_get(tree, "steps"));
    names_find_spawns(compiler, node_get(tree, "else"));
    names_find_spawns(compiler, node_get(tree, "one_of")); /* in `player` */
    const struct node *events = node_get(tree, "events");
    for (size_t i = 0; events && events->form == NODE_MAP && i < events->count; i++)
        names_find_spawns(compiler, node_value(events, i));
}

/* Returns whether an entity of that name can ever exist. Sets `kind` if only one kind is possible,
 * and otherwise to NULL. */
static bool can_exist(const struct compiler *compiler, const char *name, const struct kind **kind) {
    *kind = compiler->content->world;
    if (*kind && text_equal(name, WORLD_NAME))
        return true;
    const struct cast_member *member = map_get_text(&compiler->content->members, name);
    bool found = member;
    *kind = member ? member->kind : NULL;
    char original[LIMIT_NAME_BYTES + 1] = "";
    if (original_size(name) < sizeof original)
        memcpy(original, name, original_size(name));
    /* Its kind is left open, so that no line of an inputs file depends on another. */
    if (!found && compiler->origin == FROM_INPUTS && names_is_extra(name))
        return true;
    const struct map *maps[] = {&compiler->content->names->spawnables.map,
                                &compiler->spawnables->map};
    for (size_t i = 0; i < 2 * COUNT_OF(maps); i++) {
        const struct spawnable *spawnable = map_get_text(maps[i / 2], i % 2 ? original : name);
        if (!spawnable)
            continue;
        *kind = !found || *kind == spawnable->kind ? spawnable->kind : NULL;
        found = true;
    }
    return found || (compiler->known.has && compiler->known.has(compiler->known.context, name));
}

bool names_can_exist(const struct compiler *compiler, const char *entity) {
    const struct kind *kind = NULL;
    return can_exist(compiler, entity, &kind);
}

const struct kind *names_known_kind(const struct compiler *compiler, const char *entity) {
    const struct kind *kind = NULL;
    can_exist(compiler, entity, &kind);
    return kind;
}

void names_check_part(struct compiler *compiler, struct position at, const char *owner,
                      const struct kind *kind, const char *part) {
    struct reader *in = &compiler->in;
    const struct content_names *names = compiler->content->names;
    if (compiler->origin == FROM_RECORDING ||
        (kind ? kind_part(kind, part) != NULL : map_get_text(&names->any_part, part) != NULL))
        return;
    if (text_equal(part, "any"))
        reader_fail(
            in, at,
            "only a claim can take any part; write {claim: %s.any, as: seat}, and then use seat",
            owner);
    struct nearest nearest = {.word = part};
    for (size_t i = 0; kind && i < kind->parts.count; i++)
        nearest_offer(&nearest, kind->parts.items[i].name);
    if (!kind)
        names_offer(&nearest, &names->parts);
    if (!nearest.best)
        reader_fail(in, at, "%s has no part \"%s\"; list it under \"parts\"", owner,
                    reader_show(in, part));
    reader_fail(in, at, "%s has no part \"%s\"; did you mean \"%s\"?", owner, reader_show(in, part),
                nearest.best);
}

static bool resolve(struct scope *scope, const char *name, struct ref *ref,
                    const struct kind **kind) {
    const struct role *role = map_get_text(&scope->role_names, name);
    if (role) {
        *ref = (struct ref){.kind = REF_ROLE, .role = role->index};
        *kind = role->kind;
        return true;
    }
    *ref = (struct ref){.kind = REF_ENTITY, .entity = name};
    return can_exist(scope->compiler, name, kind);
}

/* The entries of `player` are compiled as inputs, while the scenario is being read. */
static bool is_in_player(const struct compiler *compiler) {
    return compiler->origin == FROM_INPUTS && compiler->in.sources;
}

static _Noreturn void fail_entity(struct scope *scope, const struct node *node, const char *owner,
                                  unsigned allows) {
    const struct content *content = scope->compiler->content;
    const struct kind *kind = map_get_text(&content->kinds, owner);
    tags_refuse_as_entity(scope, node);
    if (kind && map_get_text(&content->members, reader_join(scope->in, owner, '_', "1")))
        reader_fail(scope->in, node->at,
                    "unknown entity \"%s\": it has a count; did you mean \"%s_1\"?", owner, owner);
    if (kind)
        reader_fail(
            scope->in, node->at,
            "unknown entity \"%s\": it has a count of 0, and no step spawns one of that name",
            owner);
    if (text_equal(owner, WORLD_NAME) && (allows & ALLOW_WORLD))
        reader_fail(scope->in, node->at,
                    "there is no \"world\", because the scenario has no top-level \"vars\"");
    struct nearest nearest = {.word = owner};
    if (content->world && (allows & ALLOW_WORLD))
        nearest_offer(&nearest, WORLD_NAME);
    for (size_t i = 0; i < scope->roles.count; i++)
        nearest_offer(&nearest, scope->roles.items[i]);
    names_offer(&nearest, &content->names->spawnables.names);
    names_offer(&nearest, &scope->compiler->spawnables->names);
    for (size_t i = 0; i < content->cast.count && i < MOST_OFFERED; i++)
        nearest_offer(&nearest, content->cast.items[i].name);
    if (scope->picks)
        picks_offer(scope, &nearest);
    if (is_in_player(scope->compiler)) {
        names_offer(&nearest, &content->names->tags);
        names_offer(&nearest, &content->names->kinds);
        nearest_offer(&nearest, "random");
    }
    if (allows & ALLOW_POINT)
        names_offer(&nearest, &content->names->doors);
    if (allows & ALLOW_RANDOM)
        nearest_offer(&nearest, "random");
    if (allows & ALLOW_NONE)
        nearest_offer(&nearest, "none");
    reader_fail_unknown(scope->in, node, scope->roles.count ? "role or entity" : "entity",
                        &nearest);
}

/* Returns whether the name is one letter from an entity's, and is unlike what rules compute: it has
 * no number in it, and is written in no file of the scenario. */
static bool looks_misspelt(const struct content *content, const char *name) {
    enum { LEAST_BYTES = 4 };
    struct nearest nearest = {.word = name};
    if (strlen(name) < LEAST_BYTES || strpbrk(name, "0123456789"))
        return false;
    for (size_t i = 0; i < content->sources.count; i++)
        if (content->sources.items[i].text && strstr(content->sources.items[i].text, name))
            return false;
    names_offer(&nearest, &content->names->kinds);
    names_offer(&nearest, &content->names->spawnables.names);
    return nearest.best && nearest.edits <= 1;
}

/* A hook's or a client's command is checked against the entities that exist instead. */
static bool rules_may_spawn(struct compiler *compiler, const struct node *node, const char *name) {
    enum { BYTES_AN_EFFORT = 64 };
    if (compiler->origin != FROM_SCENARIO && compiler->origin != FROM_INPUTS)
        return false;
    reader_spend(&compiler->in, node->at,
                 compiler->content->names->variables.rules_size / BYTES_AN_EFFORT);
    bool is_input = compiler->origin == FROM_INPUTS && !is_in_player(compiler);
    return names_rules_may_spawn(compiler->content, name) ||
           (is_input && names_rules_may_compute(compiler->content, name) &&
            !looks_misspelt(compiler->content, name));
}

/* Resolves a name as a role, an entity, a door's point or an entity's part, in that order. */
static struct ref named_ref(struct scope *scope, const struct node *node, const char *what,
                            unsigned allows) {
    struct compiler *compiler = scope->compiler;
    const char *name = node->text;
    const char *dot = strrchr(name, '.');
    const struct kind *kind = NULL;
    struct ref ref;
    if (picks_resolve(scope, node, what, allows, &ref) || resolve(scope, name, &ref, &kind))
        return ref;
    const struct door_def *door = map_get_text(&compiler->content->door_names, name);
    if (door && !(allows & ALLOW_POINT))
        reader_fail(scope->in, node->at, "%s takes a role or an entity, but \"%s\" is a door", what,
                    name);
    if (door)
        return (struct ref){.kind = REF_POINT, .at = door->at};
    bool trusted = compiler->origin == FROM_RECORDING;
    bool some_part = dot && map_get_text(&compiler->content->names->any_part, dot + 1);
    if (!some_part && (trusted || rules_may_spawn(compiler, node, name)))
        return ref;
    if (!dot || !dot[1])
        fail_entity(scope, node, name, allows);
    const char *owner =
        node_scalar(scope->in, node->at, name, (size_t)(dot - name), NODE_PLAIN).text;
    if (!resolve(scope, owner, &ref, &kind) && !trusted && !rules_may_spawn(compiler, node, owner))
        fail_entity(scope, node, some_part ? owner : name, allows);
    if (!(allows & ALLOW_PART))
        reader_fail(scope->in, node->at, "%s takes a whole entity, not a part of %s", what, owner);
    names_check_part(compiler, node->at, owner, kind, dot + 1);
    ref.part = reader_keep_text(scope->in, node->at, dot + 1);
    return ref;
}

/* Lanes are laid out before the steps run, so whoever takes part cannot come from a variable. */
static struct ref var_ref(struct scope *scope, struct node *node, const char *what,
                          unsigned allows) {
    if (!(allows & (ALLOW_VAR | ALLOW_POINT | ALLOW_NONE)))
        reader_fail(scope->in, node->at,
                    "%s takes a role or an entity, not a variable; start an interaction that has "
                    "a role for it, as in {do: NAME, with: {ROLE: {var: ...}}}",
                    what);
    return value_read_target(scope, node, what);
}

void names_check_not_world(struct compiler *compiler, struct position at, const char *name) {
    if (compiler->content->world && compiler->origin != FROM_RECORDING &&
        text_equal(name, WORLD_NAME))
        reader_fail(&compiler->in, at,
                    "\"world\" only has the top-level \"vars\", and is not an entity");
}

struct ref names_ref(struct scope *scope, struct node *node, const char *what, unsigned allows) {
    struct reader *in = scope->in;
    if (node->form == NODE_LIST && (allows & ALLOW_POINT))
        return (struct ref){.kind = REF_POINT,
                            .at = stage_point(in, scope->compiler->content, node, what)};
    if ((allows & ALLOW_NONE) && node_take_null(in, node))
        return (struct ref){.kind = REF_NONE};
    if (node_get(node, "var"))
        return var_ref(scope, node, what, allows);
    if (node->form != NODE_SCALAR || !node->count)
        reader_fail(in, node->at, "%s must be the name of a role or an entity%s", what,
                    allows & ALLOW_POINT ? ", or a point such as [1, 2]" : "");
    if (node_is_word(node, "random") && !(allows & ALLOW_RANDOM))
        reader_fail(in, node->at, "only a route can go to \"random\"");
    if (node_is_word(node, "random"))
        return (struct ref){.kind = REF_RANDOM};
    if (node_is_word(node, "none") && (allows & ALLOW_NONE))
        return (struct ref){.kind = REF_NONE};
    node_text(in, node, what);
    struct ref ref = named_ref(scope, node, what, allows);
    if (!(allows & ALLOW_WORLD))
        names_check_not_world(scope->compiler, node->at, ref.entity);
    if (ref.entity)
        ref.entity = reader_keep_text(in, node->at, ref.entity);
    if (ref.kind == REF_ROLE)
        ref.role = members_resolve(scope, ref.role, node->at);
    bool declared = ref.kind == REF_ROLE && ref.role < scope->program->declared_roles;
    if (declared && (ref.part || !(allows & ALLOW_POINT)))
        role_use_note(in, &scope->program->uses[ref.role], ref.part);
    return ref;
}

const struct part *kind_part(const struct kind *kind, const char *name) {
    for (size_t i = 0; i < kind->parts.count; i++)
        if (text_equal(kind->parts.items[i].name, name))
            return &kind->parts.items[i];
    return NULL;
}
