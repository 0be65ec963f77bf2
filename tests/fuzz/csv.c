/* libFuzzer target: any bytes as a CSV file of clips, of sounds, and of a matrix. Blank lines after
 * a table must not change its hash. */
#include "base/text.h"
#include "content/content.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* 0 if it is refused. */
static uint64_t hash_of(const char *scenario, const char *table) {
    const struct source sources[] = {{"fuzz.yaml", scenario}, {"t.csv", table}};
    struct content *content = NULL;
    struct error error;
    enum status status =
        content_restore_sources(sources, COUNT_OF(sources), (struct span){0}, &content, &error);
    ENSURE(status == STATUS_OK || status == STATUS_BAD_INPUT);
    uint64_t hash = content ? content->hash : 0;
    content_destroy(content);
    return hash;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const scenarios[] = {
        "troupe: 1\nsounds: {s: {}}\nclips: t.csv",
        "troupe: 1\nsounds: t.csv",
        "troupe: 1\nsounds: {s: {}}\ncharacters: {c: {matrix: t.csv}}",
    };
    struct bytes text = {0};
    struct error error;
    enum status status = text_clean("t.csv", (struct span){data, size}, &text, &error);
    for (size_t i = 0; status == STATUS_OK && i < COUNT_OF(scenarios); i++) {
        uint64_t hash = hash_of(scenarios[i], bytes_text(&text));
        if (!hash)
            continue;
        bytes_append(&text, "\n\n", 2);
        ENSURE(hash_of(scenarios[i], bytes_text(&text)) == hash);
    }
    bytes_release(&text);
    return 0;
}
