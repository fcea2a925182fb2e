#include "cockpit/tracker.h"

#include <strings.h>
#include <time.h>

#include "base/log.h"
#include "base/text.h"

enum { DAY_SECONDS = 86400 };

/* Where an issue has several, as between two requests of ours, the first is its status. */
static const struct status {
    const char *name, *color;
} statuses[] = {
    {"todo", "1d76db"},          {"needs-human", "b60205"}, {"ai-review", "0e8a16"},
    {"needs-changes", "d93f0b"}, {"review", "5319e7"},      {"wip", "fbca04"},
    {"pending", "cccccc"},
};

static const json *find_label(const json *labels, const char *name)
{
    JSON_EACH (label, labels)
        if (strcasecmp(json_str_or(label, "name", ""), name) == 0)
            return label;
    return NULL;
}

static const char *status_of(const json *raw)
{
    for (size_t i = 0; i < ARRAY_LEN(statuses); i++)
        if (find_label(json_get(raw, "labels"), statuses[i].name))
            return statuses[i].name;
    return NULL;
}

static int number_of(const json *value)
{
    return (int)json_int(value, "number", 0);
}

static json *masked(const json *value, const char *key)
{
    char *text = log_mask(json_str_or(value, key, ""));
    json *string = json_string(text);

    free(text);
    return string;
}

static json *describe_issue(const json *raw)
{
    json *labels = json_array();

    JSON_EACH (label, json_get(raw, "labels"))
        json_append(labels, json_string(json_str(label, "name")));
    return json_build("{number:i, title:o, body:o, url:s, labels:o, status:s, open:b}",
                      number_of(raw), masked(raw, "title"), masked(raw, "body"),
                      json_str(raw, "html_url"), labels, status_of(raw),
                      json_is(raw, "state", "open"));
}

static json *describe_pull(const json *raw)
{
    return json_build("{number:i, url:s, open:b, merged:b, head:s}", number_of(raw),
                      json_str(raw, "html_url"), !json_is(raw, "state", "closed"),
                      json_bool(raw, "merged", false), json_str(raw, "head.sha"));
}

static const json *open_issues(struct errand *errand, const char *label)
{
    return errand_list(errand, "/issues?state=open%s%s%s",
                       errand_is_github(errand) ? "" : "&type=issues", label ? "&labels=" : "",
                       label ? label : "");
}

json *tracker_issues(struct errand *errand, const json *input)
{
    const char *status = json_str(input, "status");
    json *issues = json_array();

    /* GitHub lists pull requests too, and Gitea ignores a label that does not exist. */
    JSON_EACH (raw, open_issues(errand, status))
        if (!json_get(raw, "pull_request") &&
            (!status || find_label(json_get(raw, "labels"), status)))
            json_append(issues, describe_issue(raw));
    return issues;
}

json *tracker_issue(struct errand *errand, const json *input)
{
    return describe_issue(errand_send(errand, "GET", NULL, "/issues/%d", number_of(input)));
}

/* Makes the label if the repository lacks it. GitHub takes labels by name and Gitea by id. */
static json *label_list(struct errand *errand, const char *name)
{
    const json *label = find_label(errand_list(errand, "/labels?"), name);

    for (size_t i = 0; !label && i < ARRAY_LEN(statuses); i++)
        if (str_is(statuses[i].name, name))
            label =
                errand_send(errand, "POST",
                            json_build("{name:s, color:s}", name, statuses[i].color), "/labels");
    return json_build("[c]", json_get(label, errand_is_github(errand) ? "name" : "id"));
}

json *tracker_file(struct errand *errand, const json *input)
{
    json *fields = json_build("{title:o, body:o}", masked(input, "title"), masked(input, "body"));

    JSON_EACH (raw, open_issues(errand, NULL)) {
        if (json_is(raw, "title", json_str(fields, "title")) &&
            json_is(raw, "body", json_str(fields, "body"))) {
            json_free(fields);
            return describe_issue(raw);
        }
    }
    json_set(fields, "labels", label_list(errand, "pending"));
    return describe_issue(errand_send(errand, "POST", fields, "/issues"));
}

static void remove_label(struct errand *errand, int number, const struct status *status,
                         const json *label)
{
    if (errand_is_github(errand))
        errand_send(errand, "DELETE", NULL, "/issues/%d/labels/%s", number, status->name);
    else
        errand_send(errand, "DELETE", NULL, "/issues/%d/labels/%d", number,
                    (int)json_int(label, "id", 0));
}

json *tracker_mark(struct errand *errand, const json *input)
{
    int number = number_of(input);
    const char *wanted = json_str(input, "status"), *from = json_str(input, "only_from");
    const json *raw = errand_send(errand, "GET", NULL, "/issues/%d", number);
    const json *labels = json_get(raw, "labels");

    if (from && (!json_is(raw, "state", "open") ||
                 !(find_label(labels, from) || find_label(labels, wanted))))
        return describe_issue(raw);
    if (wanted && !find_label(labels, wanted))
        errand_send(errand, "POST", json_build("{labels:o}", label_list(errand, wanted)),
                    "/issues/%d/labels", number);
    for (size_t i = 0; i < ARRAY_LEN(statuses); i++) {
        const json *label = find_label(labels, statuses[i].name);

        if (label && !str_is(statuses[i].name, wanted))
            remove_label(errand, number, &statuses[i], label);
    }
    if (json_bool(input, "close", false) && json_is(raw, "state", "open"))
        errand_send(errand, "PATCH", json_build("{state:'closed'}"), "/issues/%d", number);
    return tracker_issue(errand, input);
}

/* The text with its key, which the site does not show, as its last line. */
static json *keyed_text(const json *input)
{
    char *text = log_mask(json_str(input, "text"));
    char *whole = xasprintf("%s\n\n<!-- cockpit:%s -->", text, json_str(input, "key"));
    json *string = json_string(whole);

    free(whole);
    free(text);
    return string;
}

static const json *find_keyed(const json *list, const json *input)
{
    char *marker = xasprintf("<!-- cockpit:%s -->", json_str(input, "key"));
    const json *found = NULL;

    JSON_EACH (item, list)
        if (slice_ends(slice_trim(slice_of(json_str(item, "body"))), marker))
            found = item;
    free(marker);
    return found;
}

json *tracker_comment(struct errand *errand, const json *input)
{
    int number = number_of(input);

    if (!find_keyed(errand_list(errand, "/issues/%d/comments?", number), input))
        errand_send(errand, "POST", json_build("{body:o}", keyed_text(input)),
                    "/issues/%d/comments", number);
    return json_object();
}

json *tracker_repository(struct errand *errand, const json *input)
{
    (void)input;
    return json_copy(errand_send(errand, "GET", NULL, "%s", ""));
}

static const json *find_pull(struct errand *errand, const json *input)
{
    const char *repo = errand_repo(errand);
    /* The day allows for the two clocks. */
    time_t since = (time_t)(json_int(input, "since", 0) / 1000) - DAY_SECONDS;
    struct tm fields;
    char date[32];

    if (errand_is_github(errand))
        return json_first(errand_list(errand, "/pulls?state=all&head=%.*s:%s",
                                      (int)strcspn(repo, "/"), repo, json_str(input, "branch")));
    strftime(date, sizeof(date), "%Y-%m-%dT00:00:00Z", gmtime_r(&since, &fields));
    return find_keyed(errand_list(errand, "/issues?state=all&type=pulls&since=%s", date), input);
}

json *tracker_open_pull(struct errand *errand, const json *input)
{
    const json *old = find_pull(errand, input);

    if (old)
        return tracker_pull(errand, old);
    return describe_pull(errand_send(errand, "POST",
                                     json_build("{head:s, base:s, title:s, body:o}",
                                                json_str(input, "branch"), json_str(input, "base"),
                                                json_str(input, "title"), keyed_text(input)),
                                     "/pulls"));
}

json *tracker_pull(struct errand *errand, const json *input)
{
    return describe_pull(errand_send(errand, "GET", NULL, "/pulls/%d", number_of(input)));
}
