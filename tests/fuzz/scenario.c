/* libFuzzer target: any bytes as a scenario. Each command that compiles must also compile from its
 * canonical JSON, to the same JSON. */
#include "base/text.h"
#include "content/content.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_round_trip(const struct content *content, const struct command *command) {
    struct pool pool = {0};
    struct command again;
    struct error error;
    ENSURE(content_restore_command(content, command->json, &pool, &again, &error) == STATUS_OK);
    ENSURE(again.kind == command->kind && text_equal(again.json, command->json));
    pool_release(&pool);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct bytes text = {0};
    struct content *content = NULL;
    struct error error;
    enum status status = text_clean("fuzz.yaml", (struct span){data, size}, &text, &error);
    struct source source = {"fuzz.yaml", bytes_text(&text)};
    if (status == STATUS_OK)
        status = content_restore_sources(&source, 1, (struct span){0}, &content, &error);
    ENSURE(status == STATUS_OK || status == STATUS_BAD_INPUT || status == STATUS_NEWER);
    for (size_t i = 0; content && i < content->script.count; i++)
        check_round_trip(content, &content->script.items[i]);
    content_destroy(content);
    bytes_release(&text);
    return 0;
}
