/* A shim is a copy of SQLite's file layer (its VFS) with a few methods replaced. meter.c and
 * read_only.c each make one. It serves one connection, so a host's own databases are not
 * affected. */
#pragma once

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

/* Allocates `size` zeroed bytes that begin with a registered shim. Returns NULL if memory runs
 * out. */
void *shim_create(size_t size);
/* Call it after closing the shim's connection. NULL is allowed. */
void shim_destroy(struct shim *shim);
/* Gives a file its own copy of its methods, for the shim to change. Call it in xOpen, once the file
 * has methods. */
struct shim_file *shim_take_over(struct shim *shim, sqlite3_file *file);

static inline struct shim_file *shim_file_of(sqlite3_file *file) {
    return (struct shim_file *)file->pMethods;
}
