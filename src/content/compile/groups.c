/* Reading an interaction's `groups`, and compiling the interaction again for groups of other sizes.
 */
#include "content/compile/members.h"

#include <string.h>

const struct group *group_of_role(const struct program *program, size_t role) {
    const struct grouping *grouping = program->grouping;
    for (size_t i = 0; grouping && i < grouping->groups.count; i++)
        if (grouping->groups.items[i].role == role)
            return &grouping->groups.items[i];
    return NULL;
}

const struct group *group_named(const struct program *program, const char *name) {
    const struct grouping *grouping = program && name ? program->grouping : NULL;
    for (size_t i = 0; grouping && i < grouping->groups.count; i++)
        if (text_equal(grouping->groups.items[i].name, name))
            return &grouping->groups.items[i];
    return NULL;
}

const struct tag *groups_tag(const struct content *content, const char *name) {
    const struct tag *tag = tag_named(content, name);
    const struct kind *kind = tag ? NULL : map_get_text(&content->kinds, name);
    return kind ? kind->copies : tag;
}

static size_t role_called(struct reader *in, const struct program *program,
                          const struct node *node) {
    struct nearest nearest = {.word = node_name(in, node, "a group")};
    reader_spend(in, node->at, program->declared_roles);
    for (size_t i = 0; i < program->declared_roles; i++)
        if (text_equal(nearest.word, program->roles[i]))
            return i;
    for (size_t i = 0; i < program->declared_roles; i++)
        nearest_offer(&nearest, program->roles[i]);
    if (!nearest.best)
        reader_fail(in, node->at, "the group \"%s\" is not a role; list it under \"roles\" too",
                    nearest.word);
    reader_fail(in, node->at,
                "the group \"%s\" is not a role; did you mean \"%s\"? If not, list it under "
                "\"roles\" too",
                nearest.word, nearest.best);
}

void groups_declare(struct reader *in, struct program *program, struct node *map) {
    struct nodes names = node_one_or_list(node_get(map, "groups"));
    if (!names.count)
        return;
    bool *listed = arena_alloc(&in->scratch, program->declared_roles, sizeof *listed);
    for (size_t i = 0; i < names.count; i++) {
        size_t role = role_called(in, program, &names.items[i]);
        if (listed[role])
            reader_fail(in, names.items[i].at, "the group \"%s\" is listed twice",
                        program->roles[role]);
        listed[role] = true;
    }
    struct group *groups = reader_keep(in, map->at, names.count, sizeof *groups);
    for (size_t role = 0, count = 0; role < program->declared_roles; role++)
        if (listed[role])
            groups[count++] = (struct group){program->roles[role], role, 1};
    struct grouping *grouping = reader_keep(in, map->at, 1, sizeof *grouping);
    *grouping = (struct grouping){.groups = {groups, names.count}, .written = program};
    program->grouping = grouping;
}

/* Reading a node writes to it, so every compilation needs its own tree. */
static struct node copy_tree(struct reader *in, struct arena *arena, struct node node) {
    if (node.form == NODE_SCALAR) {
        size_t size = node.count + 1 + (node.composed ? strlen(node_as_written(&node)) + 1 : 0);
        reader_spend(in, node.at, size);
        node.text = node.text ? memcpy(arena_alloc(arena, size, 1), node.text, size) : NULL;
        return node;
    }
    size_t count = node.count * (node.form == NODE_MAP ? 2 : 1);
    reader_spend(in, node.at, count * sizeof node);
    struct node *items = arena_alloc(arena, count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = copy_tree(in, arena, node.items[i]);
    node.items = items;
    return node;
}

void groups_keep_tree(struct reader *in, struct program *program, const struct node *map) {
    if (!program->grouping || program->grouping->tree)
        return;
    struct node tree = copy_tree(in, &in->kept, *map);
    struct grouping *grouping =
        reader_keep_copy(in, map->at, program->grouping, 1, sizeof *grouping);
    grouping->tree = reader_keep_copy(in, map->at, &tree, 1, sizeof tree);
    program->grouping = grouping;
}

struct resizing {
    struct compiler compiler;
    const struct program *written;
    const size_t *sizes;
    struct program *sized;
};

static void add_members(struct reader *in, struct program *program, const size_t *sizes,
                        struct position at) {
    struct grouping *grouping = reader_keep_copy(in, at, program->grouping, 1, sizeof *grouping);
    struct group *groups =
        reader_keep_copy(in, at, grouping->groups.items, grouping->groups.count, sizeof *groups);
    size_t count = program->declared_roles;
    for (size_t i = 0; i < grouping->groups.count; i++)
        count += sizes[i] ? sizes[i] - 1 : 0;
    const char **roles = reader_keep(in, at, count, sizeof *roles);
    for (size_t i = 0; i < program->declared_roles; i++)
        roles[i] = program->roles[i];
    for (size_t i = 0; i < grouping->groups.count; i++) {
        groups[i].size = sizes[i];
        for (size_t k = 1; k < sizes[i]; k++)
            roles[program->declared_roles++] = groups[i].name;
    }
    grouping->groups.items = groups;
    program->grouping = grouping;
    program->roles = roles;
    program->uses = reader_keep(in, at, count, sizeof *program->uses);
}

static void compile_sized(void *context) {
    struct resizing *resizing = context;
    struct reader *in = &resizing->compiler.in;
    const struct program *written = resizing->written;
    struct node tree = copy_tree(in, &in->scratch, *written->grouping->tree);
    struct program *program = reader_keep(in, tree.at, 1, sizeof *program);
    program->name = written->name;
    program->site = written->site;
    program->on_cancel_site = written->on_cancel_site;
    program_declare(&resizing->compiler, program, &tree);
    program->grouping = written->grouping;
    add_members(in, program, resizing->sizes, tree.at);
    program_compile(&resizing->compiler, program, &tree);
    resizing->sized = program;
}

enum status groups_compile_sized(const struct content *content, const struct program *written,
                                 const size_t *sizes, struct pool *pool,
                                 const struct program **sized, struct error *error) {
    struct spawnables spawnables = {0};
    struct misreadings misreadings = {0};
    struct sources sources = *content->files;
    struct resizing resizing = {.written = written, .sizes = sizes};
    struct compiler *compiler = &resizing.compiler;
    *compiler = (struct compiler){
        .in = {.pool = pool, .sources = &sources, .scratch.pool = pool, .kept.pool = pool},
        .content = content,
        .origin = FROM_SCENARIO,
        .spawnables = &spawnables};
    compiler->in.misreadings = content->as_recorded ? &misreadings : NULL;
    enum status status = pool_run(pool, compile_sized, &resizing, error);
    arena_release(&compiler->in.scratch);
    map_release(pool, &compiler->lookups);
    pool_free(pool, compiler->checks.items);
    *sized = resizing.sized;
    return status;
}
