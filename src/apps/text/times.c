/* Times as people type and read them. */
#include "apps/text/times.h"

#include "base/decimal.h"
#include "base/fixed.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool times_parse(const char *text, int64_t *time_us) {
    int64_t total_us = 0;
    for (int part = 0; part < 3; part++) {
        size_t length = strcspn(text, ":");
        bool last = !text[length];
        bool alone = last && part == 0;
        int64_t value_us = 0;
        if (!alone && strspn(text, last ? "0123456789." : "0123456789") != length)
            return false;
        if (decimal_parse(text, length, 6, &value_us) > DECIMAL_ROUNDED || value_us < 0 ||
            value_us > (part ? 60 * SECOND_US - 1 : TIMES_LIMIT_S * SECOND_US))
            return false;
        total_us = total_us * 60 + value_us;
        if (total_us > TIMES_LIMIT_S * SECOND_US)
            return false;
        if (last) {
            *time_us = total_us;
            return true;
        }
        text += length + 1;
    }
    return false;
}

const char *times_format(int64_t time_us, char text[TIMES_TEXT_SIZE]) {
    int64_t time_ms = time_us / 1000 + time_us % 1000 / 500;
    uint64_t size_ms = (uint64_t)fixed_abs(time_ms);
    (void)snprintf(text, TIMES_TEXT_SIZE, "%s%" PRIu64 ":%02u.%03u", time_ms < 0 ? "-" : "",
                   size_ms / 60000, (unsigned)(size_ms / 1000 % 60), (unsigned)(size_ms % 1000));
    return text;
}
