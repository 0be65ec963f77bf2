/* Compiling something once for each member of the group that it names. content/groups.h has the
 * result.
 *
 *     struct member_loop loop;
 *     for (members_begin(scope, &loop); members_next(&loop);) {
 *         ...compile it...
 *         if (members_exists(&loop))
 *             ...keep the result...
 *     }
 *
 * The body runs once. If it has resolved the name of a group through names_ref, then that meant the
 * first member, and the body runs again for each of the others. So no kind of step, and no key, has
 * to know of groups. Within the body, inner loops take the group's name to mean that one member.
 * A role that the body adds belongs to the member, and its name then counts as naming the group.
 *
 * For an empty group the body runs once too, so that steps have the same numbers at every size. */
#pragma once

#include "content/compile/compiler.h"
#include "content/groups.h"

struct member_loop {
    struct scope *scope;
    struct member_loop *outer;
    const struct group *group; /* what it ranges over; NULL until the first lap has named one */
    size_t index;
    bool named; /* this lap has named the group */
    bool given; /* every lap counts as having named it */
    bool whole; /* it ranges over a group even where an outer loop has chosen a member */
    bool begun;
    struct position at; /* where the group was named */
    size_t first_role, first_lane, first_own, first_shadow;
    int64_t steps;
    size_t roles_a_lap;
    size_t *roles; /* those that the laps have added: for each of the first lap's, one a member */
};

void members_begin(struct scope *scope, struct member_loop *loop);
/* Does the same for a loop that sets `whole`. */
void members_begin_whole(struct scope *scope, struct member_loop *loop);
/* Does the same for a loop over a given group, which may be NULL. */
void members_begin_of(struct scope *scope, struct member_loop *loop, const char *group);
bool members_next(struct member_loop *loop);

/* Returns false in the one lap of an empty group. */
static inline bool members_exists(const struct member_loop *loop) {
    return !loop->group || loop->group->size;
}

static inline struct group_member members_current(const struct member_loop *loop) {
    return (struct group_member){loop->group ? loop->group->name : NULL, loop->index};
}

/* Call these when the scope has its declared roles, and when it has all its roles. */
void members_open(struct scope *scope);
void members_finish(struct scope *scope, struct position at);
void members_close(struct scope *scope);

/* Gives a role a name, or another name. */
void members_name_role(struct scope *scope, const char *name, const struct role *role);
/* Returns the role that is meant here by the name of `role`, which is written at `at`. */
size_t members_resolve(struct scope *scope, size_t role, struct position at);
/* Makes the innermost loop range over the group, as naming it would. */
void members_choose(struct scope *scope, const struct group *group, struct position at);
/* Returns the group that the role is a member of or belongs to, or NULL. */
const struct group *members_group_of(const struct scope *scope, size_t role);
struct group_member members_of_role(const struct scope *scope, size_t role);
/* Like names_ref, for something to look at or reach for. That is no reason to repeat a step, so a
 * group that the step does not otherwise name means its first member, or REF_NONE if it is empty.
 */
struct ref members_glance(struct scope *scope, struct node *node, const char *what,
                          unsigned allows);
/* Returns a kept text that tells apart the members that the loops are at, or NULL if there are
 * none.
 */
const char *members_lap_name(struct scope *scope);
/* Call for a step that is left out. members_skipped counts those that would have taken time. */
void members_note_skipped(struct scope *scope, const struct step *step);
size_t members_skipped(const struct scope *scope);

/* Returns whether the program is being compiled again, so that its text is known to be sound. */
static inline bool members_are_resized(const struct scope *scope) {
    return scope->expansion && scope->program->grouping->written != scope->program;
}

/* ---- groups.c */

/* Reads `groups`. Call it after reading `roles`. */
void groups_declare(struct reader *in, struct program *program, struct node *map);
/* Keeps the interaction's map, to compile it again. */
void groups_keep_tree(struct reader *in, struct program *program, const struct node *map);

/* ---- member_steps.c: what is particular to steps. */

/* Call before compiling a step's own keys. It reads `each`, or infers it. */
void member_step_choose(struct scope *scope, struct node *map, enum step_kind kind);
/* Call afterwards, while the step's lanes are still in `scope->own`. */
void member_step_finish(struct scope *scope, const struct member_loop *loop, struct step *step);
/* Takes the lanes of one name in the step's `after`. */
void member_step_take_after(struct scope *scope, const struct member_loop *step_loop,
                            struct node *name);

/* Divides the lanes that a group's step follows. Returns, for each of `count` members, those that
 * its own step follows: all but the other members'. */
struct indexes *member_lanes_divide(struct scope *scope, const struct step *first, size_t count,
                                    struct indexes follows);

/* ---- calls.c */

/* Compiles one name or point that plays a role, and queues the check that it can. */
struct ref call_bind(struct scope *scope, struct node *value, const struct program *program,
                     size_t role);

/* ---- roster.c */

/* Compiles what a `with` binds to a group. */
struct ref roster_compile(struct scope *scope, struct node *value, const struct program *program,
                          size_t role);
/* Fails if an offer's condition, which may be NULL, names a group that its `with` binds. */
void roster_check_offer(struct reader *in, struct position at, struct call call,
                        const struct condition *condition);
