import pytest

from ideagene.errors import Refusal
from ideagene.files.xml import parse_xml, root_name

DOCTYPE = '<!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "JATS-archivearticle1.dtd">'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("doctype", ["", DOCTYPE])
def test_named_entities_are_read_with_or_without_a_doctype(encoding, doctype):
    start = f'\n<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\n<!-- <a> -->{doctype}'
    content = f"{start}<article>图网络 &alpha;&ndash;&lt;&own;\x0c&#x2;<![CDATA[&amp;]]></article>".encode(encoding)
    assert (root_name(content), parse_xml(content).text) == ("article", "图网络 α–<&own;&amp;")


@pytest.mark.parametrize("spelling", ["&#{};", "&#{:03};", "&#x{:x};", "&#x{:04X};"])
def test_every_reference_to_a_character_that_xml_forbids_is_dropped(spelling):
    references = "".join(map(spelling.format, [*range(33), 0xFFFE, 0xFFFF, 0x1D6FC]))
    assert parse_xml(f"<a>{references}</a>".encode()).text == "\t\n\r 𝛼"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "declares entities"),
        ("<a>\n<b></a>", "line 2, column 6 is not valid XML: mismatched tag"),
        ("<a>" * 300 + "</a>" * 300, "nested more than 200 deep"),
    ],
)
def test_bad_xml_is_refused_with_its_cause(content, message):
    assert root_name(content.encode()) == "a"
    with pytest.raises(Refusal, match=message):
        parse_xml(content.encode())


def test_other_files_have_no_root():
    assert root_name(b"title,year\n<i>A</i>,2020") == ""
