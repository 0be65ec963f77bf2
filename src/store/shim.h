/* SQLite's own file layer (its VFS) with a few methods replaced, for one connection. Nothing else
 * in the process uses it, so a host's own databases are not affected. */
#ifndef TROUPE_STORE_SHIM_H
#define TROUPE_STORE_SHIM_H

#include <sqlite3.h>
#include <stddef.h>

/* The first member of a larger struct, which holds the state. */
struct shim {
    sqlite3_vfs vfs;
    sqlite3_vfs *real;
    char name[32];
};

/* What a shim keeps beside each file that it has taken over. */
struct shim_file {
    sqlite3_io_methods methods; /* for the shim to replace */
    const sqlite3_io_methods *real;
    struct shim *shim;
    sqlite3_int64 size; /* for the shim's own use; 0 at first */
};

/* Allocates `size` zeroed bytes that begin with a registered shim. NULL if memory ran out. */
void *shim_create(size_t size);
/* After its connection is closed. NULL is allowed. */
void shim_destroy(struct shim *shim);
/* Within xOpen, once the file has methods: gives it a copy of them. */
struct shim_file *shim_take_over(struct shim *shim, sqlite3_file *file);

static inline struct shim_file *shim_file_of(sqlite3_file *file) {
    return (struct shim_file *)file->pMethods;
}

#endif
