/* Landlock and seccomp both bind only the calling thread and what it starts, so a thread that lives
 * for one spawn confines the child and leaves us free. */
#include "base/sandbox.h"

#ifdef __linux__

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"

/* Older headers lack these two. Without the second, from Linux 6.2, any file could be emptied. */
#define ACCESS_REFER (1ULL << 13)
#define ACCESS_TRUNCATE (1ULL << 14)
#define FILE_WRITES (LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE)
#define FOLDER_WRITES                                                                              \
    (FILE_WRITES | ACCESS_REFER | LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE | \
     LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |    \
     LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_SYM)
#define DEVICE_WRITES (LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK)

#ifdef __aarch64__
#define NATIVE_ARCH AUDIT_ARCH_AARCH64
#else
#define NATIVE_ARCH AUDIT_ARCH_X86_64
#endif

enum { NEEDED_ABI = 3, X32_CALL_BIT = 0x40000000 };

struct job {
    const struct sandbox *sandbox;
    void (*fn)(void *arg);
    void *arg;
    struct error *err;
    int rc;
};

static int allow_writes(int ruleset, const char *path, struct error *err)
{
    struct landlock_path_beneath_attr rule = {folder_exists(path) ? FOLDER_WRITES : FILE_WRITES,
                                              open(path, O_PATH | O_CLOEXEC)};

    if (rule.parent_fd < 0)
        return 0;
    int rc = syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) < 0
                 ? error_errno(err, "cannot allow %s", path)
                 : 0;
    close(rule.parent_fd);
    return rc;
}

static int confine_writes(const struct strv *writable, struct error *err)
{
    const uint64_t handled = FOLDER_WRITES | DEVICE_WRITES;

    if (syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) < NEEDED_ABI)
        return error_set(err, "it needs Linux 6.2 or later with Landlock turned on");
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0), rc = 0;

    if (ruleset < 0)
        return error_errno(err, "Landlock");
    for (size_t i = 0; i < writable->len && rc == 0; i++)
        rc = allow_writes(ruleset, writable->at[i], err);
    if (rc == 0 && syscall(SYS_landlock_restrict_self, ruleset, 0) < 0)
        rc = error_errno(err, "Landlock");
    close(ruleset);
    return rc;
}

/* Landlock's own network rules cover TCP alone. This allows only sockets that stay on the machine;
 * io_uring and other architectures' calls could make the rest unseen. */
static int confine_network(struct error *err)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, NATIVE_ARCH, 0, 7),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, X32_CALL_BIT, 5, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_io_uring_setup, 4, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AF_UNIX, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AF_NETLINK, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {ARRAY_LEN(steps), steps};

    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) < 0 ? error_errno(err, "seccomp")
                                                                    : 0;
}

static void *confined(void *arg)
{
    struct job *job = arg;

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        job->rc = error_errno(job->err, "prctl");
    else if (confine_writes(&job->sandbox->writable, job->err) < 0 ||
             (job->sandbox->offline && confine_network(job->err) < 0))
        job->rc = -1;
    else
        job->fn(job->arg);
    return NULL;
}

int sandbox_run(const struct sandbox *sandbox, void (*fn)(void *arg), void *arg, struct error *err)
{
    struct job job = {sandbox, fn, arg, err};
    pthread_t thread;
    sigset_t all, old;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    errno = pthread_create(&thread, NULL, confined, &job);
    if (errno)
        job.rc = error_errno(err, "cannot start a thread");
    else
        pthread_join(thread, NULL);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return job.rc < 0 ? error_prefix(err, "not run, because the sandbox cannot work here") : 0;
}

#else

int sandbox_run(const struct sandbox *sandbox, void (*fn)(void *arg), void *arg, struct error *err)
{
    (void)sandbox, (void)fn, (void)arg;
    return error_set(err, "not run, because the sandbox cannot work here: it needs Linux");
}

#endif
