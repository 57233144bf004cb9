"""UDPipe 1 as a command, for parsing.py: `train TREEBANK MODEL`, or `parse MODEL TEXT` to standard output."""

import sys
from pathlib import Path

from ufal import udpipe

# UPOS alone, as in our parsers. One iteration gives the same network, so it parses as fast as a full model.
TAGGER = (
    "iterations=1;use_lemma=0;provide_lemma=0;use_xpostag=0;provide_xpostag=0;use_feats=0;provide_feats=0"
)
PARSER = "iterations=1;transition_oracle=static;structured_interval=0;embedding_feats=0"


def train(treebank: str, model: str) -> None:
    reader, sentences, error = (
        udpipe.InputFormat.newConlluInputFormat(),
        udpipe.Sentences(),
        udpipe.ProcessingError(),
    )
    reader.setText(Path(treebank).read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    stored = udpipe.Trainer.train(
        "morphodita_parsito", sentences, udpipe.Sentences(), "none", TAGGER, PARSER, error
    )
    if error.occurred():
        sys.exit(error.message)
    Path(model).write_bytes(stored)


def parse(model: str, text: str) -> None:
    loaded = udpipe.Model.load(model)
    pipeline = udpipe.Pipeline(
        loaded, "horizontal", udpipe.Pipeline.DEFAULT, udpipe.Pipeline.DEFAULT, "conllu"
    )
    sys.stdout.write(pipeline.process(Path(text).read_text("utf-8")))


if __name__ == "__main__":
    {"train": train, "parse": parse}[sys.argv[1]](*sys.argv[2:])
