/* libedit asks read_character for each key, and that function runs the loop until one comes. */
#include "apps/client/prompt.h"

#include "base/text.h"
#include "platform/program/process.h"

#include <histedit.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { HISTORY_LINES = 1000, MAX_UTF8_BYTES = 4, IDLE_EVERY_MS = 200 };
enum { CONTROL_D = 4, REPLACEMENT_CHARACTER = 0xfffd };

static char prompt_text[] = "troupe> ";

/* Caught while the terminal is in raw mode. libedit's own handlers work only with its own reader.
 */
static const int caught_signals[] = {SIGWINCH, SIGTSTP, SIGINT, SIGQUIT, SIGTERM, SIGHUP};

struct prompt {
    struct prompt_def def;
    EditLine *editor;
    History *history;
    uv_tty_t terminal;
    uv_signal_t signals[COUNT_OF(caught_signals)];
    size_t signal_count;
    bool is_ignored[COUNT_OF(caught_signals)];
    uv_timer_t timer;

    char typed[256]; /* read from the terminal, and not yet given to libedit */
    size_t typed_size;
    bool has_queued_input; /* which was typed before raw mode began */
    bool input_ended, is_shown;
};

static char *get_prompt_text(EditLine *editor) {
    (void)editor;
    return prompt_text;
}

/* How many rows below the prompt's first the cursor is. */
static int cursor_row(struct prompt *prompt) {
    const LineInfoW *line = el_wline(prompt->editor);
    int width = 0;
    int row = 0;
    int column = (int)strlen(prompt_text);
    el_get(prompt->editor, EL_GETTC, "co", &width, NULL);
    for (const wchar_t *at = line->buffer; at < line->cursor; at++) {
        int columns = utf8proc_charwidth((utf8proc_int32_t)*at);
        column += columns;
        if (column >= width) {
            row++;
            column = column > width ? columns : 0;
        }
    }
    return row;
}

void prompt_hide(struct prompt *prompt) {
    if (!prompt || !prompt->is_shown)
        return;
    prompt->is_shown = false;
    (void)fputc('\r', stderr);
    /* Termcap's "cursor up" and "clear to the end of the screen", if the terminal has them. */
    for (int row = cursor_row(prompt); row > 0; row--)
        el_set(prompt->editor, EL_ECHOTC, "-s", "up", NULL);
    el_set(prompt->editor, EL_ECHOTC, "-s", "cd", NULL);
}

static void on_signal(uv_signal_t *handle, int number);

static void enter_raw_mode(struct prompt *prompt) {
    for (size_t i = 0; i < prompt->signal_count; i++)
        if (!prompt->is_ignored[i])
            uv_signal_start(&prompt->signals[i], on_signal, caught_signals[i]);
    el_set(prompt->editor, EL_PREP_TERM, 1);
}

static void leave_raw_mode(struct prompt *prompt) {
    el_set(prompt->editor, EL_PREP_TERM, 0);
    for (size_t i = 0; i < prompt->signal_count; i++)
        uv_signal_stop(&prompt->signals[i]);
    /* libuv leaves the default handlers, not the program's. */
    signals_start();
}

static void on_signal(uv_signal_t *handle, int number) {
    struct prompt *prompt = handle->data;
    if (number == SIGWINCH) {
        prompt_hide(prompt);
    } else {
        /* The signal takes its usual effect, with the terminal restored. Only SIGTSTP returns. */
        leave_raw_mode(prompt);
        uv_kill(uv_os_getpid(), number);
        enter_raw_mode(prompt);
        prompt->is_shown = false;
    }
    el_resize(prompt->editor);
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    struct prompt *prompt = handle->data;
    *buffer = uv_buf_init(prompt->typed + prompt->typed_size,
                          (unsigned)(sizeof prompt->typed - prompt->typed_size));
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    struct prompt *prompt = stream->data;
    /* A Ctrl-D that the terminal queued before raw mode arrives as NUL. */
    for (ssize_t i = 0; prompt->has_queued_input && i < size; i++)
        if (!buffer->base[i])
            buffer->base[i] = CONTROL_D;
    prompt->has_queued_input = prompt->has_queued_input && process_has_input();
    prompt->input_ended |= size < 0;
    prompt->typed_size += size < 0 ? 0 : (size_t)size;
    uv_read_stop(stream);
}

/* Only wakes the loop, so that `on_idle` is called even when nothing arrives. */
static void on_timer(uv_timer_t *timer) {
    (void)timer;
}

/* Takes a character from what has been typed. Returns false if no whole one has come. A byte that
 * is not UTF-8 becomes the replacement character, as soon as what follows it shows that. */
static bool take_character(struct prompt *prompt, wchar_t *character) {
    if (!prompt->typed_size)
        return false;
    uint32_t code = 0;
    size_t size = text_character(prompt->typed, prompt->typed_size, &code);
    bool may_be_partial = prompt->typed_size < MAX_UTF8_BYTES &&
                          (uint8_t)prompt->typed[prompt->typed_size - 1] >= 0x80;
    if (!size && may_be_partial)
        return false;
    size_t used = size ? size : 1;
    prompt->typed_size -= used;
    memmove(prompt->typed, prompt->typed + used, prompt->typed_size);
    *character = (wchar_t)(size ? code : REPLACEMENT_CHARACTER);
    return true;
}

/* Returns 1 for a character, and 0 at the end of input. */
static int read_character(EditLine *editor, wchar_t *character) {
    struct prompt *prompt = NULL;
    el_get(editor, EL_CLIENTDATA, &prompt);
    while (!take_character(prompt, character)) {
        size_t typed_before = prompt->typed_size;
        prompt->input_ended |= !prompt->def.on_idle(prompt->def.context);
        if (prompt->input_ended)
            return 0;
        if (!prompt->is_shown)
            el_set(editor, EL_REFRESH);
        prompt->is_shown = true;
        if (prompt->typed_size != typed_before) /* `on_idle` ran the loop */
            continue;
        int failure = uv_read_start((uv_stream_t *)&prompt->terminal, on_allocate, on_read);
        if (failure && failure != UV_EALREADY)
            prompt->input_ended = true;
        else
            uv_run(prompt->def.loop, UV_RUN_ONCE);
    }
    return 1;
}

bool prompt_read(struct prompt *prompt, struct bytes *line) {
    int count = 0;
    line->size = 0;
    prompt->has_queued_input = process_has_input();
    enter_raw_mode(prompt);
    prompt->is_shown = true;
    const wchar_t *text = el_wgets(prompt->editor, &count);
    prompt->is_shown = false;
    leave_raw_mode(prompt);
    if (!text || prompt->input_ended)
        return false;
    for (int i = 0; i < count && text[i] != L'\n'; i++) {
        uint8_t bytes[MAX_UTF8_BYTES] = {0xff}; /* not UTF-8, so the line will be refused */
        utf8proc_int32_t code = (utf8proc_int32_t)text[i];
        bytes_append(line, bytes,
                     code == REPLACEMENT_CHARACTER ? 1 : (size_t)utf8proc_encode_char(code, bytes));
    }
    HistEvent event;
    if (line->size && !strchr(bytes_text(line), 0xff))
        history(prompt->history, &event, H_ENTER, bytes_text(line));
    return true;
}

static void configure(struct prompt *prompt) {
    HistEvent event;
    history(prompt->history, &event, H_SETSIZE, HISTORY_LINES);
    history(prompt->history, &event, H_SETUNIQUE, 1);
    el_set(prompt->editor, EL_HIST, history, prompt->history);
    el_set(prompt->editor, EL_CLIENTDATA, prompt);
    el_set(prompt->editor, EL_GETCFN, read_character);
    el_set(prompt->editor, EL_PROMPT, get_prompt_text);
    el_set(prompt->editor, EL_EDITOR, "emacs");
    /* As in a shell. libedit's defaults for these keys differ. */
    el_set(prompt->editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(prompt->editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(prompt->editor, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
    el_set(prompt->editor, EL_BIND, "^I", "ed-insert", NULL);
    el_source(prompt->editor, NULL);
}

enum status prompt_open(struct prompt_def def, struct prompt **opened, struct error *error) {
    /* libedit draws characters in the locale's encoding, and all of troupe's text is UTF-8. */
    process_use_utf8();
    struct prompt *prompt = calloc(1, sizeof *prompt);
    if (!prompt)
        return error_no_memory(error);
    int failure = uv_tty_init(def.loop, &prompt->terminal, 0, 0);
    if (failure) {
        free(prompt);
        return error_set(error, STATUS_IO, "cannot read standard input: %s", uv_strerror(failure));
    }
    prompt->def = def;
    prompt->terminal.data = prompt;
    while (prompt->signal_count < COUNT_OF(prompt->signals) &&
           !uv_signal_init(def.loop, &prompt->signals[prompt->signal_count]))
        prompt->signals[prompt->signal_count++].data = prompt;
    for (size_t i = 0; i < COUNT_OF(caught_signals); i++)
        prompt->is_ignored[i] = signal_is_ignored(caught_signals[i]);
    uv_timer_init(def.loop, &prompt->timer);
    uv_timer_start(&prompt->timer, on_timer, IDLE_EVERY_MS, IDLE_EVERY_MS);
    prompt->editor = el_init("troupe", stdin, stderr, stderr);
    prompt->history = history_init();
    if (!prompt->editor || !prompt->history) {
        prompt_close(prompt);
        return error_no_memory(error);
    }
    configure(prompt);
    *opened = prompt;
    return STATUS_OK;
}

void prompt_close(struct prompt *prompt) {
    if (!prompt)
        return;
    if (prompt->editor)
        el_end(prompt->editor);
    if (prompt->history)
        history_end(prompt->history);
    uv_close((uv_handle_t *)&prompt->terminal, NULL);
    uv_close((uv_handle_t *)&prompt->timer, NULL);
    for (size_t i = 0; i < prompt->signal_count; i++)
        uv_close((uv_handle_t *)&prompt->signals[i], NULL);
    uv_run(prompt->def.loop, UV_RUN_NOWAIT);
    free(prompt);
}
