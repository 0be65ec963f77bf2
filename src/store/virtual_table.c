/* Registering and connecting a virtual table. */
#include "store/virtual_table.h"

#include <string.h>

static void *copy_of(const struct virtual_table *model) {
    void *copy = sqlite3_malloc64(model->size);
    return copy ? memcpy(copy, model, model->size) : NULL;
}

int virtual_table_connect(sqlite3 *db, void *model, int count, const char *const *arguments,
                          sqlite3_vtab **result, char **message) {
    (void)count, (void)arguments, (void)message;
    int code = sqlite3_declare_vtab(db, ((const struct virtual_table *)model)->declaration);
    if (code)
        return code;
    *result = copy_of(model);
    return *result ? sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS) : SQLITE_NOMEM;
}

void virtual_table_register(const char *name, const sqlite3_module *module,
                            const struct virtual_table *model) {
    struct store *store = model->store;
    void *kept = copy_of(model);
    if (!kept || sqlite3_create_module_v2(store->db, name, module, kept, sqlite3_free))
        store_fail_no_memory(store);
    /* The first use declares the table, which an authorizer would take for a change. */
    struct bytes sql = {0};
    bytes_printf(&sql, "SELECT 1 FROM %s LIMIT 0", name);
    store_execute_built(store, &sql);
}
