/* The "s" of an English plural, for messages such as "3 ticks". */
#ifndef TROUPE_APPS_TEXT_PLURAL_H
#define TROUPE_APPS_TEXT_PLURAL_H

#include <stdint.h>

static inline const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

#endif
