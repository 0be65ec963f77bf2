/* An intrusive doubly linked list. A zeroed list is empty, and a zeroed link is in no list. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct link {
    struct link *previous, *next;
};

struct list {
    struct link *first, *last;
};

static inline void *list_owner(const void *member, size_t offset) {
    return member ? (char *)member - offset : NULL;
}

/* Gives the `type` whose `member` is at `pointer` (container_of). Gives NULL for NULL. */
#define OWNER_OF(pointer, type, member) ((type *)list_owner(pointer, offsetof(type, member)))

/* The body must not unlink `item`. */
#define LIST_EACH(item, list, type, member)                                                        \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */                                \
    for (type *item = OWNER_OF((list)->first, type, member); (item);                               \
         (item) = OWNER_OF((item)->member.next, type, member))

/* Inserts `link` in front of `before`, or at the end if `before` is NULL. */
static inline void list_insert(struct list *list, struct link *before, struct link *link) {
    link->next = before;
    link->previous = before ? before->previous : list->last;
    *(link->previous ? &link->previous->next : &list->first) = link;
    *(before ? &before->previous : &list->last) = link;
}

static inline void list_append(struct list *list, struct link *link) {
    list_insert(list, NULL, link);
}

/* Returns whether `link` is in the list. It must not be in any other list. */
static inline bool list_has(const struct list *list, const struct link *link) {
    return link->previous || list->first == link;
}

/* Does nothing to a link that is in no list. */
static inline void list_remove(struct list *list, struct link *link) {
    if (!list_has(list, link))
        return;
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
    *link = (struct link){0};
}
