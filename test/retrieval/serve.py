"""Serves sentence-transformers models at /v1/embeddings, for measuring.

    pip install sentence-transformers
    python test/retrieval/serve.py PORT

A request's `model` names one on Hugging Face, such as sentence-transformers/all-MiniLM-L6-v2.
"""

import functools
import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

from sentence_transformers import SentenceTransformer

load = functools.cache(SentenceTransformer)


def embed(model, texts):
    # One at a time, since padding a batch costs a CPU more than it saves.
    return load(model).encode(texts, batch_size=1).tolist()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        texts = [request["input"]] if isinstance(request["input"], str) else request["input"]
        data = [{"object": "embedding", "index": i, "embedding": vector} for i, vector in enumerate(embed(request["model"], texts))]
        body = json.dumps({"object": "list", "model": request["model"], "data": data}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
