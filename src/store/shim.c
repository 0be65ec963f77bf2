/* Copies of SQLite's tables of file methods. */
#include "store/shim.h"

#include <stdlib.h>

/* A struct shim_file follows SQLite's own part of each file. */
static size_t real_size(const struct shim *shim) {
    size_t unit = _Alignof(struct shim_file);
    return ((size_t)shim->real->szOsFile + unit - 1) / unit * unit;
}

void *shim_create(size_t size) {
    sqlite3_vfs *real = sqlite3_vfs_find(NULL);
    struct shim *shim = real ? calloc(1, size) : NULL;
    if (!shim)
        return NULL;
    /* SQLite changes `pNext` whenever any thread registers a VFS. */
    sqlite3_mutex *mutex = sqlite3_mutex_alloc(SQLITE_MUTEX_STATIC_MAIN);
    sqlite3_mutex_enter(mutex);
    shim->vfs = *real;
    sqlite3_mutex_leave(mutex);
    shim->real = real;
    shim->vfs.zName = sqlite3_snprintf(sizeof shim->name, shim->name, "troupe-%p", shim);
    shim->vfs.szOsFile = (int)(real_size(shim) + sizeof(struct shim_file));
    sqlite3_vfs_register(&shim->vfs, 0);
    return shim;
}

void shim_destroy(struct shim *shim) {
    if (shim)
        sqlite3_vfs_unregister(&shim->vfs);
    free(shim);
}

struct shim_file *shim_take_over(struct shim *shim, sqlite3_file *file) {
    struct shim_file *own = (void *)((char *)file + real_size(shim));
    *own = (struct shim_file){.methods = *file->pMethods, .real = file->pMethods, .shim = shim};
    file->pMethods = &own->methods;
    return own;
}
