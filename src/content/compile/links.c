/* Compiling `links`: ladders, vaults and jumps. */
#include "base/decimal.h"
#include "content/compile/compiler.h"

const struct keys keys_link = {.owner = "a link",
                               .words = WORDS("from", "to", "play", "cost", "one_way")};

static _Noreturn void fail_off_floor(struct reader *in, const struct level *level,
                                     struct node *node, const char *name, const char *key) {
    struct point at = node_point(in, node, key);
    struct point floor = level_floor_at(level, at.x, at.z);
    char height[DECIMAL_TEXT_SIZE];
    if (level_on_floor(level, floor))
        reader_fail(in, node->at,
                    "\"%s\" of the link %s is above or below the floor; there is one at a height "
                    "of %s",
                    key, name, decimal_format(floor.y, 3, height));
    reader_fail(in, node->at,
                "\"%s\" of the link %s is in a wall or off the floor; move it to where a walker "
                "can stand",
                key, name);
}

static struct point read_end(struct compiler *compiler, const struct node *map, const char *name,
                             const char *key) {
    struct reader *in = &compiler->in;
    const struct level *level = compiler->content->level;
    struct node *node = node_require(in, map, key, "a link");
    struct point at = level_settle(level, stage_point(in, compiler->content, node, key));
    if (!compiler->any_start && !level_on_floor(level, at))
        fail_off_floor(in, level, node, name, key);
    return at;
}

static void read_link(struct compiler *compiler, struct node *map, struct nav_link *link) {
    struct reader *in = &compiler->in;
    node_check_keys(in, map, &keys_link);
    link->from = read_end(compiler, map, link->name, "from");
    link->to = read_end(compiler, map, link->name, "to");
    if (!compiler->any_start && point_equal(link->from, link->to))
        reader_fail(in, map->at,
                    "the link %s ends where it begins; for an upper floor, write its end as "
                    "[x, y, z]",
                    link->name);
    const struct node *clip = node_get(map, "play");
    link->clip = clip ? names_clip(compiler, clip)->name : NULL;
    link->one_way = node_boolean_or(in, map, "one_way", false);
    /* With a cost above 0, a way that is planned again never goes round in circles. */
    link->cost_mm = fixed_max(
        node_number_or(in, map, "cost", &range_length, point_distance(link->from, link->to)), 1);
}

void links_compile(struct compiler *compiler, struct content *content, struct node *section) {
    struct reader *in = &compiler->in;
    size_t count = node_pairs(in, section, "links");
    if (!count)
        return;
    if (count > LIMIT_LINKS)
        reader_fail(in, node_key(section, LIMIT_LINKS)->at, "a scenario has at most %d links",
                    LIMIT_LINKS);
    struct nav_link *links = reader_keep(in, section->at, count, sizeof *links);
    for (size_t i = 0; i < count; i++) {
        links[i].name = node_keep_name(in, node_key(section, i), "this key");
        map_put_text(in->pool, &content->link_names, links[i].name, &links[i]);
        read_link(compiler, node_value(section, i), &links[i]);
    }
    content->links = (struct nav_links){links, count};
}
