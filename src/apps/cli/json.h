/* JSON results. Jansson's own writer prints 0.1 as 0.10000000000000001, or else loses digits. */
#ifndef TROUPE_APPS_CLI_JSON_H
#define TROUPE_APPS_CLI_JSON_H

#include "apps/text/output.h"
#include "base/point.h"

#include <jansson.h>

/* Writes the value on one line, and takes the reference. NULL counts as having run out of memory,
 * so the result of json_pack needs no check. */
void output_json(struct output *out, json_t *value);

/* value / 10^places as a number. */
json_t *cli_json_decimal(int64_t value, int places);
/* Null for NULL. Bytes that are not UTF-8, as a file's name may have, become U+FFFD. */
json_t *cli_json_text(const char *text);

/* In quotes, with nothing left in it that a terminal would obey. */
void cli_append_json_text(struct bytes *json, const char *text, size_t size);
/* The fewest digits from 15 up that read back as the same number. It must be finite. */
void cli_append_real(struct bytes *text, double value);

static inline json_t *probe_length(bool known, int64_t length_mm) {
    return known ? cli_json_decimal(length_mm, 3) : json_null();
}

static inline json_t *probe_point(struct point at) {
    return json_pack("[ooo]", cli_json_decimal(at.x, 3), cli_json_decimal(at.y, 3),
                     cli_json_decimal(at.z, 3));
}

#endif
