/* The kernel maps 64 KB or more around each page that is touched, so code that every run needs
 * costs the least memory when it lies together. This puts it before all that starts on demand
 * (TLS, libgit2, PCRE2, ...). A pattern that matches nothing does no harm. */
SECTIONS
{
    .text.every_run : {
        *(.text.startup .text.startup.*)
        *libcrypto.a:*cpuid.o(.text)
        *libcrypto.a:*-sha1*.o(.text)
        *libcrypto.a:*-ctype.o(.text)
        *libcrypto.a:*-init*.o(.text)
        *libcrypto.a:*-mem.o(.text)
        *libcrypto.a:*-threads_*.o(.text)
        *libcrypto.a:*-trace.o(.text)
        *libutf8proc.a:(.text)
        *libsqlite3.a:(.text)
        *libevent_core.a:(.text)
        *libcjson.a:(.text .text.*)
        *libcurl.a:(.text .text.*)
        *liboverlay.a:(.text .text.*)
        *libcore.a:(.text.*)
    }
} INSERT BEFORE .text;

SECTIONS
{
    .rodata.every_run : {
        *libsqlite3.a:(.rodata .rodata.*)
        *libevent_core.a:(.rodata .rodata.*)
        *libcjson.a:(.rodata .rodata.*)
        *libcurl.a:(.rodata .rodata.*)
        *liboverlay.a:(.rodata .rodata.*)
        EXCLUDE_FILE(*:web_files.c.o) *libcore.a:(.rodata .rodata.*)
    }
} INSERT AFTER .rodata;
