/* What the POSIX files of platform/ share. Nothing outside platform/ includes it. */
#pragma once

#include "platform/file.h"

/* A handle is a descriptor plus 1, so that all zeroes is closed and -1 converts to it. */
static inline struct file file_of_descriptor(int descriptor) {
    return (struct file){descriptor + 1};
}

static inline int descriptor_of(struct file file) {
    return (int)file.handle - 1;
}
