/* Gathering rows, and writing them in bulk. */
#include "store/stage.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS_A_STATEMENT = 32 };

static struct sql_value *cells_of(const struct bytes *array) {
    return (struct sql_value *)(void *)array->data;
}

static size_t count_of(const struct bytes *array) {
    return array->size / sizeof(struct sql_value);
}

struct sql_value stage_keep(struct row_stage *stage, struct sql_value cell) {
    if (cell.kind != CELL_TEXT)
        return cell;
    size_t size = strlen(cell.data) + 1;
    stage->texts.pool = &stage->pool;
    char *copy = arena_try_alloc(&stage->texts, size, 1);
    if (!copy)
        store_fail_no_memory(stage->store);
    stage->size += size;
    return cell_text(copy ? memcpy(copy, cell.data, size) : NULL);
}

static void append(struct row_stage *stage, struct bytes *array, const struct sql_value *cells,
                   size_t count) {
    if (!bytes_reserve(array, count * sizeof *cells)) {
        store_fail_no_memory(stage->store);
        return;
    }
    struct sql_value *copies = cells_of(array) + count_of(array);
    for (size_t i = 0; i < count; i++)
        copies[i] = stage_keep(stage, cells[i]);
    array->size += count * sizeof *cells;
    stage->size += count * sizeof *cells;
}

static struct stage_table *table_named(struct row_stage *stage, const char *name) {
    struct stage_table *table = stage->tables;
    while (table->name && strcmp(table->name, name) != 0) {
        table++;
        ENSURE(table < stage->tables + STAGE_MOST_TABLES);
    }
    table->name = name;
    return table;
}

void stage_add(struct row_stage *stage, const char *table, const struct sql_value *cells,
               size_t count) {
    struct stage_table *staged = table_named(stage, table);
    staged->width = count;
    append(stage, &staged->cells, cells, count);
}

void stage_later(struct row_stage *stage, const char *sql, const struct sql_value *cells,
                 size_t count) {
    const struct sql_value head = {.number = (int64_t)count, .data = sql};
    append(stage, &stage->later, &head, 1);
    append(stage, &stage->later, cells, count);
}

static int by_id(const void *id, const void *row) {
    int64_t number = ((const struct sql_value *)row)->number;
    return (*(const int64_t *)id > number) - (*(const int64_t *)id < number);
}

struct sql_value *stage_find(struct row_stage *stage, const char *table, int64_t id) {
    const struct stage_table *staged = table_named(stage, table);
    if (!staged->cells.size)
        return NULL;
    struct sql_value *cells = cells_of(&staged->cells);
    size_t rows = count_of(&staged->cells) / staged->width;
    uint64_t guess = (uint64_t)id - (uint64_t)cells->number; /* right if ids rise by one */
    if (guess < rows && cells[guess * staged->width].number == id)
        return &cells[guess * staged->width];
    return id < cells->number ? NULL
                              : bsearch(&id, cells, rows, staged->width * sizeof *cells, by_id);
}

/* With OR IGNORE the statement cannot stop halfway, so SQLite keeps no journal for undoing it. */
static sqlite3_stmt *prepare_insert(struct row_stage *stage, const struct stage_table *table,
                                    size_t rows) {
    struct bytes sql = {0};
    bytes_printf(&sql, "INSERT OR IGNORE INTO %s VALUES", table->name);
    for (size_t row = 0; row < rows; row++) {
        bytes_append_text(&sql, row ? ", (?1" : " (?1");
        for (size_t i = 0; i < table->width; i++)
            bytes_append_text(&sql, ", ?");
        bytes_append_text(&sql, ")");
    }
    const char *text = bytes_text(&sql);
    if (sql.failed)
        store_fail_no_memory(stage->store);
    sqlite3_stmt *statement = store_prepare(stage->store, text);
    bytes_release(&sql);
    return statement;
}

static void run(struct row_stage *stage, sqlite3_stmt *statement, const struct sql_value *cells,
                size_t count) {
    const struct sql_value session = cell_integer(stage->session);
    store_bind_from(stage->store, statement, 1, &session, 1);
    store_bind_from(stage->store, statement, 2, cells, count);
    store_run(stage->store, statement);
}

static void flush_table(struct row_stage *stage, struct stage_table *table) {
    size_t count = count_of(&table->cells);
    for (size_t done = 0; done < count && !stage->store->failure.status;) {
        size_t rows = count - done >= ROWS_A_STATEMENT * table->width ? ROWS_A_STATEMENT : 1;
        sqlite3_stmt **statement = rows > 1 ? &table->many : &table->one;
        if (!*statement)
            *statement = prepare_insert(stage, table, rows);
        run(stage, *statement, cells_of(&table->cells) + done, rows * table->width);
        done += rows * table->width;
    }
    table->cells.size = 0;
}

void stage_flush(struct row_stage *stage) {
    for (size_t i = 0; i < STAGE_MOST_TABLES; i++)
        flush_table(stage, &stage->tables[i]);
    for (size_t done = 0; done < count_of(&stage->later) && !stage->store->failure.status;) {
        const struct sql_value *head = cells_of(&stage->later) + done;
        run(stage, store_bind(stage->store, head->data, NULL, 0), head + 1, (size_t)head->number);
        done += 1 + (size_t)head->number;
    }
    stage->later.size = stage->size = 0;
    arena_reset(&stage->texts);
}

void stage_release(struct row_stage *stage) {
    for (struct stage_table *table = stage->tables; table < stage->tables + STAGE_MOST_TABLES;
         table++) {
        sqlite3_finalize(table->one);
        sqlite3_finalize(table->many);
        bytes_release(&table->cells);
    }
    bytes_release(&stage->later);
    pool_release(&stage->pool);
}
