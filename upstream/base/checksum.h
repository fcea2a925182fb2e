/* Whether a download is what its publisher made. Safe on any thread. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* A file's SHA-256 in hex, in constant memory. */
char *checksum_file(const char *path, struct error *err);
/* For a publisher that gives nothing better. */
char *checksum_file_sha1(const char *path, struct error *err);
/* The lower-case sum that a listing by sha256sum gives for `name`, or NULL. */
char *checksum_listed(struct slice listing, const char *name);
/* `key` is an Ed25519 public key as the base64 line of its PEM file; `signature` is raw. */
bool checksum_signed_by(struct slice text, struct slice signature, const char *key);
