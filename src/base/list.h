/* An intrusive doubly linked list. All zeroes is an empty list, or a link that is in none. */
#ifndef TROUPE_BASE_LIST_H
#define TROUPE_BASE_LIST_H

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

/* The struct that has `pointer` as its `member`; NULL for NULL. */
#define OWNER_OF(pointer, type, member) ((type *)list_owner(pointer, offsetof(type, member)))

/* The body must not unlink `item`. */
#define LIST_EACH(item, list, type, member)                                                        \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */                                \
    for (type *item = OWNER_OF((list)->first, type, member); (item);                               \
         (item) = OWNER_OF((item)->member.next, type, member))

/* With `before` NULL, the link goes to the back. */
static inline void list_insert(struct list *list, struct link *before, struct link *link) {
    link->next = before;
    link->previous = before ? before->previous : list->last;
    *(link->previous ? &link->previous->next : &list->first) = link;
    *(before ? &before->previous : &list->last) = link;
}

static inline void list_append(struct list *list, struct link *link) {
    list_insert(list, NULL, link);
}

/* `link` must be in this list or in none. */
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

#endif
