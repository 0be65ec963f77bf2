/* What the tables that are computed from logs have in common: how SQLite is told of them. */
#pragma once

#include "store/connection.h"

/* The first member of each such table's own struct. */
struct virtual_table {
    sqlite3_vtab base;
    struct store *store;
    const char *declaration; /* its CREATE TABLE statement */
    size_t size;             /* of the struct that begins with this */
};

/* A module's xConnect. It gives a copy of the registered model, to be freed with sqlite3_free. */
int virtual_table_connect(sqlite3 *db, void *model, int count, const char *const *arguments,
                          sqlite3_vtab **result, char **message);
/* Adds the table to the model's store, which keeps any failure. */
void virtual_table_register(const char *name, const sqlite3_module *module,
                            const struct virtual_table *model);
