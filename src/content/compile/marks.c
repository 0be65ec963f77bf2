/* Compiling an interaction's `marks`: a route to each mark, and then a step that waits for them
 * all. */
#include "content/compile/compiler.h"

#include <string.h>

const struct keys keys_mark = {.owner = "a mark",
                               .words = WORDS("to", "face", "speed", "near", "follow", "for")};

static struct node word_at(struct reader *in, struct position at, const char *word) {
    return node_scalar(in, at, word, strlen(word), NODE_PLAIN);
}

/* Returns the map of the `route` step that is equivalent to the mark. */
static struct node route_to(struct reader *in, const struct node *role, struct node *mark) {
    bool full = mark->form == NODE_MAP;
    if (full) {
        node_check_keys(in, mark, &keys_mark);
        node_require(in, mark, "to", keys_mark.owner);
    }
    size_t pairs = 1 + (full ? mark->count : 1);
    struct node *items = arena_alloc(&in->scratch, 2 * pairs, sizeof *items);
    items[0] = word_at(in, role->at, "route");
    items[1] = *role;
    items[2] = word_at(in, mark->at, "to");
    items[3] = *mark;
    if (full)
        memcpy(items + 2, mark->items, 2 * mark->count * sizeof *items);
    return (struct node){.form = NODE_MAP, .at = role->at, .count = pairs, .items = items};
}

struct block marks_compile(struct scope *scope, struct node *marks) {
    size_t count = node_pairs(scope->in, marks, "marks");
    if (!count)
        return (struct block){0};
    if (scope->program->if_busy == IF_BUSY_INTERLEAVE)
        reader_fail(scope->in, marks->at,
                    "an interaction with marks cannot interleave, since other steps would take "
                    "its actors off them");
    struct node *routes = arena_alloc(&scope->in->scratch, count, sizeof *routes);
    for (size_t i = 0; i < count; i++)
        routes[i] = route_to(scope->in, node_key(marks, i), node_value(marks, i));
    struct block block = lanes_order(scope, block_compile(scope, (struct nodes){routes, count}));
    scope->steps = 0;
    return block;
}

struct block marks_put_before(struct scope *scope, struct block marks, struct block steps) {
    if (!marks.count)
        return steps;
    const struct step *first = marks.steps;
    size_t count = marks.count + 1 + steps.count;
    struct step *all = reader_keep(scope->in, first->written, count, sizeof *all);
    for (size_t i = 0; i < marks.count; i++) {
        all[i] = marks.steps[i];
        all[i].number = 0;
    }
    for (size_t i = 0; i < scope->lanes.count; i++)
        VEC_PUSH(scope->in->pool, &scope->own, i);
    all[marks.count] = (struct step){.kind = STEP_WAIT,
                                     .gathers = true,
                                     .line = first->line,
                                     .position = marks.span,
                                     .written = first->written,
                                     .lanes = lanes_collect(scope, first->written, 0),
                                     .subject_lane = first->subject_lane,
                                     .subject = first->subject};
    for (size_t i = 0; i < steps.count; i++) {
        all[marks.count + 1 + i] = steps.steps[i];
        all[marks.count + 1 + i].position += marks.span + 1;
    }
    scope->program->marks = marks.count;
    return (struct block){all, count, marks.span + 1 + steps.span};
}
