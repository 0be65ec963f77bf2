/* Works out who is in each group of an interaction that is being requested. */
#include "sim/schedule/group.h"

#include "base/sort.h"
#include "content/limits.h"
#include "sim/steps/operand.h"

#include <string.h>

struct muster {
    struct sim *sim;
    VEC(struct binding) roles;
    struct map cast;           /* the set of entities and parts that have a role; see key_of */
    const struct group *group; /* the one being listed */
    size_t size;
};

static bool is_bound(const struct binding *binding) {
    return binding->entity || binding->at.set;
}

/* No name has a control character, so different players have different keys. */
static const char *key_of(struct sim *sim, const struct binding *player) {
    if (!player->part)
        return player->entity;
    size_t size = strlen(player->entity);
    char *key = SCRATCH(sim, char, size + strlen(player->part) + 2);
    memcpy(key, player->entity, size + 1);
    key[size] = '\n';
    memcpy(key + size + 1, player->part, strlen(player->part) + 1);
    return key;
}

/* Returns false if the player, or the whole of it, has a role already. */
static bool give_role(struct muster *muster, const struct binding *player) {
    if (!player->entity)
        return true;
    const char *key = key_of(muster->sim, player);
    if (map_get_text(&muster->cast, key) || map_get_text(&muster->cast, player->entity))
        return false;
    map_put_text(&muster->sim->pool, &muster->cast, key, key);
    return true;
}

static void add_member(struct muster *muster, struct binding member) {
    if (!is_bound(&member) || operand_is_stale(muster->sim, &member) || !give_role(muster, &member))
        return;
    ENSURE(muster->roles.items); /* the group has a written role */
    member.all = NULL;
    member.group = muster->group->name;
    if (muster->size++)
        VEC_PUSH(&muster->sim->pool, &muster->roles, member);
    else
        muster->roles.items[muster->group->role] = member;
}

struct bearer {
    const struct entity *entity;
    size_t index; /* among the tag's bearers */
};

static int compare_bearers(const void *first, const void *second) {
    const struct bearer *a = first;
    const struct bearer *b = second;
    return a->entity != b->entity ? compare_numbers(a->entity->order, b->entity->order)
                                  : compare_numbers((int64_t)a->index, (int64_t)b->index);
}

static void add_bearers(struct muster *muster, const struct tag *tag) {
    struct sim *sim = muster->sim;
    VEC(struct bearer) found = {0};
    for (size_t i = 0; i < tag->bearers.count; i++) {
        LIST_EACH (copy, entity_copies(sim, tag->bearers.items[i].kind), struct entity, in_copies) {
            if (entity_is_alive(copy))
                VEC_PUSH(&sim->pool, &found, (struct bearer){copy, i});
        }
    }
    sort_items(found.items, found.count, sizeof *found.items, compare_bearers);
    for (size_t i = 0; i < found.count; i++) {
        const struct part *part = tag->bearers.items[found.items[i].index].part;
        add_member(muster, (struct binding){.entity = found.items[i].entity->name,
                                            .part = part ? part->name : NULL});
    }
    pool_free(&sim->pool, found.items);
}

/* After a reload, the tag may be gone. Then it has no bearers. */
static void add_item(struct muster *muster, struct binding item) {
    struct sim *sim = muster->sim;
    if (!item.all || entity_is_alive(entity_named(sim, item.entity))) {
        add_member(muster, item);
        return;
    }
    const struct tag *tag = groups_tag(sim->content, item.all);
    if (tag)
        add_bearers(muster, tag);
}

static struct bindings list_members(struct sim *sim, const struct program *written,
                                    struct bindings asked, size_t *sizes) {
    struct muster muster = {.sim = sim};
    for (size_t i = 0; i < written->declared_roles; i++) {
        bool plain = !member_of_role(written, i).group;
        VEC_PUSH(&sim->pool, &muster.roles, plain ? asked.items[i] : (struct binding){0});
        give_role(&muster, &muster.roles.items[i]);
    }
    for (size_t i = 0; i < written->grouping->groups.count; i++) {
        muster.group = &written->grouping->groups.items[i];
        muster.size = 0;
        add_item(&muster, asked.items[muster.group->role]);
        for (size_t k = written->declared_roles; k < asked.count; k++)
            if (text_equal(asked.items[k].group, muster.group->name))
                add_item(&muster, asked.items[k]);
        sizes[i] = muster.size;
    }
    struct binding *roles = SCRATCH(sim, struct binding, muster.roles.count);
    for (size_t i = 0; i < muster.roles.count; i++)
        roles[i] = muster.roles.items[i];
    pool_free(&sim->pool, muster.roles.items);
    map_release(&sim->pool, &muster.cast);
    return (struct bindings){roles, muster.roles.count};
}

static const struct program *find_within_limit(struct sim *sim, const struct content *content,
                                               const struct program *written, const size_t *sizes,
                                               struct error *error) {
    for (size_t i = 0; i < written->grouping->groups.count; i++) {
        if (sizes[i] <= LIMIT_MEMBERS)
            continue;
        error_set(error, STATUS_BAD_INPUT, "%s has %zu members, and a group has at most %d",
                  written->grouping->groups.items[i].name, sizes[i], LIMIT_MEMBERS);
        return NULL;
    }
    const struct program *program = sized_program_find(sim, content, written, sizes, error);
    if (!program) /* the compiler's message has a path, which a replay would not repeat */
        error_set(error, STATUS_BAD_INPUT, "its groups are too large for its steps");
    return program;
}

const struct program *group_muster(struct sim *sim, const struct program *written,
                                   struct bindings *roles, const char **problem) {
    if (!written->grouping)
        return written;
    size_t *sizes = SCRATCH(sim, size_t, written->grouping->groups.count);
    *roles = list_members(sim, written, *roles, sizes);
    struct error *error = SCRATCH(sim, struct error, 1);
    const struct program *program = find_within_limit(sim, sim->content, written, sizes, error);
    if (program)
        return program;
    *problem = error->message;
    roles->count = written->declared_roles;
    return written;
}

void group_label(const struct program *program, struct binding *roles) {
    for (size_t i = 0; i < program->role_count; i++)
        roles[i].group = member_of_role(program, i).group ? program->roles[i] : NULL;
}

const struct program *group_program(struct sim *sim, const struct content *content,
                                    const struct program *written, struct bindings roles) {
    if (!written || !written->grouping)
        return written;
    if (roles.count < written->declared_roles)
        return NULL;
    size_t count = written->grouping->groups.count;
    size_t *sizes = SCRATCH(sim, size_t, count);
    for (size_t i = 0; i < count; i++) {
        const struct group *group = &written->grouping->groups.items[i];
        sizes[i] = is_bound(&roles.items[group->role]);
        for (size_t k = written->declared_roles; sizes[i] && k < roles.count; k++)
            sizes[i] += text_equal(roles.items[k].group, group->name);
    }
    struct error error;
    return find_within_limit(sim, content, written, sizes, &error);
}

bool group_request_fits(const struct program *written, struct bindings roles) {
    bool fits = roles.count >= written->declared_roles;
    for (size_t i = 0; fits && i < roles.count; i++)
        fits = i < written->declared_roles ? !roles.items[i].all || group_of_role(written, i)
                                           : group_named(written, roles.items[i].group) != NULL;
    return fits;
}
