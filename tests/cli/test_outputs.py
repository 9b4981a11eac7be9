"""Outputs are checked first, written whole, and keep users' text as text."""

import base64
import os
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest

import slep

RUN = "run LeastR data.csv --z 1"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--out data.csv", "is an input"),
        ("--out link.csv", "is an input"),
        ("--out twin.csv", "is an input"),
        ("--out x.csv --out ./x.csv", "two outputs"),
        ("--out absent/x.csv", "cannot be written"),
        ("--out folder.mat", "cannot be written"),
        ("--out x.docx", "must end in .mat or"),
        ("--plot x.csv", "must end in .png or"),
    ],
)
def test_a_bad_output_is_refused_before_the_data_is_read(study, refused, tmp_path, flags, message):
    (tmp_path / "data.csv").write_text("not a table")
    os.symlink("data.csv", "link.csv")
    os.link("data.csv", "twin.csv")
    os.mkdir("folder.mat")
    assert message in refused(f"{RUN} {flags}")
    assert sorted(os.listdir()) == ["data.csv", "folder.mat", "link.csv", "twin.csv"]


def test_if_one_output_fails_none_is_written(study, refused, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("the disk is full")

    monkeypatch.setattr("slep.jobs.report.page", fail)
    (tmp_path / "x.csv").write_text("old")
    assert "disk is full" in refused(f"{RUN} --out x.csv --out x.mat --report r.html")
    assert sorted(os.listdir()) == ["data.csv", "x.csv"]
    assert (tmp_path / "x.csv").read_text() == "old"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_a_report_stands_alone_and_names_stay_text(study, command, tmp_path):
    markup, formula, code = "<script>$a_{$</script>", "=1+1", "\x1b[2J"
    frame = study[2].rename(columns={"d": markup, "größe": formula, "b": code})
    frame.to_csv("<b>.csv", index=False)
    printed = command("run LeastR <b>.csv --z 0 --opt rsL2=0.25 --report r.html --out x.csv")
    page = Page((tmp_path / "r.html").read_text("utf-8"))
    assert not page.tags & {"script", "b", "link"}
    for text in (markup, "<b>.csv", "opts.rsL2", slep.__version__, np.__version__):
        assert text in page.text
    assert len(page.sources) == 2
    for source in page.sources:
        assert b"<svg" in base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"))
    assert '"\'=1+1"' in (tmp_path / "x.csv").read_text("utf-8")
    assert "\x1b" not in printed


def test_info_tells_each_columns_range_or_fault(study, command, tmp_path):
    (tmp_path / "t.csv").write_text("id,a,b,sex\ns1,1,2,M\ns2,,x,F\ns3,-4.5,3,M\n")
    printed = command("info t.csv")
    for text in ("3 rows", "sample IDs", "from -4.5 to 1, 1 missing", "row 3, column 3", "F, M"):
        assert text in printed
    (tmp_path / "t.svm").write_text("1 2:0.5\n-1 1:1 7:2\n")
    assert "2 x 7" in command("info t.svm")


def test_messages_of_the_readers_name_flags(study, command, refused, tmp_path):
    (tmp_path / "t.csv").write_text("$header,y\n1 kg,1\n2 kg,2\n1 kg,3\n")
    message = refused("run LeastR t.csv --z 1")
    assert "($header)" in message
    assert message.endswith("leave it out with --ignore")
    (tmp_path / "t.csv").write_text("y,400,402\n1,2,3\n4,5,7\n")
    assert "set --header to 1" in command("run LeastR t.csv --z 1")
    (tmp_path / "t.csv").write_text("a\ty\n1,234\t1\n12\t2\n")
    assert "set --decimal" in command("info t.csv")


def test_control_characters_in_names_leave_an_svg_valid(study, command):
    study[2].rename(columns={"d": "a\x01b\x1bc\ufffe"}).to_csv("data.csv", index=False)
    command(f"{RUN} --plot x.svg")
    assert "a?b?c?" in ElementTree.parse("x.svg").getroot().itertext()
