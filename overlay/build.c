#include "build.h"

#include "base/identity.h"

#ifndef RELEASE_VERSION
#define RELEASE_VERSION CONTRACT_VERSION "+opencodez.1"
#endif
#ifndef BINARY_VERSION
#define BINARY_VERSION RELEASE_VERSION
#endif
#ifndef RELEASE_REPO
#define RELEASE_REPO ""
#endif
#ifndef RELEASE_KEY
#define RELEASE_KEY ""
#endif

const char build_version[] = RELEASE_VERSION;
const char build_shown_version[] = BINARY_VERSION;
const char build_repo[] = RELEASE_REPO;
const char build_key[] = RELEASE_KEY;
