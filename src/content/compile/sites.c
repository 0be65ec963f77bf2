/* Numbering a scenario's sites as it is compiled. */
#include "content/compile/sites.h"

#include <string.h>

enum arm { ARM_NONE, ARM_TRUE, ARM_FALSE, ARM_AGAIN, ARM_END };

void sites_open(struct reader *in, struct content *content) {
    content->sites = POOL_NEW(in->pool, struct site_table);
    VEC_PUSH(in->pool, &content->sites->all, (struct code_site){0});
}

/* An alias has the position of its anchor, which is earlier. */
static struct position last_in(const struct node *node, struct position at) {
    if (position_is_after(at, node->at))
        return at;
    size_t count = node->form == NODE_SCALAR ? 0 : node->count * (node->form == NODE_MAP ? 2 : 1);
    while (count && !position_is_after(node->items[count - 1].at, node->at))
        count--;
    return count ? last_in(&node->items[count - 1], node->at) : node->at;
}

/* A map keeps each key just before its value. */
static struct position position_of_pair(const struct node *value) {
    return value[-1].at;
}

/* Sites are not counted as the compiler's work, so that they make no scenario too large. */
static uint32_t add(struct compiler *compiler, struct code_site site) {
    struct site_table *table = compiler->content->sites;
    struct reader *in = &compiler->in;
    if (compiler->origin != FROM_SCENARIO)
        return 0;
    uint64_t key = site_key(site.kind, site.arm, site.at);
    uint32_t found = site_find(table, key);
    if (found || table->closed)
        return found;
    uint32_t *number = arena_alloc(&in->kept, 1, sizeof *number);
    *number = (uint32_t)table->all.count;
    VEC_PUSH(in->pool, &table->all, site);
    map_put(in->pool, &table->numbers, key, number);
    return *number;
}

uint32_t sites_add_handler(struct compiler *compiler, const char *prefix, const struct node *value,
                           const char *within) {
    if (node_is_nothing(value) || (value->form == NODE_LIST && !value->count))
        return 0;
    struct reader *in = &compiler->in;
    const char *name = prefix ? reader_join(in, prefix, ' ', value[-1].text) : value[-1].text;
    size_t size = strlen(name) + 1;
    struct position at = position_of_pair(value);
    return add(compiler,
               (struct code_site){.kind = SITE_HANDLER,
                                  .at = at,
                                  .last = last_in(value, at),
                                  .name = memcpy(arena_alloc(&in->kept, size, 1), name, size),
                                  .within = within});
}

void sites_add_interaction(struct compiler *compiler, struct program *program,
                           const struct node *map) {
    struct position at = position_of_pair(map);
    program->site = add(compiler, (struct code_site){.kind = SITE_INTERACTION,
                                                     .at = at,
                                                     .last = last_in(map, at),
                                                     .name = program->name,
                                                     .within = program->name});
    program->on_cancel_site =
        sites_add_handler(compiler, NULL, node_get(map, "on_cancel"), program->name);
}

const char *sites_owner(const struct scope *scope) {
    return scope->program && scope->program->site ? scope->program->name : NULL;
}

static uint32_t add_arm(struct scope *scope, const struct node *value, enum arm arm,
                        const char *name) {
    struct position at = position_of_pair(value);
    return add(scope->compiler,
               (struct code_site){SITE_BRANCH, (uint8_t)arm, at, at, name, sites_owner(scope)});
}

struct step_sites sites_add_step(struct scope *scope, const struct node *map, const char *name) {
    struct step_sites sites = {0};
    if (scope->compiler->origin != FROM_SCENARIO)
        return sites;
    const struct node *condition = node_get(map, "if");
    sites.own =
        add(scope->compiler, (struct code_site){SITE_STEP, ARM_NONE, map->at, last_in(map, map->at),
                                                name, sites_owner(scope)});
    if (condition) {
        sites.held = add_arm(scope, condition, ARM_TRUE, "if true");
        sites.unmet = add_arm(scope, condition, ARM_FALSE, "if false");
    }
    return sites;
}

void sites_add_loop(struct scope *scope, const struct node *map, const char *again,
                    struct step_sites *sites) {
    const struct node *until = node_get(map, "until");
    const struct node *bound = until ? until : node_get(map, "repeat");
    if (again)
        sites->again = add_arm(scope, bound, ARM_AGAIN, again);
    if (again || until)
        sites->end = add_arm(scope, bound, ARM_END, until ? "until true" : "last lap");
}
