#include "base/checksum.h"

#include <ctype.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <openssl/x509.h>
#include <unistd.h>

#include "base/codec.h"

enum { HEX_LEN = 2 * SHA256_DIGEST_LENGTH };

static char *digest_file(const char *path, const EVP_MD *kind, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    unsigned char block[1 << 16], digest[EVP_MAX_MD_SIZE];
    struct buf hex = {0};
    ssize_t len = -1;

    EVP_DigestInit_ex(context, kind, NULL);
    while (fd >= 0 && (len = read(fd, block, sizeof(block))) > 0)
        EVP_DigestUpdate(context, block, (size_t)len);
    if (len == 0 && EVP_DigestFinal_ex(context, digest, NULL) == 1)
        for (size_t i = 0; i < (size_t)EVP_MD_size(kind); i++)
            buf_printf(&hex, "%02x", digest[i]);
    else
        error_fill_errno(err, "cannot read %s", path);
    EVP_MD_CTX_free(context);
    if (fd >= 0)
        close(fd);
    return hex.data;
}

char *checksum_file(const char *path, struct error *err)
{
    return digest_file(path, EVP_sha256(), err);
}

char *checksum_file_sha1(const char *path, struct error *err)
{
    return digest_file(path, EVP_sha1(), err);
}

char *checksum_listed(struct slice listing, const char *name)
{
    struct slice line;

    /* A line is the sum, a space, a space or a star, and the name. */
    for (listing = slice_skip_bom(listing); slice_line(&listing, &line);) {
        if (!slice_is(slice_part(line, HEX_LEN + 2, line.len), name))
            continue;
        char *sum = xstrndup(line.data, HEX_LEN);

        for (char *at = sum; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        if (strspn(sum, "0123456789abcdef") == HEX_LEN)
            return sum;
        free(sum);
    }
    return NULL;
}

bool checksum_signed_by(struct slice text, struct slice signature, const char *key)
{
    struct buf der = {0};

    base64_decode(&der, slice_of(key));
    const unsigned char *at = (const unsigned char *)buf_str(&der);
    EVP_PKEY *public_key = d2i_PUBKEY(NULL, &at, (long)der.len);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool valid = public_key && EVP_PKEY_id(public_key) == EVP_PKEY_ED25519 &&
                 EVP_DigestVerifyInit(context, NULL, NULL, NULL, public_key) == 1 &&
                 EVP_DigestVerify(context, (const unsigned char *)signature.data, signature.len,
                                  (const unsigned char *)text.data, text.len) == 1;

    EVP_MD_CTX_free(context);
    EVP_PKEY_free(public_key);
    buf_release(&der);
    return valid;
}
