/* Gathering each sort of name, and the ways in which names are made from others. */
#include "content/check/vocabulary.h"

#include "content/compile/compiler.h"
#include "content/listable.h"
#include "content/lua_scan.h"
#include "record/field.h"

#include <stdio.h>
#include <string.h>

enum { MOST_CHOICES = 10, LABEL_SIZE = 2 * LIMIT_NAME_BYTES };

/* A sort has the names of its `type`, its `words`, and any that vocabulary_create adds. */
static const struct {
    const char *noun;
    const struct type *type;
    const char *const *words;
} sorts[NAME_SORTS] = {
    [NAMES_ENTITY] = {.noun = "entity"},
    [NAMES_LIFE] = {.noun = "entity"},
    [NAMES_CLAIMED] = {.noun = "entity or tag"},
    [NAMES_ENTRY] = {.noun = "actor or object"},
    [NAMES_ZONE] = {.noun = "zone"},
    [NAMES_DOOR] = {.noun = "door"},
    [NAMES_LINK] = {.noun = "link"},
    [NAMES_CLIP] = {.noun = "clip"},
    [NAMES_PART] = {.noun = "part"},
    [NAMES_SOUND] = {.noun = "sound", .words = WORDS(FOOTSTEP_SOUND)},
    [NAMES_MATERIAL] = {.noun = "material"},
    [NAMES_INTERACTION] = {.noun = "interaction"},
    [NAMES_VARIABLE] = {.noun = "variable"},
    [NAMES_FIELD] = {.noun = "field or variable", .words = WORDS("exists")},
    [NAMES_OP_KIND] = {.noun = "kind of operation", .type = &type_op_kind},
    [NAMES_QUEUE_ENTRY] = {.noun = "kind of entry",
                           .type = &type_op_kind,
                           .words = WORDS("barrier")},
    [NAMES_COMMAND] = {.noun = "kind of command",
                       .words = WORDS("do", "cancel", "dump", "steer", "resync", "reload")},
    [NAMES_SOUND_KIND] = {.noun = "kind of sound",
                          .type = &type_character_cue_kind,
                          .words = WORDS("op", "event")},
    [NAMES_DESYNC] = {.noun = "kind of desync", .words = WORDS("drift", "divergence")},
    [NAMES_EXPECTATION_KIND] = {.noun = "kind of expectation",
                                .words = WORDS("expect", "never", "sometimes")},
    [NAMES_SITE_KIND] = {.noun = "kind of site", .type = &type_site_kind},
    [NAMES_OUTCOME] = {.noun = "outcome", .type = &type_outcome},
    [NAMES_WAIT_OUTCOME] = {.noun = "outcome", .type = &type_outcome, .words = WORDS("served")},
    [NAMES_CLIP_OUTCOME] = {.noun = "outcome", .type = &type_clip_outcome},
    [NAMES_ORIGIN] = {.noun = "origin", .type = &type_origin},
    [NAMES_ASKER] = {.noun = "kind of asker", .type = &type_asker_kind},
    [NAMES_VERDICT] = {.noun = "verdict", .type = &type_verdict},
    [NAMES_DRIFT_CAUSE] = {.noun = "cause", .type = &type_drift_cause},
    [NAMES_RECOVERY] = {.noun = "way to recover", .type = &type_recovery},
    [NAMES_LAYER] = {.noun = "layer", .words = layer_names},
    [NAMES_NEWS] = {.noun = "kind of news", .type = &type_caption_news},
    [NAMES_TAIL] = {.noun = "reverb tail", .type = &type_reverb_tail},
    [NAMES_THREAD] = {.noun = "thread", .words = WORDS("sim", "render")},
    [NAMES_STATUS] = {.noun = "status",
                      .words = WORDS("running", "complete", "interrupted", "failed")},
};

struct vocabulary {
    struct inspector *inspector;
    struct {
        struct map map;
        struct name_list list;
        bool is_open;
    } sorts[NAME_SORTS];
    struct map rule_words; /* the identifiers in the rules; any of them may be a variable */
    bool rules_spawn;
};

static void add(struct vocabulary *vocabulary, enum name_sort sort, const char *name) {
    struct pool *pool = vocabulary->inspector->pool;
    if (!name || map_get_text(&vocabulary->sorts[sort].map, name))
        return;
    map_put_text(pool, &vocabulary->sorts[sort].map, name, name);
    VEC_PUSH(pool, &vocabulary->sorts[sort].list, name);
}

static void add_list(struct vocabulary *vocabulary, enum name_sort sort,
                     const struct name_list *names) {
    for (size_t i = 0; i < names->count; i++)
        add(vocabulary, sort, names->items[i]);
}

static void add_own_words(struct vocabulary *vocabulary) {
    for (enum name_sort sort = 0; sort < NAME_SORTS; sort++) {
        for (size_t i = 0; sorts[sort].type && i < sorts[sort].type->count; i++)
            add(vocabulary, sort, sorts[sort].type->names[i]);
        for (const char *const *word = sorts[sort].words; word && *word; word++)
            add(vocabulary, sort, *word);
    }
    /* A command that is a single step runs as an interaction named after the step's key. */
    for (size_t kind = 0; kind < STEP_KIND_COUNT; kind++) {
        add(vocabulary, NAMES_COMMAND, step_forms[kind].keys.words[0]);
        add(vocabulary, NAMES_INTERACTION, step_forms[kind].keys.words[0]);
    }
}

static void add_field(struct vocabulary *vocabulary, const char *prefix, const char *name) {
    char label[LABEL_SIZE];
    (void)snprintf(label, sizeof label, "%s%s%s", prefix ? prefix : "", prefix ? "." : "", name);
    add(vocabulary, NAMES_FIELD, pool_copy_text(vocabulary->inspector->pool, label));
}

/* The other tables have many rows for an entity, so their fields' labels have a key in them. */
static bool has_plain_labels(enum table table) {
    return table == TABLE_ENTITIES || table == TABLE_ROUTES || table == TABLE_DOORS ||
           table == TABLE_SESSION;
}

static void add_fields(struct vocabulary *vocabulary) {
    const struct name_list *variables = &vocabulary->sorts[NAMES_VARIABLE].list;
    for (size_t i = 0; i < variables->count; i++)
        add_field(vocabulary, tables[TABLE_VARS].prefix, variables->items[i]);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        for (size_t i = 0; has_plain_labels(table) && i < tables[table].fields->count; i++)
            add_field(vocabulary, tables[table].prefix, tables[table].fields->members[i].name);
}

static void add_scenario(struct vocabulary *vocabulary, const struct content *content) {
    const struct content_names *names = content->names;
    for (size_t i = 0; i < content->cast.count; i++)
        add(vocabulary, NAMES_ENTITY, content->cast.items[i].name);
    add_list(vocabulary, NAMES_ENTITY, &names->spawnables.names);
    add_list(vocabulary, NAMES_ENTITY, &names->doors);
    add(vocabulary, NAMES_ENTITY, content->world ? content->world->name : NULL);
    add(vocabulary, NAMES_ENTRY, content->world ? content->world->name : NULL);
    add_list(vocabulary, NAMES_ENTRY, &names->kinds);
    add_list(vocabulary, NAMES_CLAIMED, &names->kinds);
    add_list(vocabulary, NAMES_CLAIMED, &names->tags);
    for (size_t i = 0; i < content->zones.count; i++)
        add(vocabulary, NAMES_ZONE, content->zones.items[i].name);
    for (size_t i = 0; i < content->links.count; i++)
        add(vocabulary, NAMES_LINK, content->links.items[i].name);
    add_list(vocabulary, NAMES_DOOR, &names->doors);
    add_list(vocabulary, NAMES_CLIP, &names->clips);
    add_list(vocabulary, NAMES_PART, &names->parts);
    add_list(vocabulary, NAMES_SOUND, &names->sounds);
    add_list(vocabulary, NAMES_MATERIAL, &names->materials);
    add_list(vocabulary, NAMES_INTERACTION, &names->programs);
    add_list(vocabulary, NAMES_VARIABLE, &names->variables.all.names);
    add_list(vocabulary, NAMES_VARIABLE, &names->needs);
}

/* Notes the identifiers, and whether a spawn may have a name that is not one whole string. */
static void read_rules(struct vocabulary *vocabulary, const char *text) {
    struct pool *pool = vocabulary->inspector->pool;
    struct lexeme last[3] = {{.text = ""}, {.text = ""}, {.text = ""}};
    bool computes_name = false;
    for (struct lexeme next = {.text = text, .line = 1}; scan_next_code(&next);) {
        if (next.kind == LEXEME_WORD) {
            const char *word = memcpy(pool_alloc(pool, next.size + 1, 1), next.text, next.size);
            map_put_text(pool, &vocabulary->rule_words, word, word);
        }
        if ((scan_is(&last[2], "name") || scan_is(&last[2], "spawn")) && scan_is(&last[1], "="))
            computes_name |=
                last[0].kind != LEXEME_STRING || *next.text == '.' || *next.text == ':';
        memmove(last + 1, last, 2 * sizeof *last);
        last[0] = next;
    }
    vocabulary->rules_spawn = map_get_text(&vocabulary->rule_words, "spawn");
    vocabulary->sorts[NAMES_ENTITY].is_open = vocabulary->rules_spawn && computes_name;
}

/* An entry with no copies that nothing spawns is there for clients, who choose their own names. */
static bool has_template_for_clients(struct inspector *inspector) {
    const struct content *content = inspector->content;
    struct map used = {0};
    for (size_t i = 0; i < content->cast.count; i++)
        map_put_text(inspector->pool, &used, content->cast.items[i].kind->name, content);
    for (size_t i = 0; i < inspector->outline.steps.count; i++) {
        const struct kind *like = inspector->outline.steps.items[i].step->like;
        if (like)
            map_put_text(inspector->pool, &used, like->name, content);
    }
    for (size_t i = 0; i < content->names->kinds.count; i++) {
        const char *name = content->names->kinds.items[i];
        if (!map_get_text(&used, name) && !map_get_text(&inspector->mentioned, name))
            return true;
    }
    return false;
}

struct vocabulary *vocabulary_create(struct inspector *inspector) {
    const struct content *content = inspector->content;
    struct vocabulary *vocabulary = POOL_NEW(inspector->pool, struct vocabulary);
    vocabulary->inspector = inspector;
    add_scenario(vocabulary, content);
    add_fields(vocabulary);
    add_own_words(vocabulary);
    if (content->rules.text)
        read_rules(vocabulary, content->rules.text);
    vocabulary->sorts[NAMES_ENTITY].is_open |= has_template_for_clients(inspector);
    vocabulary->sorts[NAMES_VARIABLE].is_open = content->names->variables.computed;
    for (size_t i = 0; i < content->names->kinds.count; i++)
        if (names_rules_may_spawn(content, content->names->kinds.items[i]))
            add(vocabulary, NAMES_ENTITY, content->names->kinds.items[i]);
    return vocabulary;
}

/* Copies the name up to the first of the characters in `ends`. */
static const char *start_of(const char *name, const char *ends, char copy[LABEL_SIZE]) {
    (void)snprintf(copy, LABEL_SIZE, "%s", name);
    copy[strcspn(copy, ends)] = '\0';
    return copy;
}

static bool lists(const struct vocabulary *vocabulary, enum name_sort sort, const char *name) {
    return map_get_text(&vocabulary->sorts[sort].map, name);
}

static bool may_be_spawned(const struct vocabulary *vocabulary, const char *name) {
    const struct content *content = vocabulary->inspector->content;
    return map_get_text(&content->names->spawnables.map, name) ||
           (vocabulary->rules_spawn && (map_get_text(&vocabulary->inspector->mentioned, name) ||
                                        names_rules_may_spawn(content, name)));
}

/* Further copies of a spawn are NAME_2, NAME_3 and so on. "#7.1" is an operation's own channel. */
static bool has_entity(const struct vocabulary *vocabulary, const char *name) {
    char stem[LABEL_SIZE];
    if (lists(vocabulary, NAMES_ENTITY, name) || *name == '#' || may_be_spawned(vocabulary, name))
        return true;
    char *mark = strrchr(start_of(name, "", stem), '_');
    if (!mark || !mark[1] || mark[1 + strspn(mark + 1, "0123456789")])
        return false;
    *mark = '\0';
    return may_be_spawned(vocabulary, stem) ||
           (vocabulary->sorts[NAMES_ENTITY].is_open && lists(vocabulary, NAMES_ENTRY, stem));
}

static bool has_variable(const struct vocabulary *vocabulary, const char *name) {
    return lists(vocabulary, NAMES_VARIABLE, name) || map_get_text(&vocabulary->rule_words, name) ||
           map_get_text(&vocabulary->inspector->mentioned, name);
}

static bool has_field(const struct vocabulary *vocabulary, const char *label) {
    char prefix[LABEL_SIZE];
    char variable[LABEL_SIZE];
    const char *rest = label + strlen(start_of(label, ".[", prefix));
    if (text_equal(prefix, tables[TABLE_VARS].prefix)) {
        rest += *rest == '.';
        rest += strlen(start_of(rest, ".", variable));
        return has_variable(vocabulary, variable) && (!*rest || text_equal(rest, ".trend"));
    }
    for (enum table table = 0; *rest && table < TABLE_COUNT; table++)
        if (!has_plain_labels(table) && text_equal(prefix, tables[table].prefix))
            return true;
    return lists(vocabulary, NAMES_FIELD, label);
}

static bool has_claimed(const struct vocabulary *vocabulary, const char *name) {
    char owner[LABEL_SIZE];
    const char *rest = name + strlen(start_of(name, ".", owner));
    return (lists(vocabulary, NAMES_CLAIMED, owner) || has_entity(vocabulary, owner)) &&
           (!*rest || text_equal(rest, ".any") || lists(vocabulary, NAMES_PART, rest + 1));
}

bool vocabulary_has(const struct vocabulary *vocabulary, enum name_sort sort, const char *name) {
    char start[LABEL_SIZE];
    switch (sort) {
    case NAMES_ENTITY:
        return has_entity(vocabulary, name);
    case NAMES_LIFE:
        return has_entity(vocabulary, start_of(name, "#@", start));
    case NAMES_CLAIMED:
        return has_claimed(vocabulary, name);
    case NAMES_VARIABLE:
        return has_variable(vocabulary, name);
    case NAMES_FIELD:
        return has_field(vocabulary, name);
    default:
        return lists(vocabulary, sort, name);
    }
}

static bool holds_entities(enum name_sort sort) {
    return sort == NAMES_LIFE || sort == NAMES_CLAIMED;
}

bool vocabulary_is_open(const struct vocabulary *vocabulary, enum name_sort sort) {
    if (sort == NAMES_FIELD)
        sort = NAMES_VARIABLE;
    return vocabulary->sorts[holds_entities(sort) ? NAMES_ENTITY : sort].is_open;
}

void vocabulary_offer(const struct vocabulary *vocabulary, enum name_sort sort,
                      struct nearest *nearest) {
    char label[LABEL_SIZE];
    names_offer(nearest, &vocabulary->sorts[sort].list);
    if (holds_entities(sort))
        names_offer(nearest, &vocabulary->sorts[NAMES_ENTITY].list);
    /* The usual slip is to leave out the prefix, as in field = 'mood'. */
    for (enum table table = 0; sort == NAMES_FIELD && table < TABLE_COUNT; table++) {
        const char *prefix = tables[table].prefix;
        (void)snprintf(label, sizeof label, "%s.%s", prefix ? prefix : "", nearest->word);
        const char *meant = map_get_text(&vocabulary->sorts[sort].map, label);
        if (meant) {
            *nearest = (struct nearest){nearest->word, meant, 0};
            return;
        }
    }
}

const char *vocabulary_choices(const struct vocabulary *vocabulary, enum name_sort sort) {
    const struct name_list *names = &vocabulary->sorts[sort].list;
    if (sort < NAMES_OP_KIND || names->count > MOST_CHOICES)
        return NULL;
    struct error text = {0};
    for (size_t i = 0; i < names->count; i++)
        error_set(&text, STATUS_OK, "%s%s'%s'", text.message, i ? ", " : "", names->items[i]);
    return pool_copy_text(vocabulary->inspector->pool, text.message);
}

const char *vocabulary_noun(enum name_sort sort) {
    return sorts[sort].noun;
}
