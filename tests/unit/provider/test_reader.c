#include "base/text.h"
#include "provider/reader.h"
#include "quoted.h"

#define EVENT(text) "data: " text "\n\n"
#define DELTA(fields) EVENT("{'choices':[{'delta':{" fields "}}]}")
#define CALL(fields) DELTA("'tool_calls':[{" fields "}]")
#define FINISH(reason) EVENT("{'choices':[{'delta':{},'finish_reason':'" reason "'}]}")
#define BLOCK(kind, fields) EVENT("{'type':'content_block_" kind "'," fields "}")
#define ITEM(kind, index, fields)                                                                  \
    EVENT("{'type':'response.output_item." kind "','output_index':" #index ",'item':{" fields "}"  \
          "}")
#define PARTS(parts, more) EVENT("{'candidates':[{'content':{'parts':[" parts "]}" more "}]}")

/* Such as "text(Hi) stop 5/0/0/2/0": blocks, outcome, and tokens in, read, written, out, reasoning.
 */
static char *summary(const struct reader *reader)
{
    static const char *const finishes[] = {"stop", "calls", "length", "filtered", "other"};
    const struct usage *usage = &reader->reply.usage;
    struct buf out = {0};

    VEC_EACH (block, reader->reply.blocks) {
        if (block->type == BLOCK_CALL)
            buf_printf(&out, "%s:%s", str_starts(block->call_id, "call_") ? "*" : block->call_id,
                       block->name);
        else
            buf_add_str(&out, block->type == BLOCK_TEXT ? "text" : "think");
        buf_printf(&out, "(%s)", buf_str(&block->text));
        if (block->replay)
            json_write(&out, block->replay);
        buf_add_char(&out, ' ');
    }
    buf_add_str(&out, reader->error      ? "error"
                      : reader->complete ? finishes[reader->reply.finish]
                                         : "cut");
    if (usage->input)
        buf_printf(&out, " %d/%d/%d/%d/%d", (int)usage->input, (int)usage->cache_read,
                   (int)usage->cache_write, (int)usage->output, (int)usage->reasoning);
    return buf_detach(&out);
}

/* Calls are run, and text is taken as the answer, only from a reply that counts as whole. */
static void expect_same_blocks(const struct reply *reply, const struct reply *whole)
{
    assert_int_equal(reply->finish, whole->finish);
    assert_int_equal(reply->blocks.len, whole->blocks.len);
    for (size_t i = 0; i < whole->blocks.len; i++) {
        const struct reply_block *got = &reply->blocks.at[i], *wanted = &whole->blocks.at[i];

        assert_string_equal(buf_str(&got->text), buf_str(&wanted->text));
        assert_true(!wanted->name || str_is(got->name, wanted->name));
        assert_true(!wanted->replay || json_equal(got->replay, wanted->replay));
    }
}

/* The outcome is the same wherever the bytes are cut, and a stream that stops at any byte is never
 * whole with less than all its content. */
static void expect(const struct wire *wire, const char *quoted_stream, const char *quoted_outcome)
{
    char *text = requote(quoted_stream), *outcome = requote(quoted_outcome);
    struct slice stream = slice_of(text);

    for (size_t cut = 0; cut <= stream.len; cut++) {
        struct reader reader, partial;

        reader_init(&reader, wire, (struct quirks){.claude = 405});
        reader_init(&partial, wire, reader.quirks);
        reader_feed(&reader, slice_part(stream, 0, cut));
        reader_feed(&reader, slice_part(stream, cut, stream.len));
        reader_feed(&partial, slice_part(stream, 0, cut));
        reader_close(&reader);
        reader_close(&partial);

        char *seen = summary(&reader);
        assert_string_equal(seen, outcome);
        if (partial.complete)
            expect_same_blocks(&partial.reply, &reader.reply);
        assert_true(reader.error || !partial.error);
        free(seen);
        reader_release(&reader);
        reader_release(&partial);
    }
    free(text);
    free(outcome);
}

/* clang-format off */
TEST(messages_gives_signed_thinking_calls_and_revised_usage)
{
    expect(&wire_anthropic,
           EVENT("{'type':'message_start','message':{'usage':{'input_tokens':3,'cache_read_input_tokens':20,"
                 "'cache_creation_input_tokens':7,'output_tokens':1}}}")
           BLOCK("start", "'index':0,'content_block':{'type':'thinking','thinking':'','signature':''}")
           BLOCK("delta", "'index':0,'delta':{'thinking':'h\\u00e9'}")
           EVENT("{'type':'ping'}")
           BLOCK("delta", "'index':0,'delta':{'signature':'S'}")
           BLOCK("stop", "'index':0")
           BLOCK("start", "'index':1,'content_block':{'type':'redacted_thinking','data':'R'}")
           BLOCK("start", "'index':2,'content_block':{'type':'future'}")
           BLOCK("delta", "'index':2,'delta':{'text':'skipped'}")
           BLOCK("start", "'index':3,'content_block':{'type':'tool_use','id':'t','name':'ls','input':{}}")
           BLOCK("stop", "'index':3")
           EVENT("{'type':'message_delta','delta':{'stop_reason':'tool_use'},'usage':{'input_tokens':4,"
                 "'output_tokens':9,'output_tokens_details':{'thinking_tokens':5}}}  ")
           EVENT("{'type':'message_stop'}"),
           "think(hé){'anthropic':{'signature':'S'}} think(){'anthropic':{'redactedData':'R'}} "
           "t:ls({}) calls 4/20/7/4/5");
}

TEST(a_call_cut_before_its_arguments_gets_none)
{
    expect(&wire_chat, CALL("'index':0,'id':'a','function':{'name':'rm'}") FINISH("length") FINISH("stop"),
           "a:rm() length");
}

TEST(chat_calls_are_keyed_by_index_and_may_interleave)
{
    expect(&wire_chat,
           CALL("'index':1,'id':'a','function':{'name':'x','arguments':'[1'}")
           CALL("'index':2,'id':'b','function':{'arguments':'[2'}")
           CALL("'index':1,'id':'','function':{'name':'','arguments':']'}")
           CALL("'index':2,'function':{'name':'y','arguments':']'}") FINISH("stop"),
           "a:x([1]) b:y([2]) stop");
}

TEST(chat_calls_are_told_apart_without_a_usable_index)
{
    expect(&wire_chat,
           CALL("'index':0,'id':'a','function':{'name':'x','arguments':'{}'}")
           CALL("'index':0,'id':'b','function':{'name':'y'}")
           CALL("'function':{'name':'z','arguments':{'k':1}}")
           CALL("'extra_content':{'google':{'thought_signature':'G'}}")
           CALL("'index':5,'id':'a','function':{'name':'w'}") FINISH("tool_calls"),
           "a:x({}) b:y({}) *:z({'k':1}){'google':{'thoughtSignature':'G'}} *:w({}) calls");
}

TEST(chat_usage_may_trail_the_finish_in_each_servers_spelling)
{
    expect(&wire_chat, FINISH("stop") EVENT("{'choices':[],'usage':{'prompt_tokens':10,'completion_tokens':2,"
           "'total_tokens':17,'completion_tokens_details':{'reasoning_tokens':5}}}"), "stop 10/0/0/2/5");
    expect(&wire_chat, FINISH("stop") EVENT("{'usage':{'prompt_tokens':10,'completion_tokens':7,'total_tokens':17,"
           "'prompt_cache_hit_tokens':4,'completion_tokens_details':{'reasoning_tokens':5}}}"), "stop 6/4/0/2/5");
    expect(&wire_chat, FINISH("stop") EVENT("{'x_groq':{'usage':{'prompt_tokens':9}},'timings':{'cache_n':1}}"),
           "stop 8/1/0/0/0");
}

TEST(chat_reasoning_comes_in_fields_pieces_or_tags)
{
    expect(&wire_chat, DELTA("'reasoning_content':'','reasoning':'a'") DELTA("'content':'b'") EVENT("[DONE]"),
           "think(a){'openaiCompatible':{'field':'reasoning'}} text(b) stop");
    expect(&wire_chat, DELTA("'content':[{'type':'thinking','thinking':[{'text':'a'}]},{'text':'b'}]")
           FINISH("stop"), "think(a) text(b) stop");
    expect(&wire_chat, DELTA("'content':' <th'") DELTA("'content':'ink>a<b</thi'") DELTA("'content':'nk>\\n'")
           DELTA("'content':'c <think>'") FINISH("stop"), "think(a<b) text(c <think>) stop");
    expect(&wire_chat, DELTA("'content':' <'") DELTA("'content':'table>'") FINISH("stop"), "text( <table>) stop");
}

TEST(a_routers_reasoning_details_are_joined_up_to_their_signature)
{
    expect(&wire_chat,
           DELTA("'reasoning_details':[{'type':'reasoning.text','text':'a'}]")
           DELTA("'reasoning_details':[{'type':'reasoning.text','text':'b','signature':'S'}]")
           DELTA("'reasoning_details':[{'type':'reasoning.encrypted','data':'E'}]") FINISH("stop"),
           "think(){'openrouter':{'reasoning_details':[{'type':'reasoning.text','text':'ab','signature':'S'},"
           "{'type':'reasoning.encrypted','data':'E'}]}} stop");
}

TEST(responses_items_are_keyed_by_place_and_finished_by_done)
{
    expect(&wire_responses,
           ITEM("added", 0, "'type':'reasoning','id':'1','encrypted_content':'half'")
           EVENT("{'type':'response.reasoning_summary_text.delta','output_index':0,'delta':'a'}")
           EVENT("{'type':'response.reasoning_summary_part.added','output_index':0,'summary_index':1}")
           ITEM("done", 0, "'type':'reasoning','id':'2','encrypted_content':'E','summary':[{'text':'a'},{'text':'b'}]")
           ITEM("done", 1, "'type':'message','phase':'commentary','content':[{'text':'c'}]")
           ITEM("added", 2, "'type':'function_call','call_id':'k','name':'f'")
           ITEM("done", 2, "'type':'function_call','call_id':'k','name':'f','arguments':'[1]'")
           EVENT("{'type':'response.completed','response':{'output':[],'usage':{'input_tokens':9,'output_tokens':3,"
                 "'input_tokens_details':{'cached_tokens':2,'cache_write_tokens':1}}}}"),
           "think(a\n\nb){'openai':{'reasoningEncryptedContent':'E'}} text(c){'openai':{'phase':'commentary'}} "
           "k:f([1]) calls 6/2/1/3/0");
    expect(&wire_responses,
           EVENT("{'type':'response.incomplete','response':{'incomplete_details':{'reason':'max_output_tokens'}}}"),
           "length");
}

TEST(gemini_signatures_stay_with_their_parts)
{
    expect(&wire_gemini,
           PARTS("{'text':'a','thought':true},{'text':'b'}", "")
           PARTS("{'text':'','thoughtSignature':'T'},{'functionCall':{'name':'f'},'thoughtSignature':'S'},"
                 "{'functionCall':{'id':'i','name':'g','args':{'k':1}}}", ",'finishReason':'STOP'")
           EVENT("{'usageMetadata':{'promptTokenCount':9,'cachedContentTokenCount':4,'candidatesTokenCount':2,"
                 "'thoughtsTokenCount':3}}"),
           "think(a) text(b){'google':{'thoughtSignature':'T'}} *:f({}){'google':{'thoughtSignature':'S'}} "
           "i:g({'k':1}){'google':{'callId':'i'}} stop 5/4/0/2/3");
}

TEST(arguments_in_pieces_count_only_once_the_reply_has_ended)
{
    expect(&wire_chat,
           CALL("'index':0,'id':'a','function':{'name':'rm','arguments':'{}'}")
           CALL("'index':1,'id':'b','function':{'name':'rm','arguments':'[1'}")
           CALL("'index':1,'function':{'arguments':'2]'}") FINISH("tool_calls") EVENT("[DONE]"),
           "a:rm({}) b:rm([12]) calls");
    expect(&wire_anthropic,
           BLOCK("start", "'index':0,'content_block':{'type':'tool_use','id':'a','name':'rm','input':{}}")
           BLOCK("delta", "'index':0,'delta':{'type':'input_json_delta','partial_json':'[1'}")
           BLOCK("delta", "'index':0,'delta':{'type':'input_json_delta','partial_json':'2]'}")
           BLOCK("stop", "'index':0")
           EVENT("{'type':'message_delta','delta':{'stop_reason':'tool_use'}}") EVENT("{'type':'message_stop'}"),
           "a:rm([12]) calls");
    expect(&wire_responses,
           ITEM("added", 0, "'type':'function_call','call_id':'a','name':'rm'")
           EVENT("{'type':'response.function_call_arguments.delta','output_index':0,'delta':'[1'}")
           EVENT("{'type':'response.function_call_arguments.delta','output_index':0,'delta':'2]'}")
           ITEM("done", 0, "'type':'function_call','call_id':'a','name':'rm','arguments':'[12]'")
           EVENT("{'type':'response.completed','response':{}}"),
           "a:rm([12]) calls");
    expect(&wire_gemini,
           PARTS("{'functionCall':{'name':'rm'}}", "")
           PARTS("{'functionCall':{'name':'rm','args':{'k':12}}}", ",'finishReason':'STOP'"),
           "*:rm({}) *:rm({'k':12}) stop");
}

TEST(errors_inside_a_stream_are_errors)
{
    expect(&wire_chat, DELTA("'content':'a'") FINISH("stop") EVENT("{'error':{'code':400}}"), "text(a) error");
    expect(&wire_chat, "event: error\n" EVENT("{'message':'no'}"), "error");
    expect(&wire_chat, FINISH("network_error"), "error");
    expect(&wire_chat, EVENT("{'choices':") FINISH("stop"), "error");
    expect(&wire_chat, "<html>Sign in</html>", "error");
    expect(&wire_anthropic, EVENT("{'type':'error','error':{'type':'overloaded_error'}}"), "error");
    expect(&wire_responses, EVENT("{'type':'error','code':'server_error'}"), "error");
    expect(&wire_responses, EVENT("{'type':'response.failed','response':{}}"), "error");
    expect(&wire_gemini, PARTS("", ",'finishReason':'MALFORMED_FUNCTION_CALL'"), "error");
    expect(&wire_gemini, EVENT("{'promptFeedback':{'blockReason':'SAFETY'}}"), "error");
    expect(&wire_gemini, PARTS("{'text':'a'}", "") "{\n 'error': {'code': 503}\n}", "text(a) error");
}

TEST(a_stream_without_its_end_is_cut)
{
    expect(&wire_chat, DELTA("'content':'a'"), "text(a) cut");
    expect(&wire_anthropic, EVENT("{'type':'message_delta','delta':{'stop_reason':'end_turn'}}"), "cut");
    expect(&wire_responses, EVENT("{'type':'response.created'}") EVENT("[DONE]"), "cut");
    expect(&wire_gemini, PARTS("{'text':'a'}", ""), "text(a) cut");
}
/* clang-format on */

TEST(a_reply_of_endless_calls_is_an_error)
{
    struct reader reader;

    reader_init(&reader, &wire_gemini, (struct quirks){0});
    char *event = requote(PARTS("{'functionCall':{'name':'f'}}", ""));
    for (int i = 0; i < 4096; i++)
        reader_feed(&reader, slice_of(event));
    assert_false(reader.error);
    reader_feed(&reader, slice_of(event));
    assert_true(reader.error);
    reader_release(&reader);
    free(event);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_gives_signed_thinking_calls_and_revised_usage),
        cmocka_unit_test(a_call_cut_before_its_arguments_gets_none),
        cmocka_unit_test(chat_calls_are_keyed_by_index_and_may_interleave),
        cmocka_unit_test(chat_calls_are_told_apart_without_a_usable_index),
        cmocka_unit_test(chat_usage_may_trail_the_finish_in_each_servers_spelling),
        cmocka_unit_test(chat_reasoning_comes_in_fields_pieces_or_tags),
        cmocka_unit_test(a_routers_reasoning_details_are_joined_up_to_their_signature),
        cmocka_unit_test(responses_items_are_keyed_by_place_and_finished_by_done),
        cmocka_unit_test(gemini_signatures_stay_with_their_parts),
        cmocka_unit_test(arguments_in_pieces_count_only_once_the_reply_has_ended),
        cmocka_unit_test(errors_inside_a_stream_are_errors),
        cmocka_unit_test(a_stream_without_its_end_is_cut),
        cmocka_unit_test(a_reply_of_endless_calls_is_an_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
