/* Commands are only prepared and judged here; none is run. */
#include "unit.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tool/tool.h"

#define LINES(...) ((const char *const[]){__VA_ARGS__, NULL})

static char *scratch;
static struct project project;
static struct policy policy;
static struct rules granted;

static void add_rules(struct rules *rules, const char *text)
{
    char *quoted = xstrdup(text);

    for (char *at = quoted; (at = strchr(at, '\''));)
        *at = '"';
    json *config = json_parse(slice_of(quoted), NULL);

    assert_non_null(config);
    rules_add_config(rules, config);
    json_free(config);
    free(quoted);
}

static void configure(const char *user_rules)
{
    rules_release(&policy.rules);
    rules_release(&granted);
    policy = (struct policy){0};
    add_rules(&policy.rules, "{'*':'allow', 'external_directory':'ask', 'read':{'*.env':'ask'}}");
    rules_mark_built_in(&policy.rules);
    add_rules(&policy.rules, user_rules);
}

static void prepare(struct call *call, const char *line)
{
    *call = (struct call){&tool_bash, json_build("{command:s}", line), &project, .policy = &policy};
    assert_int_equal(tool_bash.prepare(call, NULL), 0);
}

static void release(struct call *call)
{
    json_free((json *)call->input);
    call_release(call);
}

static void expect(enum action wanted, const char *const *lines)
{
    int wrong = 0;

    for (struct call call; *lines; lines++, release(&call)) {
        enum action verdict = ACTION_ALLOW;

        prepare(&call, *lines);
        VEC_EACH (need, call.needs.list)
            verdict = MAX_OF(verdict, policy_judge(&policy, &granted, need, NULL));
        if (verdict != wanted) {
            print_error("verdict %d, not %d: %s\n", verdict, wanted, *lines);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static void reply_always(const char *line)
{
    struct call call;

    prepare(&call, line);
    VEC_EACH (need, call.needs.list)
        policy_grant(&granted, need);
    release(&call);
}

TEST(an_allowed_command_carries_no_other)
{
    configure("{'bash':{'*':'ask', 'git *':'allow', 'find *':'allow', 'env *':'allow', "
              "'./check *':'allow', 'curl *':'deny'}}");
    expect(ACTION_ALLOW, LINES("git", "git status && git log 2>&1", "git commit -m 'a; touch $(b)'",
                               "x=$(git log); git show \"$x\"", "env git status", "./check all",
                               "for f in a b; do git add $f; done", "find . -exec git add {} +"));
    expect(ACTION_ASK,
           LINES("git log; touch a", "git log && touch a", "git log || touch a", "git log | wc",
                 "git log & touch a", "git log\ntouch a", "git log $(touch a)", "git log `touch a`",
                 "git diff <(touch a)", "X=$(touch a) git log", "X=$(touch a)",
                 "git log \"${x:-$(touch a)}\"", "git apply <<E\n$(touch a)\nE",
                 "git() { touch a; }; git", "gitk", "CI=1 git log", "./git log",
                 "timeout 5 git log", "env touch a", "find . -exec touch {} \\;", "PATH=.; git log",
                 "[[ 'a[1+`touch b`]' -eq 1 ]]; git log", "x='a[$(touch b)]'; git log $((x))",
                 "git log 'a", "git log )", "[[ -f a ]]"));
    expect(ACTION_DENY, LINES("touch a; curl x", "git log $(curl x)", "curl x; echo 'a"));
}

TEST(a_rule_sees_through_disguises)
{
    const char *const *disguises = LINES(
        "git tag", "CI=1 git tag", "env git tag", "env -i -u X A=1 git tag", "env -S 'git tag'",
        "timeout 5 git tag", "timeout -s KILL -k1 5 git tag", "\\git tag", "'git' \"tag\"",
        "g\\i't'   tag", "/usr/bin/git tag", "git -C . tag", "git -c a=b --no-pager tag v1",
        "sh -c 'git tag'", "bash -lc 'cd . && git tag'", "bash -o pipefail -c -- \"git tag $x\"",
        "eval git tag", "eval 'true; git tag'", "command git tag", "exec git tag",
        "nice -n 5 nohup git tag", "time git tag", "time -p git tag", "sudo -u me git tag",
        "echo a | xargs -I {} git tag {}", "xargs -n1 git tag", "find . -exec git tag {} \\;",
        "sh <<E\ngit tag\nE", "bash <<< 'git tag'", "trap 'git tag' EXIT", "watch -n 1 git tag",
        "flock lock -c 'git tag'", "env timeout 1 sh -c 'env \\git tag'", "stdbuf -oL git tag",
        "CI=1 /bin/env git tag", "> out git tag");

    configure("{'bash':{'git tag *':'deny'}}");
    expect(ACTION_DENY, disguises);
    expect(ACTION_ALLOW, LINES("git status", "echo git tag", "command -v git tag", "sh build.sh"));
    expect(ACTION_ASK, LINES("$G tag", "git $SUB", "$(echo git) tag", "{git,tag}", "sh -c \"$X\"",
                             "eval $X", "$'\\x67it' tag", "sh < script"));
    configure("{'bash':{'git tag *':'ask'}}");
    expect(ACTION_ASK, disguises);
    configure("{'bash':{'git *':'deny', 'git -C docs log':'allow'}}");
    expect(ACTION_ALLOW, LINES("git -C docs log"));
}

TEST(what_cannot_be_judged_asks_even_when_all_is_allowed)
{
    configure("'allow'");
    expect(ACTION_ASK, LINES("echo 'a", "sh -c 'echo ('", "echo a > $OUT",
                             "env env env env env env env env env env true"));
}

TEST(a_redirect_is_a_write)
{
    configure("{'edit':{'locked/*':'deny'}}");
    expect(ACTION_DENY,
           LINES("echo a > locked/f", "echo a >> ./src/../locked/f", "> locked/f",
                 "make 2> locked/f", "make &> 'locked'/f", "{ echo a; } > locked/f",
                 "cd locked && echo a > f", "cd locked; echo a > f", "echo a | tee locked/f",
                 "cat <<E > locked/f\na\nE", "sh -c 'echo a > locked/f'", "echo a > alias/f",
                 "true && cd locked; echo a > f", "cd nowhere; echo a > locked/f",
                 "(cd src); echo a > locked/f", "cd src | true; echo a > locked/f",
                 "true || cd src && echo a > locked/f", "echo a > lock*/key",
                 "echo a > $PWD/locked/f", "eval cd locked; echo a > f",
                 "echo a | tee {src,locked}/f", "cd src & echo a > locked/f"));
    expect(ACTION_ASK,
           LINES("echo a > ../f", "echo a > ~/f", "echo a > $HOME/f", "echo a > out/f",
                 "echo a > $F", "F=a; echo a > \"$F\"", "echo a > $(pwd)/f", "cd $D && echo a > f",
                 "cd - && echo a > f", "echo a > ~root/f", "PWD=/; echo a > $PWD/f",
                 "echo a > out/../f", "env -C src sh -c 'echo a > f'"));
    expect(ACTION_ALLOW,
           LINES("date >> README.md", "make > /dev/null 2>&1", "echo a >&2", "echo a > /dev/stderr",
                 "cd src && echo a > ../f", "cd src; echo a > ../f", "echo a > '$F'",
                 "make && cd src && make | tee ../log", "mkdir -p a/b && cd a/b && date > ../../f",
                 "make > >(tee log)", "echo '> locked/f'", "cat < locked/key"));
}

TEST(a_path_from_mktemp_is_known_to_be_temporary)
{
    setenv("TMPDIR", "/scratch/tmp", 1);
    configure("{'external_directory':{'/scratch/tmp/*':'allow'}}");
    expect(ACTION_ALLOW, LINES("t=$(mktemp); date > $t",
                               "d=\"$(mktemp -d)\" && cd \"$d\" && date > f; rm -rf \"${d}\""));
    expect(ACTION_ASK, LINES("t=$(mktemp); t=f; date > $t", "false && t=$(mktemp -d); rm -rf $t/*",
                             "date > $t; t=$(mktemp)", "t=$(mktemp -d); date > $t/../../f",
                             "t=$(mktemp -p /x); date > $t"));
}

TEST(file_commands_ask_before_leaving_the_project)
{
    configure("{}");
    expect(ACTION_ASK, LINES("cat ../outside/file", "cat out/file", "rm ../x", "cp README.md ~",
                             "mkdir -p ../a/b", "cd .. && ls", "cd", "touch out/new", "rm -r out/",
                             "grep -r a ../outside", "wc < out/file", "env rm -- ../x",
                             "find .. -name x -delete"));
    expect(ACTION_ALLOW,
           LINES("grep / README.md", "cut -d / -f 1 README.md", "ls ..", "sed -n /a/p README.md",
                 "cp /dev/null empty", "rm out", "cat $FILE"));
}

TEST(a_protected_file_is_not_shown)
{
    configure("{'read':{'locked/*':'deny'}}");
    expect(ACTION_DENY, LINES("cat locked/key", "grep a alias/key", "head -n 1 locked/*",
                              "cd locked && tail key", "wc < locked/key", "cp locked/key k",
                              "cat {README.md,locked/key}", "echo $(< locked/key)"));
    expect(ACTION_ASK, LINES("cat .env", "cat .e*", "grep -e KEY .env", "sed -n 1p src/../.env"));
    expect(ACTION_ALLOW, LINES("ls .env locked", "grep .env README.md", "echo .env", "cat *"));
}

TEST(sensitive_commands_ask_until_the_user_allows_them)
{
    const char *const *sensitive =
        LINES("git push", "git -C . push origin main", "CI=1 timeout 9 git push -f",
              "git reset --hard HEAD~1", "git clean -fdx", "git checkout -- .", "git restore a",
              "git stash drop", "git branch -D a", "npm publish", "pnpm --filter a publish",
              "cargo publish", "python3 -m twine upload x", "docker push a", "gh pr merge 1",
              "gh release create v1", "terraform destroy", "kubectl -n a delete pod b", "sudo ls",
              "mkfs.ext4 image", "dd if=a of=/dev/example", "cat script | sh", "rm -rf .",
              "rm -rf *", "rm -fr ./*", "rm -r .git", "rm -rf \"$DIR/\"", "cd src && rm -rf ..",
              "find . -delete", "sh -c 'git push'");

    configure("{}");
    expect(ACTION_ASK, sensitive);
    expect(ACTION_ALLOW,
           LINES("rm README.md", "rm -rf build src/*", "rm -f $F", "make -j2", "git commit -m push",
                 "git checkout -b topic", "git reset HEAD~1", "git restore --staged a",
                 "git clean -n", "git stash push", "npm publish --dry-run", "npm test",
                 "echo git push", "$CC a.c", "eval \"$(tool init)\"", "cd src && rm -rf *",
                 "find . -name '*.o' -delete", "find . -name cache -exec rm -rf {} +",
                 "dd if=a of=/dev/null", "gh pr view 1"));
    configure("{'bash':'allow'}");
    expect(ACTION_ALLOW, sensitive);
    configure("{'bash':{'git push origin *':'allow'}}");
    expect(ACTION_ALLOW, LINES("git push origin main"));
    expect(ACTION_ASK, LINES("git push fork main"));
}

TEST(a_read_only_policy_runs_only_what_reads)
{
    configure("{'bash':'allow'}");
    policy.read_only = true;
    expect(ACTION_ALLOW,
           LINES("ls -la | head -5", "cat README.md 2>/dev/null", "cd src && grep -rn a . | wc -l",
                 "git status --short", "git -C src log --oneline -5", "git diff HEAD -- '*.c'",
                 "git branch -a", "git tag -l 'v*'", "git config user.name", "git stash list",
                 "rg -n a --glob '*.c'", "find . -name '*.c' -exec grep -l a {} +",
                 "find . | xargs wc -l", "sed -n '1,20p;/a/p' README.md", "sed 's/a/b/g' README.md",
                 "awk -F: '$2 > 1 {print $1}' README.md", "LC_ALL=C sort -u README.md | uniq -c",
                 "for f in *.md; do echo \"$f\"; head $f; done", "timeout 5 cat README.md",
                 "sh -c 'ls'", "node --version", "date +%s", "printf '%s\\n' \"$x\"",
                 "while read -r line; do echo $line; done < README.md"));
    expect(ACTION_ASK,
           LINES("touch a", "make", "ls; rm a", "echo a > f", "ls $(touch a)", "ls | tee f", "./ls",
                 "git commit", "git branch new", "git tag v1", "git config a.b c", "git stash",
                 "git diff --output=f", "git -c core.pager=x log", "git grep -Ox a",
                 "sed -i s/a/b/ f", "sed 'w f' a", "sed 's/a/b/w f' a", "sed -n -e p -e 'e x' a",
                 "awk '{print > \"f\"}' a", "awk 'BEGIN{system(\"x\")}'", "sort -o f a",
                 "sort --out=f a", "sort $X a", "sort {-o,f}", "uniq a b", "find . -name a -delete",
                 "find . -exec touch {} +", "ls | xargs rm", "ls | xargs sort", "ls | xargs env",
                 "rg --pre x a", "LD_PRELOAD=x ls", "env PAGER=x git log", "date -s 1", "$X",
                 "sh script", "python3 -c 1", "printf -v PATH .", "read PATH", "env $X ls"));
}

TEST(always_covers_the_prefix_and_no_more)
{
    configure("{'bash':'ask'}");
    for (const char *const *line =
             LINES("touch a", "git status -s", "npm run test", "rm a", "git push origin '*'",
                   "timeout 5 make all", "sh -c 'touch b'", "git -C src log", "./*.sh a", "git");
         *line; line++)
        reply_always(*line);
    expect(ACTION_ALLOW, LINES("touch b c", "git status", "npm run test -- -v", "rm -rf build",
                               "git push origin '*'", "timeout 9 make all", "git -C src log"));
    expect(ACTION_ASK, LINES("touchy", "touch a; ls", "git log", "npm run deploy", "rm -rf .",
                             "git push origin 'main'", "git push origin '*' -f", "timeout 5 ls",
                             "sh -c ls", "git -C src commit", "./other.sh a"));
    policy.read_only = true;
    expect(ACTION_ASK, LINES("touch a"));
    reply_always("touch a");
    expect(ACTION_ALLOW, LINES("touch b"));
    add_rules(&policy.rules, "{'bash':{'touch *':'deny'}}");
    expect(ACTION_DENY, LINES("touch b"));
}

TEST(limits_and_parents_only_tighten)
{
    struct policy parent = {0};

    configure("{'bash':{'ls *':'deny'}, '$limits':{'bash':{'ls *':'ask', 'make *':'deny', "
              "'git push':'allow'}}}");
    expect(ACTION_DENY, LINES("ls", "env make"));
    expect(ACTION_ASK, LINES("git push"));
    add_rules(&parent.rules, "{'*':'allow', 'bash':{'wc *':'deny'}}");
    parent.read_only = true;
    policy.parent = &parent;
    expect(ACTION_DENY, LINES("wc a"));
    expect(ACTION_ASK, LINES("touch a"));
    expect(ACTION_ALLOW, LINES("pwd"));
    rules_release(&parent.rules);
}

TEST(the_last_matching_rule_decides)
{
    char *key = path_join(path_home(), "keys/a");

    configure("{'read':{'~/keys/*':'deny', 'a?c':'ask'}, 'web*':'deny', 'edit':{'*':'deny', "
              "'docs/*':'allow'}}");
    assert_int_equal(rules_decide(&policy.rules, "read", key), ACTION_DENY);
    assert_int_equal(rules_decide(&policy.rules, "read", "abc"), ACTION_ASK);
    assert_int_equal(rules_decide(&policy.rules, "edit", "docs/a/b.md"), ACTION_ALLOW);
    assert_int_equal(rules_decide(&granted, "read", "a"), ACTION_ASK);
    assert_true(rules_deny_all(&policy.rules, "webfetch"));
    assert_false(rules_deny_all(&policy.rules, "edit"));
    free(key);
}

TEST(the_tool_is_described_briefly)
{
    json *description = tool_describe(&tool_bash);
    char *text = json_text(description);

    assert_in_range(strlen(text), 1, 520);
    free(text);
    json_free(description);
}

static int make_project(void **state)
{
    char template[] = "/tmp/verdicts-XXXXXX";

    (void)state;
    assert_non_null(mkdtemp(template));
    scratch = path_real(template);
    for (const char *const *name = LINES("project/README.md", "project/.env", "project/src/a.c",
                                         "project/locked/key", "outside/file");
         *name; name++) {
        char *path = path_join(scratch, *name);

        assert_int_equal(file_replace(path, slice_of("a\n"), 0600, NULL), 0);
        free(path);
    }
    project.directory = project.root = project.git_dir = path_join(scratch, "project");
    setenv("HOME", scratch, 1);
    return chdir(project.root) || symlink("../outside", "out") || symlink("locked", "alias");
}

static int remove_project(void **state)
{
    (void)state;
    return folder_remove(scratch, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_allowed_command_carries_no_other),
        cmocka_unit_test(a_rule_sees_through_disguises),
        cmocka_unit_test(what_cannot_be_judged_asks_even_when_all_is_allowed),
        cmocka_unit_test(a_redirect_is_a_write),
        cmocka_unit_test(a_path_from_mktemp_is_known_to_be_temporary),
        cmocka_unit_test(file_commands_ask_before_leaving_the_project),
        cmocka_unit_test(a_protected_file_is_not_shown),
        cmocka_unit_test(sensitive_commands_ask_until_the_user_allows_them),
        cmocka_unit_test(a_read_only_policy_runs_only_what_reads),
        cmocka_unit_test(always_covers_the_prefix_and_no_more),
        cmocka_unit_test(limits_and_parents_only_tighten),
        cmocka_unit_test(the_last_matching_rule_decides),
        cmocka_unit_test(the_tool_is_described_briefly),
    };

    return cmocka_run_group_tests(tests, make_project, remove_project);
}
