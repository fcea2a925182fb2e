"""Dictation, with Chromium's fake microphone, and stand-ins for whisper-cli and the speech service."""

import array
import base64
import hashlib
import json
import sys
import wave

import pytest

from harness import PREFIX, wait_for

MODEL = b"not really a model"
WHISPER = f"""#!{sys.executable}
import json, os, sys
folder = os.path.dirname(sys.argv[0])
open(folder + "/heard.wav", "wb").write(sys.stdin.buffer.read())
json.dump(sys.argv[1:], open(folder + "/words.json", "w"))
if open(sys.argv[sys.argv.index("-m") + 1], "rb").read() != {MODEL!r}:
    sys.exit("error: failed to initialize whisper context")
print(" Fix the\\n [BLANK_AUDIO]\\n parser.")
"""
SPEECH = """window.SpeechRecognition = class {
    start() { window.speech = this; setTimeout(() => this.onresult({results: [[{transcript: "rename"}]]})); }
    stop() { this.onresult({results: [[{transcript: "rename"}], [{transcript: " it"}]]}); this.onend(); }
    abort() { this.onend(); }
}"""
WAV = base64.b64encode(b"RIFF....WAVE").decode()


@pytest.fixture
def whisper(agent):
    program = agent.write(agent.root / "whisper/whisper-cli", WHISPER)
    program.chmod(0o755)
    agent.env["PATH"] = f"{program.parent}:{agent.env['PATH']}"
    agent.env[PREFIX + "WHISPER_URL"] = f"{agent.model.url}/mirror"
    agent.env[PREFIX + "WHISPER_SHA1"] = hashlib.sha1(MODEL).hexdigest()
    agent.model.pages["/v1/mirror/ggml-base.bin"] = {"body": MODEL, "stall": "head"}
    agent.model.pages["/v1/mirror/ggml-tiny.bin"] = {"body": MODEL[:-1]}
    return program.parent


def test_whisper_is_set_up_and_its_words_wait_in_the_composer(whisper, agent, serve, visit, profile):
    profile.grant_permissions(["microphone"])
    app = visit(serve(agent)).ready()
    app.click("Talk")
    app.see("The audio goes only to your server", app.dialog)
    app.dialog.get_by_role("radio", name="Whisper").click()
    app.click("Download tiny")
    app.see("the download is damaged", app.dialog)
    assert app.role("radio", "tiny").is_disabled()
    app.click("Download base")
    app.role("progressbar", "Downloading base").wait_for()
    wait_for(agent.model.stalled.is_set)
    agent.model.release()
    app.see("Ready", app.dialog)
    app.dialog.get_by_label("Language").select_option("de")
    assert app.accessibility_faults() == []
    app.press("Escape")

    def loudness(milliseconds):
        app.composer.fill("First:")
        app.press("Control+Shift+Space")
        app.see("Listening. The audio goes only to your server")
        app.page.wait_for_timeout(milliseconds)
        app.click("Talk")
        app.holds("First: Fix the parser.")
        with wave.open(str(whisper / "heard.wav")) as heard:
            assert (heard.getnchannels(), heard.getsampwidth(), heard.getframerate()) == (1, 2, 16000)
            return max(array.array("h", heard.readframes(heard.getnframes())))

    # The fake microphone beeps twice a second, and a busy machine can drop a beep.
    assert loudness(1200) > 100 or loudness(6000) > 100
    words = json.loads((whisper / "words.json").read_text())
    assert words[1].endswith("whisper/ggml-base.bin") and words[2:4] == ["-l", "de"]
    assert agent.model.requests == []


def test_a_local_model_file_is_used_and_faults_are_named(whisper, agent, serve):
    own, broken = agent.write(agent.root / "own.bin", MODEL), agent.write(agent.root / "broken.bin", "x")
    server = serve(agent, env={PREFIX + "WHISPER_MODEL": str(own)})
    assert server.get("/voice")["models"][0] == {"name": str(own), "ready": True}
    assert server.post("/voice/transcribe", {"audio": WAV, "model": str(own)}) == {"text": "Fix the parser."}
    for fields, status, cause in [
        ({"model": str(broken)}, 400, "failed to initialize"),
        ({"model": "small"}, 404, "ggml-small.bin"),
        ({"language": "--help"}, 400, "language"),
        ({"audio": "!"}, 400, "WAV"),
    ]:
        reply = server.post("/voice/transcribe", {"audio": WAV, "model": str(own)} | fields, status=status)
        assert cause in reply["data"]["message"]
    server.post("/voice/model/huge", status=404)
    server.post("/voice/model/small")
    wait_for(lambda: "404" in server.get("/voice")["models"][-1].get("problem", ""))


def test_the_browsers_service_is_used_only_once_chosen_and_says_where_the_audio_goes(server, visit, profile):
    profile.add_init_script(SPEECH)
    app = visit(server).ready()
    app.click("Talk")
    app.dialog.get_by_text("The browser sends the audio to Google.").click()
    assert not app.page.evaluate("'speech' in window")
    app.press("Escape")
    app.click("Talk")
    app.see("“rename” The browser sends the audio to Google.")
    app.press("Escape")
    app.gone("“rename”")
    app.click("Talk")
    app.see("“rename”")
    app.click("Talk")
    app.holds("rename it")
