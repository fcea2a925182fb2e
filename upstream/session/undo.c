#include "session/undo.h"

#include "session/sessions.h"
#include "store/store.h"

void undo_before_write(struct turn *turn, const struct call *call, loop_fn ready, void *arg)
{
    (void)turn, (void)call;
    ready(arg);
}

void undo_finish(struct turn *turn, loop_fn done, void *arg)
{
    (void)turn;
    done(arg);
}

int undo_forget_reverted(const json *session, struct error *err)
{
    const char *id = json_str(session, "id");

    if (store_delete_messages_from(id, json_str(session, "revert.messageID"), err) < 0)
        return -1;
    return session_set(id, json_build("{revert:null}"), err);
}
