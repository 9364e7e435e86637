import csv
import io

import numpy as np
import pytest

from ideagene.files.csv import write_csv, write_csv_columns
from ideagene.files.tables import read_table
from ideagene.web.http import csv_download


def read(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"])
def test_a_formula_stays_text_in_header_and_rows(text):
    assert read(write_csv([text], [[text]])) == [[f"'{text}"]] * 2


@pytest.mark.parametrize("text", ["=1+1", "-2+3", "＝1", "＠ana", "'twas"])
def test_a_written_table_is_read_without_the_escapes(text):
    assert read_table(write_csv(["name"], [[text]]), {"name": []}, ["name"]).rows[0].cells == {"name": text}


def test_other_text_comes_back_unchanged():
    row = ['Schölkopf, "B."', "two\nlines", "a;=1", "-3", "🚀"]
    content = write_csv(list("abcde"), [row])
    assert read(content)[1] == row
    assert content.startswith(b"\xef\xbb\xbf")


def test_numbers_stay_numbers_and_missing_values_are_empty():
    row = [-0.25, np.float64(-1.5), np.int64(3), None, float("nan"), True]
    assert read(write_csv(list("abcdef"), [row]))[1] == ["-0.25", "-1.5", "3", "", "", "true"]


def test_a_download_name_cannot_break_its_header_or_name_a_folder():
    response = csv_download('../a"b\r\nSet-Cookie: x', ["a"], [])
    assert response["Content-Disposition"] == r'attachment; filename="..-a\"b Set-Cookie: x.csv"'


def test_rows_that_are_given_by_column_are_written_like_any_others():
    rows = [[1, "=1+1", True, 1, None], [0, "", None, True, 0.5], [-2, 'a\0"b', "true", "1", float("nan")]]

    assert write_csv("abcde", []) + write_csv_columns(list(zip(*rows, strict=True))) == write_csv("abcde", rows)
