#include "api/login.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/codec.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/net.h"
#include "base/path.h"
#include "base/text.h"

enum { PASSWORD_CHARS = 32, PASSWORD_FILE_MAX_BYTES = 1024 };

const char *login_user(void)
{
    const char *user = env_get("OPENCODE_SERVER_USERNAME");

    return user ? user : "opencode";
}

const char *login_chosen_password(void)
{
    return env_get("OPENCODE_SERVER_PASSWORD");
}

char *login_password_path(void)
{
    return root_path(ROOT_STATE, "server/password");
}

/* Opens a private file and waits for its lock. */
static int open_locked(const char *path, struct error *err)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    char *folder = path_parent(path);
    int rc = folder_make(folder, 0700, err);

    free(folder);
    if (rc < 0)
        return -1;
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

    if (fd >= 0 && fchmod(fd, 0600) == 0 && fcntl(fd, F_SETLKW, &lock) == 0)
        return fd;
    rc = error_errno(err, "cannot open %s", path);
    if (fd >= 0)
        close(fd);
    return rc;
}

static int read_or_make_password(struct buf *password, int fd)
{
    char text[PASSWORD_FILE_MAX_BYTES];
    ssize_t len = pread(fd, text, sizeof(text), 0);

    if (len < 0)
        return -1;
    buf_add_slice(password, slice_trim(slice_skip_bom((struct slice){text, len})));
    if (password->len)
        return 0;
    random_word(password, PASSWORD_CHARS);
    if (ftruncate(fd, 0) == 0 && fd_write_all(fd, buf_slice(password)) == 0)
        return 0;
    /* What a full disk let through would be taken for a short password. */
    int cause = errno;

    if (ftruncate(fd, 0) == 0)
        errno = cause;
    return -1;
}

char *login_generated_password(struct error *err)
{
    char *path = login_password_path(), *result = NULL;
    struct buf password = {0};
    int fd = open_locked(path, err);

    if (fd >= 0) {
        if (read_or_make_password(&password, fd) < 0)
            error_fill_errno(err, "cannot keep the server's password in %s", path);
        else
            result = buf_detach(&password);
        close(fd);
    }
    buf_release(&password);
    free(path);
    return result;
}

static char *claim_path(const char *address, int port)
{
    char *name = xasprintf("server/%s-%d.lock", address, port);
    char *path = root_path(ROOT_STATE, name);

    free(name);
    return path;
}

int login_claim(const char *address, int port, struct error *err)
{
    char *path = claim_path(address, port);
    int claim = open_locked(path, err);

    free(path);
    return claim;
}

void login_unclaim(int claim, const char *address, int port)
{
    char *path = claim_path(address, port);

    unlink(path);
    close(claim);
    free(path);
}

static char *url_if_claimed(const char *address, int port)
{
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    char *path = claim_path(address, port);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool held = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;

    if (fd >= 0)
        close(fd);
    free(path);
    if (!held)
        return NULL;
    return xasprintf(strchr(address, ':') ? "http://[%s]:%d" : "http://%s:%d", address, port);
}

/* A name could lead to either of two addresses, one of them in other hands. */
static char *find_claim(const char *host, int port)
{
    bool is_name = str_is(host, "localhost");
    char *url = NULL;

    if (is_name || str_is(host, "0.0.0.0"))
        url = url_if_claimed("127.0.0.1", port);
    if (!url && (is_name || str_is(host, "::")))
        url = url_if_claimed("::1", port);
    return url ? url : url_if_claimed(host, port);
}

char *login_claimed_url(const char *url)
{
    struct origin origin = {0};
    char *claimed = NULL;

    if (origin_parse(&origin, url) && !origin.secure)
        claimed = find_claim(origin.host, origin.port);
    origin_release(&origin);
    return claimed;
}
