/* Variables, as an entity declares them and as a `set` changes them. */
#include "content/compile/values.h"
#include "record/value.h"

const struct keys keys_variable = {.owner = "a variable",
                                   .words = WORDS("value", "rate", "min", "max", "levels")};

static const struct range range_rate = {TREND_RATE_PLACES, -TREND_RATE_LIMIT, TREND_RATE_LIMIT,
                                        " a second"};

static struct ints read_levels(struct reader *in, struct node *node) {
    struct nodes list = node_one_or_list(node);
    if (!list.count)
        return (struct ints){0};
    if (list.count > LIMIT_LEVELS)
        reader_fail(in, node->at, "a variable has at most %d levels", LIMIT_LEVELS);
    int64_t *levels = node_sorted_numbers(in, node->at, list, "a level", &range_variable);
    for (size_t i = 1; i < list.count; i++)
        if (levels[i] == levels[i - 1])
            reader_fail(in, node->at, "a level is listed twice");
    return (struct ints){levels, list.count};
}

static bool is_trend_key(const struct node *key) {
    for (const char *const *word = keys_variable.words; *word; word++)
        if (node_is_word(key, *word))
            return true;
    return false;
}

static void read_trend(struct reader *in, struct node *map, enum vars_use use, struct var *var) {
    struct trend *trend = &var->trend;
    const struct keys with_references = {"a variable", WORDS("entity", "var"), &keys_variable};
    for (size_t i = 0; i < map->count; i++)
        if (!is_trend_key(node_key(map, i)))
            node_check_keys(in, map, &with_references); /* fails, with the nearest of all keys */
    node_check_keys(in, map, &keys_variable);
    if (!map->count)
        reader_fail(in, map->at, "the variable %s needs a value, rate, min, max or levels",
                    var->name);
    struct maybe_int value = node_maybe_number(in, map, "value", &range_variable);
    trend->rate = node_maybe_number(in, map, "rate", &range_rate);
    trend->min = node_maybe_number(in, map, "min", &range_variable);
    trend->max = node_maybe_number(in, map, "max", &range_variable);
    trend->levels = read_levels(in, node_get(map, "levels"));
    trend->drops_levels = use == VARS_SET && node_get(map, "levels") && !trend->levels.count;
    if (trend->min.set && trend->max.set && trend->min.value > trend->max.value)
        reader_fail(in, map->at, "the variable %s has a min above its max", var->name);
    if (value.set && trend_bound(trend, value.value) != value.value)
        reader_fail(in, node_get(map, "value")->at, "the value of %s is outside its min and max",
                    var->name);
    if (value.set || use == VARS_DECLARE)
        var->value =
            (struct value){.kind = VALUE_NUMBER, .number = trend_bound(trend, value.value)};
}

static void read_var(struct value_reader *reader, struct node *node, enum vars_use use,
                     struct var *var) {
    struct reader *in = reader->in;
    if (use == VARS_ADD && !node_get(node, "var"))
        var->value = NUMBER_VALUE(node_number(in, node, var->name, &range_variable));
    else if (use <= VARS_SET && node->form == NODE_MAP && !value_is_reference(node))
        read_trend(in, node, use, var);
    else
        var->value = value_compile(reader, node, var->name);
    if (use >= VARS_APPEND && !var->value.kind)
        reader_fail(in, node->at, "an item of the list %s cannot be null", var->name);
}

struct vars vars_compile(struct value_reader *reader, struct node *map, enum vars_use use) {
    static const char *const keys[] = {"vars", "vars", "add", "append", "take"};
    struct reader *in = reader->in;
    size_t count = node_pairs(in, map, keys[use]);
    if (!count)
        return (struct vars){0};
    struct var *vars = reader_keep(in, map->at, count, sizeof *vars);
    for (size_t i = 0; i < count; i++) {
        vars[i].name = reader_keep_text(in, map->at, node_name(in, node_key(map, i), "a variable"));
        read_var(reader, node_value(map, i), use, &vars[i]);
    }
    return (struct vars){vars, count};
}

void vars_declare(struct reader *in, struct node *map, struct kind *kind) {
    struct vars all = vars_compile(&(struct value_reader){.in = in}, map, VARS_DECLARE);
    size_t unset = 0;
    for (size_t i = 0; i < all.count; i++)
        unset += all.items[i].value.kind == VALUE_NONE;
    kind->vars = kind->declared = all;
    if (!unset)
        return;
    struct var *vars = reader_keep(in, map->at, all.count - unset, sizeof *vars);
    kind->vars = (struct vars){vars, 0};
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].value.kind != VALUE_NONE)
            vars[kind->vars.count++] = all.items[i];
}

/* A variable can start out holding only an entity that exists from the start. */
static void check_declared_entities(struct reader *in, const struct content *content,
                                    struct node *vars) {
    for (size_t i = 0; vars && vars->form == NODE_MAP && i < vars->count; i++) {
        struct nodes items = node_one_or_list(node_value(vars, i));
        for (size_t k = 0; k < items.count; k++) {
            const struct node *name = node_get(&items.items[k], "entity");
            if (!name || map_get_text(&content->members, name->text))
                continue;
            struct nearest nearest = {.word = name->text};
            for (size_t n = 0; n < content->cast.count; n++)
                nearest_offer(&nearest, content->cast.items[n].name);
            reader_fail_unknown(in, name, "entity that exists at the start", &nearest);
        }
    }
}

static void check_section(struct reader *in, const struct content *content,
                          const struct node *section) {
    for (size_t i = 0; section && section->form == NODE_MAP && i < section->count; i++) {
        const struct node *name = node_key(section, i);
        if (content->world && node_is_word(name, WORLD_NAME))
            reader_fail(in, name->at,
                        "\"world\" is the owner of the top-level \"vars\"; choose another name");
        check_declared_entities(in, content, node_get(node_value(section, i), "vars"));
    }
}

void vars_declare_world(struct reader *in, struct content *content, const struct node *root) {
    struct node *map = node_get(root, "vars");
    if (!node_is_nothing(map)) {
        struct kind *world = reader_keep(in, map->at, 1, sizeof *world);
        world->name = WORLD_NAME;
        vars_declare(in, map, world);
        content->world = world;
        check_declared_entities(in, content, map);
    }
    check_section(in, content, node_get(root, "actors"));
    check_section(in, content, node_get(root, "objects"));
    check_section(in, content, node_get(root, "doors"));
}

const struct var *vars_find(struct vars vars, const char *name) {
    for (size_t i = 0; i < vars.count; i++)
        if (text_equal(vars.items[i].name, name))
            return &vars.items[i];
    return NULL;
}
