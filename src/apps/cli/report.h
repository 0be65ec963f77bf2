/* Replaced by divergence_write. */
#include "apps/text/divergence_report.h"

#include <jansson.h>

static inline json_t *report_json(const struct divergence *divergence) {
    struct bytes text = {0};
    struct writer json = writer_json(&text);
    divergence_write(&json, NULL, divergence);
    json_t *value = json_loads(bytes_text(&text), 0, NULL);
    bytes_release(&text);
    return value;
}
