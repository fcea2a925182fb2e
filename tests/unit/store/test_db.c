#include <sys/stat.h>

#include "scratch.h"
#include "store/db.h"

#define FIRST "CREATE TABLE item (name TEXT UNIQUE)"
static const char *const version_1[] = {FIRST, NULL};
static const char *const version_2[] = {FIRST, "ALTER TABLE item ADD size DEFAULT 7", NULL};
static const char *const broken_2[] = {FIRST, "DELETE FROM item; nonsense", NULL};

static struct db *open_with(const char *const *migrations)
{
    char *path = path_join(scratch, "data/test.db");
    struct db *db = db_open(&(struct db_spec){path, migrations}, &err);

    free(path);
    return db;
}

static int add(struct db *db, const char *name)
{
    return db_run(db, &err, "INSERT INTO item (name) VALUES (?1)", "s", name);
}

static int64_t count(struct db *db)
{
    return db_get_int(db, &err, "SELECT count(*) FROM item", "");
}

static void make_version_1(void)
{
    struct db *db = open_with(version_1);

    assert_int_equal(add(db, "a"), 1);
    db_close(db);
}

static unsigned mode_of(const char *name)
{
    char *path = path_join(scratch, name);
    struct stat info;

    assert_int_equal(stat(path, &info), 0);
    free(path);
    return info.st_mode & 0777;
}

TEST(files_are_private)
{
    make_version_1();
    assert_int_equal(mode_of("data"), 0700);
    assert_int_equal(mode_of("data/test.db"), 0600);
    assert_int_equal(mode_of("data/test.db-wal"), 0600);
}

TEST(an_old_file_is_migrated_and_then_refused_by_the_old_program)
{
    make_version_1();
    struct db *db = open_with(version_2);
    assert_int_equal(db_get_int(db, &err, "SELECT size FROM item WHERE name = 'a'", ""), 7);
    db_close(db);
    assert_null(open_with(version_1));
    expect_error(ERROR_FAILED, "newer");
}

TEST(a_failed_migration_changes_nothing)
{
    make_version_1();
    assert_null(open_with(broken_2));
    expect_error(ERROR_FAILED, "syntax");
    struct db *db = open_with(version_1);
    assert_int_equal(count(db), 1);
    db_close(db);
}

TEST(an_inner_failure_undoes_only_its_own_writes)
{
    struct db *db = open_with(version_1);

    assert_int_equal(db_begin(db, &err), 0);
    add(db, "kept");
    assert_int_equal(db_begin(db, &err), 0);
    add(db, "dropped");
    assert_int_equal(db_end(db, -1, &err), -1);
    assert_int_equal(db_end(db, 0, &err), 0);
    assert_int_equal(count(db), 1);
    db_close(db);
}

TEST(a_full_disk_is_named_and_nothing_half_done_remains)
{
    struct db *db = open_with(version_1);
    struct buf big = {0};

    buf_add_repeat(&big, 'x', 100000);
    assert_int_equal(db_get_int(db, &err, "PRAGMA max_page_count = 8", ""), 8);
    assert_int_equal(db_begin(db, &err), 0);
    add(db, "small");
    assert_int_equal(add(db, big.data), -1);
    expect_error(ERROR_FAILED, "the disk is full");
    assert_int_equal(add(db, "later"), -1);
    assert_int_equal(db_end(db, -1, &err), -1);
    assert_int_equal(count(db), 0);
    buf_release(&big);
    db_close(db);
}

TEST(a_query_can_run_inside_itself)
{
    static const char sql[] = "SELECT name FROM item ORDER BY name";
    struct db *db = open_with(version_1);
    int rows = 0;

    add(db, "a");
    add(db, "b");
    sqlite3_stmt *outer = db_query(db, &err, sql, "");
    for (; db_step(db, outer, &err) > 0; rows++)
        free(db_get_str(db, &err, sql, ""));
    assert_int_equal(rows, 2);
    db_close(db);
}

TEST(network_file_systems_are_told_from_local_ones)
{
    assert_true(db_is_network_type(0x6969));
    assert_true(db_is_network_type(0xFF534D42));
    assert_false(db_is_network_type(0xEF53));
    assert_false(db_is_network_type(0x9123683E));
}

TEST(a_file_keeps_its_rows_when_it_can_no_longer_have_a_log)
{
    make_version_1();
    setenv("AGENT_DB_WAL", "0", 1);
    struct db *db = open_with(version_1);
    char *mode = db_get_str(db, &err, "PRAGMA journal_mode", "");
    assert_string_equal(mode, "delete");
    assert_int_equal(count(db), 1);
    free(mode);
    db_close(db);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(files_are_private),
        SCRATCH_TEST(an_old_file_is_migrated_and_then_refused_by_the_old_program),
        SCRATCH_TEST(a_failed_migration_changes_nothing),
        SCRATCH_TEST(an_inner_failure_undoes_only_its_own_writes),
        SCRATCH_TEST(a_full_disk_is_named_and_nothing_half_done_remains),
        SCRATCH_TEST(a_query_can_run_inside_itself),
        SCRATCH_TEST(network_file_systems_are_told_from_local_ones),
        SCRATCH_TEST(a_file_keeps_its_rows_when_it_can_no_longer_have_a_log),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
