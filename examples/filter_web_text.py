"""Keep the documents of a JSON Lines file that read most like a reference text, as CCNet does.

The model is of SentencePiece subwords, so the documents can be raw text, in any language.

Usage: python filter_web_text.py REFERENCE DOCUMENTS.jsonl KEPT.jsonl
"""

import sys
import tempfile
from pathlib import Path

import sentencepiece

import brownclust

reference, documents, kept = sys.argv[1:]
with tempfile.TemporaryDirectory() as folder:
    prefix = Path(folder, "pieces")
    sentencepiece.SentencePieceTrainer.train(
        input=reference, model_prefix=prefix, vocab_size=8000, hard_vocab_limit=False, minloglevel=2
    )
    # The language model keeps its own copy of the subword model.
    model = brownclust.LanguageModel.train(reference, kind="word", subwords=f"{prefix}.model")

summary = model.filter(documents, kept, keep="60%", buckets=True)
print(f"kept {summary.kept} of {summary.records}, up to a perplexity of {summary.cuts['keep']:.1f}")
