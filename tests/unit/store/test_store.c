#include <sys/wait.h>
#include <unistd.h>

#include "scratch.h"

static int put(int (*store)(const json *, struct error *), json *value)
{
    int rc = store(value, &err);

    json_free(value);
    return rc;
}

static void add_session(const char *id, const char *more)
{
    json *info = json_build(more);

    json_set_str(info, "id", id);
    assert_int_equal(put(store_put_session, info), 0);
}

static int add_message(const char *session, const char *id, const char *role)
{
    return put(store_put_message,
               json_build("{id:s, sessionID:s, role:s, time:{created:5}}", id, session, role));
}

static int add_text(const char *session, const char *message, const char *id, const char *text)
{
    return put(store_put_part, json_build("{id:s, sessionID:s, messageID:s, type:'text', text:s}",
                                          id, session, message, text));
}

/* Takes a list, and compares the strings at `path` in its members, joined by spaces. */
static void expect_list(json *list, const char *path, const char *expected)
{
    struct buf found = {0};

    assert_non_null(list);
    JSON_EACH (member, list)
        buf_printf(&found, "%s%s", found.len ? " " : "", json_str(member, path));
    assert_string_equal(buf_str(&found), expected);
    buf_release(&found);
    json_free(list);
}

static json *parsed(struct buf *text)
{
    json *value = json_parse(buf_slice(text), &err);

    buf_release(text);
    return value;
}

static json *sessions(struct session_query query)
{
    struct buf text = {0};

    assert_int_equal(store_list_sessions(&text, &query, &err), 0);
    return parsed(&text);
}

static json *messages(const char *session, const char *before, int64_t limit, char **cursor)
{
    struct buf text = {0};

    assert_int_equal(store_list_messages(&text, session, before, limit, cursor, &err), 0);
    return parsed(&text);
}

static void expect_hits(const char *text, const char *parts)
{
    expect_list(store_search(text, &(struct session_query){0}, &err), "partID", parts);
}

/* Ids that sort against their order. */
static void add_conversation(void)
{
    add_session("s", "{projectID:'p'}");
    add_message("s", "z", "user");
    add_text("s", "z", "z2", "first words");
    add_text("s", "z", "z1", "second words");
    add_message("s", "y", "assistant");
    add_message("s", "x", "user");
    add_text("s", "x", "x1", "last words");
}

TEST(sessions_are_listed_newest_first_and_filtered)
{
    add_session("a", "{projectID:'p', path:'src', title:'Fix 100%', time:{updated:2}}");
    add_session("b", "{projectID:'p', path:'src/x', parentID:'a', time:{updated:3}}");
    add_session("c", "{projectID:'q', path:'src2', directory:'/d', time:{updated:1}}");
    expect_list(sessions((struct session_query){0}), "id", "b a c");
    expect_list(sessions((struct session_query){.project_id = "p", .limit = 1}), "id", "b");
    expect_list(sessions((struct session_query){.roots_only = true}), "id", "a c");
    expect_list(sessions((struct session_query){.parent_id = "a"}), "id", "b");
    expect_list(sessions((struct session_query){.path = "src"}), "id", "b a");
    expect_list(sessions((struct session_query){.directory = "/d"}), "id", "c");
    expect_list(sessions((struct session_query){.title_holds = "fix 100%"}), "id", "a");
    expect_list(sessions((struct session_query){.updated_since = 2}), "id", "b a");
}

TEST(order_is_that_of_first_insertion)
{
    add_conversation();
    add_message("s", "z", "user");
    add_text("s", "z", "z2", "changed");
    expect_list(messages("s", NULL, 0, NULL), "info.id", "z y x");
    json *message = store_get_message("s", "z", &err);
    expect_list(json_copy(json_get(message, "parts")), "text", "changed second words");
    json_free(message);
    char *last = store_last_message("s", "assistant", &err);
    assert_string_equal(last, "y");
    free(last);
}

TEST(messages_come_in_pages)
{
    char *cursor, *next;

    add_conversation();
    expect_list(messages("s", NULL, 2, &cursor), "info.id", "y x");
    expect_list(messages("s", cursor, 1, &next), "info.id", "z");
    assert_null(next);
    free(cursor);
}

TEST(a_reused_id_moves_nothing)
{
    add_conversation();
    add_session("other", "{}");
    assert_int_equal(add_text("other", "z", "z1", "stolen"), -1);
    expect_error(ERROR_NOT_FOUND, "Message not found: z");
    assert_int_equal(add_message("other", "z", "assistant"), 0);
    assert_int_equal(add_text("other", "z", "z1", "its own"), 0);
    assert_int_equal(add_text("s", "y", "z1", "moved"), -1);
    expect_error(ERROR_INVALID, "another message");
    expect_list(messages("s", NULL, 0, NULL), "info.role", "user assistant user");
    json *part = store_get_part("s", "z1", &err);
    assert_string_equal(json_str(part, "text"), "second words");
    json_free(part);
}

static int describe(void *arg, json *info, json *parts, json *notes, struct error *unused)
{
    (void)unused;
    buf_printf(arg, "%s:%zu:%d ", json_str(info, "id"), json_count(parts),
               (int)json_int(notes, "x1.handle", 0));
    return 0;
}

TEST(notes_follow_their_parts)
{
    json *note = json_build("{handle:4}");
    struct buf seen = {0};

    add_conversation();
    assert_int_equal(store_last_handle("s", &err), 0);
    assert_int_equal(store_put_note("s", "x1", note, &err), 0);
    assert_int_equal(store_put_note("s", "z1", note, NULL), -1);
    assert_int_equal(store_last_handle("s", &err), 4);
    char *id = store_find_handle("s", 4, &err);
    assert_string_equal(id, "x1");
    assert_int_equal(store_each_message("s", NULL, describe, &seen, &err), 0);
    assert_string_equal(seen.data, "z:2:0 y:0:0 x:1:4 ");

    assert_int_equal(store_delete_message("s", "x", &err), 0);
    assert_int_equal(store_delete_message("s", "y", &err), 0);
    expect_list(messages("s", NULL, 0, NULL), "info.id", "z");
    assert_null(store_find_handle("s", 4, &err));
    expect_error(ERROR_NOT_FOUND, "#4");
    free(id);
    json_free(note);
    buf_release(&seen);
}

TEST(a_deleted_session_leaves_nothing_for_its_successor)
{
    json *value = json_build("[1]");

    add_conversation();
    store_put_value("s", "todo", value, &err);
    store_put_project_value("p", "name", value, &err);
    expect_hits("words", "x1 z1 z2");
    assert_int_equal(store_delete_session("s", &err), 0);
    assert_null(store_get_session("s", &err));
    expect_error(ERROR_NOT_FOUND, "Session not found: s");
    add_session("s", "{}");
    expect_list(messages("s", NULL, 0, NULL), "info.id", "");
    expect_hits("words", "");
    assert_null(store_get_value("s", "todo", NULL));
    json *kept = store_get_project_value("p", "name", &err);
    assert_true(json_equal(kept, value));
    json_free(kept);
    json_free(value);
}

TEST(search_follows_edits_and_replacements)
{
    add_conversation();
    expect_hits("WORDS sec", "z1");
    add_text("s", "z", "z1", "parse_config() 数据库连接 \"OR\" é привет");
    store_delete_part("s", "x1", &err);
    add_text("s", "x", "x2", "a replacement, sincere racer");
    expect_hits("words", "z2");
    expect_hits("replace", "x2");
    expect_hits("se_conf", "z1");
    expect_hits("连接", "z1");
    expect_hits("É", "z1");
    expect_hits("ПРИВЕТ", "z1");
    expect_hits("replacere", "");
    expect_hits("\"OR\" config()", "z1");
    expect_hits("NEAR( * -", "");
    assert_null(store_search("  ", &(struct session_query){0}, &err));
    expect_error(ERROR_INVALID, "nothing to search");
}

static int name_reply(void *arg, const json *session, const json *info, struct error *unused)
{
    (void)unused;
    buf_printf(arg, "%s/%s ", json_str(session, "id"), json_str(info, "id"));
    return 0;
}

TEST(replies_and_tools_are_counted_by_project_and_time)
{
    struct buf seen = {0};

    add_conversation();
    put(store_put_part,
        json_build("{id:'t', sessionID:'s', messageID:'y', type:'tool', tool:'read'}"));
    assert_int_equal(store_each_reply("p", 5, name_reply, &seen, &err), 0);
    assert_int_equal(store_each_reply("q", 0, name_reply, &seen, &err), 0);
    assert_int_equal(store_each_reply(NULL, 6, name_reply, &seen, &err), 0);
    assert_string_equal(seen.data, "s/y ");
    json *counts = store_count_tools(NULL, 0, &err);
    assert_int_equal(json_int(counts, "read", 0), 1);
    json_free(counts);
    buf_release(&seen);
}

static bool another_process_can_claim(const char *id)
{
    int status;
    pid_t child = fork();

    if (child == 0)
        _exit(store_claim_session(id, NULL) < 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    return status == 0;
}

TEST(a_claim_keeps_other_processes_out)
{
    assert_int_equal(store_claim_session("a", &err), 0);
    assert_false(another_process_can_claim("a"));
    assert_true(another_process_can_claim("b"));
    assert_int_equal(store_claim_session("b", &err), 0);
    store_release_session("a");
    assert_true(another_process_can_claim("a"));
}

TEST(a_store_in_memory_leaves_no_file)
{
    struct strv names = {0};

    setenv("AGENT_DB", ":memory:", 1);
    add_conversation();
    assert_int_equal(store_claim_session("s", &err), 0);
    expect_hits("first", "z2");
    folder_list(&names, scratch, &err);
    assert_int_equal(names.len, 0);
    strv_release(&names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(sessions_are_listed_newest_first_and_filtered),
        SCRATCH_TEST(order_is_that_of_first_insertion),
        SCRATCH_TEST(messages_come_in_pages),
        SCRATCH_TEST(a_reused_id_moves_nothing),
        SCRATCH_TEST(notes_follow_their_parts),
        SCRATCH_TEST(a_deleted_session_leaves_nothing_for_its_successor),
        SCRATCH_TEST(search_follows_edits_and_replacements),
        SCRATCH_TEST(replies_and_tools_are_counted_by_project_and_time),
        SCRATCH_TEST(a_claim_keeps_other_processes_out),
        SCRATCH_TEST(a_store_in_memory_leaves_no_file),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
