/* What was settled when this program was built; see docs/releasing.md. An unset one is empty. */
#pragma once

extern const char build_version[];
extern const char build_shown_version[];
extern const char build_repo[];
/* The publisher's Ed25519 public key: the base64 line of its PEM file. */
extern const char build_key[];
