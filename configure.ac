AC_PREREQ([2.69])
AC_INIT([troupe], [0.1.0])
AC_CONFIG_SRCDIR([src/base/error.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT([disable-static])

PKG_CHECK_MODULES([DEPS],
    [sqlite3 >= 3.37 libzstd >= 1.4 libcbor >= 0.8 yaml-0.1 libxxhash >= 0.8 jansson >= 2.11])
PKG_CHECK_MODULES([LUA], [lua5.4], [], [PKG_CHECK_MODULES([LUA], [lua >= 5.4 lua < 5.5])])
DEPS_CFLAGS="$DEPS_CFLAGS $LUA_CFLAGS"
DEPS_LIBS="$DEPS_LIBS $LUA_LIBS"
dnl libcsv has no pkg-config file.
AC_CHECK_HEADER([csv.h], [], [AC_MSG_ERROR([libcsv is missing])])
AC_CHECK_LIB([csv], [csv_parse], [DEPS_LIBS="$DEPS_LIBS -lcsv"], [AC_MSG_ERROR([libcsv is missing])])
dnl Only the program links these. libsndfile's compiler flags are its codecs', and upset cross builds.
PKG_CHECK_EXISTS([sndfile >= 1.0.28], [], [AC_MSG_ERROR([libsndfile is missing])])
PKG_CHECK_MODULES([VIEW], [libpng >= 1.6 samplerate])
VIEW_LIBS="$VIEW_LIBS $($PKG_CONFIG --libs sndfile) -lm"
AC_ARG_WITH([assimp], [AS_HELP_STRING([--without-assimp], [do not import mesh files])])
AS_IF([test "$with_assimp" != no],
    [PKG_CHECK_MODULES([ASSIMP], [assimp >= 5], [with_assimp=yes],
        [AS_IF([test "$with_assimp" = yes], [AC_MSG_ERROR([assimp is missing])],
            [AC_MSG_WARN([assimp is missing, so troupe will not import mesh files])])])])
AM_CONDITIONAL([HAVE_ASSIMP], [test "$with_assimp" = yes])
PKG_CHECK_MODULES([CHECK], [check >= 0.13], [],
    [AC_MSG_WARN([Check is missing, so "make check" will not build])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
