/* OpenSSL's EVP digests load its providers first, which takes longer than a whole short run. */
#define OPENSSL_API_COMPAT 0x10100000L

#include "base/codec.h"

#include <ctype.h>
#include <limits.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <sys/random.h>
#include <unistd.h>

void base64_encode(struct buf *out, struct slice bytes)
{
    unsigned char *end = (unsigned char *)buf_reserve(out, (bytes.len + 2) / 3 * 4);
    int len = EVP_EncodeBlock(end, (const unsigned char *)bytes.data, (int)bytes.len);

    buf_set_len(out, out->len + (size_t)len);
}

bool base64_decode(struct buf *out, struct slice text)
{
    if (text.len > INT_MAX)
        return false;
    EVP_ENCODE_CTX *context = EVP_ENCODE_CTX_new();
    unsigned char *end = (unsigned char *)buf_reserve(out, text.len + 80);
    int len = 0, last = 0;

    EVP_DecodeInit(context);
    /* To OpenSSL a dash ends the data. */
    bool valid = !slice_find(text, slice_of("-")) &&
                 EVP_DecodeUpdate(context, end, &len, (const unsigned char *)text.data,
                                  (int)text.len) >= 0 &&
                 EVP_DecodeFinal(context, end + len, &last) >= 0;
    EVP_ENCODE_CTX_free(context);
    buf_set_len(out, out->len + (valid ? (size_t)len + (size_t)last : 0));
    return valid;
}

void url_encode(struct buf *out, const char *text, const char *keep)
{
    for (; *text; text++) {
        unsigned char byte = *text;

        if ((byte < 0x80 && isalnum(byte)) || strchr("-._~", byte) || (keep && strchr(keep, byte)))
            buf_add_char(out, *text);
        else
            buf_printf(out, "%%%02X", byte);
    }
}

char *url_decode(struct slice text, bool is_query)
{
    struct buf out = {0};

    for (size_t at = 0; at < text.len; at++) {
        const char *here = text.data + at;
        long byte = 0;

        if (*here == '%' && at + 2 < text.len && isxdigit((unsigned char)here[1]) &&
            isxdigit((unsigned char)here[2]))
            byte = strtol((char[]){here[1], here[2], 0}, NULL, 16);
        /* %00 stays as it is, since a NUL would cut the string short. */
        if (byte)
            at += 2;
        else
            byte = *here == '+' && is_query ? ' ' : (unsigned char)*here;
        buf_add_char(&out, (char)byte);
    }
    return buf_detach(&out);
}

static char *hex(const unsigned char *bytes, size_t len)
{
    struct buf out = {0};

    for (size_t i = 0; i < len; i++)
        buf_printf(&out, "%02x", bytes[i]);
    return buf_detach(&out);
}

char *sha1_hex(struct slice bytes)
{
    unsigned char digest[SHA_DIGEST_LENGTH];
    SHA_CTX context;

    SHA1_Init(&context);
    SHA1_Update(&context, bytes.data, bytes.len);
    SHA1_Final(digest, &context);
    return hex(digest, sizeof(digest));
}

char *sha256_hex(struct slice bytes)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256_CTX context;

    SHA256_Init(&context);
    SHA256_Update(&context, bytes.data, bytes.len);
    SHA256_Final(digest, &context);
    return hex(digest, sizeof(digest));
}

static uint64_t mix(uint64_t hash)
{
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
    return hash ^ hash >> 32;
}

uint64_t hash_bytes(struct slice bytes)
{
    uint64_t hash = mix(bytes.len + 1), word;

    for (; bytes.len >= 8; bytes.data += 8, bytes.len -= 8) {
        memcpy(&word, bytes.data, 8);
        hash = mix(hash ^ word);
    }
    word = 0;
    if (bytes.len)
        memcpy(&word, bytes.data, bytes.len);
    return mix(mix(hash ^ word));
}

void random_word(struct buf *out, size_t len)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

    while (len) {
        unsigned char noise[24];

        if (getentropy(noise, sizeof(noise)) < 0)
            abort();
        for (size_t i = 0; len && i < sizeof(noise); i++) {
            if (noise[i] % 64 >= 62)
                continue;
            buf_add_char(out, digits[noise[i] % 64]);
            len--;
        }
    }
}
