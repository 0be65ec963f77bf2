/* Entropy and locales on POSIX. */
#include "platform/system.h"

#include <locale.h>
#include <sys/random.h>

bool system_entropy(void *data, size_t size) {
    return !getentropy(data, size);
}

#if defined(__i386__) && defined(__GLIBC__)
#include <fpu_control.h>

/* The x87 rounds twice unless it is told to work in doubles. */
static void run_in_doubles(void (*work)(void *context), void *context) {
    fpu_control_t before = 0;
    fpu_control_t doubles = (_FPU_DEFAULT & ~_FPU_EXTENDED) | _FPU_DOUBLE;
    _FPU_GETCW(before);
    _FPU_SETCW(doubles);
    work(context);
    _FPU_SETCW(before);
}
#else
static void run_in_doubles(void (*work)(void *context), void *context) {
    work(context);
}
#endif

/* glibc and musl keep one "C" locale for ever, so asking for it on each call allocates nothing. */
bool system_run_in_c_locale(void (*work)(void *context), void *context) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    locale_t before = uselocale(plain);
    run_in_doubles(work, context);
    uselocale(before);
    freelocale(plain);
    return true;
}
