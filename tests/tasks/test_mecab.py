import pytest

from brownclust import BrownclustError
from brownclust.formats import mecab

ROWS = [f"語{number},1,1,{number},名詞,*" for number in range(50)]


def test_fields_survive_quoting():
    fields = ["a", ",", '"', "", 'x"y,z']
    assert mecab.split_fields(mecab.join_fields(fields)) == fields


def test_the_corpus_format_round_trips(tmp_path):
    sentences = [
        (["EOS", "\u3000", "#", ","], ["名詞,a b", "特殊,空白,\u3000", "x", '特殊,","']),
        (["a"], ["b"]),
    ]
    text = "EOS\n\n" + "".join(mecab.sentence_text(*each) for each in sentences)
    (tmp_path / "corpus").write_text(text.replace("\n", " \r\n"), "utf-8-sig", newline="")
    assert list(mecab.read_corpus(tmp_path / "corpus")) == sentences


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tN\nb\nEOS\n", "line 2: not MeCab's"),
        ("1\ta\t_\tN\nEOS\n", "line 1: not MeCab's"),
        ("some plain text\n", "line 1: not MeCab's"),
        ("a\tN\nEOS\nb\tN\n", "line 3: the last sentence has no EOS"),
    ],
)
def test_a_bad_corpus_names_its_line(tmp_path, text, message):
    (tmp_path / "corpus").write_text(text)
    with pytest.raises(BrownclustError, match=f"corpus, {message}"):
        list(mecab.read_corpus(tmp_path / "corpus"))


def test_a_few_undecodable_rows_are_left_out_and_named(tmp_path, caplog):
    rows = [row.encode() for row in [*ROWS, '",",1,1,-5,特殊,","']]
    rows[6] = rows[6][1:]
    (tmp_path / "a.csv").write_bytes(b"\r\n".join(rows))
    entries = list(mecab.read_lexicon(tmp_path / "a.csv"))
    assert (len(entries), entries[0], entries[-1]) == (
        50,
        ("語0", 0, ["名詞", "*"]),
        (",", -5, ["特殊", ","]),
    )
    assert "a.csv: left out lines 7," in caplog.text


@pytest.mark.parametrize("encoding", ["euc-jp", "shift_jis"])
def test_another_encoding_is_refused_until_it_is_named(tmp_path, encoding):
    (tmp_path / "a.csv").write_text("\n".join(ROWS), encoding)
    with pytest.raises(BrownclustError, match=r"a.csv, line 1: not utf-8.*--lexicon-encoding"):
        list(mecab.read_lexicon(tmp_path / "a.csv"))
    assert len(list(mecab.read_lexicon(tmp_path / "a.csv", encoding))) == 50


def test_bad_lexicons_are_refused(tmp_path):
    with pytest.raises(BrownclustError, match=r"holds no \.csv"):
        mecab.lexicon_files(tmp_path)
    (tmp_path / "a.csv").write_text("a,1,1,1,N\nb,N,x,y,z\n")
    with pytest.raises(BrownclustError, match="line 2: not a MeCab lexicon row"):
        list(mecab.read_lexicon(tmp_path / "a.csv"))


def test_spaces_around_a_lexicons_fields_are_dropped(tmp_path):
    (tmp_path / "a.csv").write_text("a b , 1, 1, 7, N, x \n,,,,\n")
    assert list(mecab.read_lexicon(tmp_path / "a.csv")) == [("a b", 7, ["N", "x"])]
