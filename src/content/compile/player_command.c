/* Making a command from an entry of `player` and its picks. */
#include "base/decimal.h"
#include "content/compile/player.h"

#include <string.h>

bool pattern_is_used(const struct pattern *hole, const struct pick *picks) {
    for (; hole->parent; hole = hole->parent) {
        size_t picked = (size_t)picks[hole->parent->hole].number;
        if (hole->parent->form == PATTERN_SOME ? hole->option >= picked : hole->option != picked)
            return false;
    }
    return true;
}

bool player_entry_has_taken(const struct player_entry *entry, const struct pick *picks, size_t hole,
                            const struct pick *pick) {
    for (size_t i = 0; i < entry->holes.count; i++) {
        const struct pattern *other = entry->holes.items[i];
        bool named = other->form == PATTERN_NAMED;
        if ((named || (other->form == PATTERN_ENTITY && i < hole)) &&
            pattern_is_used(other, picks) && pick->part == (named ? NULL : picks[i].part) &&
            text_equal(pick->entity.name, named ? other->text : picks[i].entity.name))
            return true;
    }
    return false;
}

struct filling {
    const struct player_entry *entry;
    const struct pick *picks;
    bool has_places; /* nodes get the positions of their patterns */
};

static struct node scalar(struct position at, const char *text, bool quoted) {
    return (struct node){
        .style = quoted ? NODE_QUOTED : NODE_PLAIN, .at = at, .count = strlen(text), .text = text};
}

static struct node number(struct reader *in, struct position at, int64_t thousandths) {
    char *text = arena_alloc(&in->scratch, DECIMAL_TEXT_SIZE, 1);
    return scalar(at, decimal_format(thousandths, 3, text), false);
}

static struct node list_of(struct reader *in, struct position at, size_t count) {
    return (struct node){.form = NODE_LIST,
                         .at = at,
                         .count = count,
                         .items = arena_alloc(&in->scratch, count, sizeof(struct node))};
}

static struct node coordinates(struct reader *in, struct position at, struct point point,
                               bool has_y) {
    struct node list = list_of(in, at, has_y ? 3 : 2);
    list.items[0] = number(in, at, point.x);
    list.items[1] = number(in, at, point.y);
    list.items[list.count - 1] = number(in, at, point.z);
    return list;
}

static struct node entity(struct reader *in, struct position at, const struct pattern *pattern,
                          const struct pick *pick) {
    const char *name = pick->entity.name;
    if (pick->part && !pattern->whole)
        name = reader_join(in, name, '.', pick->part->name);
    return scalar(at, pattern->text ? reader_join(in, name, '.', pattern->text) : name, true);
}

static struct node fill(struct reader *in, const struct filling *filling,
                        const struct pattern *pattern) {
    struct position at = filling->has_places ? pattern->written : (struct position){1, 1};
    const struct pick *pick = &filling->picks[pattern->hole];
    switch (pattern->form) {
    case PATTERN_TEXT:
    case PATTERN_NAMED:
        return scalar(at, pattern->text, pattern->quoted);
    case PATTERN_SAME:
    case PATTERN_ENTITY:
        return entity(in, at, pattern, pick);
    case PATTERN_ONE_OF:
        return fill(in, filling, &pattern->items[pick->number]);
    case PATTERN_NUMBER:
        return number(in, at, pick->number);
    case PATTERN_POINT:
    case PATTERN_VELOCITY:
        return coordinates(in, at, pick->at, pattern->form == PATTERN_POINT);
    default:
        break;
    }
    struct node node =
        list_of(in, at, pattern->form == PATTERN_SOME ? (size_t)pick->number : pattern->count);
    for (size_t i = 0; i < node.count; i++) {
        node.items[i] = fill(in, filling, &pattern->items[i]);
        node.items[i].rank = (uint32_t)(i / 2); /* read only on a map's keys */
    }
    if (pattern->form == PATTERN_MAP) {
        node.form = NODE_MAP;
        node.count /= 2;
    }
    return node;
}

static struct node *make_tree(struct reader *in, const void *context) {
    const struct filling *filling = context;
    struct node *tree = arena_alloc(&in->scratch, 1, sizeof *tree);
    *tree = fill(in, filling, &filling->entry->pattern);
    return tree;
}

enum status player_entry_compile(const struct content *content, const struct player_entry *entry,
                                 const struct pick *picks, struct pool *pool,
                                 struct command *command, struct error *error) {
    struct compiler compiler = {.in.file = "command", .content = content, .origin = FROM_INPUTS};
    return command_compile_tree(compiler, make_tree, &(struct filling){entry, picks, false}, pool,
                                command, error);
}

static bool is_picked(const void *context, const char *name) {
    const struct filling *filling = context;
    for (size_t i = 0; i < filling->entry->holes.count; i++)
        if (text_equal(filling->picks[i].entity.name, name))
            return true;
    return false;
}

enum status player_entry_try(const struct compiler *scenario, const struct player_entry *entry,
                             const struct pick *picks, struct error *error) {
    struct filling filling = {entry, picks, true};
    struct compiler compiler = {.in = {.file = scenario->in.file, .sources = scenario->in.sources},
                                .content = scenario->content,
                                .origin = FROM_INPUTS,
                                .known = {is_picked, &filling}};
    struct pool pool = {0};
    struct command command;
    enum status status =
        command_compile_tree(compiler, make_tree, &filling, &pool, &command, error);
    pool_release(&pool);
    return status;
}
