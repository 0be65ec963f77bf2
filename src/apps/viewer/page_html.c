/* Putting the viewer's files and a session's data together as HTML. */
#include "apps/viewer/page_work.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static const struct page_file {
    const char *name;
    const unsigned char *text; /* with a NUL after it */
} files[] = {
#include "embed/page_files.inc"
};

/* Whatever the page holds, it can fetch nothing. */
static const char policy[] =
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data: blob:; "
    "base-uri 'none'; form-action 'none'\">\n";

void page_put_base64(struct bytes *out, struct span data) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < data.size; i += 3) {
        size_t left = data.size - i;
        uint32_t bits = 0;
        char four[4] = {'=', '=', '=', '='};
        for (size_t k = 0; k < 3; k++)
            bits = bits << 8 | (k < left ? data.data[i + k] : 0U);
        for (size_t k = 0; k < 4 && k <= left; k++)
            four[k] = digits[bits >> (18 - 6 * k) & 63];
        bytes_append(out, four, sizeof four);
    }
}

static bool has_ending(const struct page_file *file, const char *ending) {
    const char *dot = strrchr(file->name, '.');
    return dot && !strcmp(dot, ending);
}

static void put_title(struct bytes *html, const char *title) {
    for (; title && *title; title++)
        if (strchr("<>&\"'", *title))
            bytes_printf(html, "&#%d;", *title);
        else
            bytes_append(html, title, 1);
}

static void put_style(struct bytes *html) {
    bytes_printf(html, "%s<style>\n", policy);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (has_ending(&files[i], ".css"))
            bytes_append_text(html, (const char *)files[i].text);
    bytes_append_text(html, "</style>");
}

/* Each module of the viewer is a data URL, so that the page fetches nothing. */
static void put_import_map(struct bytes *html) {
    struct writer writer = writer_json(html);
    struct bytes name = {0};
    struct bytes url = {0};
    writer_begin_object(&writer, NULL);
    writer_begin_object(&writer, "imports");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (!has_ending(&files[i], ".js"))
            continue;
        name.size = url.size = 0;
        bytes_printf(&name, "troupe/%s", files[i].name);
        bytes_append_text(&url, "data:text/javascript;base64,");
        page_put_base64(&url, (struct span){files[i].text, strlen((const char *)files[i].text)});
        writer_break(&writer, "\n");
        writer_text(&writer, bytes_text(&name), bytes_text(&url));
    }
    writer_end_object(&writer);
    writer_end_object(&writer);
    html->failed |= name.failed || url.failed;
    bytes_release(&name);
    bytes_release(&url);
}

static void put_scripts(struct bytes *html, struct span packed) {
    bytes_append_text(html, "<script type=\"application/octet-stream\" id=\"recording\">");
    page_put_base64(html, packed);
    bytes_append_text(html, "</script>\n<script type=\"importmap\">");
    put_import_map(html);
    bytes_append_text(html,
                      "</script>\n<script type=\"module\">import \"troupe/main.js\";</script>");
}

static bool take(const char **text, const char *mark) {
    bool found = !strncmp(*text, mark, strlen(mark));
    *text += found ? strlen(mark) : 0;
    return found;
}

enum status page_html(const char *title, struct span json, struct bytes *html,
                      struct error *error) {
    uLongf size = compressBound(json.size);
    uint8_t *packed = malloc(size);
    if (!packed || compress(packed, &size, json.data, json.size) != Z_OK) {
        free(packed);
        return error_no_memory(error);
    }
    const char *text = "";
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (has_ending(&files[i], ".html"))
            text = (const char *)files[i].text;
    while (*text) {
        if (take(&text, "<!--title-->"))
            put_title(html, title);
        else if (take(&text, "<!--style-->"))
            put_style(html);
        else if (take(&text, "<!--scripts-->"))
            put_scripts(html, (struct span){packed, size});
        else
            bytes_append(html, text++, 1);
    }
    free(packed);
    return html->failed ? error_no_memory(error) : STATUS_OK;
}
