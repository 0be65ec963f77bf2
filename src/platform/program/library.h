/* Loading a shared library when it is first needed, so that other commands start without it. Sound
 * maps load Pango and cairo this way. */
#pragma once

#include "base/error.h"

#include <stddef.h>

struct library_function {
    const char *name;
    void *pointer; /* the address of the function pointer to set */
};

/* Loads a library for the life of the process, and finds functions in it or in the libraries that
 * it depends on. For libfoo.so.2, `name` is "foo" and `abi` is 2. Failure is STATUS_IO. */
enum status library_load(const char *name, int abi, const struct library_function *functions,
                         size_t count, struct error *error);
