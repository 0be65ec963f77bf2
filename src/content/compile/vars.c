/* Variables, as an entity declares them and as a `set` changes them. */
#include "content/compile/compiler.h"
#include "record/value.h"

const struct keys keys_variable = {.owner = "a variable",
                                   .words = WORDS("value", "rate", "min", "max", "levels")};

static const struct range range_rate = {TREND_RATE_PLACES, -TREND_RATE_LIMIT, TREND_RATE_LIMIT,
                                        " a second"};

struct value value_compile(struct reader *in, struct node *node, const char *name,
                           bool numbers_only) {
    if (numbers_only || node_is_number(node))
        return (struct value){.kind = VALUE_NUMBER,
                              .number = node_number(in, node, name, &range_variable)};
    if (node_is_boolean(node))
        return (struct value){.kind = VALUE_BOOL, .number = node_boolean(in, node, name)};
    if (node_take_null(in, node))
        return (struct value){0};
    if (node->meaning == NODE_NO_COLON)
        reader_fail(in, node->at,
                    "the variable %s has no value. A comma ends the value before it, so write a "
                    "decimal point, or put text in quotes",
                    name);
    if (node->form != NODE_SCALAR)
        reader_fail(in, node->at, "the variable %s must be a number, text, true, false or null",
                    name);
    return (struct value){.kind = VALUE_TEXT,
                          .text = reader_keep_text(in, node->at, node_text(in, node, name))};
}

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

static void read_trend(struct reader *in, struct node *map, enum vars_use use, struct var *var) {
    struct trend *trend = &var->trend;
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

struct vars vars_compile(struct reader *in, struct node *map, enum vars_use use) {
    size_t count = node_pairs(in, map, use == VARS_ADD ? "add" : "vars");
    if (!count)
        return (struct vars){0};
    struct var *vars = reader_keep(in, map->at, count, sizeof *vars);
    for (size_t i = 0; i < count; i++) {
        struct node *node = node_value(map, i);
        vars[i].name = reader_keep_text(in, map->at, node_name(in, node_key(map, i), "a variable"));
        if (node->form == NODE_MAP && use != VARS_ADD)
            read_trend(in, node, use, &vars[i]);
        else
            vars[i].value = value_compile(in, node, vars[i].name, use == VARS_ADD);
    }
    return (struct vars){vars, count};
}

void vars_declare(struct reader *in, struct node *map, struct kind *kind) {
    struct vars all = vars_compile(in, map, VARS_DECLARE);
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

void vars_declare_world(struct reader *in, struct content *content, const struct node *root) {
    struct node *map = node_get(root, "vars");
    if (!map)
        return;
    struct kind *world = reader_keep(in, map->at, 1, sizeof *world);
    world->name = WORLD_NAME;
    vars_declare(in, map, world);
    content->world = world;
}

const struct var *vars_find(struct vars vars, const char *name) {
    for (size_t i = 0; i < vars.count; i++)
        if (text_equal(vars.items[i].name, name))
            return &vars.items[i];
    return NULL;
}
