/* Laying series out in a spool, as this process holds them in memory, and searching them. */
#include "store/series.h"

#include "base/sort.h"

#include <string.h>

struct series_draft *series_draft_child(struct pool *pool, struct series_draft *parent,
                                        const char *name) {
    struct series_draft *child = map_get_text(&parent->children_by_name, name);
    if (child)
        return child;
    child = POOL_NEW(pool, struct series_draft);
    child->name = pool_copy_text(pool, name);
    map_put_text(pool, &parent->children_by_name, child->name, child);
    VEC_PUSH(pool, &parent->children, child);
    return child;
}

/* Until the draft is written, `reach_us` has the item's place. */
void series_draft_add(struct pool *pool, struct spool *spool, struct series_draft *draft,
                      int64_t from_us, int64_t to_us, struct span value) {
    struct spooled kept = {spool_append(spool, value.data, value.size), value.size};
    struct series_item item = {from_us, to_us, (int64_t)draft->items.count, kept};
    VEC_PUSH(pool, &draft->items, item);
}

static int compare_items(const void *first, const void *second) {
    const struct series_item *a = first;
    const struct series_item *b = second;
    int order = compare_numbers(a->from_us, b->from_us);
    return order ? order : compare_numbers(a->reach_us, b->reach_us);
}

static int compare_drafts(const void *first, const void *second) {
    return strcmp((*(struct series_draft *const *)first)->name,
                  (*(struct series_draft *const *)second)->name);
}

static struct spooled write_items(struct spool *spool, struct series_item *items, size_t count) {
    size_t sorted = 1;
    while (sorted < count && items[sorted - 1].from_us <= items[sorted].from_us)
        sorted++;
    if (sorted < count)
        sort_items(items, count, sizeof *items, compare_items);
    for (size_t i = 0; i < count; i++)
        items[i].reach_us =
            i && items[i - 1].reach_us > items[i].to_us ? items[i - 1].reach_us : items[i].to_us;
    return (struct spooled){spool_append(spool, items, count * sizeof *items), count};
}

struct series series_write(struct pool *pool, struct spool *spool, struct series_draft *draft) {
    size_t count = draft->children.count;
    struct series *children = pool_alloc(pool, count, sizeof *children);
    sort_items((void *)draft->children.items, count, sizeof(struct series_draft *), compare_drafts);
    for (size_t i = 0; i < count; i++) {
        children[i] = series_write(pool, spool, draft->children.items[i]);
        pool_free(pool, draft->children.items[i]);
    }
    size_t name_size = draft->name ? strlen(draft->name) : 0;
    struct series series = {.name = {spool_append(spool, draft->name, name_size), name_size}};
    series.items = write_items(spool, draft->items.items, draft->items.count);
    series.children =
        (struct spooled){spool_append(spool, children, count * sizeof *children), count};
    pool_free(pool, children);
    pool_free(pool, draft->name);
    pool_free(pool, draft->items.items);
    pool_free(pool, (void *)draft->children.items);
    map_release(pool, &draft->children_by_name);
    *draft = (struct series_draft){0};
    return series;
}

struct series series_child(struct spool *spool, struct series parent, uint64_t index) {
    struct series child;
    spool_read(spool, parent.children.offset + index * sizeof child, &child, sizeof child);
    return child;
}

/* Compares as strcmp does. */
static int compare_name(struct spool *spool, struct spooled kept, const char *name, size_t size) {
    size_t common = kept.count < size ? (size_t)kept.count : size;
    char part[64];
    for (size_t done = 0; done < common; done += sizeof part) {
        size_t length = common - done < sizeof part ? common - done : sizeof part;
        spool_read(spool, kept.offset + done, part, length);
        int order = memcmp(part, name + done, length);
        if (order)
            return order;
    }
    return (kept.count > size) - (kept.count < size);
}

bool series_find(struct spool *spool, struct series parent, const char *name,
                 struct series *child) {
    size_t size = strlen(name);
    for (uint64_t low = 0, high = parent.children.count; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        *child = series_child(spool, parent, middle);
        int order = compare_name(spool, child->name, name, size);
        if (!order)
            return true;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *child = (struct series){0};
    return false;
}

/* A NUL follows the bytes. */
static uint8_t *read_all(struct spool *spool, struct spooled bytes, struct arena *arena) {
    uint8_t *data = arena_alloc(arena, (size_t)bytes.count + 1, 1);
    spool_read(spool, bytes.offset, data, (size_t)bytes.count);
    return data;
}

const char *series_name(struct spool *spool, struct series series, struct arena *arena) {
    return (const char *)read_all(spool, series.name, arena);
}

struct series_item series_item(struct spool *spool, struct series series, uint64_t index) {
    struct series_item item;
    spool_read(spool, series.items.offset + index * sizeof item, &item, sizeof item);
    return item;
}

uint64_t series_count_begun(struct spool *spool, struct series series, int64_t at_us) {
    uint64_t low = 0;
    for (uint64_t high = series.items.count; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (series_item(spool, series, middle).from_us <= at_us)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct span series_value(struct spool *spool, struct series_item item, struct arena *arena) {
    return (struct span){read_all(spool, item.value, arena), (size_t)item.value.count};
}
