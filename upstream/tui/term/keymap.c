#include "tui/term/keymap.h"

#include <assert.h>
#include <strings.h>

#include "base/clock.h"
#include "base/map.h"

struct binding {
    VEC(struct key) keys;
    struct buf hint;
    unsigned hint_generation;
};

static struct map bindings;
static unsigned generation = 1;
static bool has_extended;
static int leader_timeout_ms = 2000;
static int64_t led_until_ms;

static int parse_keys(struct binding *binding, const char *keys, struct error *err)
{
    struct slice rest = slice_of(strcasecmp(keys, "none") ? keys : ""), name;
    struct binding parsed = {0};

    while (slice_split(&rest, ',', &name))
        if (!key_parse(VEC_PUSH(parsed.keys), name)) {
            free(parsed.keys.at);
            return error_set_kind(err, ERROR_INVALID, "\"%.*s\" is not a key", SLICE_ARGS(name));
        }
    free(binding->keys.at);
    binding->keys = parsed.keys;
    return 0;
}

/* An action's default keys are read when it is first asked about. */
static struct binding *find(const char *action)
{
    struct binding *binding = map_get(&bindings, action);

    for (const struct key_default *row = key_defaults; !binding && row->action; row++)
        if (strcmp(row->action, action) == 0) {
            binding = xcalloc(1, sizeof(*binding));
            map_put(&bindings, action, binding);
            int rc = parse_keys(binding, row->keys, NULL);
            assert(rc == 0);
            (void)rc;
        }
    return binding;
}

bool key_does(struct key key, const char *action)
{
    const struct binding *binding = find(action);

    for (size_t i = 0; binding && i < binding->keys.len; i++)
        if (binding->keys.at[i].code == key.code && binding->keys.at[i].mods == key.mods)
            return true;
    return false;
}

bool keymap_lead(struct key *key)
{
    bool led = led_until_ms && clock_steady_ms() <= led_until_ms;

    led_until_ms = 0;
    if (led)
        key->mods |= MOD_LEADER;
    else if (key_does(*key, "leader"))
        led_until_ms = clock_steady_ms() + leader_timeout_ms;
    return led_until_ms != 0;
}

static bool needs_extended(struct key key)
{
    if (key.mods & MOD_SUPER)
        return true;
    if (key.code == KEY_ENTER || key.code == KEY_BACKSPACE || key.code == KEY_ESCAPE)
        return key.mods & (MOD_SHIFT | MOD_CTRL);
    return key.code < KEY_ENTER && key.mods & MOD_CTRL && (key.mods & MOD_SHIFT || key.code == '.');
}

static void write_hint(struct buf *hint, const struct binding *binding)
{
    const struct binding *leader = find("leader");

    VEC_EACH (key, binding->keys) {
        if ((needs_extended(*key) && !has_extended) ||
            (key->mods & MOD_LEADER && !leader->keys.len))
            continue;
        if (key->mods & MOD_LEADER) {
            key_write(hint, leader->keys.at[0]);
            buf_add_char(hint, ' ');
        }
        key_write(hint, *key);
        return;
    }
}

const char *keymap_hint(const char *action)
{
    struct binding *binding = find(action);

    if (!binding)
        return "";
    if (binding->hint_generation != generation) {
        binding->hint_generation = generation;
        buf_release(&binding->hint);
        write_hint(&binding->hint, binding);
    }
    return buf_str(&binding->hint);
}

int keymap_bind(const char *action, const char *keys, struct error *err)
{
    struct binding *binding = find(action);

    if (!binding)
        return error_set_kind(err, ERROR_NOT_FOUND, "there is no such action");
    generation++;
    return parse_keys(binding, keys, err);
}

void keymap_set_leader_timeout(int timeout_ms)
{
    leader_timeout_ms = timeout_ms;
}

void keymap_set_extended(bool extended)
{
    generation += extended != has_extended;
    has_extended = extended;
}
