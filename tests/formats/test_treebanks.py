"""`ud:NAME`, against a server of our own."""

import io
import json
import shutil
import socket
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from tagger import Tagger
from tagger.formats.corpora import treebanks

README = "# Summary\nLicense: CC BY-SA 4.0\nContributors: The Toy Treebank Project\n"


def conllu(*words):
    return (
        "".join(f"{n}\t{word}\tlemma\tNOUN" + "\t_" * 6 + "\n" for n, word in enumerate(words, 1))
        + "\n"
    )


def archive(files):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as members:
        for name, text in files.items():
            member = tarfile.TarInfo(f"UD_Toy-r2.18/{name}")
            member.size = len(text.encode())
            members.addfile(member, io.BytesIO(text.encode()))
    return stream.getvalue()


GOOD = {
    "README.md": README,
    "xx-ud-train.conllu": conllu("a", "b"),
    "xx-ud-test.conllu": conllu("a", "b", "c"),
}
ARCHIVES = {
    "Good": archive(GOOD),
    "Busy": archive(GOOD),
    "GSD": archive(GOOD),
    "Cut": archive(GOOD),
    "Short": archive(GOOD)[:-12],
    "Untrained": archive({"xx-ud-test.conllu": conllu("a")}),
    "Textless": archive({"xx-ud-train.conllu": conllu("_", "_")}),
    "Escaping": archive(GOOD | {"../../xx-ud-dev.conllu": conllu("a")}),
}


@pytest.fixture
def requests(tmp_path, monkeypatch):
    requests = []

    class Mirror(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            name = self.path.split("/")[1].partition("-")[2]
            is_busy = name == "Down" or (name == "Busy" and len(requests) < 3)
            data = ARCHIVES.get(name, b"")
            self.send_response(503 if is_busy else 200 if data else 404)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data[:50] if name == "Cut" else data)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("TAGGER_UD_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(treebanks, "cache_folder", lambda: tmp_path / "cache")
        monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
        yield requests
        server.shutdown()


def test_a_treebank_is_fetched_credited_and_trained_once(requests, run, monkeypatch):
    run("tag", stdin="Nothing is fetched for this.")
    assert requests == []
    assert run("tag", "-m", "ud:Toy-Good", "--with", "lemma", stdin="a") == "a\tNOUN\tlemma\n\n"
    assert "Contributors: The Toy Treebank Project. Licence: CC BY-SA 4.0" in run.stderr
    run("train", "ud:Toy-Good", "-o", "m")
    assert "CC BY-SA 4.0" in Tagger.load("m").model.settings.credit
    monkeypatch.setattr("tagger.learn.train.train", None)
    assert json.loads(run("evaluate", "ud:Toy-Good", "-m", "ud:Toy-Good", "--json"))["tokens"] == 3
    assert len(requests) == 1


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Toy-Wrong", "release 2.18 has no such treebank"),
        ("../Toy-Good", "is not a treebank's name"),
        ("French-Sequoya", "did you mean ud:French-Sequoia?"),
        ("Frensh", "did you mean ud:French?"),
        ("Akkadian", "choose among ud:Akkadian-PISANDUB, ud:Akkadian-RIAO"),
        ("Toy-Down", "HTTP status 503"),
        ("Toy-Cut", "could not be downloaded whole"),
        ("Toy-Short", "could not be downloaded whole"),
        ("Toy-Escaping", "a path that leaves its folder"),
    ],
)
def test_a_failed_download_leaves_nothing(requests, fails, tmp_path, name, cause):
    assert cause in fails("tag", "-m", f"ud:{name}", stdin="a")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("name", "cause"), [("Untrained", "has no train set"), ("Textless", "without its text")]
)
def test_a_treebank_that_cannot_be_trained_on(requests, fails, name, cause):
    assert cause in fails("train", f"ud:Toy-{name}", "-o", "m")


def test_no_network(requests, fails, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("TAGGER_UD_URL", f"http://127.0.0.1:{unused.getsockname()[1]}")
        assert "TAGGER_UD_URL" in fails("tag", "-m", "ud:Toy-Good", stdin="a")


def test_a_busy_server_is_tried_again_and_a_missing_name_is_not(requests, run, fails):
    run("tag", "-m", "ud:Toy-Busy", stdin="a")
    fails("tag", "-m", "ud:Toy-Wrong", stdin="a")
    assert len(requests) == 4


@pytest.mark.parametrize("name", ["fr", "French"])
def test_a_language_means_its_usual_treebank(requests, run, name):
    run("tag", "-m", f"ud:{name}", stdin="a")
    assert f"ud:{name} is ud:French-GSD@2.18" in run.stderr
    assert requests == ["/UD_French-GSD/archive/refs/tags/r2.18.tar.gz"]


def test_a_name_keeps_the_release_that_it_first_fetched(requests, monkeypatch):
    def release(name):
        return Tagger.load(name).model.settings.credit.split()[3]

    assert (release("ud:Toy-Good@2.16"), release("ud:Toy-Good")) == ("2.16.", "2.18.")
    monkeypatch.setattr(treebanks, "RELEASE", "2.20")
    assert release("ud:Toy-Good") == "2.18."
    assert len(requests) == 2


@pytest.mark.parametrize("damage", ["model", "treebank", "everything"])
def test_a_damaged_cache_heals(requests, tmp_path, damage):
    Tagger.load("ud:Toy-Good")
    folder = treebanks.find("ud:Toy-Good").folder
    (model,) = folder.glob("*.model")
    whole = model.read_bytes()
    model.write_bytes(whole[:100])
    if damage == "treebank":
        (folder / "xx-ud-train.conllu").write_text(conllu("a"))
    if damage == "everything":
        shutil.rmtree(folder)
        folder.mkdir()
    Tagger.load("ud:Toy-Good")
    assert model.read_bytes() == whole
