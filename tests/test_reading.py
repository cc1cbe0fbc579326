import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import clusterbook as cb
from clusterbook.analysis import reading, sources
from clusterbook.analysis.reading import read_blocks

CLEAN = pd.DataFrame(
    {
        "id": ["007", "008", "009", "010"],
        "town": ["São Paulo", "Köln", "York", "York"],
        "spend": [1234.5, 0.25, np.nan, 17.125],
        "visits": [1200, 3, 45, 8],
    }
)
COMMAS = CLEAN.to_csv(index=False)
SEMICOLONS = CLEAN.to_csv(index=False, sep=";", decimal=",")


@pytest.fixture
def read(tmp_path):
    def read(text, /, saved_as="utf-8", **options):
        (tmp_path / "table.csv").write_bytes(text.encode(saved_as))
        return cb.read_table(tmp_path / "table.csv", **options)

    return read


AS_SAVED = {
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.to_csv(index=False, sep="\t"),
    "spaces": CLEAN.to_csv(index=False, sep=" ", na_rep="NA").replace("5 ", "5   "),
    "crlf": COMMAS.replace("\n", "\r\n"),
    "some decimal commas": SEMICOLONS.replace("0,25", "0.25"),
    "thousands": COMMAS.replace("1234.5", '"1,234.50"').replace("1200", '"1,200"'),
    "dotted thousands": SEMICOLONS.replace("1234,5", "1.234,5").replace(
        "1200", "1.200"
    ),
    "spaced thousands": SEMICOLONS.replace("1234,5", "1\u00a0234,5 €"),
    "title": "Sales, May\nExported:,2024-05-31\n\n" + COMMAS,
    "footer": COMMAS + "Total,,1251.875,1256\n\nSource: the till\n",
    "units": COMMAS.replace("visits\n", "visits\n,,(€),(a year)\n"),
    "notes": COMMAS.replace("\n", ",,\n").replace("3,,", "3,,ask again"),
    "empty rows and columns": ",,\n"
    + "".join(f",{line},\n\n" for line in COMMAS.splitlines()),
    "stray spaces": COMMAS.replace(",", " , "),
    "header again": COMMAS.replace("009", "id,town,spend,visits\n009"),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_reads_like_the_clean_file(read, form):
    pd.testing.assert_frame_equal(read(AS_SAVED[form]), CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    pd.testing.assert_frame_equal(read(COMMAS, encoding), CLEAN)


@pytest.mark.parametrize("n_rows", [1, 40])
@pytest.mark.parametrize("text", ["€ tier", "Łódź", "Mütö-Veçfôlî", "±°±°±°", "北京"])
def test_utf_8_is_never_taken_for_another_encoding(read, text, n_rows):
    table = read("id,name\n" + "".join(f"{n},{text}\n" for n in range(n_rows)))
    assert table.name.tolist() == [text] * n_rows


FEW_WORDS = {
    "cp1252": ["Müller", "café", "Não", "AÇÃO", "Größe", "Søn", "it’s", "£ tier", "°C"],
    "gbk": ["男", "是", "高", "杨", "北京", "A级", "VIP客户", "王喆", "律師"],
    "utf-8": ["é", "男", "😀"],
    "utf-16": ["上海", "😀" * 3000],
}


@pytest.mark.parametrize("n_rows", [3, 5000])
@pytest.mark.parametrize("everywhere", [False, True])
@pytest.mark.parametrize(
    ("encoding", "word"),
    [(encoding, word) for encoding, words in FEW_WORDS.items() for word in words],
    ids=lambda text: text[:9],
)
def test_one_word_shows_the_encoding(read, encoding, word, everywhere, n_rows):
    names = [word if everywhere and n < 50 else "Smith" for n in range(n_rows)] + [word]
    text = "id,name\n" + "\n".join(f"{n},{name}" for n, name in enumerate(names))
    assert read(text, encoding).name.tolist() == names


def test_a_word_at_the_end_of_a_long_file_shows_the_encoding(read):
    table = read("id,name\n" + f"1,{'x' * 1000}\n" * 70_000 + "2,Müller\n", "cp1252")
    assert table.name.iloc[-1] == "Müller"


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", [f"门店{n}" for n in range(30)]),
        ("gbk", [f"{letter}级" for letter in "ABCDEFGH"]),
        ("gbk", list("ⅠⅡⅢⅣ")),
        ("cp1252", ["T (°C)", "PM (µg/m³)", "area (m²)", "err ±", "cost £"]),
        ("cp1252", ["SCHÄFER", "MÜLLER", "JÖNSSON", "ÉTIENNE", "STRØM"]),
        ("utf-8", ["é" * 125 + "a", "édegustar"]),  # a tar file has "ustar" there
        ("utf-8", ["RIFFéaaWAVE"]),
    ],
)
def test_labels_that_are_no_prose_show_the_encoding(read, encoding, names):
    text = "id,name\n" + "".join(f"{n},{name}\n" for n, name in enumerate(names))
    assert read(text, encoding).name.tolist() == names


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1251", "Новосибирск"),
        ("cp1253", "Θεσσαλονίκη"),
        ("gbk", "Ⅰ期 Ⅱ期 Ⅲ期 Ⅳ期"),
    ],
)
def test_doubtful_text_is_refused_until_its_encoding_is_named(read, encoding, name):
    text = f"id,name\n1,{name}\n2,York\n"
    with pytest.raises(ValueError, match="Set the option encoding"):
        read(text, encoding)
    assert read(text, encoding, encoding=encoding).name.tolist() == [name, "York"]


def test_a_workbook_named_as_text_is_refused(tmp_path):
    CLEAN.to_excel(tmp_path / "table.xlsx")
    with pytest.raises(ValueError, match="not text"):
        cb.read_table((tmp_path / "table.xlsx").rename(tmp_path / "table.csv"))


def test_gbk(read):
    table = read("地区,人口\n北京,21.9\n天津,13.7\n", "gbk")
    assert table.to_dict("list") == {"地区": ["北京", "天津"], "人口": [21.9, 13.7]}


def test_parquet(tmp_path):
    CLEAN.set_index("id").to_parquet(tmp_path / "table.parquet")
    table = cb.read_table(tmp_path / "table.parquet")
    pd.testing.assert_frame_equal(table, CLEAN)
    assert table.attrs == {"source": "table.parquet", "left_out": []}


def test_parquet_with_damaged_metadata(tmp_path):
    path = tmp_path / "table.parquet"
    table = pa.Table.from_pandas(CLEAN)
    spoilt = table.schema.metadata[b"pandas"].replace(b"numpy_type", b"x")
    pq.write_table(table.replace_schema_metadata({"pandas": spoilt}), path)
    with pytest.raises(ValueError, match=r"table\.parquet.*damaged"):
        cb.read_table(path)


def test_parquet_with_damaged_text(tmp_path):
    path = tmp_path / "table.parquet"
    pq.write_table(pa.table({"town": pa.array([b"a\xff"]).view(pa.string())}), path)
    with pytest.raises(ValueError, match=r"table\.parquet.*UTF8"):
        cb.read_table(path)


def test_a_workbook_with_a_damaged_directory(tmp_path):
    path = tmp_path / "table.xlsx"
    CLEAN.to_excel(path, index=False)
    data = bytearray(path.read_bytes())
    data[data.rindex(b"PK\x01\x02") + 6] = 122  # the version needed to extract
    path.write_bytes(data)
    with pytest.raises(ValueError, match=r"Cannot read table\.xlsx"):
        cb.read_table(path)


def test_workbooks(tmp_path):
    path = tmp_path / "table.xlsx"
    CLEAN.to_excel(path, index=False, startrow=2, startcol=1)
    pd.testing.assert_frame_equal(cb.read_table(path), CLEAN)
    with pd.ExcelWriter(path) as book:
        CLEAN[:2].to_excel(book, sheet_name="April", index=False)
        CLEAN.to_excel(book, sheet_name="May", index=False)
    with pytest.raises(ValueError, match=r"April.*May.*option sheet"):
        cb.read_table(path)
    pd.testing.assert_frame_equal(cb.read_table(path, sheet="May"), CLEAN)


def test_no_header(read):
    table = read(COMMAS.split("\n", 1)[1])
    pd.testing.assert_frame_equal(table.set_axis(CLEAN.columns, axis=1), CLEAN)


def test_values_that_only_look_like_something_else(read):
    table = read("country,card,ok\nNA,12345678901234567890,TRUE\nDE,2,false\n")
    assert table.iloc[0].tolist() == ["NA", "12345678901234567890", True]


def test_a_column_kept_as_text_is_not_read_as_truth_values(read):
    assert read("a,b\nTRUE,1\nfalse,2\n", text=["a"]).a.tolist() == ["TRUE", "false"]


def test_a_long_footer_adds_no_column(read):
    table = read("1,2\n3,4\n5,6\n7,8\nTotal,20,checked\n")
    assert table.to_numpy().tolist() == [[1, 2], [3, 4], [5, 6], [7, 8]]


def test_what_is_left_out_is_listed(read):
    assert read(AS_SAVED["notes"]).attrs["left_out"] == ["ask again"]
    assert "Source: the till" in read(AS_SAVED["footer"]).attrs["left_out"]


@pytest.mark.parametrize(
    ("text", "message", "option", "first"),
    [
        ("a;b\nx;1,234\ny;5,678\n", "'b'.*'1,234'.*decimal", {"decimal": ","}, 1.234),
        ("a;b\nx;1.234\ny;5\n", "'1.234'.*decimal", {"decimal": ","}, 1234),
        ("a,2023,2024\nx,5,7\ny,2,9\n", "option header", {"header": True}, 5),
    ],
)
def test_an_ambiguous_file_names_the_option(read, text, message, option, first):
    with pytest.raises(ValueError, match=message):
        read(text)
    assert read(text, **option).iloc[0, 1] == first


def test_one_column_of_decimal_commas(read):
    assert read("price\n1,5\n2,25\n3,75\n").to_dict("list") == {
        "price": [1.5, 2.25, 3.75]
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        (COMMAS.replace("Köln", "Köln, Süd"), "Row 3 .* 5 cells"),
        (COMMAS.replace("Köln", '"Köln'), "quote is never closed"),
        pytest.param('a,b\n1,"2\n' + "3,4\n" * 50_000, "never closed", id="long"),
        ("\0\1\2\3" * 99, "not text"),
        (",".join("x" * 6000), "6,000 columns"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(read, text, message):
    with pytest.raises(ValueError, match=f"table.csv.*{message}"):
        read(text)


def test_blocks_make_up_the_whole_table(tmp_path):
    table = pd.DataFrame(
        np.arange(700_000).reshape(-1, 10) / 4, columns=list("abcdefghij")
    )
    table.to_csv(tmp_path / "big.csv", index=False)
    blocks = [block.table for block in read_blocks(tmp_path / "big.csv")]
    assert len(blocks) > 1
    pd.testing.assert_frame_equal(pd.concat(blocks, ignore_index=True), table)
    pd.testing.assert_frame_equal(cb.read_table(tmp_path / "big.csv"), table)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"], ids=repr)
@pytest.mark.parametrize(
    "odd",
    ['7,"a, ""b"""', '7, "a, b"', '7,5" pipe', '7,"two\nlines"', "7", "", "n,word"],
)
def test_arrow_reads_as_python_does(read, monkeypatch, odd, ending):
    monkeypatch.setattr(reading, "_BLOCK_CELLS", 200)
    lines = [f'{n},"w{n}"' for n in range(2520)]
    lines[2250] = lines[2299] = odd  # inside a run of lines, and at its end
    text = ending.join(["n,word", *lines, "Total,", "Source: the till"])
    runs, regular = [], sources._regular
    monkeypatch.setattr(
        sources, "_regular", lambda *given: runs.append(regular(*given)) or runs[-1]
    )
    quick = read(text)
    assert any(runs) and quick.n.iloc[-1] == 2519
    monkeypatch.setattr(sources, "_regular", lambda *given: None)
    pd.testing.assert_frame_equal(quick, read(text))


def test_a_stray_cell_far_down_is_refused_by_its_row(read, monkeypatch):
    monkeypatch.setattr(reading, "_BLOCK_CELLS", 200)
    with pytest.raises(ValueError, match=r"Row 2402 .* 3 cells"):
        read("a,b\n" + "1,2\n" * 2400 + "1,2,3\n" + "1,2\n" * 500)
