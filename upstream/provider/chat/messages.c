#include "provider/chat/messages.h"

#include "base/text.h"

#define AFTER_RESULTS "{\"role\":\"assistant\",\"content\":\"Done.\"}"

enum reasoning_form {
    FORM_NONE,
    FORM_AS_RECEIVED, /* only what came in a field that such servers also accept */
    FORM_CONTENT,     /* reasoning_content, on every message */
    FORM_DETAILS,     /* OpenRouter's reasoning_details */
    FORM_PIECES,      /* Mistral's list of content */
};

static enum reasoning_form reasoning_form(const struct model *model, const struct quirks *quirks)
{
    switch (quirks->server) {
    case SERVER_CEREBRAS:
    case SERVER_GOOGLE:
    case SERVER_GROQ:
    case SERVER_OPENAI:
    case SERVER_XAI:
        return FORM_NONE;
    case SERVER_COPILOT:
        return FORM_AS_RECEIVED;
    case SERVER_MISTRAL:
        return FORM_PIECES;
    case SERVER_OPENROUTER:
        return FORM_DETAILS;
    default:
        if (str_is(model->reasoning_field, "reasoning_details"))
            return FORM_DETAILS;
        if (model->reasoning_field || quirks->is_deepseek || quirks->is_kimi ||
            quirks->server == SERVER_ZAI)
            return FORM_CONTENT;
        return FORM_AS_RECEIVED;
    }
}

enum reasoning_rule chat_reasoning_rule(const struct model *model, const struct quirks *quirks)
{
    enum reasoning_form form = reasoning_form(model, quirks);

    if (form == FORM_NONE)
        return REASONING_UNSENT;
    if (quirks->is_deepseek || quirks->server == SERVER_ZAI)
        return REASONING_ALWAYS;
    if (quirks->claude >= 501)
        return REASONING_BOUND;
    if (form == FORM_CONTENT || form == FORM_DETAILS || quirks->claude || quirks->gemini)
        return REASONING_IN_TURN;
    return REASONING_OPTIONAL;
}

bool chat_takes_marks(const struct encoder *encoder)
{
    return encoder->quirks.claude && json_bool(encoder->model->options, "cacheMarks", true);
}

static json *text_piece(const char *text)
{
    return json_build("{type:'text', text:s}", text);
}

/* A plain string is what every server takes, but a cache mark needs a piece to sit on. */
static json *text_content(const struct encoder *encoder, const char *text)
{
    return chat_takes_marks(encoder) ? json_build("[o]", text_piece(text)) : json_string(text);
}

static void add_paragraph(struct buf *text, const char *paragraph)
{
    if (str_blank(paragraph))
        return;
    if (text->len)
        buf_add_str(text, "\n\n");
    buf_add_str(text, paragraph);
}

/* Files go to `pieces`; the note for one that cannot be sent joins `text`. */
static void sort_files(const struct encoder *encoder, const json *files, json *pieces,
                       struct buf *text)
{
    JSON_EACH (entry, files) {
        struct wire_file file = wire_file_of(encoder, entry);

        if (file.note)
            add_paragraph(text, file.note);
        else if (file.is_pdf)
            json_append(pieces, json_build("{type:'file', file:{filename:s, file_data:s}}",
                                           json_str_or(entry, "filename", "file.pdf"), file.url));
        else
            json_append(pieces, json_build("{type:'image_url', image_url:{url:s}}", file.url));
    }
}

/* Takes `files`. The text comes last, where a cache mark can go. */
static void add_user_turn(const struct encoder *encoder, const char *text, json *files, json *items)
{
    json *content = files;

    if (!json_first(files)) {
        json_free(files);
        content = *text ? text_content(encoder, text) : NULL;
    } else if (*text) {
        json_append(files, text_piece(text));
    }
    if (content)
        json_append(items, json_build("{role:'user', content:o}", content));
}

static void add_user_message(const struct encoder *encoder, const struct message *message,
                             json *items)
{
    json *files = json_array();
    struct buf text = {0};

    VEC_EACH (block, message->blocks) {
        if (block->type == BLOCK_TEXT)
            add_paragraph(&text, block->text);
        sort_files(encoder, block->files, files, &text);
    }
    add_user_turn(encoder, buf_str(&text), files, items);
    buf_release(&text);
}

/* Claude and Gemini refuse reasoning text that has no signature. */
static bool detail_is_accepted(const struct quirks *quirks, const json *detail, const json *earlier)
{
    const char *format = json_str(detail, "format"), *id = json_str(detail, "id");
    bool is_sealed = json_is(detail, "type", "reasoning.encrypted");

    if (!json_is(detail, "type", "reasoning.text")) {
        JSON_EACH (other, earlier)
            if (id && json_is(other, "id", id) &&
                (is_sealed ? json_is(other, "type", "reasoning.encrypted")
                           : json_equal(other, detail)))
                return false;
        return true;
    }
    return !str_blank(json_str(detail, "signature")) ||
           !(quirks->claude || str_starts(format, "anthropic") || str_starts(format, "google"));
}

static json *reasoning_details(const struct encoder *encoder, const struct message *message)
{
    json *details = NULL;

    VEC_EACH (block, message->blocks) {
        const json *kept = wire_replay(message, block, "openrouter.reasoning_details");

        if (!kept || details)
            continue;
        details = json_array();
        JSON_EACH (detail, kept)
            if (detail_is_accepted(&encoder->quirks, detail, details))
                json_append(details, json_copy(detail));
    }
    /* From an empty list OpenRouter makes the empty field that DeepSeek and Kimi insist on. */
    if (!details && encoder->quirks.server == SERVER_OPENROUTER && encoder->model->reasons)
        return json_array();
    return details;
}

static const json *first_replay(const struct message *message, const char *path)
{
    VEC_EACH (block, message->blocks)
        if (wire_replay(message, block, path))
            return wire_replay(message, block, path);
    return NULL;
}

static void add_reasoning(const struct encoder *encoder, const struct message *message,
                          const char *text, json *turn)
{
    enum reasoning_form form = reasoning_form(encoder->model, &encoder->quirks);
    const json *opaque = first_replay(message, "copilot.reasoningOpaque");

    if (form == FORM_CONTENT) {
        /* Kimi takes an empty field for a missing one. */
        bool padded = !*text && encoder->quirks.is_kimi && wire_has_calls(message);

        json_set_str(turn, "reasoning_content", padded ? " " : text);
    } else if (form == FORM_DETAILS || form == FORM_AS_RECEIVED) {
        json_add(turn, "reasoning_details", reasoning_details(encoder, message));
    }
    if (form != FORM_AS_RECEIVED)
        return;
    if (opaque) {
        json_set_str(turn, "reasoning_text", *text ? text : NULL);
        json_set(turn, "reasoning_opaque", json_copy(opaque));
    } else if (*text && json_is(first_replay(message, "openaiCompatible.field"), NULL,
                                "reasoning_content")) {
        json_set_str(turn, "reasoning_content", text);
    }
}

static json *tool_calls(const struct encoder *encoder, const struct message *message)
{
    bool signs = encoder->quirks.server == SERVER_GOOGLE && encoder->quirks.gemini >= 300;
    json *calls = json_array();

    VEC_EACH (block, message->blocks) {
        if (block->type != BLOCK_CALL)
            continue;
        const char *signature = json_str(wire_replay(message, block, "google"), "thoughtSignature");
        if (!signature && signs && !json_first(calls))
            signature = WIRE_NO_THOUGHT_SIGNATURE;
        json *extra = signature ? json_build("{google:{thought_signature:s}}", signature) : NULL;
        json_append(calls, json_build("{id:s, type:'function', function:{name:o, arguments:o}, "
                                      "extra_content:o}",
                                      block->wire_id, wire_tool_name(block->name),
                                      wire_arguments_text(block), extra));
    }
    return calls;
}

static json *model_content(const struct encoder *encoder, const char *text, const char *reasoning)
{
    if (*reasoning && reasoning_form(encoder->model, &encoder->quirks) == FORM_PIECES)
        return json_build("[{type:'thinking', thinking:[o]}, o]", text_piece(reasoning),
                          *text ? text_piece(text) : NULL);
    /* Some local chat templates fail on null, and the Claude behind a gateway on "". */
    if (!*text)
        return encoder->quirks.claude || encoder->quirks.gemini || encoder->quirks.is_kimi
                   ? json_null()
                   : json_string("");
    return text_content(encoder, text);
}

static json *model_turn(const struct encoder *encoder, const struct message *message)
{
    struct buf text = {0}, reasoning = {0};
    json *turn = NULL;

    VEC_EACH (block, message->blocks) {
        if (block->type == BLOCK_TEXT)
            add_paragraph(&text, block->text);
        else if (block->type == BLOCK_REASONING && !message->foreign)
            buf_add_str(&reasoning, block->text);
    }
    if (text.len || wire_has_calls(message)) {
        turn = json_build("{role:'assistant'}");
        add_reasoning(encoder, message, buf_str(&reasoning), turn);
        json_add(turn, "content", model_content(encoder, buf_str(&text), buf_str(&reasoning)));
        if (wire_has_calls(message))
            json_add(turn, "tool_calls", tool_calls(encoder, message));
    }
    buf_release(&text);
    buf_release(&reasoning);
    return turn;
}

/* Only a user message may hold files, so those of the results follow in one. */
static void add_results(const struct encoder *encoder, const struct message *message, json *items)
{
    json *files = json_array();

    VEC_EACH (block, message->blocks) {
        struct buf text = {0};

        if (block->type != BLOCK_CALL)
            continue;
        buf_add_str(&text, str_blank(block->text) ? "(no output)" : block->text);
        sort_files(encoder, block->files, files, &text);
        json_append(items, json_build("{role:'tool', tool_call_id:s, content:o}", block->wire_id,
                                      text_content(encoder, buf_str(&text))));
        buf_release(&text);
    }
    bool has_files = json_first(files) != NULL;
    if (has_files && encoder->quirks.is_mistral)
        json_append(items, json_raw(xstrdup(AFTER_RESULTS)));
    add_user_turn(encoder, has_files ? "These files belong to the tool results above." : "", files,
                  items);
}

void chat_message(const struct encoder *encoder, const struct message *message, json *items)
{
    if (!message->from_model) {
        add_user_message(encoder, message, items);
        return;
    }
    json_append(items, model_turn(encoder, message));
    add_results(encoder, message, items);
}

static char *system_turn(const struct encoder *encoder)
{
    const char *system = encoder->request->system;

    if (str_blank(system))
        return NULL;
    json *turn = json_build("{role:'system', content:o}", text_content(encoder, system));
    if (chat_takes_marks(encoder) && encoder->quirks.server == SERVER_COPILOT)
        json_add(turn, "copilot_cache_control", json_build("{type:'ephemeral'}"));
    else if (chat_takes_marks(encoder))
        json_add(json_first(json_get(turn, "content")), "cache_control",
                 json_build("{type:'ephemeral'}"));
    char *text = json_text(turn);
    json_free(turn);
    return text;
}

char *chat_before(const struct encoder *encoder, const struct message *previous,
                  const struct message *next)
{
    if (!previous)
        return system_turn(encoder);
    /* Mistral refuses a user message straight after a result. */
    if (encoder->quirks.is_mistral && !next->from_model && wire_has_calls(previous))
        return xstrdup(AFTER_RESULTS);
    return NULL;
}
