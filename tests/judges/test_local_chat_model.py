"""End to end with a real instruction model behind an OpenAI-compatible loopback server.

It takes minutes, so it runs only if ENTITAG_CHAT_MODEL names a model, such as
HuggingFaceTB/SmolLM2-135M-Instruct. It tests the plumbing: so small a model is no good judge.
"""

import json
import os

import pytest
from loopback import Loopback, Reply

from entitag.review.suggestions_file import read_suggestions

MODEL = os.environ.get("ENTITAG_CHAT_MODEL")
TEXTS = ["An otter swam by.", "The heron caught a frog.", "A lynx crossed the road.", "Otter and heron met."]


class ChatServer(Loopback):
    """Keeps to the reply's schema as real servers do: the model chooses only the value of each property."""

    def __init__(self):
        from transformers import AutoModelForCausalLM, AutoTokenizer

        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(MODEL)
        self.model = AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32").requires_grad_(False)
        self.replies = []

    def answer(self, path, headers, body):
        prompt = self.tokenizer.apply_chat_template(
            body["messages"], add_generation_prompt=True, tokenize=False
        )
        digits, reply = self.tokenizer.convert_tokens_to_ids(list("0123456789")), {}
        for name in body["response_format"]["json_schema"]["schema"]["required"]:
            begun = json.dumps(reply | {name: 0}).removesuffix("0}")
            inputs = self.tokenizer(prompt + begun, return_tensors="pt", add_special_tokens=False)
            reply[name] = int(self.model(**inputs, logits_to_keep=1).logits[0, -1, digits].argmax())
        self.replies.append(reply)
        choice = {"finish_reason": "stop", "message": {"content": json.dumps(reply)}}
        return Reply({"choices": [choice], "usage": {"total_tokens": inputs["input_ids"].shape[1]}})


@pytest.mark.skipif(not MODEL, reason="set ENTITAG_CHAT_MODEL to a small instruction model")
def test_a_local_model_s_ratings_reach_the_suggestions(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tagged = ["Two otters at the weir.,otter", "A heron in the reeds.,heron", "Tracks of a lynx.,lynx"]
    (tmp_path / "notes.csv").write_text("\n".join(["text,tags", *tagged, *(f"{text}," for text in TEXTS)]))
    with ChatServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.delenv("OPENAI_API_KEY")
        judge = ["--judge", f"openai:{MODEL}?concurrency=1", "--threshold", 0]
        print(cli("suggest", "notes.csv", "-o", "s.csv", "--embedder", "none", *judge).stderr, server.replies)
    found = [row.suggestion for row in read_suggestions("s.csv") if row.suggestion.kind == "new"]
    assert len(server.replies) == len(TEXTS)
    given = sorted(rating for reply in server.replies for rating in reply.values())
    assert sorted(round(9 * s.judge_rating) for s in found) == given
