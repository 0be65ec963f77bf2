/* Shared libraries, through dlopen. */
#include "platform/program/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum status library_load(const char *name, int abi, const struct library_function *functions,
                         size_t count, struct error *error) {
    char file[128];
    (void)snprintf(file, sizeof file, "lib%s.so.%d", name, abi);
    void *library = dlopen(file, RTLD_LAZY);
    if (!library)
        return error_set(error, STATUS_IO, "%s", dlerror());
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, functions[i].name);
        if (!address)
            return error_set(error, STATUS_IO, "%s has no function %s", file, functions[i].name);
        memcpy(functions[i].pointer, &address, sizeof address);
    }
    return STATUS_OK;
}
