/* libFuzzer target: any bytes as a rules file, run for two seconds of a small scenario. */
#include "rules/rules.h"

#include "base/text.h"
#include "rules/machine.h"
#include "sim/sim.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { TICKS = 10 };

static const char scenario[] =
    "troupe: 1\n"
    "tick_rate: 5\n"
    "sounds: {bang: {noise: 20}}\n"
    "actors:\n"
    "  ann: {at: [0, 0], sight: {range: 9}, vars: {n: {value: 0, rate: 1, levels: [1]}}}\n"
    "  bob: {at: [0, 2], does: shout}\n"
    "interactions:\n"
    "  shout: {roles: [self], steps: [{sound: bang, from: self}, {wait: self, for: 1}]}\n";

/* The sanitizer takes far longer to hand out Lua's region than the rules take to run, and cannot
 * see into it anyway. So tools/fuzz wraps these two, and one region serves every input. */
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names */
void *__real_malloc(size_t size);
void __real_free(void *block);
void *__wrap_malloc(size_t size);
void __wrap_free(void *block);

static void *region;
static size_t region_size;

void *__wrap_malloc(size_t size) {
    if (!region && size > (size_t)RULES_MEMORY_LIMIT_MB << 20)
        region = __real_malloc(region_size = size);
    return region && size == region_size ? region : __real_malloc(size);
}

void __wrap_free(void *block) {
    if (block != region)
        __real_free(block);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

static void run(struct rules *rules) {
    static struct content *content;
    struct sim *sim = NULL;
    struct bytes log = {0};
    struct bytes feed = {0};
    struct error error;
    ENSURE(content || !content_restore_sources(&(struct source){"fuzz.yaml", scenario}, 1,
                                               (struct span){0}, &content, &error));
    enum status status = sim_create(
        &(struct sim_def){.content = content, .hooks = rules_hooks(rules)}, &sim, &error);
    for (int i = 0; !status && i < TICKS; i++)
        status = sim_tick(sim, &(struct sim_tick){.log = &log, .feed = &feed}, &error);
    ENSURE(status == STATUS_OK || status == STATUS_FAILED);
    sim_destroy(sim);
    bytes_release(&log);
    bytes_release(&feed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct bytes text = {0};
    struct rules *rules = NULL;
    struct error error;
    enum status status = text_clean("fuzz.lua", (struct span){data, size}, &text, &error);
    if (status == STATUS_OK)
        status = rules_create(&(struct source){"fuzz.lua", bytes_text(&text)},
                              (struct rules_printer){0}, &rules, &error);
    ENSURE(status == STATUS_OK || status == STATUS_BAD_INPUT);
    if (rules)
        run(rules);
    rules_destroy(rules);
    bytes_release(&text);
    return 0;
}
