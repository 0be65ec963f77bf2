/* The order of a comparison's steps, and what they share. */
#include "apps/compare/compare.h"

#include "store/connection.h"

#include <jansson.h>
#include <string.h>

const char *nights_keep(struct night_comparison *comparison, const char *text) {
    if (!text)
        return "";
    size_t size = strlen(text) + 1;
    return memcpy(arena_alloc(&comparison->arena, size, 1), text, size);
}

PRINTF_LIKE(2, 0)
static const char *keep_formatted(struct night_comparison *comparison, const char *format,
                                  va_list arguments) {
    comparison->text.size = 0;
    bytes_printf_list(&comparison->text, format, arguments);
    return nights_keep(comparison, bytes_text(&comparison->text));
}

const char *nights_printf(struct night_comparison *comparison, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = keep_formatted(comparison, format, arguments);
    va_end(arguments);
    return text;
}

void nights_note(struct night_comparison *comparison, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = keep_formatted(comparison, format, arguments);
    va_end(arguments);
    VEC_PUSH(&comparison->pool, &comparison->notes, text);
}

void nights_check(struct night_comparison *comparison, struct store *store) {
    struct error error;
    if (store_outcome(store, &error))
        pool_fail_with(&comparison->pool, &error);
}

static void run_steps(void *context) {
    struct night_comparison *comparison = context;
    for (enum night_side side = BEFORE; side < NIGHTS; side++)
        night_find(comparison, &comparison->nights[side]);
    match_nights(comparison);
    for (size_t i = 0; i < comparison->matches.count; i++)
        measure_match(comparison, comparison->matches.items[i]);
    judge_measures(comparison);
    if (comparison->text.failed)
        pool_fail_no_memory(&comparison->pool);
}

enum status nights_compare(struct night_comparison *comparison, struct error *error) {
    comparison->arena = (struct arena){.pool = &comparison->pool};
    enum status status = pool_run(&comparison->pool, run_steps, comparison, error);
    progress_clear(&comparison->progress);
    return status;
}

void nights_release(struct night_comparison *comparison) {
    struct error ignored;
    (void)recording_close(&comparison->recording, STATUS_OK, &ignored);
    log_reader_destroy(comparison->reader);
    store_close(comparison->store);
    json_decref(comparison->json);
    bytes_release(&comparison->text);
    pool_release(&comparison->pool);
}
