#include "api/job.h"
#include "api/whisper.h"
#include "base/codec.h"

static void status(struct api_request *request)
{
    api_reply(request, whisper_status());
}

static void download(struct api_request *request)
{
    struct error err = {0};

    api_confirm(request, whisper_download(json_str(request->params, "name"), &err), &err);
}

static json *transcribe_now(struct api_request *request, struct error *err)
{
    struct buf wav = {0};

    if (!base64_decode(&wav, slice_of(json_str(request->body, "audio"))))
        buf_release(&wav);
    char *text = whisper_transcribe(buf_slice(&wav), json_str_or(request->body, "model", "base.en"),
                                    json_str(request->body, "language"), err);
    json *reply = text ? json_build("{text:s}", text) : NULL;

    free(text);
    buf_release(&wav);
    return reply;
}

static void transcribe(struct api_request *request)
{
    api_on_worker(request, transcribe_now);
}

const struct api_route routes_voice[] = {
    {"GET", "/voice", status, "Whisper's program and models", ROUTE_GLOBAL},
    {"POST", "/voice/model/{name}", download, "Download a Whisper model", ROUTE_GLOBAL},
    {"POST", "/voice/transcribe", transcribe, "Turn speech into text", ROUTE_GLOBAL},
    {0},
};
