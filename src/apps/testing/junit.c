/* Results as JUnit XML. */
#include "apps/testing/junit.h"

#include "apps/text/output.h"
#include "base/decimal.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* XML cannot hold most control characters even as references, nor stray bytes. */
static void put_escaped(struct bytes *out, const char *text) {
    for (size_t left = strlen(text), length = 0; left; text += length, left -= length) {
        uint32_t code = 0;
        length = text_character(text, left, &code);
        if (!length || (code < ' ' && code != '\n' && code != '\t') || (code | 1) == 0xffff)
            bytes_append_text(out, "\ufffd");
        else if (code < 0x80 && strchr("<>&\"'", (int)code))
            bytes_printf(out, "&#%u;", (unsigned)code);
        else
            bytes_append(out, text, length);
        length += !length;
    }
}

void junit_add(struct junit *junit, const char *name, int64_t took_us, enum junit_verdict verdict,
               const char *message, const char *detail) {
    static const char *const tags[JUNIT_VERDICTS] = {NULL, "failure", "error", "skipped"};
    struct bytes *out = &junit->cases;
    char seconds[DECIMAL_TEXT_SIZE];
    junit->counts[verdict]++;
    bytes_printf(out, "    <testcase classname=\"%s\" time=\"%s\" name=\"", junit->suite,
                 decimal_format(took_us / 1000, 3, seconds));
    put_escaped(out, name);
    if (!tags[verdict]) {
        bytes_append_text(out, "\"/>\n");
        return;
    }
    bytes_printf(out, "\">\n      <%s message=\"", tags[verdict]);
    put_escaped(out, message ? message : "");
    bytes_append_text(out, "\">");
    put_escaped(out, detail ? detail : "");
    bytes_printf(out, "</%s>\n    </testcase>\n", tags[verdict]);
}

void junit_add_seed(struct junit *junit, const char *scenario, uint64_t seed, int64_t took_us,
                    enum junit_verdict verdict, const char *problems, const char *command) {
    struct bytes name = {0};
    struct bytes message = {0};
    struct bytes detail = {0};
    bytes_printf(&name, "%s, seed %" PRIu64, scenario, seed);
    bytes_append(&message, problems, strcspn(problems, "\n"));
    bytes_printf(&detail, "%sTo see it again: %s", verdict == JUNIT_ERROR ? "" : problems, command);
    junit_add(junit, bytes_text(&name), took_us, verdict, bytes_text(&message),
              bytes_text(&detail));
    bytes_release(&name);
    bytes_release(&message);
    bytes_release(&detail);
}

static void write_suite(struct output *out, struct junit *junit) {
    const int *counts = junit->counts;
    output_printf(out,
                  "  <testsuite name=\"%s\" tests=\"%d\" failures=\"%d\" errors=\"%d\" "
                  "skipped=\"%d\">\n",
                  junit->suite,
                  counts[JUNIT_PASSED] + counts[JUNIT_FAILED] + counts[JUNIT_ERROR] +
                      counts[JUNIT_SKIPPED],
                  counts[JUNIT_FAILED], counts[JUNIT_ERROR], counts[JUNIT_SKIPPED]);
    output_drain(out, &junit->cases);
    output_text(out, "  </testsuite>\n");
}

enum status junit_finish(struct junit *junit, const char *path, struct error *error) {
    struct output out;
    enum status status = path ? output_open(&out, path, error) : STATUS_OK;
    if (path && !status) {
        output_text(&out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
        for (struct junit *suite = junit; suite; suite = suite->next)
            if (suite == junit || suite->cases.size)
                write_suite(&out, suite);
        output_text(&out, "</testsuites>\n");
        status = output_close(&out, STATUS_OK, error);
    }
    for (; junit; junit = junit->next)
        bytes_release(&junit->cases);
    return status;
}
