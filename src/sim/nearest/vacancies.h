/* An index of the things that claims and offers choose from, by where they are and whether they are
 * taken. It is made when first queried and is brought up to date only by queries, so what nobody
 * chooses from costs nothing. */
#pragma once

#include "content/tags.h"
#include "sim/nearest/place_tree.h"
#include "sim/steps/step.h"

/* One entity, or one part, on one shelf. */
struct vacancy {
    struct place_node node; /* its box holds the point to which a route would go */
    struct shelf *shelf;
    struct entity *entity;
    const struct part *part, *aim; /* these three are its stock's */
    const void *detail;
    struct place_tree *tree; /* one of the shelf's, or NULL while the entity is unborn */
    bool moves;
};

/* Things among which one is as good as another, but for its distance. */
struct shelf {
    /* The answer may change only where vacancies_note is called for the entity. */
    bool (*is_free)(const struct vacancy *vacancy);
    struct place_tree free, taken;
    int64_t moving;
    uint64_t arrivals;       /* how often something has been put in `free` */
    int64_t spread_mm;       /* no vacancy is farther from its entity */
    struct shelf_memo *memo; /* that of nearest.c, or NULL */
};

/* A vacancy that each entity of a kind has. */
struct stock {
    struct shelf *shelf;
    const struct part *part; /* what is chosen; NULL for the whole entity */
    const struct part *aim;  /* where a route goes; likewise */
    const void *detail;      /* for the shelf's owner */
};

/* Gives that vacancy to the kind's entities, now and later. */
void vacancies_stock(struct sim *sim, const struct kind *kind, struct stock stock);
/* Returns a tag's shelf, up to date. What nobody has claimed is free. `aim` names the part to which
 * routes go, or is NULL if they go to what has the tag. */
struct shelf *shelf_of_tag(struct sim *sim, const struct tag *tag, const char *aim);
/* Brings every shelf up to date. */
void vacancies_refresh(struct sim *sim);

/* Call when an entity appears, moves or turns, or its claims or lanes change. */
void vacancies_note(struct sim *sim, struct entity *entity);
/* Does that for the entity and all that it carries. */
void vacancies_note_move(struct sim *sim, struct entity *entity);
/* Call when an entity is removed. */
void vacancies_forget(struct sim *sim, struct entity *entity);

static inline struct resolved_role vacancy_role(const struct vacancy *vacancy) {
    return (struct resolved_role){.entity = vacancy->entity,
                                  .part = vacancy->part ? vacancy->part->name : NULL};
}

static inline struct resolved_role vacancy_aim(const struct vacancy *vacancy) {
    return (struct resolved_role){.entity = vacancy->entity,
                                  .part = vacancy->aim ? vacancy->aim->name : NULL};
}

/* Returns the vacancy of least order beneath a node. */
static inline struct vacancy *vacancy_first(struct place_node *node) {
    return OWNER_OF(place_node_first(node), struct vacancy, node);
}

static inline int64_t vacancy_mask(const struct vacancy *vacancy) {
    return vacancy->part ? vacancy->part->mask : MASK_WHOLE;
}

/* A vacancy's order is its entity's times this, plus the number of its part. */
enum { VACANCY_ORDERS = 64 };
