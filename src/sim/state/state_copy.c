/* Merges the rows that are unchanged since a copy began with the pieces that it has set aside. */
#include "sim/state/state_copy.h"

#include "base/heap.h"

#include <stdlib.h>

enum { CACHE_LINE_BYTES = 64, TABLE_SHIFT = 56 };

/* Records that wait for their place in the output. */
struct piece {
    struct heap_node node;
    size_t start, size; /* in the copy's `aside` */
};

struct state_copy {
    struct journal *journal; /* NULL once the output is complete */
    struct link in_journal;
    int64_t began; /* on the journal's `clock` */
    struct bytes *out;

    /* The first row that it has not reached. `next` is NULL at the end of a table. */
    size_t table;
    const struct link *next;

    struct pool pool;
    struct arena arena;
    struct heap pieces; /* by place */
    struct bytes aside, tail;
};

static const struct row *row_at(const struct link *link) {
    return OWNER_OF(link, struct row, in_table);
}

/* Places rise through the output. They are even, and a record that follows a row has the next. */
static int64_t place_of(const struct row *row) {
    return (int64_t)row->key.table << TABLE_SHIFT | row->born << 1;
}

struct state_copy *state_copy_begin(struct journal *journal, struct bytes *out) {
    ENSURE(!journal->dirty.first);
    struct state_copy *copy = malloc(sizeof *copy);
    if (!copy)
        return NULL;
    *copy = (struct state_copy){.journal = journal,
                                .began = ++journal->clock,
                                .out = out,
                                .next = journal->rows[0].first,
                                .arena.pool = &copy->pool};
    list_append(&journal->copies, &copy->in_journal);
    return copy;
}

static void leave_journal(struct state_copy *copy) {
    if (copy->journal)
        list_remove(&copy->journal->copies, &copy->in_journal);
    copy->journal = NULL;
}

void state_copy_destroy(struct state_copy *copy) {
    if (!copy)
        return;
    leave_journal(copy);
    pool_release(&copy->pool);
    bytes_release(&copy->aside);
    bytes_release(&copy->tail);
    free(copy);
}

/* ---- Pieces */

struct new_piece {
    struct state_copy *copy;
    size_t start;
    int64_t place;
};

static void add_piece(void *context) {
    const struct new_piece *call = context;
    struct state_copy *copy = call->copy;
    struct piece *piece = arena_alloc(&copy->arena, 1, sizeof *piece);
    *piece = (struct piece){.start = call->start, .size = copy->aside.size - call->start};
    heap_set(&copy->pool, &copy->pieces, &piece->node, call->place, 0);
}

/* Makes a piece of the end of `aside`, from `start` on. */
static void set_aside(struct state_copy *copy, size_t start, int64_t place) {
    struct error error;
    if (pool_run(&copy->pool, add_piece, &(struct new_piece){copy, start, place}, &error))
        copy->aside.failed = true;
}

static void put_pieces_up_to(struct state_copy *copy, int64_t place) {
    while (!copy->aside.failed && heap_least_key(&copy->pieces) < place) {
        const struct piece *piece = OWNER_OF(heap_pop(&copy->pieces, place), struct piece, node);
        bytes_append(copy->out, copy->aside.data + piece->start, piece->size);
    }
}

void state_copy_follow_row(struct state_copy *copy, const struct row *row, enum record_kind kind,
                           const void *value) {
    size_t start = copy->aside.size;
    record_put(&copy->aside, kind, value);
    set_aside(copy, start, place_of(row) + 1);
}

struct bytes *state_copy_tail(struct state_copy *copy) {
    return &copy->tail;
}

/* ---- Going through the tables. Rows and their texts lie all over the heap, so this would mostly
 * wait for memory if it did not fetch ahead. */

static const struct link *after(const struct link *link) {
    return link ? link->next : NULL;
}

/* Fetches what a value points to. A list's items are followed by their own texts in the heap, more
 * often than not, so those are left. */
static void prefetch_value(const struct type *type, const void *value) {
    if (type->form == FORM_TEXT || type->form == FORM_LIST || type->form == FORM_POINTS)
        __builtin_prefetch(*(const void *const *)value);
    for (size_t i = 0; type->form == FORM_STRUCT && i < type->count; i++)
        prefetch_value(type->members[i].type, (const char *)value + type->members[i].offset);
}

/* Fetches what `near` points to, and `far` itself. */
static inline __attribute__((always_inline)) void prefetch(const struct row *near,
                                                           const struct row *far) {
    if (!near)
        return;
    const struct type *fields = tables[near->key.table].fields;
    size_t size = (size_t)((const char *)near->fields - (const char *)near) + fields->size;
    for (size_t offset = 0; far && offset < size; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)far + offset);
    __builtin_prefetch(near->key.entity);
    for (size_t i = 0; i < fields->count; i++)
        if (near->terms[i])
            prefetch_value(fields->members[i].type,
                           (const char *)near->fields + fields->members[i].offset);
}

/* Returns how many of `rows` are left at the end of the table. */
static size_t advance_in_table(struct state_copy *copy, size_t rows) {
    const struct link *near = after(after(after(copy->next)));
    const struct link *far = after(after(after(near)));
    for (; rows && copy->next; rows--, copy->next = copy->next->next) {
        const struct row *row = row_at(copy->next);
        near = after(near);
        far = after(far);
        prefetch(row_at(near), row_at(far));
        if (row->copied >= copy->began) /* it is new, or it is among the pieces */
            continue;
        put_pieces_up_to(copy, place_of(row));
        journal_put_row(copy->journal, row, copy->out);
    }
    return rows;
}

bool state_copy_advance(struct state_copy *copy, size_t rows) {
    while (copy->journal && (rows = advance_in_table(copy, rows))) {
        if (++copy->table < TABLE_COUNT) {
            copy->next = copy->journal->rows[copy->table].first;
            continue;
        }
        put_pieces_up_to(copy, INT64_MAX);
        bytes_append(copy->out, copy->tail.data, copy->tail.size);
        copy->out->failed |= copy->aside.failed || copy->tail.failed;
        leave_journal(copy);
    }
    return !copy->journal;
}

/* ---- Changes to the journal */

static bool has_passed(const struct state_copy *copy, const struct row *row) {
    if (row->key.table != copy->table)
        return row->key.table < copy->table;
    return !copy->next || row->born < row_at(copy->next)->born;
}

void state_copies_before_write(struct journal *journal, struct row *row) {
    LIST_EACH (copy, &journal->copies, struct state_copy, in_journal) {
        if (row->copied >= copy->began || has_passed(copy, row))
            continue;
        size_t start = copy->aside.size;
        journal_put_row(copy->journal, row, &copy->aside);
        set_aside(copy, start, place_of(row));
    }
    row->copied = journal->clock;
}

void state_copies_before_removal(struct journal *journal, struct row *row) {
    state_copies_before_write(journal, row);
    LIST_EACH (copy, &journal->copies, struct state_copy, in_journal) {
        if (copy->next == &row->in_table)
            copy->next = copy->next->next;
    }
}

void state_copies_complete(struct journal *journal) {
    while (journal->copies.first) {
        struct state_copy *copy = OWNER_OF(journal->copies.first, struct state_copy, in_journal);
        copy->journal = journal; /* a reload moves the struct before it releases the rows */
        state_copy_advance(copy, SIZE_MAX);
    }
}
