/* Roles that are groups: each is bound to a list of any length.
 *
 * An interaction with `groups` is compiled once for each set of sizes, with an ordinary role for
 * every member. So the simulation runs it like any other. The program in the content is the one in
 * which each group has one member.
 *
 * A group's first member has the role that was written, which stays unbound if the group is empty.
 * The other members follow the written roles, group by group, and count as declared roles. They
 * have the group's name. A request has the same layout, but its further members may be in any
 * order, and each names its group in `binding.group`. */
#pragma once

#include "content/tags.h"

struct node;

struct group {
    const char *name;
    size_t role; /* its first member's */
    size_t size;
};

struct grouping {
    LIST_OF(struct group) groups; /* in the order of `roles` */
    const struct program *written;
    const struct node *tree; /* the interaction's map */
    /* For each of the program's roles, the member that it is or that it was spawned or claimed for.
     */
    const struct group_member *members;
};

/* If it has both a ref and `all`, it means the ref's entity while that exists. */
struct roster_item {
    struct ref ref;
    const char *all; /* a name for groups_tag, or NULL */
};

/* What a call binds to a group. */
struct roster {
    const struct roster_item *items;
    size_t count;
};

/* Returns the group whose first member has the role, or NULL. */
const struct group *group_of_role(const struct program *program, size_t role);
/* Returns the program's group of that name, or NULL. */
const struct group *group_named(const struct program *program, const char *name);
/* Returns the tag of that name, or else the copies of the entry with a `count`, or else NULL. */
const struct tag *groups_tag(const struct content *content, const char *name);

/* Returns the member that the role is or belongs to. Its `group` is NULL if there is none. */
static inline struct group_member member_of_role(const struct program *program, size_t role) {
    return program->grouping ? program->grouping->members[role] : (struct group_member){0};
}

/* Compiles one of the content's programs again, with a size for each of its groups. It allocates
 * from `pool`, and only reads the content. It fails if the result would exceed a limit. */
enum status groups_compile_sized(const struct content *content, const struct program *written,
                                 const size_t *sizes, struct pool *pool,
                                 const struct program **sized, struct error *error);
