"""A LangGraph graph that knows nothing of agentloop: it drafts a summary, and trims it until it is short enough.

Its nodes pick sentences by how common their words are, so it needs no model and no key. Yours would call a model.
"""

import re
from collections import Counter
from typing import Literal, TypedDict

from langgraph.graph import END, START, StateGraph


class State(TypedDict, total=False):
    document: str
    critique: str
    max_words: int
    sentences: list[str]
    summary: str


def words(text: str) -> list[str]:
    return re.findall(r"\S+", text.lower())


def draft(state: State) -> State:
    """Starts from every sentence. If a critique names a limit of words, that is the aim."""
    limit = re.search(r"words, more than (\d+)", state.get("critique", ""))
    sentences = re.split(r"(?<=[.!?])\s+", " ".join(state["document"].split()))
    return {"sentences": sentences, "max_words": int(limit[1]) if limit else 80}


def trim(state: State) -> State:
    """Drops the least typical sentence, but never the first."""
    counts = Counter(word.strip(".,") for word in words(state["document"]) if len(word) > 4)

    def weight(sentence: str) -> float:
        return sum(counts[word.strip(".,")] for word in words(sentence)) / len(words(sentence))

    sentences = list(state["sentences"])
    sentences.remove(min(sentences[1:], key=weight))
    return {"sentences": sentences}


def finish(state: State) -> State:
    return {"summary": " ".join(state["sentences"]) + "\n"}


def review(state: State) -> Literal["trim", "finish"]:
    too_long = len(words(" ".join(state["sentences"]))) > state["max_words"]
    return "trim" if too_long and len(state["sentences"]) > 1 else "finish"


builder = StateGraph(State)
builder.add_node(draft).add_node(trim).add_node(finish)
builder.add_edge(START, "draft").add_conditional_edges("draft", review).add_conditional_edges("trim", review)
graph = builder.add_edge("finish", END).compile()
