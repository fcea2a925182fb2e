#include "base/text.h"
#include "provider/request.h"
#include "provider/schema.h"
#include "quoted.h"

#define PICTURE "[{'mime':'image/png','url':'data:image/png;base64,QUJD'}]"
#define MARK "'cache_control':{'type':'ephemeral'}"

static struct model model;
static struct message history[16], *listed[16];
static struct request request;
static struct buf body;

static void begin(enum protocol protocol, char *provider, char *id, const char *options)
{
    for (size_t i = 0; i < ARRAY_LEN(history); i++) {
        message_release(&history[i]);
        listed[i] = &history[i];
    }
    json_free(model.options);
    json_free((json *)request.tools);
    model = (struct model){.provider_id = provider,
                           .id = id,
                           .api_id = id,
                           .protocol = protocol,
                           .options = quoted_json(options),
                           .context_limit = 200000,
                           .output_limit = 64000,
                           .sees_images = true,
                           .reads_pdfs = true,
                           .takes_temperature = true};
    request =
        (struct request){.model = &model,
                         .system = "Be brief.",
                         .session_id = "ses_1",
                         .messages = listed,
                         .tools = quoted_json("[{'name':'ls','parameters':{'type':'object'}}]")};
}

static struct message *turn(bool from_model)
{
    history[request.message_count].from_model = from_model;
    return &history[request.message_count++];
}

static struct block *add(enum block_type type, const char *text, const char *replay)
{
    struct message *message = &history[request.message_count - 1];
    struct block *block = VEC_PUSH(message->blocks);

    *block = (struct block){.type = type, .text = xstrdup(text), .replay = quoted_json(replay)};
    return block;
}

static void user(const char *text)
{
    turn(false);
    add(BLOCK_TEXT, text, NULL);
}

static struct block *call(const char *id)
{
    struct block *block = add(BLOCK_CALL, "out", NULL);

    block->call_id = xstrdup(id);
    block->name = xstrdup("ls");
    block->arguments = xstrdup("{\"k\":1}");
    return block;
}

/* How often the body, which must be JSON, holds a fragment. */
static int count(const char *quoted)
{
    char *fragment = requote(quoted);
    int found = 0;

    buf_set_len(&body, 0);
    request_encode(&body, &request);
    json *parsed = json_parse(buf_slice(&body), NULL);
    assert_non_null(parsed);
    for (const char *at = body.data; (at = strstr(at, fragment)); at++)
        found++;
    json_free(parsed);
    free(fragment);
    return found;
}

static void expect(const char *quoted, int times)
{
    if (count(quoted) != times)
        fail_msg("%s is not %d times in %s", quoted, times, body.data);
}

TEST(cache_marks_follow_the_end_and_the_latest_two_hints)
{
    const enum protocol protocols[] = {PROTOCOL_ANTHROPIC, PROTOCOL_CHAT};

    for (size_t i = 0; i < ARRAY_LEN(protocols); i++) {
        begin(protocols[i], "openrouter", "anthropic/claude-sonnet-4.5", NULL);
        user("a"), user("b"), user(" "), user("c");
        history[0].cache_here = history[2].cache_here = history[3].cache_here = true;
        expect("'c'," MARK, 1);
        turn(true), call("t");
        expect(MARK, 4);
        expect("'b'," MARK, 1);
        expect("'out'," MARK, 1);
        expect("'a'," MARK, 0);
    }
}

TEST(a_later_request_repeats_the_earlier_one)
{
    const enum protocol protocols[] = {PROTOCOL_CHAT, PROTOCOL_RESPONSES, PROTOCOL_GEMINI};

    for (size_t i = 0; i < ARRAY_LEN(protocols); i++) {
        begin(protocols[i], "acme", "m", NULL);
        user("a");
        expect("Be brief.", 1);
        char *first = xstrndup(body.data, body.len - 2);
        turn(true), call("t");
        expect("'ls'", protocols[i] == PROTOCOL_GEMINI ? 3 : 2);
        assert_true(str_starts(body.data, first));
        free(first);
    }
}

TEST(only_signed_thinking_of_the_same_model_that_led_somewhere_is_sent)
{
    begin(PROTOCOL_ANTHROPIC, "anthropic", "claude-haiku-4-5", NULL);
    user("a");
    turn(true), add(BLOCK_REASONING, "", "{'anthropic':{'signature':'S'}}");
    add(BLOCK_REASONING, "unsigned", NULL), add(BLOCK_TEXT, "\n", NULL), call("t");
    turn(true)->foreign = true, add(BLOCK_REASONING, "x", "{'anthropic':{'signature':'F'}}"),
    call("u");
    turn(true), add(BLOCK_REASONING, "alone", "{'anthropic':{'signature':'A'}}");
    expect("[{'type':'thinking','thinking':'','signature':'S'},{'type':'tool_use'", 1);
    expect("'signature'", 1);
    expect("'assistant'", 2);
}

TEST(thinking_is_asked_for_as_each_claude_takes_it)
{
    const char *budget = "{'thinking':{'type':'enabled','budgetTokens':16000},'temperature':0.2}";

    begin(PROTOCOL_ANTHROPIC, "anthropic", "claude-sonnet-4-20250514", budget);
    expect("'max_tokens':48000,'stream':true,'thinking':{'type':'enabled','budget_tokens':16000}",
           1);
    expect("temperature", 0);
    begin(PROTOCOL_ANTHROPIC, "anthropic", "claude-opus-4-7", budget);
    expect("'thinking':{'type':'adaptive','display':'summarized'}", 1);
    assert_int_equal(request_reasoning_rule(&model), REASONING_IN_TURN);
    begin(PROTOCOL_ANTHROPIC, "anthropic", "claude-opus-5-5",
          "{'thinking':{'type':'disabled'},'effort':'low'}");
    expect("'drop_block'}},'output_config':{'effort':'low'}", 1);
    assert_int_equal(request_reasoning_rule(&model), REASONING_BOUND);
    assert_true(request_forgives_edits(&model));
    begin(PROTOCOL_ANTHROPIC, "anthropic", "claude-mythos-5-1", NULL);
    expect("drop_block", 0);
    assert_false(request_forgives_edits(&model));
}

TEST(repeated_and_foreign_ids_are_replaced_the_same_way_each_time)
{
    begin(PROTOCOL_CHAT, "acme", "m", NULL);
    turn(true), call("functions.ls:0");
    turn(true), call("functions.ls:0");
    turn(true)->foreign = true, call("a|b"), call(NULL);
    expect("functions.ls:0", 2);
    expect("a|b", 0);

    char *first = buf_detach(&body);
    for (size_t i = 0; i < request.message_count; i++)
        buf_release(&history[i].encoded);
    expect(history[1].blocks.at[0].wire_id, 2);
    assert_string_equal(body.data, first);
    free(first);
}

TEST(bad_names_and_arguments_in_a_history_are_made_acceptable)
{
    begin(PROTOCOL_RESPONSES, "acme", "m", NULL);
    turn(true);
    struct block *block = call("t");
    str_set(&block->name, "9 lives.\xC3\xA9");
    str_set(&block->arguments, "{\"k\":");
    expect("'name':'_9_lives____", 1);
    expect("'arguments':'{}'", 1);
}

TEST(mistral_gets_nine_character_ids_and_no_user_straight_after_a_result)
{
    begin(PROTOCOL_CHAT, "mistral", "magistral", NULL);
    turn(true), add(BLOCK_REASONING, "r", NULL), call("toolu_0123456789");
    user("b");
    expect("'out'},{'role':'assistant','content':'Done.'},{'role':'user'", 1);
    expect("'thinking':[{'type':'text','text':'r'}]", 1);
    expect("stream_options", 0);
    assert_int_equal(strlen(history[0].blocks.at[1].wire_id), 9);
}

TEST(reasoning_content_goes_only_to_servers_that_want_it)
{
    const struct {
        char *provider;
        int fields;
        enum reasoning_rule rule;
    } servers[] = {{"deepseek", 2, REASONING_ALWAYS},
                   {"moonshotai", 2, REASONING_IN_TURN},
                   {"zai", 2, REASONING_ALWAYS},
                   {"groq", 0, REASONING_UNSENT},
                   {"acme", 1, REASONING_OPTIONAL}};

    for (size_t i = 0; i < ARRAY_LEN(servers); i++) {
        begin(PROTOCOL_CHAT, servers[i].provider, "m", NULL);
        turn(true), add(BLOCK_REASONING, "r", "{'openaiCompatible':{'field':'reasoning_content'}}"),
            call("t");
        turn(true)->foreign = true, add(BLOCK_REASONING, "theirs", NULL), call("u");
        expect("reasoning_content", servers[i].fields);
        expect("theirs", 0);
        assert_int_equal(request_reasoning_rule(&model), servers[i].rule);
    }
}

TEST(a_router_gets_its_details_back_but_for_unsigned_claude_text)
{
    begin(PROTOCOL_CHAT, "openrouter", "m", "{'reasoningEffort':'high'}");
    turn(true);
    add(BLOCK_REASONING, "r",
        "{'openrouter':{'reasoning_details':[{'type':'reasoning.text','format':'anthropic-claude-"
        "v1'},"
        "{'id':'e'},{'id':'e'}]}}");
    call("t");
    expect("'reasoning_details':[{'id':'e'}]", 1);
    expect("'reasoning':{'effort':'high'}", 1);
}

TEST(chat_passes_unknown_options_but_not_the_clients_own)
{
    begin(PROTOCOL_CHAT, "acme", "m",
          "{'min_p':0.1,'topP':0.9,'baseURL':'u','chunkTimeout':5,'messages':1}");
    expect("'top_p':0.9,'min_p':0.1,'tools'", 1);
    expect("'messages'", 1);
    begin(PROTOCOL_CHAT, "openai", "gpt-5.4", "{'temperature':0.1,'reasoningEffort':'high'}");
    expect("'max_completion_tokens':32000", 1);
    expect("'reasoning_effort':'none'", 1);
    expect("temperature", 0);
}

TEST(responses_is_stateless_and_asks_for_reasoning_only_where_there_is_some)
{
    begin(PROTOCOL_RESPONSES, "openai", "gpt-5.5", NULL);
    turn(true), add(BLOCK_REASONING, "", "{'openai':{'reasoningEncryptedContent':'E'}}");
    add(BLOCK_REASONING, "bare", NULL), add(BLOCK_TEXT, "x", "{'openai':{'phase':'commentary'}}");
    add(BLOCK_REASONING, "last", "{'openai':{'reasoningEncryptedContent':'L'}}");
    expect(
        "'input':[{'type':'reasoning','encrypted_content':'E','summary':[]},{'type':'message',"
        "'role':'assistant','content':[{'type':'output_text','text':'x'}],'phase':'commentary'}]}",
        1);
    expect("'reasoning':{'effort':'medium','summary':'auto'},'include':['reasoning.encrypted_"
           "content']",
           1);
    expect("'store':false", 1);
    expect("'strict':false", 1);
    begin(PROTOCOL_RESPONSES, "openai", "gpt-4.1", NULL);
    expect("reasoning", 0);
}

TEST(gemini_gets_a_stand_in_signature_and_all_results_together)
{
    begin(PROTOCOL_GEMINI, "google", "gemini-3-pro",
          "{'thinkingConfig':{'thinkingLevel':'low','thinkingBudget':9}}");
    turn(true)->foreign = true, call("a"), call("b")->failed = true;
    expect("skip_thought_signature_validator", 1);
    expect("{'output':'out'}}},{'functionResponse':{'name':'ls','response':{'error':'out'}", 1);
    expect("{'thinkingLevel':'low','includeThoughts':true}", 1);
}

TEST(files_reach_a_model_that_sees_and_become_a_note_for_one_that_does_not)
{
    for (int i = 0; i < 8; i++) {
        begin((enum protocol)(i / 2), "acme", "m", NULL);
        model.sees_images = i % 2;
        user("a"), add(BLOCK_IMAGE, NULL, NULL)->files = quoted_json(PICTURE);
        turn(true), call("t")->files = quoted_json(
                        "[{'mime':'application/pdf','url':'data:application/pdf;base64,QUJD'}]");
        expect("QUJD", model.sees_images ? 2 : 0);
        expect("reads only text", model.sees_images ? 0 : 2);
    }
}

TEST(declined_tools_stay_listed)
{
    for (int i = 0; i < 4; i++) {
        begin((enum protocol)i, "acme", "m", NULL);
        request.tools_declined = true;
        user("a");
        expect("'name':'ls'", 1);
        expect(i == PROTOCOL_GEMINI ? "'NONE'" : "'none'", 1);
    }
}

TEST(a_pdf_goes_only_to_a_model_that_reads_them)
{
    begin(PROTOCOL_CHAT, "moonshotai", "kimi-k3", NULL);
    model.reads_pdfs = false;
    user("a"), add(BLOCK_IMAGE, NULL, NULL)->files = quoted_json(PICTURE);
    turn(true),
        call("t")->files =
            quoted_json("[{'mime':'application/pdf','url':'data:application/pdf;base64,UERG'}]");
    expect("QUJD", 1);
    expect("UERG", 0);
    expect("PDF is left out", 1);
}

TEST(a_failed_result_with_an_image_is_not_marked_for_claude)
{
    begin(PROTOCOL_ANTHROPIC, "anthropic", "claude-opus-5", NULL);
    turn(true), call("t")->failed = true;
    expect("is_error", 1);
    history[0].blocks.at[0].files = quoted_json(PICTURE);
    buf_release(&history[0].encoded);
    expect("is_error", 0);
}

TEST(claude_behind_any_chat_gateway_gets_cache_marks)
{
    begin(PROTOCOL_CHAT, "litellm", "claude-opus-5", NULL);
    user("a");
    expect(MARK, 2);
    begin(PROTOCOL_CHAT, "litellm", "claude-opus-5", "{'cacheMarks':false}");
    user("a");
    expect("cache", 0);
}

TEST(mistrals_models_keep_their_rules_on_other_servers)
{
    begin(PROTOCOL_CHAT, "vllm", "mistralai/Devstral-Small-2", NULL);
    turn(true), call("chatcmpl-tool-0123456789");
    user("b");
    expect("'Done.'", 1);
    assert_int_equal(strlen(history[0].blocks.at[0].wire_id), 9);
}

TEST(a_router_gets_a_list_of_details_even_if_empty_and_each_id_once)
{
    begin(PROTOCOL_CHAT, "openrouter", "deepseek/deepseek-v4-pro", NULL);
    model.reasons = true;
    turn(true), call("t");
    turn(true), call("u");
    add(BLOCK_REASONING, "",
        "{'openrouter':{'reasoning_details':[{'type':'reasoning.encrypted','id':'e','index':0},"
        "{'type':'reasoning.encrypted','id':'e','index':1}]}}");
    expect("'reasoning_details':[]", 1);
    expect("reasoning.encrypted", 1);
}

TEST(options_that_a_server_would_refuse_are_left_out)
{
    const char *agents = "{'reasoningEffort':'high','textVerbosity':'low','thinkingConfig':{}}";

    begin(PROTOCOL_CHAT, "mistral", "m", agents);
    expect("verbosity", 0);
    expect("thinkingConfig", 0);
    begin(PROTOCOL_RESPONSES, "openai", "gpt-4.1", agents);
    expect("reasoning", 0);
    expect("verbosity", 0);
    begin(PROTOCOL_RESPONSES, "azure", "gpt-5.2", NULL);
    expect("verbosity", 0);
    begin(PROTOCOL_CHAT, "azure", "gpt-5.5", agents);
    expect("'reasoning_effort':'none'", 1);
    model.variants = quoted_json("{'high':{}}");
    expect("reasoning_effort", 0);
    json_free(model.variants);
}

TEST(copilot_gets_a_stand_in_tool_for_a_history_with_calls)
{
    begin(PROTOCOL_CHAT, "github-copilot", "m", NULL);
    json_free((json *)request.tools);
    request.tools = NULL;
    user("a");
    expect("'tools'", 0);
    turn(true), call("t");
    expect("'name':'unused'", 1);
    expect("'tool_choice':'none'", 1);
}

static void expect_schema(char *id, const char *given, const char *sent)
{
    json *schema = quoted_json(given);

    begin(PROTOCOL_CHAT, "acme", id, NULL);
    schema_modernise(schema);
    json_set(json_first(request.tools), "parameters", schema);
    expect(sent, 1);
}

TEST(schemas_are_sent_as_each_model_takes_them)
{
    const char *described = "{'properties':{'a':{'description':'d','$ref':'#/$defs/A'}}}";

    expect_schema("m", "{'properties':{'p':{'type':'array','items':[{'type':'number'}]}}}",
                  "{'type':'array','items':{'anyOf':[{'type':'number'}]}}");
    expect_schema("m", "{'anyOf':[{'type':['array','null'],'required':true}]}",
                  "{'type':['array','null'],'items':{}}");
    expect_schema("m", "{'items':{'minimum':0,'exclusiveMinimum':true}}", "{'minimum':0}");
    expect_schema("m", "{'properties':{'required':{'default':{'type':'array'}}}}",
                  "{'required':{'default':{'type':'array'}}}");
    expect_schema("m", described, described);
    expect_schema("kimi-k3", described, "{'a':{'$ref':'#/$defs/A'}}");
    expect_schema(
        "google/gemini-3-pro",
        "{'required':['a','b'],'properties':{'a':{'type':['integer','null'],'enum':[1]}}}",
        "{'required':['a'],'properties':{'a':{'nullable':true,'type':'integer'}}}");
    expect_schema("google/gemini-3-pro", "{'type':['array','string']}",
                  "{'anyOf':[{'type':'array','items':{'type':'string'}},{'type':'string'}]}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cache_marks_follow_the_end_and_the_latest_two_hints),
        cmocka_unit_test(a_later_request_repeats_the_earlier_one),
        cmocka_unit_test(only_signed_thinking_of_the_same_model_that_led_somewhere_is_sent),
        cmocka_unit_test(thinking_is_asked_for_as_each_claude_takes_it),
        cmocka_unit_test(repeated_and_foreign_ids_are_replaced_the_same_way_each_time),
        cmocka_unit_test(bad_names_and_arguments_in_a_history_are_made_acceptable),
        cmocka_unit_test(mistral_gets_nine_character_ids_and_no_user_straight_after_a_result),
        cmocka_unit_test(reasoning_content_goes_only_to_servers_that_want_it),
        cmocka_unit_test(a_router_gets_its_details_back_but_for_unsigned_claude_text),
        cmocka_unit_test(chat_passes_unknown_options_but_not_the_clients_own),
        cmocka_unit_test(responses_is_stateless_and_asks_for_reasoning_only_where_there_is_some),
        cmocka_unit_test(gemini_gets_a_stand_in_signature_and_all_results_together),
        cmocka_unit_test(files_reach_a_model_that_sees_and_become_a_note_for_one_that_does_not),
        cmocka_unit_test(declined_tools_stay_listed),
        cmocka_unit_test(a_pdf_goes_only_to_a_model_that_reads_them),
        cmocka_unit_test(a_failed_result_with_an_image_is_not_marked_for_claude),
        cmocka_unit_test(claude_behind_any_chat_gateway_gets_cache_marks),
        cmocka_unit_test(mistrals_models_keep_their_rules_on_other_servers),
        cmocka_unit_test(a_router_gets_a_list_of_details_even_if_empty_and_each_id_once),
        cmocka_unit_test(options_that_a_server_would_refuse_are_left_out),
        cmocka_unit_test(copilot_gets_a_stand_in_tool_for_a_history_with_calls),
        cmocka_unit_test(schemas_are_sent_as_each_model_takes_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
