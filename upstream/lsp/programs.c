#include "lsp/programs.h"

#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "config/trust.h"

#define C_FILES ".c .h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .m .mm"
#define JS_FILES ".ts .tsx .mts .cts .js .jsx .mjs .cjs"
#define JVM_MARKERS "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts"

struct built_in {
    const char *id, *command, *extensions, *markers;
};

static const struct built_in servers[] = {
    {"clangd", "clangd --log=error", C_FILES, "compile_commands.json compile_flags.txt .clangd"},
    {"gopls", "gopls", ".go", "go.work go.mod"},
    {"jdtls", "jdtls", ".java", JVM_MARKERS},
    {"kotlin-ls", "kotlin-language-server", ".kt .kts", JVM_MARKERS},
    {"pyright", "pyright-langserver --stdio", ".py .pyi",
     "pyproject.toml pyrightconfig.json setup.py setup.cfg requirements.txt Pipfile"},
    {"rust", "rust-analyzer", ".rs", "Cargo.toml"},
    {"typescript", "typescript-language-server --stdio", JS_FILES,
     "tsconfig.json jsconfig.json package.json"},
    {0},
};

/* One with markers runs only where the project has chosen its style. */
static const struct built_in formatters[] = {
    {"clang-format", "clang-format -i $FILE", C_FILES, ".clang-format _clang-format"},
    {"gofmt", "gofmt -w $FILE", ".go"},
    {"prettier", "prettier --write $FILE", JS_FILES " .css .scss .html .json .md .vue .yaml .yml",
     ".prettierrc .prettierrc.json .prettierrc.yaml .prettierrc.yml .prettierrc.js "
     "prettier.config.js prettier.config.mjs node_modules/.bin/prettier"},
    {"ruff", "ruff format --no-cache $FILE", ".py .pyi", "ruff.toml .ruff.toml .ruff_cache"},
    {"zig", "zig fmt $FILE", ".zig .zon"},
    {0},
};

static json *words_of(const char *text)
{
    struct strv words = {0};

    if (!text)
        return NULL;
    text_split_words(&words, text);
    json *list = json_strings(&words);

    strv_release(&words);
    return list;
}

static json *list_programs(const struct built_in *built_in, const json *own)
{
    json *all = json_object(), *list = json_array();

    for (; built_in->id; built_in++)
        json_add(all, built_in->id,
                 json_build("{command:o, extensions:o, markers:o}", words_of(built_in->command),
                            words_of(built_in->extensions), words_of(built_in->markers)));
    JSON_EACH (entry, own)
        json_update(json_ensure(all, json_key(entry)), entry);
    JSON_EACH (entry, all) {
        if (json_bool(entry, "disabled", false) || !json_first(json_get(entry, "command")))
            continue;
        json_set_str(entry, "id", json_key(entry));
        json_append(list, json_copy(entry));
    }
    json_free(all);
    return list;
}

json *programs_servers(const struct config *config)
{
    return list_programs(servers, json_get(config->values, "lsp"));
}

json *programs_formatters(const struct config *config)
{
    const json *key = json_get(config->values, "formatter");

    if (!key || !json_bool(key, NULL, true))
        return json_array();
    json *list = list_programs(formatters, key);

    /* The user's own command runs wherever it applies. */
    JSON_EACH (formatter, list)
        if (json_get(json_get(key, json_str(formatter, "id")), "command"))
            json_set(formatter, "markers", NULL);
    return list;
}

bool program_handles(const json *program, const char *path)
{
    const json *extensions = json_get(program, "extensions");

    JSON_EACH (each, extensions) {
        const char *text = json_str_or(each, NULL, "");

        if (strcasecmp(text, path_extension(path)) == 0 || str_is(text, path_name(path)))
            return true;
    }
    return !json_first(extensions);
}

static bool holds_marker(const json *program, const char *folder)
{
    bool found = false;

    JSON_EACH (marker, json_get(program, "markers")) {
        char *path = path_join(folder, json_str(marker, NULL));

        found = found || access(path, F_OK) == 0;
        free(path);
    }
    return found;
}

char *program_marked_folder(const json *program, const struct project *project, const char *path)
{
    char *folder = path_parent(path);

    while (path_within(trust_root(project), folder)) {
        if (holds_marker(program, folder))
            return folder;
        if (str_is(folder, "/"))
            break;
        char *parent = path_parent(folder);

        free(folder);
        folder = parent;
    }
    free(folder);
    return NULL;
}

char *program_locate(const json *program, const struct project *project)
{
    const char *name = json_str_or(json_first(json_get(program, "command")), NULL, "");
    char *path = strchr(name, '/') ? path_resolve(project->directory, name) : process_which(name);

    if (!path && str_is(name, "prettier"))
        path = path_join(trust_root(project), "node_modules/.bin/prettier");
    if (path && (*path != '/' || !file_exists(path))) {
        free(path);
        return NULL;
    }
    return path;
}

static char *with_file(const char *word, const char *file)
{
    struct buf text = {0};

    for (const char *at; file && (at = strstr(word, "$FILE")); word = at + strlen("$FILE"))
        buf_printf(&text, "%.*s%s", (int)(at - word), word, file);
    buf_add_str(&text, word);
    return buf_detach(&text);
}

int program_command(struct strv *argv, struct strv *env, const json *program,
                    const struct project *project, const char *file, struct error *err)
{
    const json *first = json_first(json_get(program, "command"));
    char *path = program_locate(program, project);

    if (!path)
        return error_set_kind(err, ERROR_NOT_FOUND, "%s is not installed", json_str(first, NULL));
    strv_take(argv, path);
    for (const json *word = json_next(first); word; word = json_next(word))
        strv_take(argv, with_file(json_str_or(word, NULL, ""), file));
    JSON_EACH (value, json_get(program, file ? "environment" : "env"))
        strv_take(env, xasprintf("%s=%s", json_key(value), json_str_or(value, NULL, "")));
    return 0;
}

const char *program_language_id(const char *path)
{
    static const char *const names[][2] = {
        {"cpp", ".h .cc .cxx .c++ .hh .hpp .hxx .h++ "},
        {"csharp", ".cs "},
        {"elixir", ".ex .exs "},
        {"haskell", ".hs "},
        {"javascript", ".js .mjs .cjs "},
        {"javascriptreact", ".jsx "},
        {"kotlin", ".kt .kts "},
        {"markdown", ".md "},
        {"objective-c", ".m "},
        {"objective-cpp", ".mm "},
        {"ocaml", ".ml .mli "},
        {"python", ".py .pyi "},
        {"ruby", ".rb "},
        {"rust", ".rs "},
        {"shellscript", ".sh .bash .zsh "},
        {"terraform", ".tf "},
        {"typescript", ".ts .mts .cts "},
        {"typescriptreact", ".tsx "},
        {"yaml", ".yml "},
    };
    const char *extension = path_extension(path), *id = *extension ? extension + 1 : "plaintext";
    char *word = xasprintf("%s ", extension);

    for (size_t i = 0; *extension && i < ARRAY_LEN(names); i++)
        if (str_holds(names[i][1], word))
            id = names[i][0];
    free(word);
    return id;
}
