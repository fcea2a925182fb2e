#include "provider/failure.h"

#include <curl/curl.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

enum { FIRST_BACKOFF_MS = 500, MAX_BACKOFF_MS = 30000, MAX_MESSAGE_CHARS = 800 };

/* All of these are sought, in either case, in the error's codes and message. */
static const char *const throttled[] = {
    "rate limit", "rate_limit", "too many requests", "throttling", "slow_down", NULL,
};
static const char *const transient[] = {
    "overloaded", "server_error",  "api_error",          "internal",  "unavailable",
    "timeout",    "network_error", "resource_exhausted", "try again", NULL,
};
static const char *const misspoken[] = {
    "tool_use_failed",
    "malformed_function_call",
    "unexpected_tool_call",
    NULL,
};
static const char *const spent[] = {
    "insufficient_quota",
    "credit_balance_exhausted",
    "spend_limit_exceeded",
    "usage_not_included",
    "usage_limit_reached",
    "insufficient balance",
    "exceeded_current_quota",
    "usage limit reached",
    "reached your usage limit",
    "credit balance is too low",
    NULL,
};
static const char *const no_such_model[] = {
    "model_not_found", "model_not_supported", "model is not supported",
    "model not found", "unknown model",       "not a valid model",
    "invalid model",   "model not exist",     NULL,
};
static const char *const bad_key[] = {
    "authentication_error", "invalid_api_key", "api key not valid",
    "api_key_invalid",      "api key expired", NULL,
};
static const char *const overflow[] = {
    "context_length_exceeded",
    "prompt is too long",
    "exceed context limit",
    "request_too_large",
    "request entity too large",
    "exceeds the context window",
    "maximum context length",
    "maximum prompt length is",
    "reduce the length of the messages",
    "input is too long for requested model",
    "model_context_window_exceeded",
    "exceeds the limit of",
    "exceeded model token limit",
    "exceeds the available context size",
    "exceed_context_size_error",
    "greater than the context length",
    "prompt too long; exceeded",
    "context window exceeds limit",
    "too many tokens",
    "token limit exceeded",
    "maximum allowed input length",
    "context length is only",
    "tokens in request more than max tokens allowed",
    "longer than the model's context length",
    NULL,
};
static const char *const bad_signature[] = {
    "bound to a different conversation",
    "invalid signature",
    "invalid `signature`",
    "assistant message cannot be modified",
    "invalid_encrypted_content",
    "corrupted thought signature",
    "thought signature is not valid",
    NULL,
};
static const char *const bad_file[] = {"image", "pdf", "media_type", "multimodal", NULL};
static const char *const filtered[] = {"content_filter", "content_policy_violation", NULL};

static bool holds_any(const char *text, const char *const *fragments)
{
    for (; *fragments; fragments++)
        if (str_holds(text, *fragments))
            return true;
    return false;
}

/* The part of a body that has the error's fields. */
static const json *error_in(const json *body)
{
    if (json_kind(body) == JSON_ARRAY)
        body = json_first(body);
    return json_get(body, "error") ? json_get(body, "error") : body;
}

static char *message_of(const json *error)
{
    const json *said = json_get(error, "message");
    struct buf text = {0};

    if (!said)
        said = json_get(error, "detail") ? json_get(error, "detail") : error;
    if (json_str(said, NULL))
        buf_add_str(&text, json_str(said, NULL));
    else if (json_first(said))
        json_write(&text, said);
    /* A router passes on what the provider behind it said. */
    if (json_str(error, "metadata.raw"))
        buf_printf(&text, ": %s", json_str(error, "metadata.raw"));
    return buf_detach(&text);
}

static int64_t scaled_wait(const char *number, double unit_ms)
{
    double ms = strtod(number, NULL) * unit_ms;

    return ms > 0 ? (int64_t)MIN_OF(ms, 1e12) : 0;
}

/* Reads "20ms", "1.2s", "1h2m3s" and "5 seconds". */
static int64_t duration_ms(const char *text)
{
    int64_t total = 0;

    while (text && *text >= '0' && *text <= '9') {
        const char *unit = text + strspn(text, "0123456789. ");
        double unit_ms = str_starts(unit, "ms") || str_starts(unit, "milli") ? 1
                         : *unit == 's'                                      ? 1e3
                         : *unit == 'm'                                      ? 60e3
                         : *unit == 'h'                                      ? 3600e3
                                                                             : 0;

        total += scaled_wait(text, unit_ms);
        text = unit + strspn(unit, "hms");
    }
    return total;
}

static int64_t wait_asked(const json *headers, const json *error, const char *message)
{
    const char *after = json_str(headers, "retry-after");
    const char *advice = strcasestr(message, "try again in ");

    if (json_str(headers, "retry-after-ms"))
        return scaled_wait(json_str(headers, "retry-after-ms"), 1);
    if (after && after[strspn(after, "0123456789.")])
        return MAX_OF((int64_t)curl_getdate(after, NULL) * 1000 - clock_now_ms(), 0);
    if (after)
        return scaled_wait(after, 1000);
    JSON_EACH (detail, json_get(error, "details"))
        if (json_str(detail, "retryDelay"))
            return duration_ms(json_str(detail, "retryDelay"));
    return advice ? duration_ms(advice + strlen("try again in ")) : 0;
}

static bool is_overflow(int status, const char *clues)
{
    if (status == 429 || holds_any(clues, throttled))
        return false;
    return status == 413 || (status == 400 && str_blank(clues)) || holds_any(clues, overflow) ||
           (str_holds(clues, "input token count") && str_holds(clues, "exceeds the maximum"));
}

static enum failure_kind kind_of(int status, const char *clues, bool sent_files)
{
    if (status == 401 || holds_any(clues, bad_key))
        return FAILURE_AUTH;
    if (holds_any(clues, bad_signature))
        return FAILURE_BINDING;
    if (holds_any(clues, filtered))
        return FAILURE_FILTERED;
    /* A report of too many tokens may list the images' share. */
    if (is_overflow(status, clues) && str_holds(clues, "token"))
        return FAILURE_OVERFLOW;
    if (sent_files && status != 429 && holds_any(clues, bad_file))
        return FAILURE_IMAGE;
    return is_overflow(status, clues) ? FAILURE_OVERFLOW : FAILURE_API;
}

static bool may_pass(int status, const json *headers, const char *clues)
{
    if (holds_any(clues, spent) || str_holds(clues, "invalid_prompt") ||
        json_is(headers, "x-should-retry", "false"))
        return false;
    if (json_is(headers, "x-should-retry", "true") || holds_any(clues, misspoken))
        return true;
    if (status)
        return status == 408 || status == 409 || status == 429 || status >= 500;
    return holds_any(clues, throttled) || holds_any(clues, transient);
}

static bool is_out_of_reach(int status, const char *clues)
{
    return status == 402 || status == 404 || status == 429 || status >= 500 ||
           (status == 403 && str_holds(clues, "model")) || holds_any(clues, spent) ||
           holds_any(clues, no_such_model);
}

/* An error inside a stream may name the status that it would have had. */
static int status_of(const struct provider_error *error, const json *fields)
{
    int64_t named = json_int(fields, "code", json_int(fields, "status_code", 0));

    if (error->status)
        return error->status;
    return named >= 400 && named <= 599 ? (int)named : 0;
}

static void add_wait(struct buf *out, const char *lead, int64_t ms)
{
    char *wait = failure_duration_text(ms);

    buf_printf(out, " (%s %s)", lead, wait);
    free(wait);
}

static char *describe(const struct provider_error *error, const struct verdict *verdict,
                      const char *said)
{
    char *masked = log_mask(said), *line = text_one_line(masked, MAX_MESSAGE_CHARS);
    int64_t reset_ms = json_int(error_in(error->body), "resets_at", 0) * 1000 - clock_now_ms();
    struct buf text = {0};

    buf_add_str(&text, error->provider);
    if (error->status)
        buf_printf(&text, " answered %d", error->status);
    if (*line || !error->status)
        buf_printf(&text, ": %s", *line ? line : "the reply failed with no reason given");
    if (verdict->wait_ms > MAX_WAIT_MS)
        add_wait(&text, "it asks for a wait of", verdict->wait_ms);
    else if (reset_ms > 0)
        add_wait(&text, "the limit resets in", reset_ms);
    if (error->status / 100 == 3)
        buf_add_str(&text, " (a redirect, which is not followed; correct the provider's baseURL)");
    free(line);
    free(masked);
    return buf_detach(&text);
}

struct verdict failure_judge(const struct provider_error *error)
{
    const json *fields = error_in(error->body);
    char *said = message_of(fields);
    char *clues =
        xasprintf("%s %s %s %s", json_str_or(fields, "code", ""), json_str_or(fields, "type", ""),
                  json_str_or(fields, "status", ""), said);
    int status = status_of(error, fields);
    struct verdict verdict = {
        .failure = {.kind = kind_of(status, clues, error->sent_files), .status = error->status},
        .few_retries = holds_any(clues, misspoken),
    };

    if (verdict.failure.kind == FAILURE_API && may_pass(status, error->headers, clues)) {
        verdict.failure.retryable = true;
        verdict.wait_ms = wait_asked(error->headers, fields, said);
    }
    verdict.failure.unavailable =
        verdict.failure.retryable ||
        (verdict.failure.kind == FAILURE_API && is_out_of_reach(status, clues));
    verdict.failure.message = describe(error, &verdict, said);
    free(clues);
    free(said);
    return verdict;
}

int64_t failure_backoff_ms(int attempt)
{
    int64_t wait = MIN_OF((int64_t)FIRST_BACKOFF_MS << MIN_OF(attempt - 1, 16), MAX_BACKOFF_MS);

    /* Up to a quarter less, so that clients that failed together do not return together. */
    return wait - wait * (clock_steady_ms() % 251) / 1000;
}

char *failure_duration_text(int64_t ms)
{
    int64_t minutes = (ms + 30000) / 60000;

    if (ms < 120000)
        return xasprintf("%.3g s", (double)ms / 1000);
    if (minutes < 60)
        return xasprintf("%" PRId64 " min", minutes);
    if (minutes % 60 == 0)
        return xasprintf("%" PRId64 " h", minutes / 60);
    return xasprintf("%" PRId64 " h %" PRId64 " min", minutes / 60, minutes % 60);
}
